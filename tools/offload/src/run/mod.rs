//! `offload run`: becomes the user's program, with our libraries in place of LLVM's.

mod linkage;
pub mod loader;
pub mod mpi;
mod process;
mod signals;
mod sigpipe;

use std::env;
use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, ExitStatus};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use self::process::Process;
pub use self::signals::end_like;

// The statuses that shells, `env` and `timeout` use.
const CANNOT_PREPARE: u8 = 125;
const CANNOT_EXECUTE: u8 = 126;
const NOT_FOUND: u8 = 127;

pub const LIBOMPTARGET: &str = "libomptarget.so";

/// How often it is asked whether a program may go on.
const CHECK_INTERVAL: Duration = Duration::from_millis(250);
/// Enough for a program to notice that its servers are gone, and to say so.
const GRACE: Duration = Duration::from_secs(3);

pub struct Failure {
    pub error: anyhow::Error,
    pub status: u8,
}

impl Failure {
    pub fn preparing(error: anyhow::Error) -> Self {
        Self { error, status: CANNOT_PREPARE }
    }

    fn starting(command: &Command, error: io::Error) -> Self {
        Self {
            status: if error.kind() == ErrorKind::NotFound { NOT_FOUND } else { CANNOT_EXECUTE },
            error: anyhow::Error::new(error)
                .context(format!("cannot run '{}'", command.get_program().display())),
        }
    }
}

/// Without MPI servers it replaces this process, so that streams, signals and the exit status need no passing on.
pub fn exec(program: &OsStr, args: &[OsString], mpi_servers: Option<u32>, gomp_plugin: bool) -> Failure {
    let mut command = match command(program, args, gomp_plugin) {
        Ok(command) => command,
        Err(failure) => return failure,
    };
    if let Some(servers) = mpi_servers {
        return mpi::run(servers, command);
    }
    let error = command.exec();
    Failure::starting(&command, error)
}

/// The program, set to find our libraries.
pub fn command(program: &OsStr, args: &[OsString], gomp_plugin: bool) -> Result<Command, Failure> {
    let variables = installed_lib().and_then(|lib| loader::variables(program, &lib, gomp_plugin));
    let mut command = Command::new(program);
    sigpipe::pass_on(command.args(args).envs(variables.map_err(Failure::preparing)?));
    Ok(command)
}

/// Runs it as a child that gets our signals, and waits for it.
pub fn supervise(command: Command) -> Result<ExitStatus, Failure> {
    supervise_while(command, || true)
}

/// The same, but the program is stopped if it goes on when it no longer `may_go_on`.
fn supervise_while(mut command: Command, may_go_on: impl Fn() -> bool) -> Result<ExitStatus, Failure> {
    signals::catch(&mut command);
    let program = Process::start(&mut command);
    let program = program.map_err(|error| Failure::starting(&command, error))?;
    signals::forward_to(Some(program.id()));
    while !program.ends_within(CHECK_INTERVAL) && may_go_on() {}
    program.stop(GRACE, GRACE);
    signals::forward_to(None);
    program.reap().map_err(|error| Failure::preparing(error.into()))
}

/// The `lib` folder of the tree that holds this executable, wherever that has been moved or linked from.
pub fn installed_lib() -> Result<PathBuf> {
    let executable = env::current_exe().context("cannot find this executable")?;
    let lib = executable.ancestors().nth(2).context("this executable is in no bin folder")?.join("lib");
    ensure!(
        lib.join(LIBOMPTARGET).exists(),
        "there is no {LIBOMPTARGET} in {}: run the bin/offload of a tree that `cargo xtask install` wrote",
        lib.display()
    );
    Ok(lib)
}
