//! The stand-in for the CUDA driver. It is for tests and measurements, and never goes in an installed tree.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::install::Prefix;
use crate::workspace::{self, Workspace};

/// Tells the suites and the benchmarks that there are no results of kernels to check.
pub const NO_KERNEL_RUNS: (&str, &str) = ("OFFLOAD_TEST_KERNELS", "recorded");

const SONAME: &str = "libcuda.so.1";

/// Builds it in one of Cargo's profiles, and returns a folder for `LD_LIBRARY_PATH`.
pub fn build(workspace: &Workspace, profile: &str) -> Result<PathBuf> {
    let selection = ["--package", "offload-cuda-double", "--profile", profile];
    let built = workspace::build(workspace.cargo("build").args(selection))?;
    let library = built.filenames.iter().find(|file| file.extension() == Some("so"));
    let library = library.context("cargo built no shared library for the driver double")?;

    let folder = workspace.output_dir(&format!("cuda-double/{profile}"))?;
    let tree = Prefix::new(&folder);
    tree.copy(library.as_std_path(), Path::new(SONAME))?;
    tree.symlink(SONAME, Path::new("libcuda.so"))?;
    Ok(folder)
}
