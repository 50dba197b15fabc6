//! The Python package's wheel, which carries the library.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::packages;
use crate::process::CommandExt;
use crate::workspace::Workspace;

/// Packs it in `folder`, from the installed tree at `prefix`.
pub fn pack(workspace: &Workspace, prefix: &Path, folder: &Path) -> Result<PathBuf> {
    packages::require(&[packages::PYTHON])?;
    let mut python = Command::new("python3");
    python.arg(workspace.root().join("xtask/packaging/pack_wheel.py")).args([workspace.root(), prefix]);
    let path = python.arg(env!("CARGO_PKG_VERSION")).arg(folder).read().context("cannot pack the wheel")?;
    Ok(path.trim_end_matches('\n').into())
}
