//! The locks, atomics and thread-locals that the libraries use.
//!
//! They are the standard library's, whose lock is a bare futex. `parking_lot` keeps its waiters in a process-wide table,
//! which a `fork` would leave naming threads that the child does not have.
//!
//! With the `model` feature, which only tests ask for, a model checker can interleave threads at everything here.

use std::sync::{PoisonError, TryLockError};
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

    /// For a lock that busy threads take again and again, each time for less than it takes to move its data between cores.
    ///
    /// A thread that finds it taken stays away for a moment, so that the holder gets many turns out of its own cache.
    #[inline(always)]
    pub fn lock_in_bursts(&self) -> MutexGuard<'_, T> {
        self.try_lock().unwrap_or_else(|| self.back_off())
    }

    #[inline(always)]
    fn try_lock(&self) -> Option<MutexGuard<'_, T>> {
        match self.0.try_lock() {
            Ok(guard) => Some(guard),
            Err(TryLockError::Poisoned(error)) => Some(error.into_inner()),
            Err(TryLockError::WouldBlock) => None,
        }
    }

    #[cold]
    fn back_off(&self) -> MutexGuard<'_, T> {
        const PAUSE: Duration = Duration::from_micros(3);
        const TRIES: u32 = 10;
        let start = Instant::now();
        let try_after = |pauses| {
            while start.elapsed() < pauses * PAUSE {
                spin_loop();
            }
            self.try_lock()
        };
        (1..=TRIES).find_map(try_after).unwrap_or_else(|| self.lock())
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
