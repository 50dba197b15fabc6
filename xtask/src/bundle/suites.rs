//! The conformance suites, as executables that need no source tree.
//!
//! They are built in the profile that `cargo test` uses, so that a test run builds nothing twice.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use crate::inputs::Inputs;
use crate::process::CommandExt;
use crate::workspace;

pub fn add_api(inputs: &Inputs, folder: &Path) -> Result<()> {
    let selection = ["--no-run", "--package", "offload-api-tests", "--test", "api"];
    add_executable(inputs, inputs.workspace.cargo("test").args(selection), &folder.join("api"))
}

pub fn add_openmp(inputs: &Inputs, folder: &Path) -> Result<()> {
    let selection = ["--package", "offload-openmp-tests", "--bin", "openmp-suite"];
    let runner = folder.join("openmp-suite");
    add_executable(inputs, inputs.workspace.cargo("build").args(selection), &runner)?;

    let mut build = Command::new(runner);
    build.args(["build", inputs.architecture.backend()]).arg(folder.join("openmp"));
    build.arg("--cache").arg(inputs.workspace.output_dir("tmp/openmp")?);
    inputs.configure(&mut build);
    build.run()
}

fn add_executable(inputs: &Inputs, cargo: &mut Command, destination: &Path) -> Result<()> {
    inputs.configure(cargo);
    let executable = workspace::build(cargo)?.executable.context("cargo built no executable")?;
    super::create_parent(destination)?;
    Command::new("strip").args(["--strip-debug", "-o"]).arg(destination).arg(executable).run()
}
