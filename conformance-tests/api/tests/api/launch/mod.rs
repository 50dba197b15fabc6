//! What a kernel written with `<offload/device.h>` sees, which is the same on every device.

mod arguments;
mod atomics;
mod barriers;
mod grid;
mod shared_memory;
