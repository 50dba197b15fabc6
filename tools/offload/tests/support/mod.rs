//! What the suites of the command share.

#![allow(dead_code, reason = "each suite uses a part")]

pub mod openmp;

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;

pub const CLANG: &str = "clang-22";

/// The installed tree under test.
pub fn prefix() -> PathBuf {
    let prefix = env::var_os("OFFLOAD_PREFIX").expect("set OFFLOAD_PREFIX, or run `cargo xtask test tools`");
    fs::canonicalize(prefix).expect("OFFLOAD_PREFIX names a folder")
}

/// A file of the `installed` suite.
pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/installed").join(name)
}

/// A command that neither Cargo's nor the developer's variables can sway.
pub fn isolated(program: impl AsRef<Path>) -> Command {
    let mut command = Command::new(program.as_ref());
    command.env_clear().envs(env::var_os("PATH").map(|path| ("PATH", path))).env("OFFLOAD_BACKENDS", "host");
    command
}

pub fn offload() -> Command {
    isolated(prefix().join("bin/offload"))
}

/// Gives a command the CUDA driver's double, with one device of each capability in a list such as `90,80`.
pub fn on_double<'a>(command: &'a mut Command, capabilities: &str) -> &'a mut Command {
    let folder =
        env::var_os("OFFLOAD_CUDA_DOUBLE").expect("set OFFLOAD_CUDA_DOUBLE, or run `cargo xtask test tools`");
    command.env("LD_LIBRARY_PATH", folder).env("OFFLOAD_BACKENDS", "cuda,host");
    let count = capabilities.split(',').count().to_string();
    command.env("CUDA_DOUBLE_DEVICES", count).env("CUDA_DOUBLE_CAPABILITY", capabilities)
}

/// A folder that is removed after the test.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(name)
    }

    pub fn copy_of_prefix(&self, name: &str) -> PathBuf {
        Command::new("cp").arg("-RP").arg(prefix()).arg(self.path(name)).succeeds();
        self.path(name)
    }
}

pub trait Expect {
    /// Returns the standard output.
    fn succeeds(&mut self) -> String;

    /// Returns the standard error.
    fn fails_with(&mut self, status: i32) -> String;
}

impl Expect for Command {
    #[track_caller]
    fn succeeds(&mut self) -> String {
        String::from_utf8(finish(self, 0).stdout).unwrap()
    }

    #[track_caller]
    fn fails_with(&mut self, status: i32) -> String {
        String::from_utf8(finish(self, status).stderr).unwrap()
    }
}

#[track_caller]
fn finish(command: &mut Command, status: i32) -> Output {
    let output = command.output().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert_eq!(output.status.code(), Some(status), "{command:?}: {}\n{stdout}{stderr}", output.status);
    output
}
