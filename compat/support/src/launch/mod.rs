//! What a kernel on a GPU needs besides its data: a geometry, and the records that its device runtime reads.
//!
//! All of it is pure functions of the device's limits, the kernel's environment and the construct's clauses.

mod device_environment;
mod geometry;
mod kernel;
mod state;

pub use device_environment::{DeviceEnvironment, MemoryPool, call_table};
pub use geometry::{Request, Tuning};
pub use kernel::{Kernel, KernelEnvironment, Mode};
pub use state::{Fallback, LaunchEnvironment, Layout, State};

/// Why a launch cannot be made.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("its kernel environment has {0} bytes, and this runtime knows those of 40 and 48")]
    UnknownEnvironment(usize),
    #[error("its kernel environment has the unknown execution mode {0}")]
    UnknownMode(u8),
    #[error(
        "it was compiled to give each of its {trips} iterations a thread, and the device has at most {groups} teams of {threads}"
    )]
    LoopTooLong { trips: u64, groups: u32, threads: u32 },
    #[error("each team asks for {asked} bytes of group memory, and the device has {left} left for it")]
    GroupMemory { asked: u32, left: u64 },
    #[error("the memory that its teams need is larger than the address space")]
    Overflow,
}
