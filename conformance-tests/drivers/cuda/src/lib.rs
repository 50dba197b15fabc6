//! A strict stand-in for the CUDA driver. `README.md` describes its variables and its log.
//!
//! It shares no code with the runtime, so that one misreading of a format cannot hide another.

#[macro_use]
mod abi;
mod api;
mod call;
mod context;
mod hardware;
mod image;
mod launch;
mod memory;
mod module;
mod objects;
mod process;
mod settings;
mod snapshot;
mod status;
mod storage;
mod stream;
mod transfer;
mod virtual_memory;

use common::{lock, log};
