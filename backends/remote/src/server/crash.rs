//! Turns a fatal signal into something that the herald can report.
//!
//! The thread that gets one can safely do almost nothing, so it sounds the alarm and sleeps.

use std::ffi::{c_int, c_void};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicUsize, Ordering};
use std::{fmt, io};

use rustix::event::{EventfdFlags, eventfd};

const SIGNALS: [(c_int, &str); 6] = [
    (libc::SIGSEGV, "segmentation fault (SIGSEGV)"),
    (libc::SIGBUS, "bus error (SIGBUS)"),
    (libc::SIGFPE, "arithmetic error (SIGFPE)"),
    (libc::SIGILL, "illegal instruction (SIGILL)"),
    (libc::SIGTRAP, "trap (SIGTRAP)"),
    (libc::SIGABRT, "abort (SIGABRT)"),
];
const NO_ADDRESS: usize = usize::MAX;

static ALARM: AtomicI32 = AtomicI32::new(-1);
static IS_CLAIMED: AtomicBool = AtomicBool::new(false);
static SIGNAL: AtomicI32 = AtomicI32::new(0);
static ADDRESS: AtomicUsize = AtomicUsize::new(NO_ADDRESS);
static IS_REPORTED: AtomicBool = AtomicBool::new(false);

/// Becomes readable at a crash.
pub struct Alarm(OwnedFd);

pub struct Crash {
    signal: c_int,
    address: usize,
}

/// Call it before starting threads, which inherit the mask.
pub fn catch() -> io::Result<Alarm> {
    let alarm = eventfd(0, EventfdFlags::CLOEXEC)?;
    ALARM.store(alarm.as_raw_fd(), Ordering::Relaxed);
    // SAFETY: zeros are a valid action and set, and the handler makes only calls that are safe in one.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        (action.sa_sigaction, action.sa_flags) =
            (sound as *const () as usize, libc::SA_SIGINFO | libc::SA_ONSTACK);
        for (signal, _) in SIGNALS {
            libc::sigaction(signal, &action, std::ptr::null_mut());
        }
        // The client's thread may have had signals blocked, and a blocked fault skips its handler.
        let nothing: libc::sigset_t = std::mem::zeroed();
        libc::pthread_sigmask(libc::SIG_SETMASK, &nothing, std::ptr::null_mut());
    }
    Ok(Alarm(alarm))
}

/// Gives this thread a stack for the handler, in case a kernel overflows its own. The thread must never end.
pub fn prepare_thread() {
    let room = vec![0_u8; 64 << 10].leak();
    let stack = libc::stack_t { ss_sp: room.as_mut_ptr().cast(), ss_flags: 0, ss_size: room.len() };
    // SAFETY: the memory is never freed. Without it, an overflow only goes unexplained.
    unsafe { libc::sigaltstack(&stack, std::ptr::null_mut()) };
}

unsafe extern "C" fn sound(signal: c_int, facts: *const libc::siginfo_t, _: *mut c_void) {
    // SAFETY: the kernel passes the facts, and each call is safe in a handler.
    unsafe {
        if !IS_CLAIMED.swap(true, Ordering::Relaxed) {
            // Of an address that no page can have, the kernel tells nothing.
            if matches!(signal, libc::SIGSEGV | libc::SIGBUS)
                && (1..libc::SI_KERNEL).contains(&(*facts).si_code)
            {
                ADDRESS.store((*facts).si_addr().addr(), Ordering::Relaxed);
            }
            SIGNAL.store(signal, Ordering::Release);
            libc::eventfd_write(ALARM.load(Ordering::Relaxed), 1);
        }
        // The herald may need a lock that this thread holds.
        libc::sleep(1);
        while IS_REPORTED.load(Ordering::Relaxed) {
            libc::pause();
        }
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
}

impl Alarm {
    pub fn crash(&self) -> Option<Crash> {
        let signal = SIGNAL.load(Ordering::Acquire);
        (signal != 0).then(|| Crash { signal, address: ADDRESS.load(Ordering::Relaxed) })
    }
}

impl AsFd for Alarm {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

impl Crash {
    /// From now on, ending the process is left to the caller.
    pub fn mark_reported(&self) {
        IS_REPORTED.store(true, Ordering::Relaxed);
    }
}

impl fmt::Display for Crash {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(
            SIGNALS.iter().find(|(signal, _)| *signal == self.signal).map_or("", |(_, name)| name),
        )?;
        match self.address {
            NO_ADDRESS => Ok(()),
            address => write!(out, " at address {address:#x}"),
        }
    }
}
