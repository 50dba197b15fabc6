//! The conformance suites, as executables that need no source tree.
//!
//! They are built as `cargo xtask test` builds them, so that a test run builds nothing twice.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::dev_build::DevBuild;
use crate::gpu::{Architecture, Vendor};
use crate::inputs::Inputs;
use crate::packages;
use crate::process::CommandExt;

/// Its executable holds the images of one architecture from each vendor, so two may share it.
pub fn add_api(inputs: &Inputs, root: &Path) -> Result<()> {
    let mut built: Vec<(_, PathBuf)> = Vec::new();
    for architecture in inputs.architectures {
        let images = inputs.one_for_each_vendor(Some(architecture));
        let destination = super::folder_of(architecture, root).join("api");
        super::create_parent(&destination)?;
        if let Some((_, same)) = built.iter().find(|(others, _)| *others == images) {
            fs::hard_link(same, destination)?;
            continue;
        }
        add_executable(inputs, Some(architecture), "api", &destination)?;
        built.push((images, destination));
    }
    Ok(())
}

pub fn add_openmp(inputs: &Inputs, root: &Path) -> Result<()> {
    let runner = root.join("openmp-suite");
    add_executable(inputs, inputs.architectures.last(), "openmp-suite", &runner)?;

    inputs.architectures.iter().try_for_each(|architecture: &Architecture| {
        let mut build = Command::new(&runner);
        build.args(["build", architecture.vendor.backend()]);
        build.arg(super::folder_of(architecture, root).join("openmp"));
        build.arg("--cache").arg(inputs.workspace.output_dir("tmp/openmp")?);
        inputs.configure(&mut build, Some(architecture));
        build.run()
    })
}

/// The programs for the libgomp plugin. Their PTX suits every NVIDIA card.
pub fn add_gcc(inputs: &Inputs, root: &Path) -> Result<()> {
    let sources = inputs.workspace.root().join("conformance-tests/openacc/programs/gomp");
    for architecture in inputs.architectures.iter().filter(|it| it.vendor == Vendor::Nvidia) {
        if let Err(error) = packages::require(&[packages::GCC_NVPTX]) {
            eprintln!("warning: GCC's programs are left out: {error:#}");
            break;
        }
        for model in ["openacc", "openmp"] {
            let output = super::folder_of(architecture, root).join("gcc").join(model);
            super::create_parent(&output)?;
            let mut gcc = Command::new("gcc");
            // GCC 12's table of regions is not position-independent, which the linker would warn of.
            gcc.args(["-O1", "-no-pie", "-foffload=nvptx-none", &format!("-f{model}"), "-o"]).arg(output);
            gcc.arg(sources.join(format!("gpu_{model}.c"))).run()?;
        }
    }
    Ok(())
}

fn add_executable(
    inputs: &Inputs,
    wanted: Option<&Architecture>,
    name: &str,
    destination: &Path,
) -> Result<()> {
    let built = DevBuild::new(inputs, wanted, &["--test", "api", "--bin", "openmp-suite"])?;
    let executable = built.executable(name)?;
    Command::new("strip").args(["--strip-debug", "-o"]).arg(destination).arg(executable).run()
}
