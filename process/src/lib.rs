//! What every library here needs of the process that hosts it. It knows nothing of devices, so both sides of the C
//! API may use it.

#![cfg_attr(not(feature = "std"), no_std)]

pub mod arch;
#[cfg(feature = "std")]
pub mod backlog;
#[cfg(feature = "std")]
pub mod burst_lock;
#[cfg(feature = "std")]
pub mod env;
#[cfg(feature = "std")]
mod fence;
#[cfg(feature = "std")]
pub mod fork;
#[cfg(feature = "std")]
pub mod latch;
#[cfg(feature = "std")]
pub mod loaded;
#[cfg(feature = "std")]
pub mod maps;
#[cfg(feature = "std")]
pub mod memory;
#[cfg(feature = "model")]
pub mod model;
#[cfg(feature = "std")]
pub mod published;
#[cfg(feature = "std")]
pub mod stack;
#[cfg(feature = "std")]
pub mod sync;
#[cfg(feature = "std")]
pub mod thread;
#[cfg(feature = "std")]
pub mod workers;

/// Keeps the rarer of two ways out of its caller's code. After a row of tests the compiler takes the way that passes them
/// all for the rare one, unless it is told this. `work` should be a `move` closure, or the usual way stores its captures.
#[cold]
#[inline(never)]
pub fn aside<T>(work: impl FnOnce() -> T) -> T {
    work()
}
