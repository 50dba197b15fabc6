//! What the cases in `tests/api` are written with: thin wrappers over the C API, a fixture and a harness.

mod api;
mod fixture;
mod gate;
pub mod harness;
mod observer;
pub mod process;
pub mod sys;

pub use macro_rules_attribute::apply;

pub use crate::api::*;
pub use crate::fixture::{ALLOCATION_TYPES, Fixture, sample};
pub use crate::gate::{Gate, eventually, on_threads, pause};
pub use crate::harness::{Outcome, skip, skip_if_remote};
pub use crate::observer::Observer;
pub use crate::sys::*;
