//! What every GPU has and the CPU device lacks.

mod fault;
mod memory;
pub mod process;
mod two_vendors;
