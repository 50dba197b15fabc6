//! A value that is set once, for which both threads and jobs can wait.

use std::sync::OnceLock;
use std::time::Duration;

use crate::sync::{Condvar, Mutex, unpoisoned};
use crate::workers::Wake;

pub struct Latch<T> {
    value: OnceLock<T>,
    waiters: Mutex<Waiters>,
    is_set: Condvar,
}

#[derive(Default)]
struct Waiters {
    jobs: Vec<Wake>,
    has_threads: bool,
}

impl<T> Default for Latch<T> {
    fn default() -> Self {
        Self { value: OnceLock::new(), waiters: Mutex::default(), is_set: Condvar::new() }
    }
}

impl<T> Latch<T> {
    #[inline]
    pub fn get(&self) -> Option<&T> {
        self.value.get()
    }

    /// The first value stands.
    pub fn set(&self, value: T) {
        self.value.get_or_init(|| value);
        let Waiters { jobs, has_threads } = std::mem::take(&mut *self.waiters.lock());
        if has_threads {
            self.is_set.notify_all();
        }
        jobs.into_iter().for_each(Wake::fire);
    }

    #[inline]
    pub fn wait(&self) -> &T {
        self.value.wait()
    }

    pub fn wait_at_most(&self, patience: Duration) -> Option<&T> {
        let mut waiters = self.waiters.lock();
        waiters.has_threads = true;
        drop(unpoisoned(self.is_set.wait_timeout_while(waiters, patience, |_| self.get().is_none())));
        self.get()
    }

    /// Whether it is not set yet. If so, `wake` fires when it is.
    pub fn parks(&self, wake: &Wake) -> bool {
        let mut waiters = self.waiters.lock();
        let is_unset = self.get().is_none();
        waiters.jobs.extend(is_unset.then(|| wake.clone()));
        is_unset
    }
}
