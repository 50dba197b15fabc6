//! Runs the test suites against a freshly installed tree.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::ValueEnum;

use crate::bundle::Rehearsal;
use crate::gpu::Vendor;
use crate::inputs::Inputs;
use crate::process::CommandExt;
use crate::steps::Steps;
use crate::toolchains::Toolchains;
use crate::workspace::Workspace;
use crate::{double, hsa_bindings, install, packages};

/// It has a test for each back end, by that name.
const ORACLE: &str = "offload-oracle-tests";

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
    /// The AMD back end on a double of the HSA runtime: the same three, and its bindings
    Amdgpu,
    /// Remote devices: the API and OpenMP suites over each transport, and what happens when a peer fails
    Remote,
    /// The offload command, and a moved tree through pkg-config and CMake
    Tools,
}

impl Suite {
    /// The packages that test the installed tree. `Unit` is all the others, but for the oracle.
    fn packages(self) -> &'static [&'static str] {
        match self {
            Self::Unit => &[],
            Self::Api => &["offload-api-tests"],
            Self::Openmp => &["offload-openmp-tests"],
            Self::Cuda => &["offload-cuda-tests"],
            Self::Amdgpu => &["offload-amdgpu-tests"],
            Self::Remote => &["offload-remote-tests"],
            Self::Tools => &["offload-cli"],
        }
    }

    fn vendor(self) -> Option<Vendor> {
        match self {
            Self::Cuda => Some(Vendor::Nvidia),
            Self::Amdgpu => Some(Vendor::Amd),
            _ => None,
        }
    }

    fn cargo_selection(self) -> Vec<&'static str> {
        if self != Self::Unit {
            return self.packages().iter().flat_map(|package| ["--package", package]).collect();
        }
        let others = Self::value_variants().iter().flat_map(|suite| suite.packages()).chain([&ORACLE]);
        ["--workspace"].into_iter().chain(others.flat_map(|package| ["--exclude", package])).collect()
    }
}

pub fn run(workspace: &Workspace, only: Option<Suite>, harness_args: &[OsString]) -> Result<()> {
    let suites = if only.is_some() { only.as_slice() } else { Suite::value_variants() };
    packages::require(&[packages::OPENMP, packages::BUILD_TOOLS].concat())?;
    let toolchains = Toolchains::locate(workspace)?;
    let can_build_for_gpus = install_tools(&toolchains, suites);
    let prefix = install::target_tree(workspace)?;
    if suites != [Suite::Unit] {
        install::run(workspace, &prefix)?;
    }
    let vendors: Vec<_> = suites.iter().filter_map(|suite| suite.vendor()).collect();
    let architectures: Vec<_> = vendors.iter().map(|vendor| vendor.usual_architecture()).collect();
    let inputs =
        Inputs { workspace, toolchains: &toolchains, architectures: &architectures, prefix: &prefix };
    let mut doubles = Vec::new();
    for vendor in Vendor::ALL {
        doubles.push((vendor, double::build(workspace, vendor, "dev")?));
    }
    let test = |selection: &[&str]| {
        let mut cargo = workspace.cargo("test");
        cargo.arg("--no-fail-fast").args(selection).arg("--").args(harness_args);
        cargo.envs(doubles.iter().map(|(vendor, folder)| (double::variable(*vendor), folder)));
        inputs.configure(&mut cargo, None);
        cargo.run()
    };

    let mut steps = Steps::default();
    for suite in suites {
        let name = suite.to_possible_value().expect("no suite is hidden");
        steps.run(name.get_name(), || test(&suite.cargo_selection()));
        if let Some(backend) = suite.vendor().map(Vendor::backend) {
            steps.run(&format!("{backend} beside LLVM"), || test(&["--package", ORACLE, "--test", backend]));
        }
    }
    if suites.contains(&Suite::Amdgpu) {
        steps.run("the HSA bindings", || hsa_bindings::run(workspace, true));
    }
    if !vendors.is_empty() {
        rehearse_bundle(&inputs, can_build_for_gpus, &doubles, harness_args, &mut steps);
    }
    steps.finish()
}

/// One bundle serves every vendor's double.
fn rehearse_bundle(
    inputs: &Inputs,
    can_build: bool,
    doubles: &[(Vendor, PathBuf)],
    harness_args: &[OsString],
    steps: &mut Steps,
) {
    let mut rehearsal = None;
    steps.run("packing the GPU bundle", || {
        if can_build {
            rehearsal = Some(Rehearsal::new(inputs)?);
        } else {
            let reason = "the compilers for GPUs could not be installed";
            ensure!(env::var_os("CI").is_none_or(|ci| ci != "true"), reason);
            eprintln!("warning: skipped, as {reason}");
        }
        Ok(())
    });
    let Some(rehearsal) = rehearsal else { return };
    for (vendor, double) in doubles {
        for architecture in inputs.architectures.iter().filter(|it| it.vendor == *vendor) {
            let name = format!("the GPU bundle for {architecture}, on the double");
            steps.run(&name, || rehearsal.run(architecture, double, harness_args));
        }
    }
}

/// One that cannot be had is only a warning here: a suite counts its tests as skipped, or in CI as failed.
/// Returns whether the compilers for GPUs are there.
fn install_tools(toolchains: &Toolchains, suites: &[Suite]) -> bool {
    let for_gpus = toolchains.install_for_gpus(&Vendor::ALL);
    let can_build_for_gpus = for_gpus.is_ok();
    let mut outcomes = vec![for_gpus];
    if suites.contains(&Suite::Openmp) || suites.contains(&Suite::Cuda) {
        outcomes.push(toolchains.install_clang_23());
    }
    if suites.contains(&Suite::Openmp) {
        outcomes.push(packages::require(packages::FLANG));
    }
    if suites.contains(&Suite::Amdgpu) {
        outcomes.push(packages::require(&[packages::HSA_RUNTIME]));
        outcomes.push(toolchains.install_rocr_headers().map(drop));
    }
    if suites.contains(&Suite::Remote) {
        outcomes.push(packages::require_transports());
    }
    for error in outcomes.into_iter().filter_map(Result::err) {
        eprintln!("warning: {error:#}");
    }
    can_build_for_gpus
}
