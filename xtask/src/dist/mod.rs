//! Packs an installed tree for those who do not build it: a tarball, a Debian package and the Python wheel.

mod deb;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use crate::install::{self, Prefix};
use crate::process::CommandExt;
use crate::wheel;
use crate::workspace::Workspace;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Writes them to `folder`, or else to target/dist. Gives each with the variable that names it to the suites.
pub fn run(workspace: &Workspace, folder: Option<&Path>) -> Result<Vec<(&'static str, PathBuf)>> {
    let folder = folder.map_or_else(|| workspace.output_dir("dist"), |it| Ok(std::path::absolute(it)?))?;
    fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;

    // A tree of its own, since one that has been installed over may hold files of older builds.
    let (stage, name) = (tempfile::tempdir()?, format!("offload-{VERSION}-{}-linux", env::consts::ARCH));
    let tree = stage.path().join(&name);
    install::run(workspace, &tree)?;
    Prefix::new(&tree).copy(&workspace.root().join("LICENSE"), Path::new("share/doc/offload/LICENSE"))?;

    let tarball = folder.join(format!("{name}.tar.gz"));
    let mut tar = Command::new("tar");
    tar.args(["--create", "--gzip", "--sort=name", "--owner=0", "--group=0", "--mode=go=rX", "--file"]);
    tar.arg(&tarball).arg("--directory").arg(stage.path()).arg(&name).run()?;

    let mut packed =
        vec![("OFFLOAD_TARBALL", tarball), ("OFFLOAD_WHEEL", wheel::pack(workspace, &tree, &folder)?)];
    if which::which(deb::TOOL).is_ok() {
        packed.push(("OFFLOAD_DEB", deb::pack(&tree, &folder)?));
    } else {
        eprintln!("warning: no Debian package is made, since this machine has no {}", deb::TOOL);
    }
    packed.iter().for_each(|(_, file)| eprintln!("Wrote {}", file.display()));
    Ok(packed)
}
