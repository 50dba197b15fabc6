//! What comes from PyPI, kept beside the toolchains: the checkers of Python source, and NumPy for the tests.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use crate::packages;
use crate::process::CommandExt;
use crate::steps::Steps;
use crate::toolchains::{Toolchains, create_whole};
use crate::workspace::Workspace;

/// Pinned, so that a new rule does not fail an old commit.
const CHECKERS: [&str; 2] = ["ruff==0.17.8", "mypy==2.5.0"];

/// Runs ruff on all Python, and mypy on the package.
pub fn lint(workspace: &Workspace, steps: &mut Steps) {
    let checker = |name: &str| {
        let mut python = Command::new("python3");
        python
            .env("PYTHONPATH", install_checkers(workspace)?)
            .current_dir(workspace.root())
            .args(["-m", name]);
        anyhow::Ok(python)
    };
    steps.run("ruff", || checker("ruff")?.args(["check", "--no-cache"]).run());
    steps.run("ruff's formatting", || checker("ruff")?.args(["format", "--check", "--no-cache"]).run());
    steps.run("mypy", || {
        let mut mypy = checker("mypy")?;
        mypy.args(["--strict", "--python-version=3.10", "bindings/python/offload", "--cache-dir"]);
        mypy.arg(workspace.output_dir("mypy")?).run()
    });
}

pub fn install_checkers(workspace: &Workspace) -> Result<PathBuf> {
    let folder = Toolchains::locate(workspace)?.root().join("python-checkers");
    let (record, wanted) = ("requirements.txt", CHECKERS.join("\n"));
    if fs::read_to_string(folder.join(record)).ok().as_ref() != Some(&wanted) {
        create_whole(&folder, |folder| {
            pip("install", &CHECKERS)?.args(["--no-compile", "--target"]).arg(folder).run()?;
            Ok(fs::write(folder.join(record), wanted)?)
        })?;
    }
    Ok(folder)
}

/// Leaves its wheel in `numpy/`, so that the tests need no network.
pub fn download_numpy(toolchains: &Toolchains) -> Result<()> {
    let folder = toolchains.root().join("numpy");
    if folder.exists() {
        return Ok(());
    }
    create_whole(&folder, |folder| pip("download", &["numpy"])?.arg("--dest").arg(folder).run())
        .context("cannot download NumPy")
}

fn pip(action: &str, requirements: &[&str]) -> Result<Command> {
    packages::require(&[packages::PYTHON, packages::PIP])?;
    eprintln!("Fetching from PyPI with pip: {}", requirements.join(" "));
    let mut pip = Command::new("python3");
    pip.args(["-m", "pip", action, "--quiet", "--disable-pip-version-check", "--only-binary=:all:"]);
    pip.env("PIP_ROOT_USER_ACTION", "ignore").args(requirements);
    Ok(pip)
}
