//! Generates omptarget.h with the system's cbindgen, which takes far longer to build than to install.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::packages;
use crate::process::CommandExt;
use crate::workspace::Workspace;

const HEADER: &str = "include/offload/omptarget.h";

pub fn run(workspace: &Workspace, only_check: bool) -> Result<()> {
    packages::require(&[packages::CBINDGEN])?;
    let mut cbindgen = Command::new("cbindgen");
    cbindgen.current_dir(workspace.root().join("compat/libomptarget/header"));
    let text = cbindgen.args(["--quiet", "--config", "cbindgen.toml", "sources.rs"]).read()?;
    let file = workspace.root().join(HEADER);
    if only_check {
        let is_current = fs::read_to_string(&file).is_ok_and(|current| current == text);
        ensure!(is_current, "{HEADER} is out of date; run `cargo xtask omptarget-header`");
        return Ok(());
    }
    fs::write(&file, text).with_context(|| format!("cannot write {HEADER}"))
}
