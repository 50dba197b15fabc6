//! A command that owns what it needs, so that it can wait in a stream.

use std::sync::Arc;

use offload_hal::{Command, HostCall, Location, Result, Shape};

use crate::api::pointer;
use crate::device::AmdDevice;
use crate::event::{AmdEvent, Mark, Position};
use crate::flight::Flight;
use crate::kernel::{AmdKernel, Dispatch};
use crate::memory::Place;
use crate::signal::Signal;

/// A fill starts with this much from the host, which saves the first and smallest doublings.
const SEED: usize = 64 << 10;

pub enum Step {
    Copy {
        to: Place,
        from: Place,
        shape: Shape,
    },
    Fill {
        to: Place,
        seed: Vec<u8>,
        size: usize,
    },
    Prefetch {
        place: Place,
        size: usize,
        to_host: bool,
    },
    Launch(Dispatch),
    Wait(Position),
    HostCall(HostCall),
    /// Gives an event its place in the flight.
    Mark {
        mark: Arc<Mark>,
        timed: bool,
    },
}

impl Step {
    pub fn new(flight: &Flight, command: Command<'_>) -> Result<Self> {
        let (runtime, here) = (&flight.gpu.runtime, flight.gpu.index);
        let copy = |to: Location<'_>, from: Location<'_>, shape: Shape| {
            let place = |Location { address, device }, pitch| {
                runtime.place(
                    address,
                    shape.span(pitch).unwrap_or(0),
                    device.map(|device| AmdDevice::of(device).gpu.index),
                )
            };
            Ok(Self::Copy { to: place(to, shape.to)?, from: place(from, shape.from)?, shape })
        };
        Ok(match command {
            Command::Copy { to, from, size } => copy(to, from, Shape::range(size))?,
            Command::StridedCopy { to, from, shape } => copy(to, from, *shape)?,
            Command::Fill { address, pattern, size } => {
                let seed = pattern.repeat((size.min(SEED) / pattern.len()).max(1));
                Self::Fill { to: runtime.place(address, size, Some(here))?, seed, size }
            }
            Command::Prefetch { address, size, to_host } => {
                Self::Prefetch { place: runtime.place(address, size, Some(here))?, size, to_host }
            }
            Command::Launch(launch) => Self::Launch(AmdKernel::of(launch.kernel).prepare(launch)?),
            Command::Wait(event) => Self::Wait(AmdEvent::of(event).position()?),
            Command::HostCall(call) => Self::HostCall(call),
        })
    }

    /// Whether the host has to wait for something to take this step, where the caller expects it not to.
    pub fn needs_a_worker(&self, flight: &Flight) -> bool {
        match self {
            Self::Copy { to, from, .. } => to.on_host().and(from.on_host()).is_some(),
            Self::Fill { to, .. } => to.on_host().is_some(),
            Self::Wait(event) => !event.is_in_flight_on(&flight.gpu),
            Self::HostCall(_) => true,
            Self::Prefetch { .. } | Self::Launch(_) | Self::Mark { .. } => false,
        }
    }

    /// Whether taking it begins with a wait for the pieces before it.
    pub fn awaits_the_flight(&self, flight: &Flight) -> bool {
        match *self {
            Self::Copy { to: Place::Pageable(_), .. } => true,
            Self::Copy { to: Place::Device { .. }, from: Place::Pageable(source), shape } => {
                flight.gpu.runtime.is_exposed(source, shape.span(shape.from).unwrap_or(0))
            }
            Self::Wait(_) => false,
            _ => self.needs_a_worker(flight),
        }
    }

    pub fn mark(&self) -> Option<Arc<Mark>> {
        if let Self::Mark { mark, .. } = self { Some(mark.clone()) } else { None }
    }

    /// Gives what the step's [`mark`](Self::mark) is to be set to.
    ///
    /// # Safety
    /// The promise made when the command was submitted still holds.
    pub unsafe fn take(self, flight: &Flight) -> Result<Option<Arc<Signal>>> {
        // SAFETY: as promised.
        unsafe {
            match self {
                Self::Copy { to, from, shape } => flight.copy(to, from, shape)?,
                Self::Fill { to, seed, size } => flight.fill(to, &seed, size)?,
                Self::Prefetch { place, size, to_host } => flight.prefetch(place, size, to_host),
                Self::Launch(dispatch) => dispatch.start(flight)?,
                Self::Wait(event) => event.hold_back(flight)?,
                Self::HostCall(HostCall { function, data }) => {
                    flight.finish().map(|()| function(pointer(data)))?
                }
                // Only a packet's signal has a time.
                Self::Mark { timed: true, .. } => return flight.join(None).map(Some),
                Self::Mark { timed: false, .. } => return flight.last(),
            }
        }
        Ok(None)
    }
}
