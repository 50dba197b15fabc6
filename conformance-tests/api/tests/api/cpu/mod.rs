//! What the CPU device promises beyond the API, seen in the process that runs it.

mod device;
mod fork;
mod grid;
mod imports;
mod memory;
mod plain;
mod program;
mod workers;
