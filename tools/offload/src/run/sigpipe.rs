//! Hands the program the SIGPIPE disposition that we were started with.
//!
//! Rust ignores the signal before `main` and sets the default before `exec`, whatever our parent chose.

use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Default or ignored: no handler survives an `exec`.
static INHERITED: AtomicUsize = AtomicUsize::new(libc::SIG_DFL);

// SAFETY: the section holds C functions that run before `main`, and this one needs nothing from Rust's runtime.
#[unsafe(link_section = ".init_array")]
#[used]
static BEFORE_MAIN: extern "C" fn() = remember;

extern "C" fn remember() {
    // SAFETY: ignoring a signal installs no handler, and Rust's runtime is about to do the same.
    INHERITED.store(unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) }, Ordering::Relaxed);
}

pub fn pass_on(command: &mut Command) {
    // SAFETY: `signal` is async-signal-safe, and the disposition is one that it returned.
    unsafe {
        command.pre_exec(|| {
            libc::signal(libc::SIGPIPE, INHERITED.load(Ordering::Relaxed));
            Ok(())
        });
    }
}
