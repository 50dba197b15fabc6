//! `offload run`: becomes the user's program, with our libraries in place of LLVM's.

mod loader;
pub mod mpi;
mod sigpipe;

use std::env;
use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};

// The statuses that shells, `env` and `timeout` use.
const CANNOT_PREPARE: u8 = 125;
const CANNOT_EXECUTE: u8 = 126;
const NOT_FOUND: u8 = 127;

const LIBOMPTARGET: &str = "libomptarget.so";

pub struct Failure {
    pub error: anyhow::Error,
    pub status: u8,
}

impl Failure {
    fn preparing(error: anyhow::Error) -> Self {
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
    let variables = match installed_lib().and_then(|lib| loader::variables(program, &lib, gomp_plugin)) {
        Ok(variables) => variables,
        Err(error) => return Failure::preparing(error),
    };
    let mut command = Command::new(program);
    sigpipe::pass_on(command.args(args).envs(variables));
    if let Some(servers) = mpi_servers {
        return mpi::run(servers, command);
    }
    let error = command.exec();
    Failure::starting(&command, error)
}

/// The `lib` folder of the tree that holds this executable, wherever that has been moved or linked from.
fn installed_lib() -> Result<PathBuf> {
    let executable = env::current_exe().context("cannot find this executable")?;
    let lib = executable.ancestors().nth(2).context("this executable is in no bin folder")?.join("lib");
    ensure!(
        lib.join(LIBOMPTARGET).exists(),
        "there is no {LIBOMPTARGET} in {}: run the bin/offload of a tree that `cargo xtask install` wrote",
        lib.display()
    );
    Ok(lib)
}
