//! What [`sync`](crate::sync) is made of in tests: the standard library's primitives, which also answer to a [`Checker`].
//!
//! The checker is chosen as the program runs, so the build that every other test uses is the one that is checked.

pub mod atomic;
mod condvar;
mod local;
mod locks;

use std::any::Any;
use std::cell::Cell;
use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering};

pub use condvar::Condvar;
pub use local::Local;
pub use locks::{Mutex, MutexGuard, RwLock, RwLockReadGuard, RwLockWriteGuard};

pub use crate::modelled_thread_local as thread_local;

/// Runs many threads on one real one, and chooses their order. A `key` is the address of a primitive.
pub trait Checker {
    /// Another thread may run first.
    fn step(&self);
    /// This thread gets no further until another has run.
    fn give_way(&self);
    /// Becomes a waiter, calls `release`, and sleeps. False if the time ran out.
    fn wait(&self, key: usize, has_timeout: bool, release: &mut dyn FnMut()) -> bool;
    /// Wakes up to `count` waiters.
    fn wake(&self, key: usize, count: usize);
    fn spawn(&self, body: Box<dyn FnOnce() + Send>);
    /// This thread's value of a thread-local.
    fn local(&self, key: usize, new: &dyn Fn() -> Rc<dyn Any>) -> Rc<dyn Any>;
}

std::thread_local! {
    /// The checker in charge of this real thread.
    pub static CHECKER: Cell<Option<&'static dyn Checker>> = const { Cell::new(None) };
}

pub(crate) fn checker() -> Option<&'static dyn Checker> {
    CHECKER.get()
}

/// Tells the checker's threads apart, and is never 0.
pub(crate) fn thread_number() -> usize {
    static STARTED: AtomicUsize = AtomicUsize::new(0);
    let new = || Rc::new(STARTED.fetch_add(1, Ordering::Relaxed) + 1) as _;
    checker()
        .and_then(|checker| checker.local(key(&STARTED), &new).downcast_ref().copied())
        .expect("a checker runs")
}

fn step() {
    checker().inspect(|checker| checker.step());
}

fn key<T>(primitive: &T) -> usize {
    std::ptr::from_ref(primitive).addr()
}

pub fn spin_loop() {
    checker().map_or_else(std::hint::spin_loop, Checker::give_way);
}

pub fn yield_now() {
    checker().map_or_else(std::thread::yield_now, Checker::give_way);
}
