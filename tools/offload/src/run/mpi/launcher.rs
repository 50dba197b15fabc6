//! The `mpirun` that starts the servers and the stand-in.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;
use std::{env, thread};

use anyhow::{Context, Result, bail};

use super::stand_in::{self, StandIn};
use crate::run::process::Process;

/// For Open MPI 4 and 5, unless the user says otherwise. MPICH's launcher behaves so anyway.
const DEFAULTS: [(&str, &str); 5] = [
    ("OMPI_MCA_rmaps_base_oversubscribe", "1"),
    ("PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe"),
    // A CPU server's threads need more than one core.
    ("OMPI_MCA_hwloc_base_binding_policy", "none"),
    ("PRTE_MCA_hwloc_default_binding_policy", "none"),
    // Servers have nothing to save when the job is ended.
    ("OMPI_MCA_odls_base_sigkill_timeout", "0"),
];

/// Servers that the program has parted from are gone long before.
const TO_END: Duration = Duration::from_secs(1);
const TO_OBEY: Duration = Duration::from_secs(10);

static PROGRAM_HAS_ENDED: AtomicBool = AtomicBool::new(false);

pub struct Launcher {
    process: Process,
    /// What it wrote to stderr after the program had ended.
    last_words: Receiver<Vec<u8>>,
}

impl Launcher {
    pub fn start(servers: u32) -> Result<Self> {
        let offload = env::current_exe().context("cannot find this executable")?;
        let mut mpirun = Command::new("mpirun");
        mpirun.args(["-n", "1"]).arg(&offload).arg(stand_in::COMMAND);
        mpirun.args([":", "-n", &servers.to_string()]).arg(&offload).args(["serve", "--mpi"]);
        mpirun.envs(DEFAULTS.into_iter().filter(|(name, _)| env::var_os(name).is_none()));
        // In a group of its own it misses a Ctrl-C, which is for the program to answer.
        mpirun.process_group(0).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // SAFETY: `signal` is async-signal-safe. If we are killed, the launcher must live to clean up.
        unsafe {
            mpirun.pre_exec(|| {
                libc::signal(libc::SIGPIPE, libc::SIG_IGN);
                Ok(())
            });
        }

        let mut process = Process::start(&mut mpirun)
            .context("cannot run mpirun; install an MPI, or put its bin folder in PATH")?;
        let errors = process.0.stderr.take().expect("it is piped");
        let (sender, last_words) = mpsc::channel();
        thread::Builder::new().spawn(move || sender.send(relay(errors)))?;
        Ok(Self { process, last_words })
    }

    /// Waits for the stand-in's report. Kernels print through the program, so the rest of this output is the
    /// launcher's own complaints.
    pub fn stand_in(&mut self) -> Result<StandIn> {
        let mut output = BufReader::new(self.process.0.stdout.take().expect("it is piped, and read once"));
        let mut line = Vec::new();
        while output.read_until(b'\n', &mut line)? > 0 {
            if let Some(stand_in) = StandIn::from_report(&line) {
                thread::Builder::new().spawn(move || relay(output))?;
                return stand_in;
            }
            let _ = io::stderr().write_all(&std::mem::take(&mut line));
        }
        // Lets it finish saying why.
        let _ = self.last_words.recv_timeout(TO_END);
        bail!("mpirun did not start the job")
    }

    pub fn finish(mut self) {
        PROGRAM_HAS_ENDED.store(true, Ordering::Relaxed);
        let _ = self.process.0.stdin.as_mut().expect("it is piped").write_all(stand_in::DISMISSAL);
        self.process.stop(TO_END, TO_OBEY);
        // A launcher that fails now only complains that the program died, or never used MPI.
        if self.process.reap().is_ok_and(|status| status.success()) {
            let _ = io::stderr().write_all(&self.last_words.recv_timeout(TO_END).unwrap_or_default());
        }
    }
}

/// Gives what it has held back.
fn relay(mut errors: impl Read) -> Vec<u8> {
    let (mut buffer, mut held) = ([0; 4096], Vec::new());
    while let Ok(length @ 1..) = errors.read(&mut buffer) {
        if PROGRAM_HAS_ENDED.load(Ordering::Relaxed) {
            held.extend_from_slice(&buffer[..length]);
        } else {
            let _ = io::stderr().write_all(&buffer[..length]);
        }
    }
    held
}
