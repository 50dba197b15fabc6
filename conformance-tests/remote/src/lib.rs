//! Real transports that stay on this machine, for the tests of remote devices and for the benchmarks.

pub mod mpi;
mod sshd;

use std::env;
use std::ffi::OsString;
use std::path::Path;

pub use crate::sshd::{Sshd, sshd_program};

/// This process's `PATH`, with `folder` in front.
pub fn path_with(folder: &Path) -> OsString {
    OsString::from_iter([folder.as_os_str(), ":".as_ref(), &env::var_os("PATH").unwrap_or_default()])
}
