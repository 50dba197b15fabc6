//! The checks that read the code without running it.

use anyhow::Result;

use crate::process::CommandExt;
use crate::steps::Steps;
use crate::workspace::Workspace;
use crate::{fuzz, generate, layers, omptarget_header, packages, python};

pub fn run(workspace: &Workspace) -> Result<()> {
    // Clippy runs build scripts, and the API tests' one calls bindgen and compiles C++ kernels.
    packages::require(&[packages::CLANG_22, packages::LLD_22, packages::GXX])?;

    let mut steps = Steps::default();
    steps.run("rustfmt", || workspace.cargo("fmt").args(["--all", "--check"]).run());
    steps.run("rustfmt of the fuzz targets", || {
        workspace.cargo("fmt").args(["--check", "--manifest-path", "fuzz/Cargo.toml"]).run()
    });
    steps.run("generated files", || generate::check(workspace));
    steps.run("omptarget.h", || omptarget_header::run(workspace, true));
    steps.run("layers", || layers::check(workspace));
    python::lint(workspace, &mut steps);
    steps.run("clippy", || {
        workspace.cargo("clippy").args(["--workspace", "--all-targets", "--", "--deny", "warnings"]).run()
    });
    steps.run("clippy on the fuzz targets", || fuzz::lint(workspace));
    steps.finish()
}
