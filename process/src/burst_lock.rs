//! A lock for books that busy threads update again and again, each time in less than it takes to move them between cores.
//!
//! A thread that finds it taken stays away for a moment, so that the holder gets many turns out of its own cache. As waiters
//! look for themselves, nobody has to be woken, and a turn costs one atomic instruction where a mutex takes two.

use std::cell::UnsafeCell;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::time::{Duration, Instant};

use crate::sync::atomic::AtomicBool;
use crate::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use crate::sync::spin_loop;

const PAUSE: Duration = Duration::from_micros(3);
/// After this long the holder has much to do, or has lost its processor.
const SPINNING: Duration = Duration::from_micros(30);
const LONGEST_SLEEP: Duration = Duration::from_millis(1);

#[derive(Default)]
pub struct BurstLock<T> {
    is_taken: AtomicBool,
    value: UnsafeCell<T>,
}

// SAFETY: only the holder of the lock reaches the value.
unsafe impl<T: Send> Sync for BurstLock<T> {}

pub struct Guard<'a, T>(&'a BurstLock<T>, PhantomData<&'a mut T>);

impl<T> BurstLock<T> {
    pub const fn new(value: T) -> Self {
        Self { is_taken: AtomicBool::new(false), value: UnsafeCell::new(value) }
    }

    #[inline(always)]
    pub fn lock(&self) -> Guard<'_, T> {
        if self.is_taken.swap(true, Acquire) {
            wait_and_take(&self.is_taken);
        }
        Guard(self, PhantomData)
    }
}

#[cold]
fn wait_and_take(is_taken: &AtomicBool) {
    let start = Instant::now();
    loop {
        stay_away(start);
        if !is_taken.load(Relaxed) && !is_taken.swap(true, Acquire) {
            return;
        }
    }
}

fn stay_away(since: Instant) {
    // A schedule that depended on the clock could not be repeated.
    #[cfg(feature = "model")]
    if crate::model::checker().is_some() {
        return spin_loop();
    }
    let waited = since.elapsed();
    if waited > SPINNING {
        return std::thread::sleep((waited / 4).min(LONGEST_SLEEP));
    }
    while since.elapsed() < waited + PAUSE {
        spin_loop();
    }
}

impl<T> Deref for Guard<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: this holds the lock.
        unsafe { &*self.0.value.get() }
    }
}

impl<T> DerefMut for Guard<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: this holds the lock.
        unsafe { &mut *self.0.value.get() }
    }
}

impl<T> Drop for Guard<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        self.0.is_taken.store(false, Release);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_update_is_lost_though_holders_stall() {
        let count = BurstLock::new(0);
        let add = |turn: u32| {
            let mut count = count.lock();
            let seen = *count;
            if turn.is_multiple_of(1000) {
                std::thread::sleep(2 * SPINNING);
            }
            *count = seen + 1;
        };
        std::thread::scope(|scope| (0..8).for_each(|_| drop(scope.spawn(|| (0..10_000).for_each(add)))));
        assert_eq!(*count.lock(), 80_000);
    }
}
