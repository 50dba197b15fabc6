//! The compiler that OpenMP programs are built with.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::process::CommandExt;

pub const CLANG: &str = "clang-22";

/// The command that builds an ordinary OpenMP program for the CPU device. It links LLVM's runtime, not ours.
pub fn openmp_build(source: &Path, program: &Path) -> Result<Command> {
    let mut clang = host_openmp_build(source, program);
    clang.arg(format!("-fopenmp-targets={}", host_triple()?));
    Ok(clang)
}

pub fn host_triple() -> Result<String> {
    Ok(Command::new(CLANG).arg("-print-target-triple").read()?.trim().into())
}

/// The same with no offload target, so that regions are the host's own code.
pub fn host_openmp_build(source: &Path, program: &Path) -> Command {
    let mut clang = Command::new(CLANG);
    clang.args(["-O2", "-Wall", "-Werror", "-fopenmp", "-fopenmp-version=52"]);
    clang.arg(source).arg("-o").arg(program);
    clang
}

/// Whether clang has a header of its own. `-print-file-name` would answer with GCC's, which clang does not use.
pub fn has_header(name: &str) -> bool {
    let resources = Command::new(CLANG).arg("-print-resource-dir").read();
    resources.is_ok_and(|folder| Path::new(folder.trim_end()).join("include").join(name).exists())
}

/// Where clang finds a library to link.
pub fn find_library(name: &str) -> Result<PathBuf> {
    find(CLANG, "-print-file-name", name)
}

/// Where `clang`, of any release, finds one of the programs that it runs.
pub fn find_tool(clang: &str, name: &str) -> Result<PathBuf> {
    find(clang, "-print-prog-name", name)
}

fn find(clang: &str, option: &str, name: &str) -> Result<PathBuf> {
    let answer = Command::new(clang).arg(format!("{option}={name}")).read()?;
    // What clang cannot find, it echoes.
    Some(PathBuf::from(answer.trim_end()))
        .filter(|path| path.is_absolute())
        .with_context(|| format!("{clang} cannot find {name}"))
}
