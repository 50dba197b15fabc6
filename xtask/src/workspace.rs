//! The Cargo workspace that the jobs work on.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use cargo_metadata::{Artifact, Message, Metadata, MetadataCommand, PackageId};

use crate::process::CommandExt;

pub struct Workspace {
    metadata: Metadata,
}

impl Workspace {
    /// Asks Cargo, so that every way of choosing a target directory is respected.
    pub fn locate() -> Result<Self> {
        let metadata = MetadataCommand::new().no_deps().exec().context("cannot read the workspace")?;
        Ok(Self { metadata })
    }

    pub fn root(&self) -> &Path {
        self.metadata.workspace_root.as_std_path()
    }

    /// Each crate's name, and its folder relative to the root.
    pub fn members(&self) -> impl Iterator<Item = (&str, &Path)> {
        self.metadata.packages.iter().filter_map(|package| {
            let folder = package.manifest_path.as_std_path().parent()?;
            Some((package.name.as_str(), folder.strip_prefix(self.root()).unwrap_or(folder)))
        })
    }

    pub fn name_of(&self, member: &PackageId) -> Option<&str> {
        self.metadata
            .packages
            .iter()
            .find(|package| package.id == *member)
            .map(|package| package.name.as_str())
    }

    /// The folder `name` in the target directory, created if need be.
    pub fn output_dir(&self, name: &str) -> Result<PathBuf> {
        let dir = self.metadata.target_directory.as_std_path().join(name);
        fs::create_dir_all(&dir).with_context(|| format!("cannot create {}", dir.display()))?;
        Ok(dir)
    }

    pub fn cargo(&self, subcommand: &str) -> Command {
        let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
        // A relative CARGO_TARGET_DIR would mean another folder when seen from the root.
        cargo.current_dir(self.root()).env("CARGO_TARGET_DIR", &self.metadata.target_directory);
        cargo.arg(subcommand);
        cargo
    }

    /// Builds one target of `package` in release mode, once the caller has added the arguments that pick it.
    pub fn release(&self, package: &str) -> Command {
        let mut cargo = self.cargo("rustc");
        cargo.args(["--release", "--package", package]);
        cargo
    }
}

/// Runs a Cargo command that builds one target, and returns that target's files.
pub fn build(cargo: &mut Command) -> Result<Artifact> {
    // Dependencies finish first, so the target asked for is the last.
    build_all(cargo)?.pop().context("cargo built nothing")
}

/// Runs a Cargo command, and returns the files of every target that it built or found fresh.
pub fn build_all(cargo: &mut Command) -> Result<Vec<Artifact>> {
    let messages = cargo.arg("--message-format=json-render-diagnostics").read()?;
    let artifacts = Message::parse_stream(messages.as_bytes()).filter_map(|message| match message {
        Ok(Message::CompilerArtifact(artifact)) => Some(artifact),
        _ => None,
    });
    Ok(artifacts.collect())
}
