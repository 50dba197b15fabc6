//! The `offload` command.

mod check;
mod completions;
mod devices;
mod inspect;
mod profile;
mod replay;
mod run;
mod text;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser};
use offload::Transport;

/// Runs, profiles and checks programs that offload to CPUs, GPUs and remote devices.
#[derive(Parser)]
#[command(name = "offload", version, after_help = include_str!("help.txt").trim_end())]
enum Action {
    /// List the devices, and for each back end with none, say why
    Devices {
        /// Print JSON instead of a table
        #[arg(long)]
        json: bool,
    },
    /// Show the device images in a file: their kernels and globals, and which devices take them
    Inspect {
        /// An executable, a shared library, an object file, an offload container or a bare image
        file: PathBuf,
        /// Print JSON instead of text
        #[arg(long)]
        json: bool,
    },
    /// Run an unchanged OpenMP program on this runtime
    #[command(override_usage = "offload run [--mpi N] [--gomp-plugin] -- PROGRAM [ARGS]...")]
    Run {
        /// Start N server ranks with mpirun, and give the program their devices
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..i32::MAX.into()))]
        mpi: Option<u32>,
        /// Give our devices to GCC's libgomp, for an OpenMP or OpenACC program from gcc, g++ or gfortran
        #[arg(long)]
        gomp_plugin: bool,
        /// The program and its arguments
        #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
        command: Vec<OsString>,
    },
    /// Run a program, and show where its time and its transfers went, and which were wasted
    #[command(override_usage = "offload profile [--output FILE] [--all] -- PROGRAM [ARGS]...")]
    Profile(profile::Options),
    /// Run an unchanged OpenMP program on guarded devices, and report its mapping bugs
    #[command(override_usage = "offload check [--align BYTES] -- PROGRAM [ARGS]...")]
    Check {
        /// Align all device memory to this power of two, for kernels that count on more than their types ask for
        #[arg(long, value_name = "BYTES", default_value_t = 1, value_parser = check::parse_alignment)]
        align: usize,
        /// The program and its arguments
        #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
        command: Vec<OsString>,
    },
    /// Run recorded kernels again without their program, to verify, time or tune them
    Replay(replay::Options),
    /// Be the far end of remote devices, on standard input and output. OFFLOAD_REMOTE starts this for you
    Serve {
        /// Serve the other ranks of this MPI job
        #[arg(long)]
        mpi: bool,
        /// Serve the parent process, through the memory that it shares
        #[arg(long, hide = true, conflicts_with = "mpi")]
        local: bool,
    },
    /// Print the script that completes these commands in a shell
    Completions { shell: clap_complete::Shell },
    #[command(name = run::mpi::stand_in::COMMAND, hide = true)]
    HoldMpiRank,
    #[command(name = replay::worker::COMMAND, hide = true)]
    RunRecording,
}

fn main() -> ExitCode {
    match Action::parse() {
        Action::Devices { json } => show(devices::report(json)),
        Action::Inspect { file, json } => show(inspect::report(&file, json)),
        Action::Serve { mpi, local } => {
            let plain = if local { Transport::LOCAL } else { Transport::STREAMS };
            let served = offload::serve(if mpi { Transport::MPI } else { plain });
            served.map_or_else(|error| fail(&error.into(), ExitCode::FAILURE), |()| ExitCode::SUCCESS)
        }
        Action::Run { mpi, gomp_plugin, command } => {
            let (program, args) = command.split_first().expect("clap requires a program");
            let run::Failure { error, status } = run::exec(program, args, mpi, gomp_plugin);
            fail(&error, status.into())
        }
        Action::Profile(options) => match profile::run(options) {
            Ok(status) => run::end_like(status),
            Err(run::Failure { error, status }) => fail(&error, status.into()),
        },
        Action::Check { align, command } => {
            let (program, args) = command.split_first().expect("clap requires a program");
            let run::Failure { error, status } = check::run(program, args, align);
            fail(&error, status.into())
        }
        Action::Completions { shell } => show(Ok(completions::script(shell, &Action::command()))),
        Action::Replay(options) => replay::run(&options),
        Action::RunRecording => show(replay::worker::serve()),
        Action::HoldMpiRank => show(run::mpi::stand_in::run().map(|()| String::new())),
    }
}

fn show(report: Result<String>) -> ExitCode {
    match report.and_then(|report| print(&report)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => fail(&error, ExitCode::FAILURE),
    }
}

fn print(text: &str) -> Result<()> {
    match io::stdout().write_all(text.as_bytes()) {
        // A reader such as `head` has seen enough.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

fn fail(error: &anyhow::Error, status: ExitCode) -> ExitCode {
    // Not `eprintln!`, which panics when nobody is listening.
    let _ = writeln!(io::stderr(), "offload: {error:#}");
    status
}
