//! LLVM 19's libomptarget, for the benchmarks to stand beside, and its libomp, which every OpenMP program needs.
//!
//! That libomptarget needs 180 MB of other libraries. They go in as Debian's own packages, which are compressed
//! already and carry their copyright files.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::copy;
use crate::packages;
use crate::process::CommandExt;
use crate::toolchains::{self, Toolchains};

const LIBOMP: &str = "libomp.so.5";
const LIBOMPTARGET: &str = "libomptarget.so.19.1";

/// What every Debian and Ubuntu has, because apt or the shell needs it.
const ALWAYS_INSTALLED: &[&str] = &[
    "libc.so.6",
    "libm.so.6",
    "libgcc_s.so.1",
    "libstdc++.so.6",
    "liblzma.so.5",
    "libtinfo.so.6",
    "libz.so.1",
    "libzstd.so.1",
];

pub fn add(toolchains: &Toolchains, root: &Path) -> Result<()> {
    let lib = toolchains.llvm_19_lib();
    copy(&lib.join(LIBOMP), &root.join("libomp").join(LIBOMP))?;
    // LLVM's libomptarget opens it by this name too, and a second copy would end the program.
    symlink(LIBOMP, root.join("libomp/libomp.so"))?;
    copy(&lib.join(LIBOMPTARGET), &root.join("llvm-19").join(LIBOMPTARGET))?;
    copy(&toolchains.llvm_19().join("usr/share/doc/libomp5-19/copyright"), &root.join("licenses/llvm-19"))?;

    for package in fs::read_dir(download_dependencies(toolchains)?)? {
        let package = package?;
        copy(&package.path(), &root.join("llvm-19/packages").join(package.file_name()))?;
    }
    Ok(())
}

/// Returns the folder that holds the packages.
fn download_dependencies(toolchains: &Toolchains) -> Result<PathBuf> {
    let folder = toolchains.llvm_19().join("dependencies");
    if !folder.exists() {
        let loaded = Command::new("ldd").arg(toolchains.llvm_19_lib().join(LIBOMPTARGET)).read()?;
        let owners: BTreeSet<_> = libraries_to_carry(&loaded).map(owner).collect::<Result<_>>()?;
        let owners: Vec<_> = owners.iter().map(String::as_str).collect();
        toolchains::create_whole(&folder, |folder| packages::download(&owners, folder).map(drop))?;
    }
    Ok(folder)
}

/// `loaded` is the output of `ldd`.
fn libraries_to_carry(loaded: &str) -> impl Iterator<Item = &str> {
    let names = loaded.lines().filter_map(|line| Some(line.split_once(" => ")?.0.trim()));
    names.filter(|name| *name != LIBOMP && !ALWAYS_INSTALLED.contains(name))
}

/// The installed package that holds `library`.
fn owner(library: &str) -> Result<String> {
    let found = Command::new("dpkg-query").arg("--search").arg(format!("*-linux-gnu/{library}")).read()?;
    Ok(found.split_once(':').with_context(|| format!("no package holds {library}"))?.0.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_a_bare_system_lacks_is_carried() {
        let loaded = "\tlinux-vdso.so.1 (0x1)\n\tlibomp.so.5 => /a/libomp.so.5 (0x2)\n\
                      \tlibz3.so.4 => /lib/libz3.so.4 (0x3)\n\tlibz.so.1 => /lib/libz.so.1 (0x4)\n";
        assert_eq!(libraries_to_carry(loaded).collect::<Vec<_>>(), ["libz3.so.4"]);
    }
}
