//! A condition variable whose waiters, and whose time, are the checker's.

use std::sync::{self as real, LockResult};
use std::time::{Duration, Instant};

use super::{MutexGuard, checker, key};
use crate::sync::unpoisoned;

#[derive(Default)]
pub struct Condvar(real::Condvar);

#[derive(Clone, Copy)]
pub struct WaitTimeoutResult(bool);

type Woken<'a, T> = (MutexGuard<'a, T>, WaitTimeoutResult);

impl WaitTimeoutResult {
    pub fn timed_out(self) -> bool {
        self.0
    }
}

impl Condvar {
    pub const fn new() -> Self {
        Self(real::Condvar::new())
    }

    pub fn notify_one(&self) {
        checker().map_or_else(|| self.0.notify_one(), |checker| checker.wake(key(self), 1));
    }

    pub fn notify_all(&self) {
        checker().map_or_else(|| self.0.notify_all(), |checker| checker.wake(key(self), usize::MAX));
    }

    pub fn wait<'a, T>(&self, guard: MutexGuard<'a, T>) -> LockResult<MutexGuard<'a, T>> {
        Ok(self.sleep(guard, None).0)
    }

    pub fn wait_timeout<'a, T>(&self, guard: MutexGuard<'a, T>, time: Duration) -> LockResult<Woken<'a, T>> {
        Ok(self.sleep(guard, Some(time)))
    }

    pub fn wait_while<'a, T>(
        &self,
        mut guard: MutexGuard<'a, T>,
        mut must_wait: impl FnMut(&mut T) -> bool,
    ) -> LockResult<MutexGuard<'a, T>> {
        while must_wait(&mut guard) {
            guard = self.sleep(guard, None).0;
        }
        Ok(guard)
    }

    pub fn wait_timeout_while<'a, T>(
        &self,
        mut guard: MutexGuard<'a, T>,
        time: Duration,
        mut must_wait: impl FnMut(&mut T) -> bool,
    ) -> LockResult<Woken<'a, T>> {
        let (start, mut outcome) = (Instant::now(), WaitTimeoutResult(false));
        while must_wait(&mut guard) {
            if outcome.timed_out() {
                return Ok((guard, outcome));
            }
            (guard, outcome) = self.sleep(guard, Some(time.saturating_sub(start.elapsed())));
        }
        Ok((guard, WaitTimeoutResult(false)))
    }

    fn sleep<'a, T>(&self, guard: MutexGuard<'a, T>, time: Option<Duration>) -> Woken<'a, T> {
        if let Some(checker) = checker() {
            // A notice that is sent without the mutex may come just too early.
            checker.step();
            let (mutex, mut guard) = (guard.held.0, Some(guard));
            let was_woken = checker.wait(key(self), time.is_some(), &mut || drop(guard.take()));
            return (unpoisoned(mutex.lock()), WaitTimeoutResult(!was_woken));
        }
        let MutexGuard { real, held } = guard;
        let (real, outcome) = match time {
            Some(time) => {
                let (real, outcome) = unpoisoned(self.0.wait_timeout(real, time));
                (real, outcome.timed_out())
            }
            None => (unpoisoned(self.0.wait(real)), false),
        };
        (MutexGuard { real, held }, WaitTimeoutResult(outcome))
    }
}
