//! Builds programs against the installed tree, and runs them.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use common::harness::{flag, once, prefix};

pub const STRICT: [&str; 4] = ["-Wall", "-Wextra", "-pedantic", "-Werror"];

/// What `OFFLOAD_REMOTE` is set to. A peer's memory is apart from ours, so a copy that names the wrong device fails there.
pub const PEERS: [&str; 2] = ["", "local"];

pub fn checkout() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize().unwrap()
}

pub fn program(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("programs").join(name)
}

/// The CPU image of programs/kernels.c.
pub fn kernels() -> PathBuf {
    once("kernels.so", |output| image_of(&program("kernels.c"), &prefix().join("include"), output))
}

pub fn image_of(source: &Path, include: &Path, output: &Path) -> Command {
    let mut cc = Command::new("cc");
    cc.args(["-O2", "-shared", "-fPIC", "-Wall", "-Werror", "-o"])
        .args([output, source])
        .arg(flag("-I", include));
    cc
}

/// Builds a C or C++ program that links liboffload.
pub fn build(compiler: &str, source: &Path, flags: &[&str]) -> PathBuf {
    once(&format!("{}-{compiler}", source.file_name().unwrap().display()), |output| {
        let mut command = Command::new(compiler);
        command.args(STRICT).arg(flag("-I", prefix().join("include"))).arg("-o").args([output, source]);
        link(command.args(flags));
        command
    })
}

pub fn link(command: &mut Command) {
    let lib = prefix().join("lib");
    command.arg(flag("-L", &lib)).args(["-Xlinker", "-rpath", "-Xlinker"]).arg(lib).arg("-loffload");
}

/// A command with a time limit, none of the user's settings, and only CPU devices.
pub fn isolated(program: impl AsRef<OsStr>, peer: &str) -> Command {
    let mut command = Command::new("timeout");
    command.args(["--signal=KILL", "120"]).arg(program);
    command.env_clear().envs(env::var_os("PATH").map(|path| ("PATH", path)));
    command
        .env("OFFLOAD_BACKENDS", if peer.is_empty() { "host" } else { "remote" })
        .env("OFFLOAD_REMOTE", peer);
    command
}

pub struct Printed {
    pub stdout: String,
    pub stderr: String,
}

pub trait Expect {
    fn succeeds(&mut self) -> Printed;
    fn fails(&mut self) -> Printed;
}

impl Expect for Command {
    #[track_caller]
    fn succeeds(&mut self) -> Printed {
        finish(self, 0)
    }

    #[track_caller]
    fn fails(&mut self) -> Printed {
        finish(self, 1)
    }
}

#[track_caller]
fn finish(command: &mut Command, status: i32) -> Printed {
    let output = command.output().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8_lossy(&it).into_owned());
    assert_eq!(output.status.code(), Some(status), "{command:?}: {}\n{stdout}{stderr}", output.status);
    Printed { stdout, stderr }
}
