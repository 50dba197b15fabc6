//! A lock for books that busy threads update again and again, each time in less than it takes to move them between cores.
//!
//! A thread that finds it taken stays away for a moment, so that the holder gets many turns out of its own cache. As waiters
//! look for themselves, nobody has to be woken, and a turn costs one atomic instruction where a mutex takes two.
//!
//! Mostly one thread has all the turns. After a long run of them it is *favoured*, and needs no atomic instruction at all: it
//! only says that it is inside. The next other thread to come ends that, and pays for both with a [heavy fence](fence).

use std::cell::{Cell, UnsafeCell};
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::time::{Duration, Instant};

use crate::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use crate::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};
use crate::sync::spin_loop;
use crate::{aside, fence};

const PAUSE: Duration = Duration::from_micros(3);
/// A thread that takes this many turns in one pause is in a tight loop, and two of those only take cache lines from each other.
const TIGHT_LOOP: u32 = 16;
const PAUSES_FOR_A_TIGHT_LOOP: u32 = 4;
/// After this long the holder has much to do, or has lost its processor.
const SPINNING: Duration = Duration::from_micros(30);
const LONGEST_SLEEP: Duration = Duration::from_millis(1);

#[derive(Default)]
pub struct BurstLock<T> {
    is_taken: AtomicBool,
    /// A former favourite could clear this under a later one, so only the first thread to earn the favour ever has it.
    favourite_is_inside: AtomicBool,
    /// The favourite while it is favoured, or else 0. It changes only under `is_taken`.
    favoured: AtomicUsize,
    /// Under `is_taken`.
    history: Cell<History>,
    /// How many turns in a row the last thread has had. It changes only under `is_taken`.
    turns: AtomicU32,
    value: UnsafeCell<T>,
}

#[derive(Clone, Copy, Default)]
struct History {
    favourite: usize,
    last: usize,
}

// SAFETY: only the holder of the lock reaches the value or the history.
unsafe impl<T: Send> Sync for BurstLock<T> {}

pub struct Guard<'a, T> {
    lock: &'a BurstLock<T>,
    /// The one that was set to get in.
    flag: &'a AtomicBool,
    _value: PhantomData<&'a mut T>,
}

impl<T> BurstLock<T> {
    pub const fn new(value: T) -> Self {
        Self {
            is_taken: AtomicBool::new(false),
            favourite_is_inside: AtomicBool::new(false),
            favoured: AtomicUsize::new(0),
            history: Cell::new(History { favourite: 0, last: 0 }),
            turns: AtomicU32::new(0),
            value: UnsafeCell::new(value),
        }
    }

    #[inline(always)]
    pub fn lock(&self) -> Guard<'_, T> {
        let (me, inside) = (this_thread(), &self.favourite_is_inside);
        if self.favoured.load(Relaxed) == me && !inside.load(Relaxed) {
            inside.store(true, Relaxed);
            fence::light();
            if self.favoured.load(Acquire) == me {
                return self.guard(inside);
            }
            std::hint::cold_path();
            inside.store(false, Release);
        }
        self.guard(aside(move || self.take_turn(me)))
    }

    /// Gives the flag by which the caller now holds the lock.
    #[inline(always)]
    fn take_turn(&self, me: usize) -> &AtomicBool {
        self.take();
        let History { favourite, last } = self.history.get();
        let turns = if last == me { self.turns.load(Relaxed).wrapping_add(1) } else { 0 };
        self.history.set(History { favourite, last: me });
        self.turns.store(turns, Relaxed);
        if turns == turns_for_favour() { self.favour(me) } else { &self.is_taken }
    }

    /// Leaves no other thread halfway in, as one may be behind the favourite. A child would wait for that one for ever.
    pub fn lock_for_fork(&self) -> Guard<'_, T> {
        self.take();
        self.guard(&self.is_taken)
    }

    #[inline(always)]
    fn take(&self) {
        if self.is_taken.swap(true, Acquire) {
            wait_and_take(&self.is_taken, &self.turns);
        }
        if self.favoured.load(Relaxed) != 0 {
            self.end_favour();
        }
    }

    /// Gives the flag by which the caller, who has `is_taken`, now holds the lock.
    #[cold]
    fn favour(&self, me: usize) -> &AtomicBool {
        if ![0, me].contains(&self.history.get().favourite) {
            return &self.is_taken;
        }
        self.history.set(History { favourite: me, ..History::default() });
        self.favourite_is_inside.store(true, Relaxed);
        self.favoured.store(me, Relaxed);
        self.is_taken.store(false, Release);
        &self.favourite_is_inside
    }

    #[cold]
    fn end_favour(&self) {
        self.favoured.store(0, Relaxed);
        fence::heavy();
        let start = Instant::now();
        while self.favourite_is_inside.load(Acquire) {
            stay_away(start);
        }
    }

    #[inline(always)]
    fn guard<'a>(&'a self, flag: &'a AtomicBool) -> Guard<'a, T> {
        Guard { lock: self, flag, _value: PhantomData }
    }
}

#[inline(always)]
fn this_thread() -> usize {
    // A model's threads are all one of the system's.
    #[cfg(feature = "model")]
    if crate::model::checker().is_some() {
        return crate::model::thread_number();
    }
    crate::arch::thread_pointer()
}

/// They save more than the fence that ends the favour costs.
#[inline(always)]
fn turns_for_favour() -> u32 {
    #[cfg(feature = "model")]
    if crate::model::checker().is_some() {
        return 1;
    }
    if cfg!(test) { 8 } else { 16_384 }
}

#[cold]
fn wait_and_take(is_taken: &AtomicBool, turns: &AtomicU32) {
    let (start, before) = (Instant::now(), turns.load(Relaxed));
    stay_away(start);
    if turns.load(Relaxed).saturating_sub(before) >= TIGHT_LOOP {
        (0..PAUSES_FOR_A_TIGHT_LOOP).for_each(|_| stay_away(start));
    }
    while is_taken.load(Relaxed) || is_taken.swap(true, Acquire) {
        stay_away(start);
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
        unsafe { &*self.lock.value.get() }
    }
}

impl<T> DerefMut for Guard<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: this holds the lock.
        unsafe { &mut *self.lock.value.get() }
    }
}

impl<T> Drop for Guard<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        self.flag.store(false, Release);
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

    #[test]
    fn nor_is_one_lost_as_the_favour_comes_and_goes() {
        const ENDS: usize = 3000;
        let (count, is_over) = (BurstLock::new(0), AtomicBool::new(false));
        let add = || {
            let mut count = count.lock();
            let seen = std::hint::black_box(*count);
            (0..8).for_each(|_| spin_loop());
            *count = seen + 1;
        };
        let turns = std::thread::scope(|scope| {
            let favourite = scope
                .spawn(|| (0..).take_while(|_| !is_over.load(Relaxed)).map(|_| add()).fold(0, |n, ()| n + 1));
            for _ in 0..ENDS {
                while count.favoured.load(Relaxed) == 0 {
                    std::thread::sleep(PAUSE);
                }
                add();
            }
            is_over.store(true, Relaxed);
            favourite.join().unwrap()
        });
        assert_eq!(*count.lock(), turns + ENDS);
    }
}
