//! Builds the suite for a GPU on one machine, and runs it on another.

use std::iter;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, ValueEnum};
use libtest_mimic::Arguments;
use offload_openmp_tests::{Runtime, Suite, Target, default_cache, pack, run_packed};

/// The OpenMP tests for a GPU. Both commands use the installed tree in $OFFLOAD_PREFIX.
#[derive(Parser)]
#[command(name = "openmp-suite")]
enum Command {
    /// Builds the programs into a folder that can be moved
    Build {
        gpu: Gpu,
        folder: PathBuf,
        /// Where binaries are kept between builds
        #[arg(long, default_value_os_t = default_cache())]
        cache: PathBuf,
    },
    /// Runs such a folder
    Run {
        folder: PathBuf,
        /// A filter and options, as for `cargo test`
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
}

#[derive(Clone, ValueEnum)]
enum Gpu {
    /// NVIDIA's, of the architecture in $OFFLOAD_CUDA_ARCH (default sm_90)
    Cuda,
    /// AMD's, of the architecture in $OFFLOAD_AMDGPU_ARCH (default gfx90a)
    Amdgpu,
}

fn main() -> Result<ExitCode> {
    match Command::parse() {
        Command::Build { gpu, folder, cache } => {
            let target = match gpu {
                Gpu::Cuda => Target::cuda(),
                Gpu::Amdgpu => Target::amdgpu(),
            };
            pack(&Suite::new(Runtime::installed()?, target, std::path::absolute(cache)?)?, &folder)?;
            Ok(ExitCode::SUCCESS)
        }
        Command::Run { folder, arguments } => {
            let arguments = Arguments::from_iter(iter::once("openmp-suite run".into()).chain(arguments));
            Ok(run_packed(&folder, &arguments)?.exit_code())
        }
    }
}
