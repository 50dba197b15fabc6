//! The test executables and the driver doubles, built for the whole workspace at once.
//!
//! Cargo chooses a crate's features from the packages that a run selects. Selecting one suite at a time would build
//! `syn`, and all that rests on it, once for each.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use cargo_metadata::Artifact;

use crate::gpu::Architecture;
use crate::inputs::Inputs;
use crate::workspace;

pub struct DevBuild<'a> {
    inputs: &'a Inputs<'a>,
    artifacts: Vec<Artifact>,
}

pub struct Test<'a> {
    pub package: &'a str,
    pub name: &'a str,
    executable: &'a Path,
    folder: &'a Path,
}

impl<'a> DevBuild<'a> {
    /// `targets` must include a test, or Cargo leaves out the features that dev-dependencies ask for.
    pub fn new(inputs: &'a Inputs, wanted: Option<&Architecture>, targets: &[&str]) -> Result<Self> {
        let mut cargo = inputs.workspace.cargo("build");
        inputs.configure(cargo.arg("--workspace").args(targets), wanted);
        Ok(Self { inputs, artifacts: workspace::build_all(&mut cargo)? })
    }

    pub fn everything(inputs: &'a Inputs) -> Result<Self> {
        let mut built = Self::new(inputs, None, &["--lib", "--bins", "--tests"])?;
        // `--tests` leaves out those with `test = false`, and beside it `--test` has no effect.
        let mut rest = Self::new(inputs, None, &["--test", "*"])?.artifacts;
        rest.retain(|it| it.profile.test && !it.target.test);
        built.artifacts.extend(rest);
        Ok(built)
    }

    /// In the order of their packages' names.
    pub fn tests(&self) -> Vec<Test<'_>> {
        let tests = self.artifacts.iter().filter(|it| it.profile.test).filter_map(|artifact| {
            Some(Test {
                package: self.inputs.workspace.name_of(&artifact.package_id)?,
                name: &artifact.target.name,
                executable: artifact.executable.as_ref()?.as_std_path(),
                folder: artifact.manifest_path.parent()?.as_std_path(),
            })
        });
        let mut tests: Vec<_> = tests.collect();
        tests.sort_by_key(|test| (test.package, test.name));
        tests
    }

    /// The executable of the program or integration test `name`.
    pub fn executable(&self, name: &str) -> Result<&Path> {
        let is_wanted = |it: &&Artifact| it.target.name == name && it.profile.test == it.target.is_test();
        let found = self.artifacts.iter().filter(is_wanted).find_map(|it| it.executable.as_ref());
        Ok(found.with_context(|| format!("cargo built no executable {name}"))?.as_std_path())
    }

    pub fn library(&self, package: &str) -> Result<&Artifact> {
        let is_own = |it: &Artifact| self.inputs.workspace.name_of(&it.package_id) == Some(package);
        let found = self.artifacts.iter().find(|it| is_own(it) && it.target.is_cdylib() && !it.profile.test);
        found.with_context(|| format!("cargo built no shared library of {package}"))
    }
}

impl Test<'_> {
    /// Starts it where `cargo test` would.
    pub fn command(&self) -> Command {
        let mut command = Command::new(self.executable);
        command.current_dir(self.folder).env("CARGO_MANIFEST_DIR", self.folder);
        command
    }
}
