//! Builds the programs in benchmarks/gpu.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::clang::CLANG;
use crate::gpu::{Architecture, Vendor};
use crate::inputs::Inputs;
use crate::process::CommandExt;

const FLAGS: [&str; 4] = ["-std=gnu23", "-O2", "-Wall", "-Werror"];

/// The sources that every worker has.
const WORKER: [&str; 3] = ["worker.c", "copies.c", "triad.c"];

/// Builds one worker for each way to reach a GPU, and `compare`, which has them take turns.
pub fn build(inputs: &Inputs, architecture: &Architecture, folder: &Path) -> Result<()> {
    let Inputs { toolchains, prefix, .. } = inputs;
    fs::create_dir_all(folder)?;
    let scratch = tempfile::tempdir()?;
    compile(
        inputs,
        architecture.kernel_compiler(toolchains),
        &["kernels.c"],
        &scratch.path().join("kernels.image"),
    )?;

    let queue_worker = |mut clang: Command, queue: &str, name: &str| {
        clang.arg(format!("--embed-dir={}", scratch.path().display()));
        compile(inputs, clang, &[&WORKER[..], &["launches.c", queue]].concat(), &folder.join(name))
    };
    // HSA has no call that launches a kernel, so a worker for it would be one more runtime of ours.
    if architecture.vendor == Vendor::Nvidia {
        queue_worker(architecture.driver_program_compiler(toolchains)?, "cuda.c", "driver")?;
    }
    let card_source = format!("{}_card.c", architecture.vendor.backend());
    compile(
        inputs,
        architecture.driver_program_compiler(toolchains)?,
        &[&card_source],
        &folder.join("card"),
    )?;

    let mut clang = Command::new(CLANG);
    clang.arg("-I").arg(prefix.join("include")).arg(prefix.join("lib/liboffload.so"));
    queue_worker(clang, "ol.c", "ol")?;

    let sources = [&WORKER[..], &["openmp.c"]].concat();
    compile(inputs, architecture.openmp_compiler(toolchains), &sources, &folder.join("openmp"))?;
    compile(inputs, Command::new(CLANG), &["compare.c", "contender.c", "table.c"], &folder.join("compare"))
}

pub fn build_host_time(inputs: &Inputs, architecture: &Architecture, program: &Path) -> Result<()> {
    let clang = architecture.openmp_compiler(inputs.toolchains);
    compile(inputs, clang, &["host_time.c", "triad.c", "openmp.c"], program)
}

fn compile(inputs: &Inputs, mut clang: Command, sources: &[&str], output: &Path) -> Result<()> {
    clang.current_dir(inputs.workspace.root().join("benchmarks/gpu"));
    clang.args(FLAGS).args(sources).arg("-o").arg(output).run()
}
