//! One process on the double.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fmt, fs};

use super::{Call, Leak, Log, RECOVERED, Suite, prefix};

/// Far beyond any honest run, so that only a hang reaches it.
const TIME_LIMIT_SECONDS: &str = "30";

#[derive(Clone)]
pub struct Run {
    command_line: Vec<OsString>,
    env: BTreeMap<String, String>,
    suite: Suite,
    driver: PathBuf,
}

impl Run {
    pub fn new(suite: Suite, program: impl Into<OsString>) -> Self {
        Self { command_line: vec![program.into()], env: BTreeMap::new(), suite, driver: suite.double() }
    }

    pub fn arg(mut self, argument: impl AsRef<OsStr>) -> Self {
        self.command_line.push(argument.as_ref().into());
        self
    }

    pub fn env(mut self, name: &str, value: impl ToString) -> Self {
        self.env.insert(name.into(), value.to_string());
        self
    }

    /// Sets one of the double's variables.
    pub fn with(self, name: &str, value: impl ToString) -> Self {
        let name = self.suite.variable(name);
        self.env(&name, value)
    }

    pub fn driver_from(self, folder: &Path) -> Self {
        Self { driver: folder.into(), ..self }
    }

    pub fn finish(&self) -> Outcome {
        let log = tempfile::NamedTempFile::new().expect("a temporary file");
        let libraries =
            env::join_paths([&prefix().join("lib"), &self.driver]).expect("folders without a colon");
        let mut command = Command::new("timeout");
        command.args(["--signal=KILL", TIME_LIMIT_SECONDS]).args(&self.command_line);
        command.env_clear().envs(env::var_os("PATH").map(|path| ("PATH", path)));
        command.env("OFFLOAD_BACKENDS", format!("host,{}", self.suite.backend)).envs(&self.env);
        command.env(self.suite.variable("LOG"), log.path()).env("DOUBLE_LOG", log.path());
        let output = command.env("LD_LIBRARY_PATH", libraries).output();
        let output = output.expect("timeout runs");
        Outcome {
            run: format!("{:?} with {:?}", self.command_line, self.env),
            status: output.status.code().or(output.status.signal().map(|signal| 128 + signal)).unwrap_or(-1),
            stdout: String::from_utf8_lossy(&output.stdout).into(),
            stderr: String::from_utf8_lossy(&output.stderr).into(),
            log: Log::parse(&fs::read_to_string(log.path()).expect("the log is text")),
        }
    }

    /// Runs a process that must succeed and leak nothing.
    #[track_caller]
    pub fn succeed(&self) -> Outcome {
        let outcome = self.clone().with("LEAKS", "breach").finish();
        assert_eq!(outcome.status, 0, "{outcome}");
        outcome
    }
}

pub struct Outcome {
    run: String,
    /// As a shell gives it: 128 more than a signal's number.
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
    pub log: Log,
}

impl Outcome {
    /// Checks that the process printed each of `parts`, on either stream.
    #[track_caller]
    pub fn says(&self, parts: &[&str]) -> &Self {
        for part in parts {
            assert!(self.stdout.contains(part) || self.stderr.contains(part), "{part:?} is missing: {self}");
        }
        self
    }

    pub fn breached(&self) -> bool {
        self.log.breaches > 0
    }

    /// What is wrong with a client's run in which one call failed. If that call was a release, it may go unreported
    /// and leak one object of each kind in `released`.
    pub fn problem_after_failure(&self, released: Option<&[&str]>, must_report: bool) -> Option<String> {
        let leaks = self.log.leaks.as_deref().unwrap_or_default();
        let problem = match (self.status, leaks) {
            (RECOVERED, _) if !self.stderr.contains("error: ") => "there is no message",
            (0, _) if must_report && released.is_none() => "the error was lost",
            (0 | RECOVERED, []) => return None,
            (0 | RECOVERED, _) if released.is_some_and(|kinds| is_one_release(leaks, kinds)) => return None,
            (0 | RECOVERED, _) => "something leaked",
            _ => "it did not recover",
        };
        Some(format!("{problem}: {leaks:?} {self}"))
    }

    /// The calls that returned after one of the program's `mark`s.
    #[track_caller]
    pub fn calls_after(&self, mark: &str) -> Vec<&Call> {
        self.log.calls[self.calls_before(mark)..].iter().collect()
    }

    #[track_caller]
    pub fn calls_between(&self, first: &str, second: &str) -> Vec<&Call> {
        self.log.calls[self.calls_before(first)..self.calls_before(second)].iter().collect()
    }

    /// Holds each construct of `costs.h` to its most calls, of those that `between` finds between two marks.
    #[track_caller]
    pub fn keeps_to<'a>(
        &self,
        budgets: impl IntoIterator<Item = (&'static str, usize)>,
        between: impl Fn(&str, &str) -> Vec<&'a str>,
    ) {
        assert_eq!(self.status, 0, "{self}");
        let mut misses = String::new();
        for (name, most) in budgets {
            let calls = between(name, &format!("{name} ends"));
            // With none at all, the count has stopped seeing them.
            if calls.len() > most || (calls.is_empty() && most > 0) {
                misses += &format!("\n{name}: {} calls, for a budget of {most}: {calls:?}", calls.len());
            }
        }
        assert!(misses.is_empty(), "{misses}");
    }

    #[track_caller]
    fn calls_before(&self, mark: &str) -> usize {
        *self.log.marks.get(mark).unwrap_or_else(|| panic!("there is no mark {mark}: {self}"))
    }
}

fn is_one_release(leaks: &[Leak], kinds: &[&str]) -> bool {
    let leaked: BTreeSet<_> = leaks.iter().map(|leak| leak.kind.as_str()).collect();
    leaked.len() == leaks.len() && leaked.iter().all(|kind| kinds.contains(kind))
}

impl fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} ended with {}\n{}{}", self.run, self.status, self.stdout, self.stderr)
    }
}
