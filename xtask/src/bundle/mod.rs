//! Packs the suites and the benchmarks into one archive, for a GPU machine that has no compiler and no network.

mod peer;
mod rehearsal;
mod suites;

use std::fs;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

pub use self::rehearsal::rehearse;
use crate::gpu::Architecture;
use crate::inputs::Inputs;
use crate::process::CommandExt;
use crate::toolchains::{self, Toolchains};
use crate::workspace::Workspace;
use crate::{bench, install};

/// The folder that the archive unpacks to.
pub const NAME: &str = "offload-gpu";

const MIB: u64 = 1 << 20;
const SIZE_LIMIT: u64 = 55 * MIB;

/// Each file that goes in as it is: where from, relative to the workspace, and its name in the bundle.
const FILES: [(&str, &str); 3] = [
    ("xtask/packaging/gpu-bundle/run", "run"),
    ("xtask/packaging/gpu-bundle/README.md", "README.md"),
    ("LICENSE", "licenses/offload"),
];

pub fn run(workspace: &Workspace, architecture: &Architecture, output: Option<&Path>) -> Result<()> {
    let toolchains = Toolchains::locate(workspace)?;
    toolchains.install_for_gpus()?;
    toolchains.install_clang_23()?;
    let prefix = install::into_target_dir(workspace)?;
    let archive =
        pack(&Inputs { workspace, toolchains: &toolchains, architecture, prefix: &prefix }, output)?;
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

    let default = || folder.join(format!("{NAME}-{}.tar.gz", inputs.architecture));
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
    ensure!(size < SIZE_LIMIT, "{report}, and must stay under {} MiB", SIZE_LIMIT / MIB);
    eprintln!("{report}");
    Ok(archive)
}

fn assemble(inputs: &Inputs, root: &Path) -> Result<()> {
    for (source, name) in FILES {
        copy(&inputs.workspace.root().join(source), &root.join(name))?;
    }
    fs::write(root.join("target"), format!("{} {}\n", inputs.architecture.backend(), inputs.architecture))?;
    Command::new("cp")
        .args(["--recursive", "--no-dereference"])
        .arg(inputs.prefix)
        .arg(root.join("offload"))
        .run()?;

    suites::add_api(inputs, &root.join("tests")).context("cannot build the API suite")?;
    suites::add_openmp(inputs, &root.join("tests")).context("cannot build the OpenMP suite")?;
    bench::gpu::build(inputs, &root.join("benchmarks")).context("cannot build the benchmarks")?;
    peer::add(inputs.toolchains, root).context("cannot pack LLVM 19's runtime")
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
