//! Measures the runtime beside its peers.

mod comparison;
mod cpu;
mod cuda;
pub mod gpu;
mod growth;
mod kernels;
mod profile;
mod remote;
mod runtime;

use std::path::{self, PathBuf};

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};

use self::comparison::Comparison;
use crate::steps::Steps;
use crate::workspace::Workspace;
use crate::{install, packages};

/// The runtimes take turns, so that a busy spell on the machine does not fall on one of them alone.
const PASSES: usize = 3;

#[derive(Args)]
pub struct Options {
    /// The one part to measure, instead of all
    part: Option<Part>,
    /// With `cpu` or `growth`, only the rows that have this in their names
    #[arg(value_name = "NAME")]
    only: Option<String>,
    /// Measure this installed tree, instead of building one
    #[arg(long, value_name = "DIR")]
    prefix: Option<PathBuf>,
    /// Fail unless every row is at least this many times as fast as on LLVM
    #[arg(long, value_name = "RATIO", value_parser = parse_ratio)]
    at_least: Option<f64>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// Operations and whole programs on the CPU device, beside LLVM 22 and no offload
    Cpu,
    /// The host's time for a GPU region, on the driver double, beside LLVM 19
    Cuda,
    /// Time, memory and instructions at ten times each size
    Growth,
    /// Portable kernels on the CPU device, beside PoCL and the host's OpenMP
    Kernels,
    /// The example solver under `offload profile`, beside the same run without it
    Profile,
    /// Regions and copies on remote devices, beside each bare transport
    Remote,
}

pub fn run(workspace: &Workspace, options: &Options) -> Result<()> {
    let Options { part, only, prefix, at_least } = options;
    let has_llvm_rows = matches!(part, None | Some(Part::Cpu | Part::Cuda));
    ensure!(
        has_llvm_rows || at_least.is_none(),
        "--at-least compares with LLVM, which only `cpu` and `cuda` do"
    );
    ensure!(
        only.is_none() || matches!(part, Some(Part::Cpu | Part::Growth)),
        "only the rows of `cpu` and `growth` can be chosen by name"
    );
    packages::require(packages::OPENMP)?;
    let prefix = &match prefix {
        Some(prefix) => path::absolute(prefix)?,
        None => install::into_target_dir(workspace)?,
    };
    ensure!(prefix.join("lib/libomptarget.so").exists(), "{} is not an installed tree", prefix.display());

    let mut steps = Steps::default();
    for part in if part.is_some() { part.as_slice() } else { Part::value_variants() } {
        steps.run(part.to_possible_value().expect("no part is hidden").get_name(), || match part {
            Part::Cpu => cpu::run(workspace, prefix, options),
            Part::Cuda => cuda::run(workspace, prefix, options),
            Part::Growth => growth::run(workspace, prefix, only.as_deref()),
            Part::Kernels => kernels::run(workspace, prefix),
            Part::Profile => profile::run(workspace, prefix),
            Part::Remote => remote::run(workspace, prefix),
        });
    }
    steps.finish()
}

impl Options {
    fn judge(&self, tables: &[Comparison]) -> Result<()> {
        let Some(ratio) = self.at_least else { return Ok(()) };
        let short: Vec<_> = tables.iter().flat_map(|table| table.short_of(ratio)).collect();
        ensure!(short.is_empty(), "less than {ratio} times as fast as LLVM: {}", short.join(", "));
        Ok(())
    }
}

fn parse_ratio(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&ratio: &f64| ratio > 0.0).ok_or("a ratio is a number above 0")
}
