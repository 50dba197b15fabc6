//! A command, as the orders and the work on this side that carry it out.

use std::sync::Arc;

use offload_hal::{Address, Command, HostCall, Location, Result, Shape};

use super::device::{RemoteDevice, Target};
use super::event::{Mark, Position, RemoteEvent};
use super::landing::Landing;
use super::lane::LaneRef;
use super::launch;
use super::ledger::After;
use super::memory::Home;
use super::transfer::{exchange, read, write, write_comes_after};
use crate::pages;
use crate::protocol::{Order, Place};

/// A larger transfer is sent by another thread than the one that submits it.
const BRIEF_TRANSFER: usize = 256 << 10;

pub enum Step {
    Far(Order, Vec<u8>),
    Write {
        far: Address,
        near: Address,
        shape: Shape,
    },
    Read {
        near: Address,
        far: Address,
        shape: Shape,
    },
    /// These wait for all that is ahead of them.
    Near(Near),
    Wait(Position),
    Mark(Mark),
    Nothing,
}

pub enum Near {
    Copy {
        to: Address,
        from: Address,
        shape: Shape,
    },
    Fill {
        address: Address,
        pattern: Box<[u8]>,
        size: usize,
    },
    Call(HostCall),
    /// A transfer of another peer's.
    Elsewhere(Target, Box<Step>),
    Exchange {
        to: (Target, Address),
        from: (Target, Address),
        shape: Shape,
    },
}

/// Where one end of a copy is.
enum End<'a> {
    Near(Address),
    Shared(Address),
    Far(&'a Target, Address),
}

impl<'a> End<'a> {
    #[inline]
    fn of(own: &'a Target, Location { address, device }: Location<'a>) -> Self {
        let far = device
            .map(|it| &RemoteDevice::of(it).expect("the core names only devices that are reached").target);
        match (far.unwrap_or(own).peer.memory.home_of(address, far.is_some()), far) {
            (Some(Home::Shared), _) => Self::Shared(address),
            (None, Some(far)) => Self::Far(far, address),
            _ => Self::Near(address),
        }
    }

    /// How the server of `own` names it, if that has it.
    #[inline]
    fn place(&self, own: &Target) -> Option<Place> {
        match *self {
            Self::Shared(address) => Some(Place { address, device: None }),
            Self::Far(far, address) if Arc::ptr_eq(&far.peer, &own.peer) => {
                Some(Place { address, device: Some(far.index) })
            }
            _ => None,
        }
    }
}

impl Step {
    #[inline]
    pub fn of(target: &Target, command: Command<'_>) -> Result<Self> {
        target.peer.wire.check_process()?;
        let is_near = |address| target.peer.memory.home_of(address, true) == Some(Home::Near);
        Ok(match command {
            Command::Launch(launch) => {
                launch::with_order(target, launch, |order, payload| Ok(Self::Far(order, payload.into())))?
            }
            Command::Copy { to, from, size } => Self::copy(target, to, from, Shape::range(size)),
            Command::StridedCopy { to, from, shape } => Self::copy(target, to, from, *shape),
            Command::Fill { address, pattern, size } if is_near(address) => {
                Self::Near(Near::Fill { address, pattern: pattern.into(), size })
            }
            Command::Fill { address, pattern, size } => {
                Self::Far(Order::Fill { address, size }, pattern.into())
            }
            Command::Prefetch { address, size, to_host } if target.peer.memory.is_adopted(address) => {
                Self::Far(Order::Prefetch { address, size, to_host }, Vec::new())
            }
            Command::Prefetch { .. } => Self::Nothing,
            Command::Wait(event) => Self::Wait(RemoteEvent::of(event).position()?),
            Command::HostCall(call) => Self::Near(Near::Call(call)),
        })
    }

