//! Holds rank 0 for the program: reports what the launcher gave it, and stays until it is dismissed.

use std::ffi::{OsStr, OsString};
use std::io::{self, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

pub const COMMAND: &str = "hold-mpi-rank";
pub const DISMISSAL: &[u8] = b"\n";
const MARK: &str = "offload-rank ";

pub type Variables = Vec<(OsString, OsString)>;
type Report = (String, Vec<(Vec<u8>, Vec<u8>)>);

pub fn run() -> Result<()> {
    let variables =
        env::vars_os().map(|(name, value)| (name.into_encoded_bytes(), value.into_encoded_bytes()));
    let report: Report = (host_name()?, variables.collect());
    writeln!(io::stdout(), "{MARK}{}", serde_json::to_string(&report)?)?;
    if io::stdin().read_exact(&mut [0; DISMISSAL.len()]).is_err() {
        // SAFETY: it takes no pointer. The command has been killed, and every launcher ends a job whose rank is.
        unsafe { libc::raise(libc::SIGKILL) };
    }
    Ok(())
}

/// The rank's variables, if this line of the launcher's output is the report.
pub fn read_report(line: &[u8]) -> Option<Result<Variables>> {
    let (_tag, json) = str::from_utf8(line).ok()?.split_once(MARK)?;
    Some(serde_json::from_str(json).context("mpirun garbled the output of rank 0").and_then(variables_of))
}

fn variables_of((host, variables): Report) -> Result<Variables> {
    ensure!(
        host == host_name()?,
        "mpirun put rank 0 on {host}, not on this machine; run this command there, or use \
         `mpirun -n 1 offload run -- PROGRAM : -n N offload serve --mpi` with OFFLOAD_REMOTE=mpi"
    );
    let text = |bytes: &[u8]| OsStr::from_bytes(bytes).to_owned();
    Ok(variables.iter().map(|(name, value)| (text(name), text(value))).collect())
}

fn host_name() -> Result<String> {
    Ok(fs::read_to_string("/proc/sys/kernel/hostname").context("cannot read the host's name")?.trim().into())
}
