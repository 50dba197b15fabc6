//! The compilers besides clang 22 whose programs the OpenMP suite runs.
//!
//! One that cannot be had is only a warning here: the suite counts its tests as skipped, or in CI as failed.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::packages;
use crate::process::CommandExt;
use crate::workspace::Workspace;

/// Returns the folder that holds those that Debian does not package.
pub fn install(workspace: &Workspace) -> Result<PathBuf> {
    let folder = workspace.output_dir("toolchains")?;
    let outcomes = [
        packages::require(packages::CLANG_19),
        packages::require(packages::FLANG),
        install_clang_23(&folder.join("clang-23")),
    ];
    for error in outcomes.into_iter().filter_map(Result::err) {
        eprintln!("warning: {error:#}");
    }
    Ok(folder)
}

fn install_clang_23(environment: &Path) -> Result<()> {
    if Command::new(environment.join("bin/clang-23")).arg("--version").read().is_ok() {
        return Ok(());
    }
    eprintln!("Installing clang 23 from conda-forge with micromamba, in {}", environment.display());
    Command::new("micromamba")
        .args(["create", "--quiet", "--yes", "--override-channels", "--channel", "conda-forge", "--prefix"])
        .arg(environment)
        .args(["clang-23=23.1", "llvm-openmp=23.1"])
        .run()
        .context("cannot install clang 23")
}
