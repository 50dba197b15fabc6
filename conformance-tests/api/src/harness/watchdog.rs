//! Ends a case that hangs, and says which calls it was stuck in.

use std::env;
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering};

const SLOTS: usize = 64;

/// The entry point that each thread is in. Slots take no lock, which would hide the library's races.
static CALLS: [AtomicPtr<&str>; SLOTS] = [const { AtomicPtr::new(std::ptr::null_mut()) }; SLOTS];
static THREADS: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static SLOT: usize = THREADS.fetch_add(1, Ordering::Relaxed) % SLOTS;
}

pub fn time_limit_seconds() -> u32 {
    let parse = |text: String| text.parse().expect("OFFLOAD_TEST_TIME_LIMIT is a number of seconds");
    env::var("OFFLOAD_TEST_TIME_LIMIT").map_or(30, parse)
}

/// Notes that this thread is in an entry point, until it is dropped.
pub struct InCall(*mut &'static str);

impl InCall {
    pub fn new(name: &'static &'static str) -> Self {
        Self(CALLS[SLOT.with(|&slot| slot)].swap(std::ptr::from_ref(name).cast_mut(), Ordering::Relaxed))
    }
}

impl Drop for InCall {
    fn drop(&mut self) {
        CALLS[SLOT.with(|&slot| slot)].store(self.0, Ordering::Relaxed);
    }
}

pub(super) fn start() {
    // SAFETY: the handler makes only calls that a signal handler may.
    unsafe {
        libc::signal(libc::SIGALRM, report as *const () as libc::sighandler_t);
        libc::alarm(time_limit_seconds());
    }
}

extern "C" fn report(signal: libc::c_int) {
    // SAFETY: a slot is null or points to a static, and each text comes with its own length.
    unsafe {
        for name in CALLS.iter().filter_map(|call| call.load(Ordering::Relaxed).as_ref()) {
            for text in ["a thread is in ", name, "\n"] {
                libc::write(libc::STDOUT_FILENO, text.as_ptr().cast(), text.len());
            }
        }
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
}
