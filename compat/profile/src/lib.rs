//! The part of the profiler that runs inside the program.
//!
//! It subscribes to liboffload, which tells it what the devices do and for how long. OpenMP and OpenACC add, through a
//! [`Scope`], what only they know: the directive, the variable, and which memory a kernel is given.
//!
//! It is linked into libomptarget, which a plain `ol*` program therefore loads as a tool library.

mod activities;
mod book;
mod context;
mod copies;
mod fingerprint;
mod memory;
mod profiler;
mod scope;
mod subjects;
mod trace;
mod waste;

pub use context::{Context, Routine};
pub use offload_ledger::Style;
pub use profiler::{ignoring, is_on, start};
pub use scope::{Directive, Kernel, Scope, Spelling, lend};
