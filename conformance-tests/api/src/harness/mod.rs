//! Finds the cases and runs each in a process of its own.
//!
//! That turns a crash or a hang into the failure of one case, lets a case own the environment and the
//! library's reference count, and keeps one case's gates from stalling another's work in a shared driver.

mod case;
mod child;
mod parent;
mod target;
mod watchdog;

use std::env;
use std::fmt::Display;
use std::panic::Location;
use std::process::ExitCode;

pub use self::case::{Body, CASES, Case, Scope};
pub use self::target::Target;
pub use self::watchdog::{InCall, time_limit_seconds};
use crate::{OL_PLATFORM_BACKEND_HOST, ol_platform_backend_t};

/// Tells a child what to do: the name of a case, or [`LIST_PLATFORMS`].
const TASK_VARIABLE: &str = "OFFLOAD_TEST_TASK";
const LIST_PLATFORMS: &str = "list-platforms";
const SKIPPED: i32 = 77;
/// The line that a child prints for each assertion that it leaves out.
const NOT_RUN: &str = "not run: an assertion on what a kernel computed";

pub fn main() -> ExitCode {
    match env::var(TASK_VARIABLE) {
        Ok(task) => child::main(&task),
        Err(_) => parent::main(),
    }
}

/// What drives the device that this process tests, here or on its peer.
pub fn backend() -> ol_platform_backend_t {
    Target::current().backend
}

/// Whether the back end's driver is a double, which records launches and runs no kernel.
pub fn kernels_are_recorded() -> bool {
    backend() != OL_PLATFORM_BACKEND_HOST && env::var("OFFLOAD_TEST_KERNELS").is_ok_and(|it| it == "recorded")
}

pub(crate) fn count_as_not_run() {
    println!("{NOT_RUN}");
}

/// Ends the case as one that does not apply.
pub fn skip(reason: &str) -> ! {
    println!("{reason}");
    // SAFETY: `_exit` has no preconditions. It skips exit handlers, where a double would report leaks.
    unsafe { libc::_exit(SKIPPED) }
}

/// Skips a case that cannot hold on a remote device.
pub fn skip_if_remote(reason: &str) {
    if Target::current().is_remote() {
        skip(reason);
    }
}

/// Skips a case for want of a tool, which CI must have.
pub(crate) fn skip_outside_ci(reason: &str) -> ! {
    assert!(env::var("CI").as_deref() != Ok("true"), "{reason}");
    skip(reason)
}

pub type Outcome<T = ()> = Result<T, Failure>;

/// An unexpected error, with the place of the `?` that met it.
#[derive(Debug)]
pub struct Failure(String);

impl<E: Display> From<E> for Failure {
    #[track_caller]
    fn from(error: E) -> Self {
        Self(format!("{}: {error}", Location::caller()))
    }
}
