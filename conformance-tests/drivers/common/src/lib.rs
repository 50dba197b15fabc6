//! What the driver doubles share: their variables, injected failures, the log, breaches and the address space.

pub mod abi;
#[cfg(feature = "harness")]
pub mod harness;
pub mod injection;
pub mod log;
pub mod report;
pub mod status;
pub mod storage;
pub mod variables;

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use offload_process::thread;

/// `cuda` or `hsa`: the start of the double's messages and variables. Its constructor sets this.
pub static NAME: OnceLock<&str> = OnceLock::new();

fn name() -> &'static str {
    NAME.get().expect("the library's constructor has run")
}

/// Safe under a lock that a library's constructor may need.
pub fn spawn(body: impl FnOnce() + Send + 'static) {
    thread::spawn(c"driver-double", thread::PLAIN_STACK, body).expect("a thread can start");
}

/// A panic aborts at the C boundary, so nothing is gained by poisoning.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
