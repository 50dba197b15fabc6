//! A strict stand-in for ROCr, the HSA runtime. `README.md` describes its variables and its log.
//!
//! It shares no code with the runtime, so that one misreading of a format cannot hide another.

#[macro_use]
mod abi;
mod agent;
mod api;
mod call;
mod code_object;
mod coherence;
mod dispatch;
mod engine;
mod executable;
mod handlers;
mod hiding;
mod isa;
mod machine;
mod memory;
mod packet;
mod pool;
mod process;
mod processor;
mod queue;
mod settings;
mod signal;
mod snapshot;
mod status;
mod transfer;
