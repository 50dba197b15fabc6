//! The stand-ins for the GPUs' drivers. They are for tests and measurements, and never go in an installed tree.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use cargo_metadata::Artifact;

use crate::dev_build::DevBuild;
use crate::gpu::Vendor;
use crate::install::Prefix;
use crate::workspace::{self, Workspace};

/// Tells the suites and the benchmarks that there are no results of kernels to check.
pub const NO_KERNEL_RUNS: (&str, &str) = ("OFFLOAD_TEST_KERNELS", "recorded");

/// Gives the suites the double's folder.
pub fn variable(vendor: Vendor) -> &'static str {
    match vendor {
        Vendor::Nvidia => "OFFLOAD_CUDA_DOUBLE",
        Vendor::Amd => "OFFLOAD_HSA_DOUBLE",
    }
}

/// Builds it in one of Cargo's profiles, and returns a folder for `LD_LIBRARY_PATH`.
pub fn build(workspace: &Workspace, vendor: Vendor, profile: &str) -> Result<PathBuf> {
    let selection = ["--package", &package(vendor), "--profile", profile];
    install(workspace, vendor, profile, &workspace::build(workspace.cargo("build").args(selection))?)
}

/// The same for one that was built with the tests.
pub fn take_from(built: &DevBuild, workspace: &Workspace, vendor: Vendor) -> Result<PathBuf> {
    install(workspace, vendor, "dev", built.library(&package(vendor))?)
}

fn package(vendor: Vendor) -> String {
    format!("offload-{}", names(vendor).0)
}

/// Its own name, and the one by which programs link the driver.
fn names(vendor: Vendor) -> (&'static str, &'static str) {
    match vendor {
        Vendor::Nvidia => ("cuda-double", "libcuda.so"),
        Vendor::Amd => ("hsa-double", "libhsa-runtime64.so"),
    }
}

fn install(workspace: &Workspace, vendor: Vendor, profile: &str, built: &Artifact) -> Result<PathBuf> {
    let (name, link) = names(vendor);
    let library = built.filenames.iter().find(|file| file.extension() == Some("so"));
    let library = library.context("cargo built no shared library for the driver double")?;

    let folder = workspace.output_dir(&format!("{name}/{profile}"))?;
    let (tree, soname) = (Prefix::new(&folder), format!("{link}.1"));
    tree.copy(library.as_std_path(), Path::new(&soname))?;
    tree.symlink(&soname, Path::new(link))?;
    Ok(folder)
}
