//! Owning Rust wrappers over the liboffload C API.
//!
//! Nothing here borrows its parent: the library checks every handle, so using an object after its owner is gone
//! is an [`Error`], not undefined behaviour. What is `unsafe` is what the library cannot check: host memory
//! named by address, and a kernel's arguments.
//!
//! The crate names no library to link. Link `liboffload.so`, or the `offload-capi` crate for a private copy.

pub mod activity;
mod context;
mod device;
mod error;
mod guards;
pub mod image;
mod kernel;
mod library;
mod program;
mod query;
mod queue;
mod reservation;
mod transfer;

pub use context::{Allocation, Context, MemoryKind};
pub use device::{Backend, Device, LaunchLimits, Limit, Platform};
pub use error::{Code, Error, Result};
pub use guards::{Access, Fault};
pub use kernel::{Grid, Kernel, Parameter, WordPassing};
pub use library::{Library, Transport, serve};
pub use offload_sys as sys;
pub use program::{Global, Import, InitialValue, Program};
pub use queue::{Event, Queue};
pub use transfer::{Pitch, Place, Shape, copy, copy_strided};

/// An address on a device, or on the host.
pub type Address = usize;
