//! Contexts, allocations, programs and queues, over any back end.
//!
//! Everything that needs state to check is checked here, once. An object holds what it depends on, so objects
//! may be dropped in any order, with work in flight.

mod context;
mod device;
mod error;
#[cfg(test)]
mod fake;
mod memory;
mod program;
mod queue;
mod recipe;
mod registration;
pub mod transfer;
mod variable;
mod work;

pub use context::Context;
pub use device::Device;
pub use error::{Error, Result};
pub use memory::{Allocation, lock_all_memory};
pub use program::{Global, Kernel, Program};
pub use queue::{Event, Queue};
pub use recipe::{InitialValue, Recipe};
