//! A pair of fences of which one is free and the other is a system call.
//!
//! Where one thread stores, calls [`light`] and loads, and another does the same around [`heavy`], at least one of them sees
//! the other's store. The kernel's `membarrier` has every running thread fence on request. Without it, both are real fences.

use std::ffi::c_int;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, compiler_fence, fence};
use std::time::Duration;

static HAS_BARRIER: AtomicBool = AtomicBool::new(false);
/// Some thread may have left out a fence.
static IS_RELIED_ON: AtomicBool = AtomicBool::new(false);

/// As early as can be: once a process has threads, registering takes milliseconds.
#[used]
#[unsafe(link_section = ".init_array")]
static REGISTER: extern "C" fn() = {
    extern "C" fn register() {
        let is_registered = membarrier(libc::MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED);
        IS_RELIED_ON.store(is_registered, SeqCst);
        HAS_BARRIER.store(is_registered, SeqCst);
    }
    register
};

#[inline(always)]
pub fn light() {
    compiler_fence(SeqCst);
    if !HAS_BARRIER.load(SeqCst) {
        std::hint::cold_path();
        fence(SeqCst);
    }
}

pub fn heavy() {
    /// Far longer than a processor keeps a store to itself.
    const SETTLING: Duration = Duration::from_millis(20);

    fence(SeqCst);
    // A program may forbid itself the call after it has started.
    if IS_RELIED_ON.load(SeqCst) && !membarrier(libc::MEMBARRIER_CMD_PRIVATE_EXPEDITED) {
        HAS_BARRIER.store(false, SeqCst);
        std::thread::sleep(SETTLING);
        IS_RELIED_ON.store(false, SeqCst);
    }
}

fn membarrier(command: c_int) -> bool {
    // SAFETY: it takes no pointers.
    unsafe { libc::syscall(libc::SYS_membarrier, command, 0, 0) == 0 }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicUsize;
    use std::sync::atomic::Ordering::Relaxed;

    use super::*;

    /// In each round, both threads announce it and then look for the other's announcement.
    #[test]
    fn two_threads_never_both_miss_the_others_store() {
        const ROUNDS: usize = 20_000;
        let (started, announced) = ([0, 0].map(AtomicUsize::new), [0, 0].map(AtomicUsize::new));
        let misses = |me: usize, fence: fn()| {
            let round = |round| {
                started[me].store(round, SeqCst);
                for _ in (0..).take_while(|_| started[1 - me].load(SeqCst) < round).skip(200) {
                    std::thread::yield_now();
                }
                announced[me].store(round, Relaxed);
                fence();
                announced[1 - me].load(Relaxed) < round
            };
            Vec::from_iter((1..=ROUNDS).map(round))
        };
        let (first, second) = std::thread::scope(|scope| {
            let other = scope.spawn(|| misses(0, light));
            (misses(1, heavy), other.join().unwrap())
        });
        assert_eq!(first.iter().zip(&second).position(|(&first, &second)| first && second), None);
    }
}
