//! The locks, atomics and thread-locals that the libraries use.
//!
//! They are the standard library's, whose lock is a bare futex. `parking_lot` keeps its waiters in a process-wide table,
//! which a `fork` would leave naming threads that the child does not have.
//!
//! With the `model` feature, which only tests ask for, a model checker can interleave threads at everything here.

use std::sync::PoisonError;
use std::time::{Duration, Instant};

pub use primitives::{
    Condvar, MutexGuard, RwLock, RwLockReadGuard, RwLockWriteGuard, atomic, spin_loop, thread_local,
    yield_now,
};

#[cfg(feature = "model")]
use crate::model as primitives;

#[cfg(not(feature = "model"))]
mod primitives {
    pub use std::hint::spin_loop;
    pub use std::sync::{Condvar, Mutex, MutexGuard, RwLock, RwLockReadGuard, RwLockWriteGuard, atomic};
    pub use std::thread::yield_now;
    pub use std::thread_local;
}

/// A mutex that outlives a panic: the C boundary reports the panic, and later calls must still be answered.
#[derive(Default)]
pub struct Mutex<T>(primitives::Mutex<T>);

impl<T> Mutex<T> {
    pub const fn new(value: T) -> Self {
        Self(primitives::Mutex::new(value))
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
    // A schedule that depended on the clock could not be repeated.
    #[cfg(feature = "model")]
    if crate::model::checker().is_some() {
        is_done();
        return;
    }
    let start = Instant::now();
    while !is_done() && start.elapsed() < ABOUT_A_WAKE_UP {
        yield_now();
    }
}
