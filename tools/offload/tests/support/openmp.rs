//! Builds OpenMP programs for the CPU device, and checks them.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use super::{CLANG, Expect, offload, prefix};

pub const CLEAN: &str = "offload check: 0 errors, 0 warnings\n";
const FLANG: &str = "flang-22";

pub fn compile(source: &Path, flags: &[&str], program: &Path) {
    // LLVM's runtime lacks what flang's kernels call.
    let ours = format!("-L{}", prefix().join("lib").display());
    let (compiler, own_flags) = match source.extension().and_then(OsStr::to_str) {
        Some("f90") => (FLANG, &["-cpp", &ours][..]),
        Some("cpp") => (CLANG, &["--driver-mode=g++", "-Wall", "-Werror"][..]),
        _ => (CLANG, &["-Wall", "-Werror"][..]),
    };
    let mut command = Command::new(compiler);
    command.args(own_flags).args(["-fopenmp", "-fopenmp-version=52", "-fopenmp-targets=x86_64-pc-linux-gnu"]);
    // Otherwise ld reads all of libLLVM behind LLVM's libomptarget, which is most of the build time.
    command.arg("-Wl,--allow-shlib-undefined").args(flags).arg(source).arg("-o").arg(program).succeeds();
}

pub fn check(program: impl AsRef<OsStr>) -> Command {
    let mut command = offload();
    command.args(["check", "--"]).arg(program).envs([("OMP_NUM_THREADS", "4"), ("KMP_BLOCKTIME", "0")]);
    command
}

/// The status, and the standard error.
pub fn outcome(command: &mut Command) -> (Option<i32>, String) {
    let output = command.output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}
