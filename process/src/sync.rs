//! The one kind of lock that the libraries use.
//!
//! It is the standard library's, which is a bare futex. `parking_lot` keeps its waiters in a process-wide table, which
//! a `fork` would leave naming threads that the child does not have.

use std::sync::PoisonError;
pub use std::sync::{Condvar, MutexGuard};
use std::time::{Duration, Instant};

/// A mutex that outlives a panic: the C boundary reports the panic, and later calls must still be answered.
#[derive(Default)]
pub struct Mutex<T>(std::sync::Mutex<T>);

impl<T> Mutex<T> {
    pub const fn new(value: T) -> Self {
        Self(std::sync::Mutex::new(value))
    }

    #[inline]
    pub fn lock(&self) -> MutexGuard<'_, T> {
        unpoisoned(self.0.lock())
    }
}

pub fn unpoisoned<T>(result: Result<T, PoisonError<T>>) -> T {
    result.unwrap_or_else(PoisonError::into_inner)
}

/// Asks `is_done` for a short while, yielding in between. Worth it before a sleep, when waking would take longer.
pub fn linger(is_done: impl Fn() -> bool) {
    const ABOUT_A_WAKE_UP: Duration = Duration::from_micros(50);
    let start = Instant::now();
    while !is_done() && start.elapsed() < ABOUT_A_WAKE_UP {
        std::thread::yield_now();
    }
}
