//! What every GPU has and the CPU device lacks.

mod arguments;
mod fault;
mod grid;
mod memory;
pub mod process;
mod shared_memory;
mod two_vendors;
