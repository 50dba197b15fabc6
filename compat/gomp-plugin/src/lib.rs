//! A plugin for GCC's libgomp, which stands in for GCC's own for NVIDIA GPUs.
//!
//! libgomp keeps the present table and asks a plugin only for memory, copies, images, launches and queues.

mod abi;
mod cpu;
mod cuda;
mod error;
mod exports;
mod libgomp;
mod machine;
mod memory;
mod queue;
mod session;

#[cfg(test)]
use offload_capi as _;
