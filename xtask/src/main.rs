//! The project's chores, run as `cargo xtask JOB`.

mod abi;
mod bench;
mod bundle;
mod clang;
mod demo;
mod dev_build;
mod dist;
mod double;
mod fuzz;
mod generate;
mod gpu;
mod hsa_bindings;
mod inputs;
mod install;
mod layers;
mod lint;
mod omptarget_header;
mod packages;
mod prepare;
mod process;
mod python;
mod registrations;
mod soak;
mod steps;
mod test;
mod toolchains;
mod transports;
mod valgrind;
mod wheel;
mod workspace;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use clap::Parser;

use crate::gpu::Architecture;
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
    /// Pack a tarball, a Debian package and the Python wheel
    Dist {
        /// The folder to write them to, instead of target/dist
        #[arg(long, value_name = "DIR")]
        output: Option<PathBuf>,
    },
    /// Add new symbols, signatures and values to the list of those released, and fail if one of them is gone
    Abi {
        /// Write nothing, and fail if the list is out of date
        #[arg(long)]
        check: bool,
    },
    /// Install missing packages, build, and run the tests
    Test {
        /// The one suite to run, instead of all
        suite: Option<Suite>,
        /// Arguments for the test harness, such as part of a test's name
        #[arg(last = true)]
        harness_args: Vec<OsString>,
    },
    /// Install all that lint and test need, and build nothing
    Prepare,
    /// Feed the parsers generated input, under cargo-fuzz
    Fuzz {
        /// The one parser to fuzz, instead of all
        target: Option<fuzz::Target>,
        /// How long each runs
        #[arg(long, value_name = "N", default_value_t = 600, value_parser = clap::value_parser!(u32).range(1..))]
        seconds: u32,
    },
    /// Run the API and OpenMP suites under valgrind
    Valgrind {
        /// The one suite to run, instead of both
        suite: Option<valgrind::Suite>,
        #[command(flatten)]
        tree: Tree,
        /// Arguments for the test harness, such as part of a test's name
        #[arg(last = true)]
        harness_args: Vec<OsString>,
    },
    /// Start threads, reload libraries and kill peers, and fail if memory, descriptors or threads grow
    Soak {
        /// How long it runs
        #[arg(long, value_name = "N", default_value_t = 600)]
        seconds: u64,
        #[command(flatten)]
        tree: Tree,
    },
    /// Check formatting, clippy, generated files, layering and Python source
    Lint,
    /// Rewrite the files that come from api-spec/
    Generate {
        /// Write nothing, and fail if a file is out of date
        #[arg(long)]
        check: bool,
    },
    /// Rewrite the AMD back end's bindings from ROCr's headers
    HsaBindings {
        /// Write nothing, and fail if they are out of date
        #[arg(long)]
        check: bool,
    },
    /// Rewrite omptarget.h from libomptarget's definitions
    OmptargetHeader {
        /// Write nothing, and fail if it is out of date
        #[arg(long)]
        check: bool,
    },
    /// Rewrite the lists of functions that the linker keeps together for a quick start
    StartOrder,
    /// Pack the suites and the benchmarks into one archive for a GPU machine
    GpuBundle {
        /// The GPUs' architectures, such as sm_80,gfx90a,gfx942:xnack+
        #[arg(long, default_value = "sm_90", value_delimiter = ',', num_args = 1..)]
        arch: Vec<Architecture>,
        /// The archive to write, instead of one in target/gpu-bundle
        #[arg(long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Measure the runtime's overhead beside LLVM's
    Bench(bench::Options),
}

#[derive(clap::Args)]
struct Tree {
    /// An installed tree to test, instead of a new build
    #[arg(long, value_name = "DIR")]
    prefix: Option<PathBuf>,
}

impl Tree {
    fn root(self, workspace: &Workspace) -> Result<PathBuf> {
        let Some(prefix) = self.prefix else { return install::into_target_dir(workspace) };
        let is_tree = prefix.join("lib/liboffload.so").exists();
        anyhow::ensure!(is_tree, "{} is not an installed tree", prefix.display());
        Ok(prefix.canonicalize()?)
    }
}

impl Job {
    fn run(self) -> Result<()> {
        let workspace = Workspace::locate()?;
        match self {
            Self::Demo => demo::run(&workspace),
            Self::Install { prefix } => install::run(&workspace, &prefix),
            Self::Dist { output } => dist::run(&workspace, output.as_deref()).map(drop),
            Self::Abi { check } => {
                packages::require(&[packages::CLANG_22, packages::GXX])?;
                abi::run(&workspace, &install::into_target_dir(&workspace)?, check)
            }
            Self::Test { suite, harness_args } => test::run(&workspace, suite, &harness_args),
            Self::Prepare => prepare::everything(&workspace),
            Self::Fuzz { target, seconds } => fuzz::run(&workspace, target, seconds),
            Self::Valgrind { suite, tree, harness_args } => {
                valgrind::run(&workspace, &tree.root(&workspace)?, suite, &harness_args)
            }
            Self::Soak { seconds, tree } => {
                soak::run(&workspace, &tree.root(&workspace)?, Duration::from_secs(seconds))
            }
            Self::Lint => lint::run(&workspace),
            Self::Generate { check: true } => generate::check(&workspace),
            Self::Generate { check: false } => generate::write(&workspace),
            Self::HsaBindings { check } => hsa_bindings::run(&workspace, check),
            Self::OmptargetHeader { check } => omptarget_header::run(&workspace, check),
            Self::StartOrder => install::start_order::write(&workspace),
            Self::GpuBundle { arch, output } => bundle::run(&workspace, &arch, output.as_deref()),
            Self::Bench(options) => bench::run(&workspace, &options),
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
