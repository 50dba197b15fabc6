//! Runs the test suites against a freshly installed tree.

use std::ffi::OsString;

use anyhow::Result;
use clap::ValueEnum;

use crate::process::CommandExt;
use crate::steps::Steps;
use crate::workspace::Workspace;
use crate::{install, packages, toolchains};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Suite {
    /// Each crate's own tests
    Unit,
    /// The installed liboffload, through its C header
    Api,
    /// OpenMP programs on the installed libomptarget
    Openmp,
    /// The offload command, and a moved tree through pkg-config and CMake
    Tools,
}

impl Suite {
    /// The package that tests the installed tree. `Unit` is all the other packages.
    fn package(self) -> Option<&'static str> {
        match self {
            Self::Unit => None,
            Self::Api => Some("offload-api-tests"),
            Self::Openmp => Some("offload-openmp-tests"),
            Self::Tools => Some("offload-cli"),
        }
    }

    fn cargo_selection(self) -> Vec<&'static str> {
        if let Some(package) = self.package() {
            return vec!["--package", package];
        }
        let others = Self::value_variants().iter().filter_map(|suite| suite.package());
        ["--workspace"].into_iter().chain(others.flat_map(|package| ["--exclude", package])).collect()
    }
}

pub fn run(workspace: &Workspace, only: Option<Suite>, harness_args: &[OsString]) -> Result<()> {
    let suites = if only.is_some() { only.as_slice() } else { Suite::value_variants() };
    packages::require(&[packages::OPENMP, packages::BUILD_TOOLS].concat())?;
    let mut variables = Vec::new();
    if suites.contains(&Suite::Openmp) {
        variables.push(("OFFLOAD_TOOLCHAINS", toolchains::install(workspace)?));
    }
    if suites != [Suite::Unit] {
        variables.push(("OFFLOAD_PREFIX", install::into_target_dir(workspace)?));
    }

    let mut steps = Steps::default();
    for suite in suites {
        let mut cargo = workspace.cargo("test");
        cargo.arg("--no-fail-fast").args(suite.cargo_selection()).arg("--").args(harness_args);
        cargo.envs(variables.clone());
        steps.run(suite.to_possible_value().expect("no suite is hidden").get_name(), || cargo.run());
    }
    steps.finish()
}
