//! The exported functions. Parameters have the names that `cuda.h` gives them, because the log shows them.

mod context;
mod copy;
mod device;
mod kernel;
mod memory;
mod module;
mod refused;
mod stream;
mod strided;
mod virtual_memory;
