//! What compilers pass, decoded into the library's own model.
//!
//! Every difference between compilers' calls is settled in this module.

pub mod cuda_source;
mod data_region;
mod decoder;
mod descriptor;
mod flang;
mod folding;
mod launch;
mod mapper;
mod maps;
mod nesting;
mod plain;
mod recorded;
mod source;
mod strided;

pub use cuda_source::CudaArguments;
pub use descriptor::{Descriptor, REQUIRES_SHARED_MEMORY};
pub use launch::{KernelArguments, Launch, LaunchSlot};
pub use mapper::Expansion;
pub use maps::{Maps, RawItem};
pub use plain::{Plain, PlainArguments};
pub use recorded::Literals;
pub use source::{Source, Variable};
