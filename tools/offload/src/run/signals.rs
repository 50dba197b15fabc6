//! Passes signals on to the program, and the program's death on to our parent.

use std::ffi::{c_int, c_void};
use std::os::unix::process::{CommandExt, ExitStatusExt, parent_id};
use std::process::{self, Command, ExitStatus};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU32, AtomicU64};
use std::{io, mem, ptr};

use libc::{SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGWINCH};

const FORWARDED: [c_int; 8] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH];

/// Zero while there is none.
static PROGRAM: AtomicU32 = AtomicU32::new(0);
/// One bit for each signal that has yet to be passed on.
static CAUGHT: AtomicU64 = AtomicU64::new(0);

/// Signals that we were started with ignored stay so, for the program too.
pub fn catch(program: &mut Command) {
    let parent = process::id();
    // SAFETY: the hook makes only system calls. It has the kernel pass on the SIGKILL that we cannot catch.
    unsafe {
        program.pre_exec(move || {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong);
            if parent_id() == parent { Ok(()) } else { Err(io::Error::from_raw_os_error(libc::ESRCH)) }
        });
    }
    for signal in FORWARDED {
        // SAFETY: zeros are a valid action, and the handler is async-signal-safe.
        unsafe {
            let mut action: libc::sigaction = mem::zeroed();
            libc::sigaction(signal, ptr::null(), &mut action);
            if action.sa_sigaction != libc::SIG_IGN {
                action.sa_sigaction = handle as *const () as usize;
                action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
                libc::sigaction(signal, &action, ptr::null_mut());
            }
        }
    }
}

extern "C" fn handle(signal: c_int, info: &libc::siginfo_t, _: *mut c_void) {
    // A terminal's keys and size reach the program by themselves. Its hang-up may reach only us.
    if info.si_code != libc::SI_KERNEL || ![SIGINT, SIGQUIT, SIGWINCH].contains(&signal) {
        CAUGHT.fetch_or(1 << signal, SeqCst);
        pass_on();
    }
}

pub fn forward_to(program: Option<u32>) {
    PROGRAM.store(program.unwrap_or(0), SeqCst);
    pass_on();
}

fn pass_on() {
    let program = PROGRAM.load(SeqCst);
    let caught = if program == 0 { 0 } else { CAUGHT.swap(0, SeqCst) };
    for signal in FORWARDED.into_iter().filter(|signal| caught & 1 << signal != 0) {
        // SAFETY: it takes no pointer.
        unsafe { libc::kill(program as libc::pid_t, signal) };
    }
}

pub fn end_like(status: ExitStatus) -> ! {
    let Some(signal) = status.signal() else { process::exit(status.code().unwrap_or(1)) };
    // SAFETY: they take no pointer. A core of ours would overwrite the program's.
    unsafe {
        libc::prctl(libc::PR_SET_DUMPABLE, 0 as libc::c_ulong);
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
    process::exit(128 + signal)
}
