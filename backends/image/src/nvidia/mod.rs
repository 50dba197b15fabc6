//! NVIDIA's three formats, and which device runs which code.

pub(crate) mod cubin;
mod fat_binary;
mod ptx;
mod target;

pub(crate) use fat_binary::FatBinary;
pub(crate) use ptx::Ptx;
pub use target::Capability;
