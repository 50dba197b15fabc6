//! Recording, and `offload replay`. The OpenMP suite does both with every compiler, and on real GPUs.

mod cuda;
mod damage;
mod entry_points;
mod recording;
mod running;
mod version_1;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

use crate::support::{CLANG, Expect, Scratch, fixture, isolated, offload, prefix};

const DIFFERS: i32 = 1;
const TROUBLE: i32 = 2;

/// It outlives the tests, which share it.
fn build(name: &str, compiler: &mut Command) -> PathBuf {
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    compiler.args(["-g", "-O1", "-Wall", "-Werror", "-fopenmp", "-fopenmp-version=52"]);
    compiler.arg(fixture(&format!("programs/{name}.c"))).arg("-L").arg(prefix().join("lib"));
    compiler.arg("-o").arg(&program).succeeds();
    program
}

static PROGRAM: LazyLock<PathBuf> =
    LazyLock::new(|| build("recorded", isolated(CLANG).arg("-fopenmp-targets=x86_64-pc-linux-gnu")));

/// A folder to record in.
struct Studio(Scratch);

impl Studio {
    fn new() -> Self {
        let studio = Self(Scratch::new());
        fs::create_dir(studio.folder()).unwrap();
        studio
    }

    /// With one case of `programs/recorded.c` in it.
    fn with(case: &str) -> Self {
        let studio = Self::new();
        assert_eq!(studio.record(case).fails_with(0), "");
        studio
    }

    fn folder(&self) -> PathBuf {
        self.0.path("recording")
    }

    fn record(&self, case: &str) -> Command {
        self.record_program(&PROGRAM, case)
    }

    fn record_program(&self, program: &Path, case: &str) -> Command {
        let mut command = offload();
        command.args(["run", "--"]).arg(program).arg(case).current_dir(self.folder());
        command.env("LIBOMPTARGET_RECORD", "1").env("KMP_WARNINGS", "0");
        command
    }

    fn files(&self, extension: &str) -> Vec<PathBuf> {
        files_in(&self.folder(), extension)
    }

    /// That of the only launch.
    #[track_caller]
    fn path(&self) -> PathBuf {
        let [path] = self.files("json").try_into().unwrap();
        path
    }

    #[track_caller]
    fn description(&self) -> Value {
        description(&self.path())
    }

    /// As the manual says to.
    fn edit(&self, change: impl FnOnce(&mut Value)) {
        let mut description = self.description();
        description.as_object_mut().unwrap().remove("checksum");
        change(&mut description);
        fs::write(self.path(), description.to_string()).unwrap();
    }

    fn replay(&self, options: &str) -> Command {
        let mut command = offload();
        command
            .arg("replay")
            .args(options.split_whitespace())
            .args(self.files("json"))
            .env("KMP_WARNINGS", "0");
        command
    }

    /// Every launch must verify, and must have changed something. Gives how many there are.
    #[track_caller]
    fn verify(&self) -> usize {
        let (output, count) = (self.replay("--verify").succeeds(), self.files("json").len());
        assert_eq!(output.matches("of which the kernel changes").count(), count, "{output}");
        count
    }
}

fn files_in(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> = paths.filter(|path| path.to_str().unwrap().ends_with(extension)).collect();
    paths.sort();
    paths
}

fn description(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

#[track_caller]
fn memory<'a>(description: &'a mut Value, name: &str) -> &'a mut Value {
    let mut all = description["memory"].as_array_mut().unwrap().iter_mut();
    all.find(|memory| memory["name"] == name).unwrap_or_else(|| panic!("no memory is named {name}"))
}

#[track_caller]
fn assert_says(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no {part:?} in\n{text}"));
}

#[track_caller]
fn output_with_status(command: &mut Command, status: i32) -> String {
    let output = command.output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(status), "{text}");
    text
}
