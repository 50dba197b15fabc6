//! Packs the suites and the benchmarks into one archive, for a GPU machine that has no compiler and no network.

mod peer;
mod rehearsal;
mod suites;

use std::fs;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

pub use self::rehearsal::Rehearsal;
use crate::gpu::Architecture;
use crate::inputs::Inputs;
use crate::process::CommandExt;
use crate::toolchains::{self, Toolchains};
use crate::workspace::Workspace;
use crate::{bench, install};

/// The folder that the archive unpacks to.
pub const NAME: &str = "offload-gpu";

const MIB: u64 = 1 << 20;
/// For one architecture, and for each one more.
const SIZE_LIMIT: u64 = 55 * MIB;
const SIZE_LIMIT_STEP: u64 = 10 * MIB;

/// Each file that goes in as it is: where from, relative to the workspace, and its name in the bundle.
const FILES: [(&str, &str); 3] = [
    ("xtask/packaging/gpu-bundle/run", "run"),
    ("xtask/packaging/gpu-bundle/README.md", "README.md"),
    ("LICENSE", "licenses/offload"),
];

pub fn run(workspace: &Workspace, architectures: &[Architecture], output: Option<&Path>) -> Result<()> {
    for (index, architecture) in architectures.iter().enumerate() {
        ensure!(!architectures[..index].contains(architecture), "{architecture} is named twice");
    }
    let toolchains = Toolchains::locate(workspace)?;
    toolchains.install_for_gpus(&Vec::from_iter(architectures.iter().map(|it| it.vendor)))?;
    toolchains.install_clang_23()?;
    let prefix = install::into_target_dir(workspace)?;
    let archive =
        pack(&Inputs { workspace, toolchains: &toolchains, architectures, prefix: &prefix }, output)?;
    eprintln!(
        "On the GPU machine: tar -xf {} && {NAME}/run",
        archive.file_name().unwrap_or_default().display()
    );
    Ok(())
}

/// Returns the archive, which is `output` if that is given.
pub fn pack(inputs: &Inputs, output: Option<&Path>) -> Result<PathBuf> {
    let folder = inputs.workspace.output_dir("gpu-bundle")?;
    toolchains::create_whole(&folder.join(NAME), |root| assemble(inputs, root))?;

    let names: Vec<_> = inputs.architectures.iter().map(Architecture::file_name).collect();
    let default = || folder.join(format!("{NAME}-{}.tar.gz", names.join("-")));
    let archive = path::absolute(output.map_or_else(default, Path::to_owned))?;
    create_parent(&archive)?;
    // Not xz, which a bare Ubuntu lacks. Most of the bytes are Debian's packages, which are compressed already.
    Command::new("tar")
        .args(["--create", "--gzip", "--owner=0", "--group=0", "--file"])
        .arg(&archive)
        .arg("--directory")
        .arg(&folder)
        .arg(NAME)
        .run()?;

    let size = fs::metadata(&archive)?.len();
    let report = format!("{} holds {:.1} MiB", archive.display(), size as f64 / MIB as f64);
    let limit = SIZE_LIMIT + (names.len() as u64 - 1) * SIZE_LIMIT_STEP;
    ensure!(size < limit, "{report}, and must stay under {} MiB", limit / MIB);
    eprintln!("{report}");
    Ok(archive)
}

fn assemble(inputs: &Inputs, root: &Path) -> Result<()> {
    for (source, name) in FILES {
        copy(&inputs.workspace.root().join(source), &root.join(name))?;
    }
    let line = |it: &Architecture| format!("{} {it} {}\n", it.vendor.backend(), it.file_name());
    fs::write(root.join("targets"), String::from_iter(inputs.architectures.iter().map(line)))?;
    Command::new("cp")
        .args(["--recursive", "--no-dereference"])
        .arg(inputs.prefix)
        .arg(root.join("offload"))
        .run()?;

    suites::add_api(inputs, root).context("cannot build the API suite")?;
    suites::add_openmp(inputs, root).context("cannot build the OpenMP suite")?;
    suites::add_gcc(inputs, root).context("cannot build GCC's programs")?;
    for architecture in inputs.architectures {
        let folder = folder_of(architecture, root).join("benchmarks");
        bench::gpu::build(inputs, architecture, &folder).context("cannot build the benchmarks")?;
    }
    peer::add(inputs.toolchains, root).context("cannot pack LLVM 19's runtime")
}

fn folder_of(architecture: &Architecture, root: &Path) -> PathBuf {
    root.join(architecture.file_name())
}

fn copy(source: &Path, destination: &Path) -> Result<()> {
    create_parent(destination)?;
    fs::copy(source, destination).with_context(|| format!("cannot copy {}", source.display()))?;
    Ok(())
}

fn create_parent(file: &Path) -> Result<()> {
    let folder = file.parent().with_context(|| format!("{} cannot be a file", file.display()))?;
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))
}
