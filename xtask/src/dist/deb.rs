//! The Debian package. The tree lies in a folder of its own, so that no program finds our libomptarget in place of LLVM's
//! unless it is run through `offload`. Only names that are ours alone are linked into the system's folders.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::VERSION;
use crate::install::Prefix;
use crate::process::CommandExt;

pub const TOOL: &str = "dpkg-deb";

const HOME: &str = "usr/lib/offload";

/// Each link, and what it names in the tree.
const LINKS: [(&str, &str); 9] = [
    ("usr/bin/offload", "bin/offload"),
    ("usr/include/offload", "include/offload"),
    ("usr/lib/x86_64-linux-gnu/liboffload.so.0", "lib/liboffload.so.0"),
    ("usr/lib/x86_64-linux-gnu/liboffload.so", "lib/liboffload.so.0"),
    ("usr/lib/x86_64-linux-gnu/cmake/Offload", "lib/cmake/Offload"),
    ("usr/share/bash-completion/completions/offload", "share/bash-completion/completions/offload"),
    ("usr/share/zsh/vendor-completions/_offload", "share/zsh/site-functions/_offload"),
    ("usr/share/fish/vendor_completions.d/offload.fish", "share/fish/vendor_completions.d/offload.fish"),
    ("usr/share/doc/offload/copyright", "share/doc/offload/LICENSE"),
];

pub fn pack(tree: &Path, folder: &Path) -> Result<PathBuf> {
    let stage = tempfile::tempdir()?;
    let (root, home) = (Prefix::new(stage.path()), stage.path().join(HOME));
    fs::create_dir_all(home.parent().expect("it lies below the root"))?;
    Command::new("cp").arg("-RP").arg(tree).arg(&home).run()?;
    for (link, file) in LINKS {
        root.symlink(&format!("{}{HOME}/{file}", "../".repeat(link.matches('/').count())), Path::new(link))?;
    }
    // pkg-config does not follow a link to learn where its file is. With the tree's folder of libraries left out, a
    // program that links liboffload is not given a path to our libomptarget.
    let flags = fs::read_to_string(tree.join("lib/pkgconfig/offload.pc"))?
        .replace("${pcfiledir}/../..", "${pcfiledir}/../../offload")
        .replace("libdir=${prefix}/lib", "libdir=${pcfiledir}/..");
    root.write(&flags, Path::new("usr/lib/x86_64-linux-gnu/pkgconfig/offload.pc"))?;

    let kibibytes = Command::new("du").args(["--summarize", "--block-size=1K"]).arg(stage.path()).read()?;
    let control = include_str!("../../packaging/control")
        .replace("@VERSION@", VERSION)
        .replace("@SIZE@", kibibytes.split_whitespace().next().unwrap_or_default())
        .replace("@GLIBC@", &glibc_needed_by(tree)?);
    root.write(&control, Path::new("DEBIAN/control"))?;
    root.write("activate-noawait ldconfig\n", Path::new("DEBIAN/triggers"))?;
    Command::new("chmod").args(["-R", "u=rwX,go=rX"]).arg(stage.path()).run()?;

    let package = folder.join(format!("offload_{VERSION}_amd64.deb"));
    Command::new(TOOL)
        .args(["--root-owner-group", "-Zgzip", "--build"])
        .arg(stage.path())
        .arg(&package)
        .read()?;
    Ok(package)
}

/// The newest release whose symbols the tree uses.
fn glibc_needed_by(tree: &Path) -> Result<String> {
    let mut readelf = Command::new("readelf");
    readelf.current_dir(tree).args(["--version-info", "bin/offload"]).args(crate::install::libraries());
    let needs = readelf.read()?;
    let releases =
        needs.split_whitespace().filter_map(|word| word.strip_prefix("GLIBC_2.")?.parse::<u32>().ok());
    Ok(format!("2.{}", releases.max().context("the tree needs no release of glibc")?))
}