    #[inline]
    fn copy(own: &Target, to: Location<'_>, from: Location<'_>, shape: Shape) -> Self {
        let (to, from) = (End::of(own, to), End::of(own, from));
        if let Some((to, from)) = to.place(own).zip(from.place(own)) {
            let order = match shape {
                Shape { width: size, rows: 1, planes: 1, .. } => Order::Copy { to, from, size },
                _ => Order::CopyBox { to, from, shape: Box::new(shape) },
            };
            return Self::Far(order, Vec::new());
        }
        let on =
            |target: &Target, step| match Arc::ptr_eq(&target.peer, &own.peer) && target.index == own.index {
                true => step,
                false => Self::Near(Near::Elsewhere(target.clone(), Box::new(step))),
            };
        match (to, from) {
            (End::Far(taker, to), End::Far(giver, from)) => {
                Self::Near(Near::Exchange { to: (taker.clone(), to), from: (giver.clone(), from), shape })
            }
            (End::Far(target, far), End::Near(near) | End::Shared(near)) => {
                on(target, Self::Write { far, near, shape })
            }
            (End::Near(near) | End::Shared(near), End::Far(target, far)) => {
                on(target, Self::Read { near, far, shape })
            }
            (End::Near(to) | End::Shared(to), End::Near(from) | End::Shared(from)) => {
                Self::Near(Near::Copy { to, from, shape })
            }
        }
    }

    /// Whether the thread that submits it can take it, and still not wait. Fails if the lane has.
    #[inline]
    pub fn is_brief(&self, lane: LaneRef<'_>) -> Result<bool> {
        let size = |shape: &Shape| shape.width.saturating_mul(shape.rows).saturating_mul(shape.planes);
        let (after, bytes) = match self {
            Self::Far(Order::Launch(_), payload) => (launch::comes_after(lane), payload.len()),
            Self::Far(_, payload) => (After::Nothing, payload.len()),
            Self::Write { near, shape, .. } => (write_comes_after(lane, *near, shape), size(shape)),
            Self::Read { shape, .. } => (After::Nothing, size(shape)),
            Self::Near(_) => (After::Nothing, usize::MAX),
            Self::Wait(position) if !matches!(position.is_reached(), Ok(true)) => {
                (After::Nothing, usize::MAX)
            }
            Self::Wait(_) | Self::Mark(_) | Self::Nothing => (After::Nothing, 0),
        };
        let is_small = bytes <= BRIEF_TRANSFER || matches!(self, Self::Far(..));
        Ok(lane.has_room(&after, if is_small { bytes } else { 0 })? && is_small)
    }

    /// Whether taking it reads or writes the program's memory, for a bounded time.
    pub fn uses_near_memory(&self) -> bool {
        matches!(self, Self::Write { .. } | Self::Near(_)) && !matches!(self, Self::Near(Near::Call(_)))
    }

    /// Returns when its orders have been sent.
    ///
    /// # Safety
    /// The memory that its command named is valid until they are over, or the connection has ended.
    #[inline]
    pub unsafe fn take(self, lane: LaneRef<'_>) -> Result<()> {
        match self {
            Self::Far(order @ Order::Launch(_), payload) => launch::send(lane, order, &payload),
            Self::Far(order, payload) => lane.send(order, &payload, Landing::Nowhere),
            // SAFETY: as promised.
            Self::Write { far, near, shape } => unsafe { write(lane, far, near, shape) },
            Self::Read { near, far, shape } => read(lane, near, far, shape),
            // SAFETY: as promised.
            Self::Near(work) => lane.finish().and_then(|()| unsafe { work.run() }),
            Self::Wait(position) => position.wait(),
            Self::Mark(mark) => {
                let (placement, asked) = mark.placement(lane);
                mark.place(placement);
                asked
            }
            Self::Nothing => Ok(()),
        }
    }
}

impl Near {
    /// # Safety
    /// The memory that it names is valid.
    #[cold]
    unsafe fn run(self) -> Result<()> {
        // SAFETY: as promised.
        unsafe {
            match self {
                Self::Copy { to, from, shape } => shape.copy_on_host(to, from),
                Self::Fill { address, pattern, size } => {
                    pages::bytes_mut(address, size)
                        .chunks_mut(pattern.len())
                        .for_each(|it| it.copy_from_slice(&pattern));
                }
                Self::Call(call) => (call.function)(std::ptr::with_exposed_provenance_mut(call.data)),
                Self::Elsewhere(target, step) => target.execute(*step)?,
                Self::Exchange { to, from, shape } => exchange(to, from, shape)?,
            }
        }
        Ok(())
    }
}
