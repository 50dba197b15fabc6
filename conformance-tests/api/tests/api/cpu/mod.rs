//! What the CPU device promises beyond the API, seen from inside the process that it shares.

mod device;
mod fork;
mod imports;
mod memory;
mod program;
mod workers;
