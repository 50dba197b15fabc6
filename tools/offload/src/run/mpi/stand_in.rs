//! Holds rank 0 for the program: reports what the launcher gave it, and stays until it is dismissed.

use std::ffi::{OsStr, c_int};
use std::io::{self, Read, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::process::{self, Command};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

pub const COMMAND: &str = "hold-mpi-rank";
pub const DISMISSAL: &[u8] = b"\n";
const MARK: &str = "offload-rank ";
/// Where MPICH's launcher names the socket that it has opened for a rank.
const SOCKET: &str = "PMI_FD";
const OTHER_WAY: &str =
    "use `OFFLOAD_REMOTE=mpi mpirun -n 1 offload run -- PROGRAM : -n N offload serve --mpi`";

#[derive(Serialize, Deserialize)]
pub struct StandIn {
    host: String,
    process: u32,
    variables: Vec<(Vec<u8>, Vec<u8>)>,
    socket: Option<c_int>,
}

pub fn run() -> Result<()> {
    let report = StandIn {
        host: host_name()?,
        process: process::id(),
        variables: env::vars_os().map(|(name, value)| (name.into_vec(), value.into_vec())).collect(),
        socket: env::var(SOCKET).ok().and_then(|number| number.parse().ok()),
    };
    writeln!(io::stdout(), "{MARK}{}", serde_json::to_string(&report)?)?;
    if io::stdin().read_exact(&mut [0; DISMISSAL.len()]).is_err() {
        // SAFETY: it takes no pointer. The command has been killed, and every launcher ends a job whose rank is.
        unsafe { libc::raise(libc::SIGKILL) };
    }
    Ok(())
}

impl StandIn {
    /// Gives `None` for any other line of the launcher's output.
    pub fn from_report(line: &[u8]) -> Option<Result<Self>> {
        let (_tag, json) = str::from_utf8(line).ok()?.split_once(MARK)?;
        Some(serde_json::from_str(json).context("mpirun garbled the output of rank 0"))
    }

    /// Makes `program` the rank. Variables that are already set for it stay.
    pub fn hand_over(&self, program: &mut Command) -> Result<()> {
        ensure!(
            self.host == host_name()?,
            "mpirun put rank 0 on {}; run this there, or {OTHER_WAY}",
            self.host
        );
        for (name, value) in &self.variables {
            let name = OsStr::from_bytes(name);
            if program.get_envs().all(|(set, _)| set != name) {
                program.env(name, OsStr::from_bytes(value));
            }
        }
        if let Some(socket) = self.socket {
            let copy =
                self.copy_of(socket).with_context(|| format!("cannot take over rank 0; {OTHER_WAY}"))?;
            program.env(SOCKET, copy.to_string());
        }
        Ok(())
    }

    /// Gives a descriptor that children inherit.
    fn copy_of(&self, descriptor: c_int) -> io::Result<c_int> {
        let checked = |result| if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result as c_int) };
        // SAFETY: they take no pointer.
        unsafe {
            let process = checked(libc::syscall(libc::SYS_pidfd_open, self.process, 0))?;
            let copy = checked(libc::syscall(libc::SYS_pidfd_getfd, process, descriptor, 0))?;
            checked(libc::fcntl(copy, libc::F_SETFD, 0).into()).map(|_| copy)
        }
    }

    /// The launcher kills it when it ends the job.
    pub fn is_alive(&self) -> bool {
        fs::read_link(format!("/proc/{}/exe", self.process)).is_ok()
    }
}

fn host_name() -> Result<String> {
    Ok(fs::read_to_string("/proc/sys/kernel/hostname").context("cannot read the host's name")?.trim().into())
}
