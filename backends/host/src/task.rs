//! A command that owns what it needs, so that it can wait in a queue.

use std::sync::{Arc, OnceLock};
use std::time::Instant;

use offload_hal::{Address, Command, HostCall, OwnedArguments, Result, Shape};
use smallvec::SmallVec;

use crate::execute::{self, Passing};
use crate::memory::pointer;
use crate::program::CpuKernel;
use crate::queue::{CpuEvent, Position};

#[expect(clippy::large_enum_variant, reason = "boxing a launch would allocate on the hot path")]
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
    /// The queue itself sits this one out, so that no thread is held.
    Wait(Position),
    /// A prefetch, or what is left of a wait that is over.
    Nothing,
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
            Command::Prefetch { .. } => Self::Nothing,
            Command::Launch(launch) => Self::Launch {
                kernel: *execute::checked_kernel(launch)?,
                arguments: OwnedArguments::new(launch.arguments.values()),
                passing: Passing::of(launch),
            },
            Command::Wait(event) => Self::Wait(CpuEvent::of(event).position()),
            Command::HostCall(call) => Self::HostCall(call),
        })
    }

    /// # Safety
    /// The promise made when the command was submitted still holds.
    pub unsafe fn run(self) {
        // SAFETY: as promised.
        unsafe {
            match self {
                Self::Copy { to, from, size } => execute::copy(to, from, size),
                Self::StridedCopy { to, from, shape } => execute::copy_strided(to, from, &shape),
                Self::Fill { address, pattern, size } => execute::fill(address, &pattern, size),
                Self::Launch { kernel, mut arguments, passing } => {
                    arguments.lend(|arguments| execute::call(&kernel, arguments, passing));
                }
                Self::Wait(_) | Self::Nothing => {}
                Self::HostCall(call) => (call.function)(pointer(call.data)),
                Self::Timestamp(time) => drop(time.set(Instant::now())),
            }
        }
    }
}
