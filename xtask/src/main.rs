//! The project's chores, run as `cargo xtask JOB`.

mod bench;
mod clang;
mod demo;
mod generate;
mod install;
mod layers;
mod lint;
mod packages;
mod process;
mod steps;
mod test;
mod toolchains;
mod workspace;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use crate::test::Suite;
use crate::workspace::Workspace;

/// Builds, installs, tests and measures the project.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Job {
    /// Install missing packages, build, and run an OpenMP example on the CPU device
    Demo,
    /// Build in release mode and write a tree that can be moved
    Install {
        /// Where to write bin/, lib/ and include/
        #[arg(long, value_name = "DIR")]
        prefix: PathBuf,
    },
    /// Install missing packages, build, and run the tests
    Test {
        /// The one suite to run, instead of all
        suite: Option<Suite>,
        /// Arguments for the test harness, such as part of a test's name
        #[arg(last = true)]
        harness_args: Vec<OsString>,
    },
    /// Check formatting, clippy, generated files and layering
    Lint,
    /// Rewrite the files that come from api-spec/
    Generate {
        /// Write nothing, and fail if a file is out of date
        #[arg(long)]
        check: bool,
    },
    /// Measure the runtime's overhead beside LLVM 22's
    Bench {
        /// Fail unless every row is at least this many times as fast as on LLVM
        #[arg(long, value_name = "RATIO", value_parser = bench::parse_ratio)]
        at_least: Option<f64>,
    },
}

impl Job {
    fn run(self) -> Result<()> {
        let workspace = Workspace::locate()?;
        match self {
            Self::Demo => demo::run(&workspace),
            Self::Install { prefix } => install::run(&workspace, &prefix),
            Self::Test { suite, harness_args } => test::run(&workspace, suite, &harness_args),
            Self::Lint => lint::run(&workspace),
            Self::Generate { check: true } => generate::check(&workspace),
            Self::Generate { check: false } => generate::write(&workspace),
            Self::Bench { at_least } => bench::run(&workspace, at_least),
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
