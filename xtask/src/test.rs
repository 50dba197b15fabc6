//! Runs the test suites against a freshly installed tree.

use std::env;
use std::ffi::OsString;

use anyhow::{Result, ensure};
use clap::ValueEnum;

use crate::gpu::Architecture;
use crate::inputs::Inputs;
use crate::process::CommandExt;
use crate::steps::Steps;
use crate::toolchains::Toolchains;
use crate::workspace::Workspace;
use crate::{bundle, double, install, packages};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Suite {
    /// Each crate's own tests
    Unit,
    /// The installed liboffload, through its C header
    Api,
    /// OpenMP programs on the installed libomptarget
    Openmp,
    /// The CUDA back end on a driver double: its own tests, LLVM as the oracle, and the GPU bundle
    Cuda,
    /// The offload command, and a moved tree through pkg-config and CMake
    Tools,
}

impl Suite {
    /// The packages that test the installed tree. `Unit` is all the other packages.
    fn packages(self) -> &'static [&'static str] {
        match self {
            Self::Unit => &[],
            Self::Api => &["offload-api-tests"],
            Self::Openmp => &["offload-openmp-tests"],
            Self::Cuda => &["offload-cuda-tests", "offload-oracle-tests"],
            Self::Tools => &["offload-cli"],
        }
    }

    fn cargo_selection(self) -> Vec<&'static str> {
        if self != Self::Unit {
            return self.packages().iter().flat_map(|package| ["--package", package]).collect();
        }
        let others = Self::value_variants().iter().flat_map(|suite| suite.packages());
        ["--workspace"].into_iter().chain(others.flat_map(|package| ["--exclude", package])).collect()
    }
}

pub fn run(workspace: &Workspace, only: Option<Suite>, harness_args: &[OsString]) -> Result<()> {
    let suites = if only.is_some() { only.as_slice() } else { Suite::value_variants() };
    packages::require(&[packages::OPENMP, packages::BUILD_TOOLS].concat())?;
    let toolchains = Toolchains::locate(workspace)?;
    let can_build_for_gpus = install_compilers(&toolchains, suites);
    let prefix = install::target_tree(workspace)?;
    if suites != [Suite::Unit] {
        install::run(workspace, &prefix)?;
    }
    let inputs = Inputs {
        workspace,
        toolchains: &toolchains,
        architecture: &Architecture::default(),
        prefix: &prefix,
    };
    let double = double::build(workspace, "dev")?;

    let mut steps = Steps::default();
    for suite in suites {
        let mut cargo = workspace.cargo("test");
        cargo.arg("--no-fail-fast").args(suite.cargo_selection()).arg("--").args(harness_args);
        inputs.configure(cargo.env("OFFLOAD_CUDA_DOUBLE", &double));
        steps.run(suite.to_possible_value().expect("no suite is hidden").get_name(), || cargo.run());
    }
    if suites.contains(&Suite::Cuda) {
        steps.run("the GPU bundle, on the double", || {
            if can_build_for_gpus {
                return bundle::rehearse(&inputs, &double, harness_args);
            }
            let reason = "the compilers for GPUs could not be installed";
            ensure!(env::var_os("CI").is_none_or(|ci| ci != "true"), reason);
            eprintln!("warning: skipped, as {reason}");
            Ok(())
        });
    }
    steps.finish()
}

/// One that cannot be had is only a warning here: a suite counts its tests as skipped, or in CI as failed.
/// Returns whether those for GPUs are there.
fn install_compilers(toolchains: &Toolchains, suites: &[Suite]) -> bool {
    let for_gpus = toolchains.install_for_gpus();
    let can_build_for_gpus = for_gpus.is_ok();
    let mut outcomes = vec![for_gpus];
    if suites.contains(&Suite::Openmp) || suites.contains(&Suite::Cuda) {
        outcomes.push(toolchains.install_clang_23());
    }
    if suites.contains(&Suite::Openmp) {
        outcomes.push(packages::require(packages::FLANG));
    }
    for error in outcomes.into_iter().filter_map(Result::err) {
        eprintln!("warning: {error:#}");
    }
    can_build_for_gpus
}
