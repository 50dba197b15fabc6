//! Runs the API and OpenMP suites on the CPU device, each case under valgrind's memcheck.

use std::ffi::OsString;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use crate::dev_build::DevBuild;
use crate::inputs::Inputs;
use crate::packages;
use crate::process::CommandExt;
use crate::steps::Steps;
use crate::toolchains::{self, Toolchains};
use crate::workspace::Workspace;

/// Holds the launcher, the suppressions and the lists of cases that are left out.
const FOLDER: &str = "conformance-tests/valgrind";
/// Starts each error in a log.
const MARK: &str = "memcheck-error";

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Suite {
    /// The installed liboffload, through its C header
    Api,
    /// OpenMP programs, from clang 22 and flang 22
    Openmp,
}

impl Suite {
    /// Its name, its test executable, and parts of the names of the cases for other devices and compilers.
    fn facts(self) -> (&'static str, &'static str, &'static [&'static str]) {
        match self {
            Self::Api => ("api", "api", &["@cuda", "@amdgpu", "@remote"]),
            Self::Openmp => ("openmp", "programs", &["clang-19::", "clang-23::"]),
        }
    }
}

pub fn run(
    workspace: &Workspace,
    prefix: &Path,
    only: Option<Suite>,
    harness_args: &[OsString],
) -> Result<()> {
    let suites = if only.is_some() { only.as_slice() } else { Suite::value_variants() };
    packages::require(
        &[packages::OPENMP, packages::FLANG, packages::CLANG_19, &[packages::LLD_22, packages::GXX]].concat(),
    )?;
    let toolchains = Toolchains::locate(workspace)?;
    let valgrind = toolchains.install_valgrind()?;
    let inputs = Inputs { workspace, toolchains: &toolchains, architectures: &[], prefix };
    let built = DevBuild::new(&inputs, None, &["--test", "api", "--test", "programs"])?;

    let (sources, mut steps) = (workspace.root().join(FOLDER), Steps::default());
    for suite in suites {
        let (name, executable, others) = suite.facts();
        let folder = workspace.output_dir("valgrind")?.join(name);
        toolchains::create_whole(&folder, |folder| {
            symlink(&valgrind, folder.join("valgrind"))?;
            ["memcheck", "others.supp"]
                .iter()
                .try_for_each(|it| symlink(sources.join(it), folder.join(it)))?;
            Ok(fs::create_dir(folder.join("logs"))?)
        })?;
        let list = fs::read_to_string(sources.join(name).with_extension("skip"))?;
        let left_out = left_out(&list)?;

        let mut command = Command::new(built.executable(executable)?);
        inputs.configure(&mut command, None);
        command.env("OFFLOAD_TEST_LAUNCHER", folder.join("memcheck")).env_remove("OFFLOAD_REMOTE");
        command.env("OFFLOAD_TEST_TIME_LIMIT", env::var("OFFLOAD_TEST_TIME_LIMIT").unwrap_or("300".into()));
        for part in others.iter().chain(left_out.iter().map(|(case, _)| case)) {
            command.args(["--skip", part]);
        }
        steps.run(&format!("{name}: the cases"), || command.args(harness_args).run());
        left_out.iter().for_each(|(case, why)| println!("left out: {case}: {why}"));
        steps.run(&format!("{name}: what memcheck saw"), || judge(&folder.join("logs")));
    }
    steps.finish()
}

/// Each case, with the reason that stands above it.
fn left_out(list: &str) -> Result<Vec<(&str, &str)>> {
    let mut cases = Vec::new();
    for paragraph in list.split_terminator("\n\n") {
        let mut lines = paragraph.lines();
        let why = lines.next().and_then(|line| line.strip_prefix("# ")).context("a case needs a reason")?;
        cases.extend(lines.map(|case| (case, why)));
    }
    Ok(cases)
}

/// A log tells of an error even where its process is a fork, or is meant to fail.
fn judge(logs: &Path) -> Result<()> {
    let (mut processes, mut faulty) = (0, 0);
    for log in fs::read_dir(logs)? {
        let path = log?.path();
        let text = String::from_utf8_lossy(&fs::read(&path)?).into_owned();
        processes += 1;
        // A fork's child has lost the other threads, and all that only they pointed to.
        let counts = |error: &str| !(is_of_a_fork(&path) && error.contains("definitely lost"));
        if text.split(MARK).skip(1).any(counts) {
            faulty += 1;
            println!("{}:\n{text}", path.display());
        }
    }
    println!("{faulty} of {processes} processes had an error or a definite leak");
    ensure!(processes > 0, "nothing ran under valgrind");
    ensure!(faulty == 0, "memcheck found errors");
    Ok(())
}

/// A log's name ends with the number of the case's first process, and that of its own.
fn is_of_a_fork(log: &Path) -> bool {
    log.extension() != log.with_extension("").extension()
}
