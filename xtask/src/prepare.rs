//! Installs the packages and toolchains that the suites need.

use anyhow::Result;
use clap::ValueEnum;

use crate::gpu::Vendor;
use crate::test::Suite;
use crate::toolchains::Toolchains;
use crate::workspace::Workspace;
use crate::{packages, python};

/// For all of `lint` and `test`, ahead of them.
pub fn everything(workspace: &Workspace) -> Result<()> {
    let singles = [packages::LLD_22, packages::CBINDGEN, packages::PYTHON, packages::PIP, packages::GIT];
    let for_gpus = [packages::HSA_RUNTIME, packages::GCC_NVPTX];
    let compilers = [packages::OPENMP, packages::CLANG_19, packages::FLANG, packages::GCC].concat();
    // One run of apt-get is quicker than many. If it fails, the suites' own tell which package is to blame.
    let _ = packages::require(&[&singles, &for_gpus[..], &compilers, packages::BUILD_TOOLS].concat());
    for_suites(&Toolchains::locate(workspace)?, Suite::value_variants())?;
    python::install_checkers(workspace).map(drop)
}

/// Beyond clang 22 and the build tools, one that cannot be had is only a warning: a suite counts its
/// tests as skipped, or in CI as failed.
/// Returns whether the compilers for GPUs are there.
pub fn for_suites(toolchains: &Toolchains, suites: &[Suite]) -> Result<bool> {
    packages::require(&[packages::OPENMP, packages::BUILD_TOOLS].concat())?;
    let for_gpus = toolchains.install_for_gpus(&Vendor::ALL);
    let can_build_for_gpus = for_gpus.is_ok();
    let mut outcomes = vec![for_gpus];
    let runs_openmp = suites.contains(&Suite::Openmp) || suites.contains(&Suite::Remote);
    if runs_openmp || suites.contains(&Suite::Cuda) {
        outcomes.push(toolchains.install_clang_23());
    }
    if runs_openmp || suites.contains(&Suite::Tools) {
        outcomes.push(packages::require(packages::FLANG));
    }
    if suites.contains(&Suite::Amdgpu) {
        outcomes.push(packages::require(&[packages::HSA_RUNTIME]));
        outcomes.push(toolchains.install_rocr_headers().map(drop));
    }
    if suites.contains(&Suite::Openacc) {
        outcomes.push(packages::require(&[packages::GCC, &[packages::GCC_NVPTX]].concat()));
    }
    if suites.contains(&Suite::Remote) {
        outcomes.push(packages::require_transports());
    }
    if suites.contains(&Suite::Dist) {
        outcomes.push(packages::require(&[packages::GIT]));
    }
    if suites.contains(&Suite::Bindings) {
        outcomes.push(packages::require(&[packages::GCC, packages::FLANG, &[packages::GIT]].concat()));
        outcomes.push(python::download_numpy(toolchains));
    }
    for error in outcomes.into_iter().filter_map(Result::err) {
        eprintln!("warning: {error:#}");
    }
    Ok(can_build_for_gpus)
}
