//! `offload profile`, and `LIBOMPTARGET_PROFILE`.

mod endings;
mod trace;
mod waste;

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, LazyLock, Mutex, OnceLock};

use crate::support::{CLANG, Expect, fixture, isolated, offload, prefix};

const OPENMP: &[&str] =
    &["-fopenmp", "-fopenmp-targets=x86_64-pc-linux-gnu", "-std=gnu23", "-Wl,--allow-shlib-undefined"];

fn folder() -> PathBuf {
    fixture("programs/profile")
}

/// Builds a file once for each `variant`. It is named from its own folder, so places are `file:line`.
fn build(compiler: &str, file: &str, variant: &str, flags: &[&str]) -> PathBuf {
    static BUILT: LazyLock<Mutex<HashMap<PathBuf, Arc<OnceLock<()>>>>> = LazyLock::new(Mutex::default);
    let name = Path::new(file).file_name().unwrap().display();
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("profile-{name}-{variant}"));
    let once = BUILT.lock().unwrap().entry(program.clone()).or_default().clone();
    once.get_or_init(|| {
        let mut command = Command::new(compiler);
        command
            .current_dir(folder())
            .args(["-Wall", "-Werror", file, "-o"])
            .arg(&program)
            .args(flags)
            .succeeds();
    });
    program
}

fn openmp(file: &str) -> PathBuf {
    build(CLANG, file, "g", &[OPENMP, &["-g"]].concat())
}

fn linked(file: &str, variant: &str, flags: &[&str]) -> PathBuf {
    let [include, lib] =
        [("-I", "include"), ("-L", "lib")].map(|(flag, at)| format!("{flag}{}", prefix().join(at).display()));
    build("gcc", file, variant, &[&[&*include, &lib, "-g"], flags].concat())
}

fn openacc() -> PathBuf {
    linked("acc.c", "g", &["-fopenacc", "-foffload=disable", "-loffload-acc"])
}

/// The plain `ol*` program, and its first argument.
fn api() -> [PathBuf; 2] {
    [linked("api.c", "O1", &["-O1", "-loffload"]), build("gcc", "kernel.c", "so", &["-shared", "-fPIC"])]
}

/// `file:line` for the line whose comment is `@mark`.
fn place(file: &str, mark: &str) -> String {
    let source = fs::read_to_string(folder().join(file)).unwrap();
    format!("{file}:{}", source.lines().position(|line| line.ends_with(&format!("// @{mark}"))).unwrap() + 1)
}

fn profile(program: impl AsRef<Path>) -> Command {
    let mut command = offload();
    command.args(["profile", "--all", "--"]).arg(program.as_ref());
    command
}

/// The program on our runtime, with no profiler.
fn plainly(program: impl AsRef<Path>) -> Command {
    let mut command = isolated(program);
    command.env("LD_LIBRARY_PATH", prefix().join("lib"));
    command
}

struct Report(String);

impl Report {
    #[track_caller]
    fn of(command: &mut Command) -> Self {
        Self(command.fails_with(0))
    }

    /// The calls, time, bytes and bandwidth of a row.
    #[track_caller]
    fn row(&self, place: &str, operation: &str, name: &str) -> Vec<&str> {
        let cells =
            |line| str::split(line, "  ").map(str::trim).filter(|cell| !cell.is_empty()).collect::<Vec<_>>();
        let is_it =
            |row: &Vec<&str>| row.len() == 7 && row[..2] == [place, operation] && row[2].starts_with(name);
        let row = self.0.lines().map(cells).find(is_it);
        row.unwrap_or_else(|| panic!("no {operation} of {name} at {place} in{}", self.0)).split_off(3)
    }

    /// Each finding's first line up to its time, in alphabetical order.
    fn waste(&self) -> Vec<&str> {
        let findings = self.0.lines().filter(|line| line.contains(" calls, "));
        let mut findings: Vec<_> = findings.map(|line| line.trim().rsplit_once(", ").unwrap().0).collect();
        findings.sort_unstable();
        findings
    }

    #[track_caller]
    fn finds_just(&self, expected: &[String]) -> &Self {
        let mut expected = expected.to_vec();
        expected.sort_unstable();
        assert_eq!(self.waste(), expected, "{}", self.0);
        self
    }

    #[track_caller]
    fn says(&self, text: &str) -> &Self {
        assert!(self.0.contains(text), "no {text:?} in{}", self.0);
        self
    }
}
