//! The project's chores, run as `cargo xtask JOB`.

mod install;
mod process;
mod workspace;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use crate::workspace::Workspace;

/// Builds, installs, tests and measures the project.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Job {
    /// Build in release mode and write a tree that can be moved
    Install {
        /// Where to write bin/, lib/ and include/
        #[arg(long, value_name = "DIR")]
        prefix: PathBuf,
    },
}

impl Job {
    fn run(self) -> Result<()> {
        let workspace = Workspace::locate()?;
        match self {
            Self::Install { prefix } => install::run(&workspace, &prefix),
        }
    }
}

fn main() -> ExitCode {
    match Job::parse().run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
