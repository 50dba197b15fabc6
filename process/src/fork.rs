//! Keeps a library usable in the child of a `fork`.
//!
//! The child has only the forking thread, so a lock that another thread held would stay locked for ever. The
//! forking thread therefore takes the locks itself, and lets go of them in both processes.

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::sync::Once;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, Ordering};

use crate::sync::{Mutex, MutexGuard};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Parent,
    Child,
}

/// Runs after the fork, once on each side. It owns the guards.
pub type Release = Box<dyn FnOnce(Side)>;

/// Each with whether it comes last.
type Holders = Vec<(bool, fn() -> Release)>;

static HOLDERS: Mutex<Holders> = Mutex::new(Vec::new());

thread_local! {
    /// With no destructor, so that it also works while the process exits.
    static HELD: RefCell<Option<ManuallyDrop<Held>>> = const { RefCell::new(None) };
}

struct Held {
    releases: Vec<Release>,
    holders: MutexGuard<'static, Holders>,
}

impl Held {
    /// The last go first, since what a child does afterwards may need their locks.
    fn release(mut self, side: Side) {
        let last = self.releases.split_off(self.holders.partition_point(|&(is_last, _)| !is_last));
        last.into_iter().chain(self.releases).for_each(|release| release(side));
    }
}

/// How many forks lie between this process and the one that added the first holder.
#[inline]
pub fn generation() -> u32 {
    GENERATION.load(Ordering::Relaxed)
}

static GENERATION: AtomicU32 = AtomicU32::new(0);

/// Calls `hold` before every fork from now on. The calling library must never be unloaded.
pub fn hold_across_fork(hold: fn() -> Release) {
    add_holder(&mut holders(), false, hold);
}

/// The same, after the library's other holders: for locks that are taken under theirs.
pub fn hold_last_across_fork(hold: fn() -> Release) {
    add_holder(&mut holders(), true, hold);
}

/// A holder that is added when its lock is first used. A `Once` would not do: adding waits for another thread's fork,
/// whose child would find it still running.
pub struct LazyHolder {
    hold: fn() -> Release,
    is_added: AtomicBool,
}

impl LazyHolder {
    pub const fn new(hold: fn() -> Release) -> Self {
        Self { hold, is_added: AtomicBool::new(false) }
    }

    #[inline]
    pub fn add(&self) {
        if !self.is_added.load(Ordering::Acquire) {
            std::hint::cold_path();
            let mut holders = holders();
            if !self.is_added.load(Ordering::Relaxed) {
                add_holder(&mut holders, false, self.hold);
                self.is_added.store(true, Ordering::Release);
            }
        }
    }
}

fn add_holder(holders: &mut Holders, is_last: bool, hold: fn() -> Release) {
    let place = holders.partition_point(|&(other_is_last, _)| other_is_last <= is_last);
    holders.insert(place, (is_last, hold));
}

fn holders() -> MutexGuard<'static, Holders> {
    install_handlers();
    HOLDERS.lock()
}

fn install_handlers() {
    extern "C" fn prepare() {
        let holders = HOLDERS.lock();
        HELD.set(Some(ManuallyDrop::new(Held {
            releases: holders.iter().map(|(_, hold)| hold()).collect(),
            holders,
        })));
    }
    extern "C" fn in_parent() {
        release(Side::Parent);
    }
    extern "C" fn in_child() {
        GENERATION.fetch_add(1, Ordering::Relaxed);
        release(Side::Child);
    }
    fn release(side: Side) {
        if let Some(held) = HELD.take() {
            ManuallyDrop::into_inner(held).release(side);
        }
    }

    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(|| {
        // SAFETY: the handlers stay mapped.
        unsafe { libc::pthread_atfork(Some(prepare), Some(in_parent), Some(in_child)) };
    });
}

/// For what a child inherits and must not drop. It stays reachable, so that a leak checker says nothing of it.
pub fn set_aside<T: 'static>(inherited: T) {
    static LATEST: AtomicPtr<()> = AtomicPtr::new(std::ptr::null_mut());
    // The child has one thread.
    let link = Box::new((LATEST.load(Ordering::Relaxed), inherited));
    // Otherwise the compiler sees that nothing reads it.
    std::hint::black_box(&LATEST).store(Box::into_raw(link).cast(), Ordering::Relaxed);
}

/// Tells whether this process was forked from the one that [armed](Self::arm) it.
pub struct ForkSensor(AtomicU32);

impl ForkSensor {
    pub const fn unarmed() -> Self {
        Self(AtomicU32::new(u32::MAX))
    }

    pub fn arm(&self) {
        install_handlers();
        self.0.fetch_min(generation(), Ordering::Relaxed);
    }

    #[inline]
    pub fn is_tripped(&self) -> bool {
        self.0.load(Ordering::Relaxed) < generation()
    }
}
