//! Times the host's part of a GPU region on the CUDA driver double, beside LLVM 19.

use std::path::Path;

use anyhow::{Context, Result};

use super::comparison::{Comparison, Timing};
use super::runtime::Runtime;
use super::{Options, PASSES, gpu};
use crate::double;
use crate::gpu::Vendor;
use crate::inputs::Inputs;
use crate::toolchains::Toolchains;
use crate::workspace::Workspace;

pub fn run(workspace: &Workspace, prefix: &Path, options: &Options) -> Result<()> {
    let toolchains = &Toolchains::locate(workspace)?;
    toolchains.install_for_gpus(&[Vendor::Nvidia])?;
    let program = workspace.output_dir("benchmarks")?.join("host_time");
    let inputs = Inputs { workspace, toolchains, architectures: &[], prefix };
    gpu::build_host_time(&inputs, &Vendor::Nvidia.usual_architecture(), &program)?;
    // Its time is taken out, but not what an unoptimised one would do to the caches.
    let driver = double::build(workspace, Vendor::Nvidia, "release")?;

    let llvm_lib = toolchains.llvm_19_lib();
    let llvm = Runtime::new(&llvm_lib, &[&driver])?;
    let ours = Runtime::new(&prefix.join("lib"), &[&llvm_lib, &driver])?;
    let measure = |runtime: &Runtime| {
        runtime.check(&program)?;
        Timing::read_all(
            runtime.command(&program).envs([("CUDA_DOUBLE_QUICK", "timed"), double::NO_KERNEL_RUNS]),
        )
    };

    let mut comparison = Comparison::against("LLVM 19");
    for pass in 1..=PASSES {
        eprintln!("Measuring, pass {pass} of {PASSES}");
        comparison.record(measure(&llvm).context("on LLVM")?, measure(&ours).context("on our runtime")?)?;
    }
    print!("{comparison}");
    options.judge(&[comparison])
}
