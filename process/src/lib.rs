//! What every library here needs of the process that hosts it. It knows nothing of devices, so both sides of the C
//! API may use it.

pub mod env;
pub mod fork;
pub mod sync;
pub mod thread;
