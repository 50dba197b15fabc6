//! Runs one OpenMP binary on LLVM's runtime and on ours, and prints how many times as fast ours is.

mod comparison;
pub mod gpu;
mod kernels;
mod profile;
mod remote;
mod runtime;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use self::comparison::Comparison;
use self::runtime::Runtime;
use crate::gpu::Vendor;
use crate::inputs::Inputs;
use crate::process::CommandExt;
use crate::steps::Steps;
use crate::toolchains::Toolchains;
use crate::workspace::Workspace;
use crate::{clang, double, install, packages};

/// The runtimes take turns, so that a busy spell on the machine does not fall on one of them alone.
const PASSES: usize = 3;

#[derive(Clone, Copy, ValueEnum)]
pub enum Part {
    /// Each operation on the CPU device, beside LLVM 22
    Cpu,
    /// The host's time for a GPU region, on the driver double, beside LLVM 19
    Cuda,
    /// Portable kernels on the CPU device, beside PoCL and the host's OpenMP
    Kernels,
    /// The example solver under `offload profile`, beside the same run without it
    Profile,
    /// Regions and copies on remote devices, beside each bare transport
    Remote,
}

/// A program that prints `name nanoseconds` rows, and what it runs with.
struct Benchmark {
    program: PathBuf,
    peer: &'static str,
    /// The peer's libomptarget, and the libomp of both runtimes.
    llvm_lib: PathBuf,
    driver: Option<PathBuf>,
    variables: &'static [(&'static str, &'static str)],
    /// Whether the program takes `--start-only`.
    times_start_up: bool,
}

pub fn run(workspace: &Workspace, only: Option<Part>, at_least: Option<f64>) -> Result<()> {
    let has_llvm_rows = !matches!(only, Some(Part::Kernels | Part::Profile | Part::Remote));
    ensure!(
        has_llvm_rows || at_least.is_none(),
        "--at-least compares with LLVM, which has no portable kernels, profiler or remote devices"
    );
    packages::require(packages::OPENMP)?;
    let prefix = install::into_target_dir(workspace)?;

    let mut steps = Steps::default();
    for part in if only.is_some() { only.as_slice() } else { Part::value_variants() } {
        steps.run(part.to_possible_value().expect("no part is hidden").get_name(), || {
            let benchmark = match part {
                Part::Cpu => cpu_overheads(workspace)?,
                Part::Cuda => cuda_host_time(workspace, &prefix)?,
                Part::Kernels => return kernels::run(workspace, &prefix),
                Part::Profile => return profile::run(workspace, &prefix),
                Part::Remote => return remote::run(workspace, &prefix),
            };
            compare(&benchmark, &prefix, at_least)
        });
    }
    steps.finish()
}

fn cpu_overheads(workspace: &Workspace) -> Result<Benchmark> {
    let llvm_library = clang::find_library("libomptarget.so")?;
    let llvm_lib = llvm_library.parent().context("LLVM's libomptarget is in no folder")?.to_owned();
    let program = workspace.output_dir("benchmarks")?.join("overheads");
    clang::openmp_build(&workspace.root().join("benchmarks/overheads.c"), &program)?.run()?;
    Ok(Benchmark { program, peer: "LLVM 22", llvm_lib, driver: None, variables: &[], times_start_up: true })
}

fn cuda_host_time(workspace: &Workspace, prefix: &Path) -> Result<Benchmark> {
    let toolchains = &Toolchains::locate(workspace)?;
    toolchains.install_for_gpus(&[Vendor::Nvidia])?;
    let program = workspace.output_dir("benchmarks")?.join("host_time");
    let inputs = Inputs { workspace, toolchains, architectures: &[], prefix };
    gpu::build_host_time(&inputs, &Vendor::Nvidia.usual_architecture(), &program)?;
    Ok(Benchmark {
        program,
        peer: "LLVM 19",
        llvm_lib: toolchains.llvm_19_lib(),
        // Its time is taken out, but not what an unoptimised one would do to the caches.
        driver: Some(double::build(workspace, Vendor::Nvidia, "release")?),
        variables: &[("CUDA_DOUBLE_QUICK", "timed"), double::NO_KERNEL_RUNS],
        times_start_up: false,
    })
}

fn compare(benchmark: &Benchmark, prefix: &Path, at_least: Option<f64>) -> Result<()> {
    let llvm = Runtime::new(benchmark, &benchmark.llvm_lib)?;
    let ours = Runtime::new(benchmark, &prefix.join("lib"))?;

    let mut comparison = Comparison::against(benchmark.peer);
    for pass in 1..=PASSES {
        eprintln!("Measuring, pass {pass} of {PASSES}");
        comparison.record(llvm.measure().context("on LLVM")?, ours.measure().context("on our runtime")?)?;
    }
    print!("{comparison}");

    if let Some(ratio) = at_least {
        let short = comparison.short_of(ratio);
        ensure!(short.is_empty(), "less than {ratio} times as fast as LLVM: {}", short.join(", "));
    }
    Ok(())
}

pub fn parse_ratio(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&ratio: &f64| ratio > 0.0).ok_or("a ratio is a number above 0")
}
