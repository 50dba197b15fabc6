//! `offload profile`: runs the program with the profiler inside it, and then reads what its processes have left.

mod remedy;
mod report;
mod totals;

use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::time::Instant;
use std::{env, fs};

use anyhow::{Context, Result, anyhow};
use offload_ledger::trace::TraceFile;
use offload_ledger::{FOLDER_VARIABLE, Mapped, TRACE_VARIABLE};

use self::report::Report;
use self::totals::Totals;
use crate::run::{self, Failure};

const TOOLS: &str = "OFFLOAD_TOOL_LIBRARIES";

#[derive(clap::Args)]
pub struct Options {
    /// Also write every event to FILE, as a Chrome trace that Perfetto opens
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Show every row, not only those that took the most time
    #[arg(long)]
    all: bool,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
    command: Vec<OsString>,
}

/// The profile goes to standard error, so that the program's output can still be piped.
pub fn run(Options { output, all, command }: Options) -> Result<ExitStatus, Failure> {
    let (program, args) = command.split_first().expect("clap requires a program");
    let mut command = run::command(program, args, false)?;
    let output =
        output.or_else(|| env::var_os(TRACE_VARIABLE).filter(|path| !path.is_empty()).map(Into::into));
    // A mistyped program is about to be reported, and must not cost the user an earlier trace.
    let output = output.filter(|_| env::var_os("PATH").is_none() || which::which(program).is_ok());
    let cannot_write = |path: &Path| format!("cannot write the trace to {path:?}");
    let trace = output.map(|path| TraceFile::join(&path).with_context(|| cannot_write(&path)));
    let trace = trace.transpose().map_err(Failure::preparing)?;
    let ledgers = tempfile::Builder::new().prefix("offload-profile-").tempdir();
    let ledgers = ledgers.context("cannot make a folder for the profile").map_err(Failure::preparing)?;
    command.env(FOLDER_VARIABLE, ledgers.path()).env(TOOLS, tools().map_err(Failure::preparing)?);
    command.envs(trace.as_ref().map(|trace| (TRACE_VARIABLE, trace.path())));

    let start = Instant::now();
    let status = run::supervise(command)?;
    let elapsed = start.elapsed();

    let (mut totals, mut written) = (Totals::default(), Ok(()));
    for (ledger, is_running) in read_all(ledgers.path()) {
        totals.add(&ledger);
        written = written.and_then(|()| match (&trace, ledger.trace_error) {
            (Some(trace), 0) if !is_running => trace.add(ledger.trace.items()),
            (_, 0) => Ok(()),
            (_, error) => Err(io::Error::from_raw_os_error(error as i32)),
        });
    }
    let mut text = Report { program, elapsed, totals: &totals, shows_all: all }.to_string();
    match (trace, written) {
        (Some(trace), Err(error)) => text += &format!("\noffload: {}: {error}\n", cannot_write(trace.path())),
        (Some(trace), Ok(())) => text += &format!("\nThe trace is in {:?}.\n", trace.path()),
        (None, _) => {}
    }
    // A closed stderr is no reason to lose the program's status.
    let _ = io::stderr().write_all(text.as_bytes());
    Ok(status)
}

/// The profiler is part of libomptarget. The user's own tools stay.
fn tools() -> Result<OsString> {
    let ours = run::installed_lib()?.join(run::LIBOMPTARGET);
    let inherited = env::var_os(TOOLS).filter(|tools| !tools.is_empty());
    env::join_paths(inherited.iter().flat_map(env::split_paths).chain([ours]))
        .map_err(|_| anyhow!("{TOOLS} cannot take a path with ':' in it"))
}

/// Each with whether its process has outlived the program. One that was killed while making its ledger had nothing in it.
fn read_all(folder: &Path) -> impl Iterator<Item = (Mapped, bool)> {
    let is_running = |name: &OsStr| {
        let process =
            OsStr::from_bytes(name.as_bytes().split(|&byte| byte == b'-').next().unwrap_or_default());
        Path::new("/proc").join(process).join("exe").exists()
    };
    let files = fs::read_dir(folder).into_iter().flatten().flatten();
    files.filter_map(move |file| Some((Mapped::open(&file.path()).ok()?, is_running(&file.file_name()))))
}
