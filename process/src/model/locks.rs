//! Locks for which a thread waits in the checker, since blocking the real thread would stop the holder too.

use std::ops::{Deref, DerefMut};
use std::sync::{self as real, LockResult, TryLockError, TryLockResult};

use super::{checker, key};
use crate::sync::unpoisoned;

#[derive(Default)]
pub struct Mutex<T>(real::Mutex<T>);
#[derive(Default)]
pub struct RwLock<T>(real::RwLock<T>);

pub type MutexGuard<'a, T> = Guard<'a, Mutex<T>, real::MutexGuard<'a, T>>;
pub type RwLockReadGuard<'a, T> = Guard<'a, RwLock<T>, real::RwLockReadGuard<'a, T>>;
pub type RwLockWriteGuard<'a, T> = Guard<'a, RwLock<T>, real::RwLockWriteGuard<'a, T>>;

/// Its fields are dropped in order, so the lock is free when the waiters wake.
pub struct Guard<'a, L, G> {
    pub(super) real: G,
    pub(super) held: Held<'a, L>,
}

pub(super) struct Held<'a, L>(pub &'a L);

impl<T> Mutex<T> {
    pub const fn new(value: T) -> Self {
        Self(real::Mutex::new(value))
    }

    pub fn lock(&self) -> LockResult<MutexGuard<'_, T>> {
        Ok(acquire(self, || self.0.lock(), || self.0.try_lock()))
    }
}

impl<T> RwLock<T> {
    pub const fn new(value: T) -> Self {
        Self(real::RwLock::new(value))
    }

    pub fn read(&self) -> LockResult<RwLockReadGuard<'_, T>> {
        Ok(acquire(self, || self.0.read(), || self.0.try_read()))
    }

    pub fn write(&self) -> LockResult<RwLockWriteGuard<'_, T>> {
        Ok(acquire(self, || self.0.write(), || self.0.try_write()))
    }
}

fn acquire<L, G>(
    lock: &L,
    block: impl FnOnce() -> LockResult<G>,
    attempt: impl Fn() -> TryLockResult<G>,
) -> Guard<'_, L, G> {
    let Some(checker) = checker() else { return Guard { real: unpoisoned(block()), held: Held(lock) } };
    checker.step();
    let real = loop {
        match attempt() {
            Ok(guard) => break guard,
            Err(TryLockError::Poisoned(guard)) => break guard.into_inner(),
            Err(TryLockError::WouldBlock) => checker.wait(key(lock), false, &mut || ()),
        };
    };
    Guard { real, held: Held(lock) }
}

impl<L> Drop for Held<'_, L> {
    fn drop(&mut self) {
        checker().inspect(|checker| checker.wake(key(self.0), usize::MAX));
    }
}

impl<L, G: Deref> Deref for Guard<'_, L, G> {
    type Target = G::Target;

    fn deref(&self) -> &G::Target {
        &self.real
    }
}

impl<L, G: DerefMut> DerefMut for Guard<'_, L, G> {
    fn deref_mut(&mut self) -> &mut G::Target {
        &mut self.real
    }
}
