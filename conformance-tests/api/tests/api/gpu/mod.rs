//! What every GPU has and the CPU device lacks.

mod fault;
pub mod memory;
pub mod process;
mod two_vendors;
