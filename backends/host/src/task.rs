//! A command that owns what it needs, so that it can wait in a queue.

use std::sync::{Arc, OnceLock};
use std::time::Instant;

use offload_hal::{Address, Command, Geometry, HostCall, OwnedArguments, Result, Shape};
use smallvec::SmallVec;

use crate::execute::{self, Passing};
use crate::grid::GridKernel;
use crate::memory::pointer;
use crate::program::CpuKernel;
use crate::queue::{CpuEvent, Position};

pub enum Task {
    Copy {
        to: Address,
        from: Address,
        size: usize,
    },
    StridedCopy {
        to: Address,
        from: Address,
        shape: Shape,
    },
    Fill {
        address: Address,
        pattern: SmallVec<[u8; 32]>,
        size: usize,
    },
    Launch {
        kernel: CpuKernel,
        arguments: OwnedArguments,
        passing: Passing,
    },
    Grid {
        kernel: GridKernel,
        arguments: OwnedArguments,
        geometry: Geometry,
        cooperative: bool,
    },
    /// The queue itself sits this one out, so that no thread is held.
    Wait(Position),
    /// A prefetch, or what is left of a wait that is over.
    Done(Result<()>),
    HostCall(HostCall),
    Timestamp(Arc<OnceLock<Instant>>),
}

impl Task {
    pub fn new(command: Command<'_>) -> Result<Self> {
        Ok(match command {
            Command::Copy { to, from, size } => Self::Copy { to: to.address, from: from.address, size },
            Command::StridedCopy { to, from, shape } => {
                Self::StridedCopy { to: to.address, from: from.address, shape: *shape }
            }
            Command::Fill { address, pattern, size } => Self::Fill { address, pattern: pattern.into(), size },
            Command::Prefetch { .. } => Self::Done(Ok(())),
            Command::Launch(launch) => match execute::plain_kernel(launch)? {
                Some(&kernel) => Self::Launch {
                    kernel,
                    arguments: OwnedArguments::new(launch.arguments.values()),
                    passing: Passing::of(launch),
                },
                None => Self::Grid {
                    kernel: GridKernel::checked(launch)?.clone(),
                    arguments: OwnedArguments::new(launch.arguments.values()),
                    geometry: launch.geometry,
                    cooperative: launch.cooperative,
                },
            },
            Command::Wait(event) => Self::Wait(CpuEvent::of(event).position()),
            Command::HostCall(call) => Self::HostCall(call),
        })
    }

    /// # Safety
    /// The promise made when the command was submitted still holds.
    pub unsafe fn run(self) -> Result<()> {
        // SAFETY: as promised.
        unsafe {
            match self {
                Self::Copy { to, from, size } => execute::copy(to, from, size),
                Self::StridedCopy { to, from, shape } => execute::copy_strided(to, from, &shape),
                Self::Fill { address, pattern, size } => execute::fill(address, &pattern, size),
                Self::Launch { kernel, mut arguments, passing } => {
                    arguments.lend(|arguments| execute::call(&kernel, arguments, passing));
                }
                Self::Grid { kernel, mut arguments, geometry, cooperative } => {
                    arguments.lend(|arguments| kernel.run(geometry, cooperative, arguments))?;
                }
                Self::Wait(position) => position.outcome()?,
                Self::Done(outcome) => outcome?,
                Self::HostCall(call) => (call.function)(pointer(call.data)),
                Self::Timestamp(time) => drop(time.set(Instant::now())),
            }
        }
        Ok(())
    }
}
