//! `offload run --mpi`: runs the program as rank 0 of a job whose other ranks are servers.
//!
//! A launcher would parse the program's arguments, relay its streams, and turn its signals and status into its own. So the
//! launcher starts a stand-in, and the program is our own child, with the variables that make it that rank.

mod launcher;
pub mod stand_in;

use std::env;
use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::process::{Command, ExitStatus};

use self::launcher::Launcher;
use super::{Failure, signals};

const PEERS: &str = "OFFLOAD_REMOTE";

/// Ends this process as the program ended, once the job is gone.
pub fn run(servers: u32, command: Command) -> Failure {
    let mut launcher = match Launcher::start(servers) {
        Ok(launcher) => launcher,
        Err(error) => return Failure::preparing(error),
    };
    let ended = run_as_rank(&mut launcher, command);
    launcher.finish();
    ended.map_or_else(|failure| failure, |status| signals::end_like(status))
}

fn run_as_rank(launcher: &mut Launcher, mut command: Command) -> Result<ExitStatus, Failure> {
    let stand_in = launcher.stand_in().map_err(Failure::preparing)?;
    stand_in.hand_over(&mut command).map_err(Failure::preparing)?;
    command.env(PEERS, with_mpi(env::var_os(PEERS).unwrap_or_default()));

    // If the job has ended first, MPI may leave the program waiting for it.
    super::supervise_while(command, || stand_in.is_alive())
}

fn with_mpi(mut peers: OsString) -> OsString {
    let is_mpi = |entry: &[u8]| entry.trim_ascii().eq_ignore_ascii_case(b"mpi");
    if !peers.as_bytes().split(|&byte| byte == b',').any(is_mpi) {
        peers.push(if peers.as_bytes().trim_ascii().is_empty() { "mpi" } else { ",mpi" });
    }
    peers
}
