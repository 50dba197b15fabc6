//! Builds the files of `programs/` with GCC, and runs them.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use common::harness::{Run, Suite, once};

pub const SUITE: Suite = Suite { backend: "cuda", double: "cuda", root: env!("CARGO_MANIFEST_DIR") };

/// Compiles a file once for each `variant`, with the compiler for its extension. `flags` follow the file.
pub fn build(name: &str, variant: &str, flags: &[&str]) -> PathBuf {
    let compiler = match Path::new(name).extension().and_then(OsStr::to_str) {
        Some("cpp") => "g++",
        Some("f90") => "gfortran",
        _ => "gcc",
    };
    once(&format!("{name}-{variant}"), |output| {
        let mut command = Command::new(compiler);
        // gfortran writes its modules where it runs.
        command.current_dir(output.parent().expect("the output is in a folder"));
        // GCC 12 lacks the spellings that GCC 16 asks for.
        command
            .args(["-Wall", "-Werror", "-Wno-deprecated-openmp", "-o"])
            .arg(output)
            .arg(SUITE.source(name))
            .args(flags);
        command
    })
}

/// A run that has a time limit, none of the user's settings, and only CPU devices.
pub fn run(program: impl AsRef<OsStr>) -> Run {
    // GCC's own plugin would find the double's GPUs.
    SUITE.run(program.as_ref()).env("OFFLOAD_BACKENDS", "host").with("DEVICES", 0)
}
