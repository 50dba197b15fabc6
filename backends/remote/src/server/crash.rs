//! Turns a fatal signal into something that the herald can report.
//!
//! The thread that gets one can safely do almost nothing, so it sounds the alarm and sleeps.

use std::ffi::{c_int, c_void};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering};
use std::{fmt, io};

use offload_hal::{Access, Address, Fault};
use offload_process::stack;
use rustix::event::{EventfdFlags, eventfd};

use super::SERVER;
use super::arch::Interrupted;

const SIGNALS: [(c_int, &str); 6] = [
    (libc::SIGSEGV, "segmentation fault (SIGSEGV)"),
    (libc::SIGBUS, "bus error (SIGBUS)"),
    (libc::SIGFPE, "arithmetic error (SIGFPE)"),
    (libc::SIGILL, "illegal instruction (SIGILL)"),
    (libc::SIGTRAP, "trap (SIGTRAP)"),
    (libc::SIGABRT, "abort (SIGABRT)"),
];
const OVERFLOW: &str = "stack overflow (SIGSEGV)";
const NEAR_THE_STACK: usize = 64 << 10;
/// The page has a protection key that shuts the thread out.
const SEGV_PKUERR: c_int = 4;

static ALARM: AtomicI32 = AtomicI32::new(-1);
static IS_CLAIMED: AtomicBool = AtomicBool::new(false);
/// Only the thread that has claimed the crash sets these two.
static FACTS: OnceLock<(&str, Option<(Access, Address)>)> = OnceLock::new();
static CALL_STACK: [OnceLock<Address>; 32] = [const { OnceLock::new() }; _];
static IS_SOUNDED: AtomicBool = AtomicBool::new(false);
static IS_REPORTED: AtomicBool = AtomicBool::new(false);

/// Becomes readable at a crash.
pub struct Alarm(OwnedFd);

pub struct Crash(pub Fault);

/// Call it before starting threads, which inherit the mask.
pub fn catch() -> io::Result<Alarm> {
    let alarm = eventfd(0, EventfdFlags::CLOEXEC)?;
    ALARM.store(alarm.as_raw_fd(), Ordering::Relaxed);
    // SAFETY: zeros are a valid action and set, and the handler has the signature that `SA_SIGINFO` asks for.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        (action.sa_sigaction, action.sa_flags) =
            (sound as *const () as usize, libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_NODEFER);
        for (signal, _) in SIGNALS {
            libc::sigaction(signal, &action, std::ptr::null_mut());
        }
        // The client's thread may have had signals blocked, and a blocked fault skips its handler.
        let nothing: libc::sigset_t = std::mem::zeroed();
        libc::pthread_sigmask(libc::SIG_SETMASK, &nothing, std::ptr::null_mut());
    }
    Ok(Alarm(alarm))
}

/// A thread's stack for the handler, in case a kernel overflows its own. The pointer keeps it on that thread.
pub struct HandlerStack(*mut [u8]);

impl HandlerStack {
    pub fn install() -> Self {
        let room = Box::into_raw(vec![0_u8; 64 << 10].into_boxed_slice());
        let stack = libc::stack_t { ss_sp: room.cast(), ss_flags: 0, ss_size: room.len() };
        // SAFETY: the memory stays until the thread stops using it. Without it, an overflow only goes unexplained.
        unsafe { libc::sigaltstack(&stack, std::ptr::null_mut()) };
        Self(room)
    }
}

impl Drop for HandlerStack {
    fn drop(&mut self) {
        let none = libc::stack_t { ss_sp: std::ptr::null_mut(), ss_flags: libc::SS_DISABLE, ss_size: 0 };
        // SAFETY: it is the box that `install` made, and no handler is given it once that call has returned.
        unsafe {
            libc::sigaltstack(&none, std::ptr::null_mut());
            drop(Box::from_raw(self.0));
        }
    }
}

/// # Safety
/// Only the system calls it, as a handler installed with `SA_SIGINFO`.
unsafe extern "C" fn sound(signal: c_int, facts: *const libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes the facts and the context. The guards lock and allocate, but only for the two signals
    // that a kernel's own access to device memory raises, when its thread holds none of those locks.
    unsafe {
        let (code, address, mut thread) =
            ((*facts).si_code, (*facts).si_addr().addr(), Interrupted::new(context));
        let is_routine = SERVER.get().is_some_and(|server| match (signal, code) {
            (libc::SIGSEGV, SEGV_PKUERR) => server.memory.guards.excuse(address, &mut thread),
            (libc::SIGTRAP, libc::TRAP_TRACE) => server.memory.guards.end_step(&mut thread),
            _ => false,
        });
        if is_routine {
            return;
        }
        if !IS_CLAIMED.swap(true, Ordering::Relaxed) {
            // Of an address that no page can have, the kernel tells nothing.
            let has_address =
                matches!(signal, libc::SIGSEGV | libc::SIGBUS) && (1..libc::SI_KERNEL).contains(&code);
            let cause = match SIGNALS.iter().find(|(known, _)| *known == signal) {
                _ if has_address && address.abs_diff(thread.stack_pointer()) < NEAR_THE_STACK => OVERFLOW,
                known => known.map_or("", |(_, name)| name),
            };
            FACTS.get_or_init(|| (cause, has_address.then(|| (thread.access(), address))));
            note_frame(thread.instruction());
            match has_address && thread.access() == Access::Execute {
                true => _ = note_frame(thread.return_address().wrapping_sub(1)),
                false => note_callers(thread.instruction()),
            }
        } else {
            // Either the first thread is still walking its stack, or it is this one and that has crashed too.
            libc::usleep(200_000);
        }
        IS_SOUNDED.store(true, Ordering::Release);
        libc::eventfd_write(ALARM.load(Ordering::Relaxed), 1);
        // The herald may need a lock that this thread holds.
        libc::sleep(1);
        while IS_REPORTED.load(Ordering::Relaxed) {
            libc::pause();
        }
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
}

/// The handler's own frames come first, and are left out.
fn note_callers(of: Address) {
    let mut is_past_handler = false;
    stack::search(|frame| {
        let (resumes_at, is_caller) = (frame.resumes_at(), is_past_handler);
        is_past_handler |= resumes_at == of;
        (is_caller && !(resumes_at > 0 && note_frame(resumes_at - 1))).then_some(())
    });
}

/// Gives false if there is no more room.
fn note_frame(address: Address) -> bool {
    CALL_STACK.iter().any(|slot| slot.set(address).is_ok())
}

impl Alarm {
    pub fn crash(&self) -> Option<Crash> {
        let &(cause, access) = FACTS.get().filter(|_| IS_SOUNDED.load(Ordering::Acquire))?;
        let call_stack = CALL_STACK.iter().filter_map(OnceLock::get).copied().collect();
        Some(Crash(Fault { cause: cause.into(), access, call_stack }))
    }
}

impl AsFd for Alarm {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

impl Crash {
    /// One that has left its mark beside guarded memory.
    pub fn of_stray_write(address: Address) -> Self {
        let cause = "a write beside an allocation".into();
        Self(Fault { cause, access: Some((Access::Write, address)), call_stack: Vec::new() })
    }

    /// From now on, ending the process is left to the caller.
    pub fn mark_reported(&self) {
        IS_REPORTED.store(true, Ordering::Relaxed);
    }
}

impl fmt::Display for Crash {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0.cause)?;
        self.0.access.map_or(Ok(()), |(_, address)| write!(out, " at address {address:#x}"))
    }
}
