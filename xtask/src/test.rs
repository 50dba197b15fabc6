//! Runs the test suites against a freshly installed tree.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;
use std::{env, thread};

use anyhow::{Result, ensure};
use clap::ValueEnum;

use crate::bundle::Rehearsal;
use crate::dev_build::{DevBuild, Test};
use crate::gpu::Vendor;
use crate::inputs::Inputs;
use crate::process::CommandExt;
use crate::steps::Steps;
use crate::toolchains::Toolchains;
use crate::workspace::Workspace;
use crate::{abi, dist, double, hsa_bindings, install, prepare, transports};

/// It has a test for each back end, by that name.
const ORACLE: &str = "offload-oracle-tests";

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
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
    /// Programs from gcc, g++ and gfortran, on liboffload-acc and on the libgomp plugin
    Openacc,
    /// The offload command, and a moved tree through pkg-config and CMake
    Tools,
    /// C++, Fortran, Python and Rust, the wheel, the examples, and the header for compilers
    Bindings,
    /// The tarball, the Debian package and a clone, each installed elsewhere; and the list of what is released
    Dist,
}

impl Suite {
    /// The suite that a test executable belongs to. Whatever does not test the installed tree is `Unit`'s.
    fn of(test: &Test) -> Self {
        match (test.package, test.name) {
            ("offload-api-tests", _) => Self::Api,
            ("offload-remote-tests", _) | ("offload-openmp-tests", "remote") => Self::Remote,
            ("offload-openmp-tests", _) => Self::Openmp,
            ("offload-cuda-tests", _) | (ORACLE, "cuda") => Self::Cuda,
            ("offload-amdgpu-tests", _) | (ORACLE, "amdgpu") => Self::Amdgpu,
            ("offload-openacc-tests", _) => Self::Openacc,
            ("offload-cli", "dist") => Self::Dist,
            ("offload-cli", _) => Self::Tools,
            ("offload-bindings-tests", _) => Self::Bindings,
            _ => Self::Unit,
        }
    }

    fn vendor(self) -> Option<Vendor> {
        match self {
            Self::Cuda => Some(Vendor::Nvidia),
            Self::Amdgpu => Some(Vendor::Amd),
            _ => None,
        }
    }
}

pub fn run(workspace: &Workspace, only: Option<Suite>, harness_args: &[OsString]) -> Result<()> {
    let suites = if only.is_some() { only.as_slice() } else { Suite::value_variants() };
    let (toolchains, prefix) = (Toolchains::locate(workspace)?, install::target_tree(workspace)?);
    let vendors: Vec<_> = suites.iter().filter_map(|suite| suite.vendor()).collect();
    let architectures: Vec<_> = vendors.iter().map(|vendor| vendor.usual_architecture()).collect();
    let inputs =
        Inputs { workspace, toolchains: &toolchains, architectures: &architectures, prefix: &prefix };

    // Link-time optimisation takes one core for most of the release build, so the rest goes on beside it.
    let (can_build_for_gpus, built) = thread::scope(|scope| {
        let installer = (suites != [Suite::Unit]).then(|| scope.spawn(|| install::run(workspace, &prefix)));
        let can_build_for_gpus = prepare::for_suites(&toolchains, suites)?;
        let built = DevBuild::everything(&inputs)?;
        installer.map(|thread| thread.join().expect("installing does not panic")).transpose()?;
        anyhow::Ok((can_build_for_gpus, built))
    })?;
    let [cuda_double, hsa_double] =
        [Vendor::Nvidia, Vendor::Amd].map(|it| double::take_from(&built, workspace, it));
    let doubles = [(Vendor::Nvidia, cuda_double?), (Vendor::Amd, hsa_double?)];
    let needs_packages = suites.contains(&Suite::Bindings) || suites.contains(&Suite::Dist);
    let mut packed = if needs_packages { dist::run(workspace, None)? } else { Vec::new() };
    packed.push(("OFFLOAD_XTASK", built.executable("xtask")?.into()));
    let configure = |mut command: Command| {
        command.args(harness_args).envs(packed.iter().cloned());
        command.envs(doubles.iter().map(|(vendor, folder)| (double::variable(*vendor), folder)));
        inputs.configure(&mut command, None);
        command
    };

    let mut steps = Steps::default();
    thread::scope(|scope| {
        // Packing is all compiling, which can make do with the processor time that the suites leave.
        let packing = (can_build_for_gpus && !vendors.is_empty()).then(|| {
            scope.spawn(|| {
                // On Linux this holds only for the thread, and what it starts.
                rustix::process::nice(19)?;
                Rehearsal::new(&inputs)
            })
        });
        run_executables(&built, suites, configure, &mut steps)?;
        if suites.contains(&Suite::Dist) {
            steps.run("what is released", || abi::run(workspace, &prefix, true));
        }
        if suites.contains(&Suite::Unit) {
            let mut cargo = workspace.cargo("test");
            cargo.args(["--quiet", "--no-fail-fast", "--workspace", "--doc", "--"]);
            steps.run("examples in comments", || configure(cargo).run());
        }
        if suites.contains(&Suite::Remote) {
            let api = built.executable("api")?;
            transports::test_api(
                &inputs,
                [&doubles[0].1, &doubles[1].1],
                || configure(Command::new(api)),
                &mut steps,
            );
        }
        if suites.contains(&Suite::Amdgpu) {
            steps.run("the HSA bindings", || hsa_bindings::run(workspace, true));
        }
        if !vendors.is_empty() {
            let packed = || packing.map(|thread| thread.join().expect("packing does not panic"));
            rehearse_bundle(&inputs, packed, &doubles, harness_args, &mut steps);
        }
        anyhow::Ok(())
    })?;
    steps.finish()
}

fn run_executables(
    built: &DevBuild,
    suites: &[Suite],
    configure: impl Fn(Command) -> Command,
    steps: &mut Steps,
) -> Result<()> {
    let tests = built.tests();
    // `Dist` mostly waits for other programs, so it goes on beside the rest.
    let (dist, others) = suites.iter().partition::<Vec<Suite>, _>(|&&suite| suite == Suite::Dist);
    for suite in [dist, others].concat() {
        let own: Vec<_> = tests.iter().filter(|test| Suite::of(test) == suite).collect();
        ensure!(!own.is_empty(), "cargo built no test of the suite {suite:?}");
        for test in own {
            let name = format!("{}: {}", test.package, test.name);
            match suite {
                Suite::Dist => steps.start(&name, Ok(configure(test.command()))),
                _ => steps.run(&name, || configure(test.command()).run()),
            }
        }
    }
    Ok(())
}

/// One bundle serves every vendor's double. `packed` gives `None` if there are no compilers for it.
fn rehearse_bundle(
    inputs: &Inputs,
    packed: impl FnOnce() -> Option<Result<Rehearsal>>,
    doubles: &[(Vendor, PathBuf)],
    harness_args: &[OsString],
    steps: &mut Steps,
) {
    let mut rehearsal = None;
    steps.run("packing the GPU bundle", || {
        rehearsal = packed().transpose()?;
        if rehearsal.is_none() {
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
