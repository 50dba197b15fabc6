//! Builds a suite's programs, runs them on the installed tree and a double, and reads the double's log.

mod build;
mod log;
mod run;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

pub use build::{flag, once};
pub use log::{Call, Launch, Leak, Log, Packet, Place, Transfer};
pub use run::{Outcome, Run};

/// A delay, in microseconds, that keeps work queued until it is waited for.
pub const UNTIL_WAITED_FOR: u64 = 1 << 40;
/// The status of a process that a double ended.
pub const BREACH: i32 = crate::report::BREACH_STATUS;
/// The status of a client that met an error, and then passed after `olShutDown` and `olInit`.
pub const RECOVERED: i32 = 3;

/// The cases of `api/transfers.c` that copy what earlier work has yet to write.
pub const AFTER_EARLIER_WORK: [&str; 4] = [
    "after_host_copy",
    "after_host_function",
    "after_another_queue",
    "partly_registered_after_host_function",
];
/// Those whose buffer is registered only in part.
pub const PARTLY_REGISTERED: [&str; 2] = ["partly_registered", "partly_registered_rows"];

#[derive(Clone, Copy)]
pub struct Suite {
    /// As in `OFFLOAD_BACKENDS`.
    pub backend: &'static str,
    /// As in the double's messages.
    pub double: &'static str,
    /// The folder of the suite's crate.
    pub root: &'static str,
}

impl Suite {
    /// Holds the double, under the driver's name.
    pub fn double(self) -> PathBuf {
        folder(&format!("OFFLOAD_{}_DOUBLE", self.double.to_uppercase()))
    }

    /// A file under the suite's `programs/`, or else under the one that the suites share.
    pub fn source(self, name: &str) -> PathBuf {
        let own = Path::new(self.root).join("programs").join(name);
        if own.exists() { own } else { shared_programs().join(name) }
    }

    pub fn run(self, program: impl Into<OsString>) -> Run {
        Run::new(self, program)
    }

    fn variable(self, name: &str) -> String {
        format!("{}_DOUBLE_{name}", self.double.to_uppercase())
    }
}

pub fn prefix() -> PathBuf {
    folder("OFFLOAD_PREFIX")
}

pub fn toolchains() -> PathBuf {
    folder("OFFLOAD_TOOLCHAINS")
}

pub fn names<'a>(calls: &[&'a Call]) -> Vec<&'a str> {
    calls.iter().map(|call| call.name.as_str()).collect()
}

fn shared_programs() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("programs")
}

fn folder(variable: &str) -> PathBuf {
    let folder = std::env::var_os(variable).and_then(|folder| Path::new(&folder).canonicalize().ok());
    folder.unwrap_or_else(|| panic!("{variable} names no folder; run `cargo xtask test`"))
}
