//! `offload check`: runs a program on guarded devices, and sums up what its processes have found.
//!
//! libomptarget does the checking and prints each finding. It also notes each in a journal, so that one counts even if a
//! script hides the status or the streams of the process that made it.

mod tally;

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsRawFd, FromRawFd};
use std::{env, process};

use anyhow::{Context, Result};

use self::tally::Tally;
use crate::run::{self, Failure};

const USUAL_DEVICES: usize = 4;
const MOST_DEVICES: usize = 64;

pub fn parse_alignment(text: &str) -> Result<usize, &'static str> {
    let is_valid = |bytes: &usize| bytes.is_power_of_two() && *bytes <= 4096;
    text.parse().ok().filter(is_valid).ok_or("it takes a power of two, up to 4096")
}

/// Ends this process as the program ended, unless that would hide an error.
pub fn run(program: &OsStr, args: &[OsString], alignment: usize) -> Failure {
    let checked = || {
        let mut journal = new_journal().map_err(Failure::preparing)?;
        // As many as the program would have had, each in a process of its own.
        let devices = env::var("OFFLOAD_HOST_DEVICES").ok().and_then(|text| text.trim().parse().ok());
        let devices = devices.filter(|&count| count <= MOST_DEVICES).unwrap_or(USUAL_DEVICES);
        let mut command = run::command(program, args, false)?;
        command
            .env("OFFLOAD_REMOTE", vec!["local"; devices].join(","))
            .env("OFFLOAD_BACKENDS", "remote,host");
        command.env("OFFLOAD_CHECK_JOURNAL", format!("/proc/{}/fd/{}", process::id(), journal.as_raw_fd()));
        // A server that is only slow must not pass for one that has crashed.
        command.env("OFFLOAD_REMOTE_TIMEOUT", "0");
        command.env("OFFLOAD_CHECK_ALIGNMENT", alignment.to_string());
        if env::var_os("OMP_STACKSIZE").is_some() {
            deepen_stacks();
        }
        let (status, mut lines) = (run::supervise(command)?, Vec::new());
        journal.read_to_end(&mut lines).context("cannot read the journal").map_err(Failure::preparing)?;

        let tally = Tally::of(&String::from_utf8_lossy(&lines));
        let _ = io::stderr().write_all(tally.summary().as_bytes());
        if tally.errors > 0 && status.success() {
            process::exit(1);
        }
        Ok(status)
    };
    checked().map_or_else(|failure| failure, |status| run::end_like(status))
}

/// A server's kernels start on stacks of the inherited size, and overflowing one would be a false alarm. It is not done
/// unasked, since a host address that a server's stack may grow to does not fault.
fn deepen_stacks() {
    const DEPTH: libc::rlim_t = 128 << 20;
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: the only pointer is the limit. If either call fails, the stacks stay as they are.
    unsafe {
        if libc::getrlimit(libc::RLIMIT_STACK, &mut limit) == 0 && limit.rlim_cur < DEPTH {
            limit.rlim_cur = DEPTH.min(limit.rlim_max);
            libc::setrlimit(libc::RLIMIT_STACK, &limit);
        }
    }
}

/// It has no name, so nothing is left if we are killed.
fn new_journal() -> Result<File> {
    // SAFETY: the name is a C string, and the descriptor is new.
    unsafe {
        let descriptor = libc::memfd_create(c"offload-check".as_ptr(), libc::MFD_CLOEXEC);
        (descriptor >= 0).then(|| File::from_raw_fd(descriptor)).ok_or_else(io::Error::last_os_error)
    }
    .context("cannot make a journal")
}
