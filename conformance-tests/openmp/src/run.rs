//! One case of one built program: all that it takes to run and judge it, with no source at hand.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::PathBuf;

use anyhow::Result;
use libtest_mimic::{Completion, Failed};
use serde::{Deserialize, Serialize};

use crate::needs::{Kernels, Machine, Needs};
use crate::{Expectation, Runtime};

/// Makes `support/fallback_guard.c` end the program after its first launch, with the status below.
const STOP_AFTER_LAUNCH: &str = "TEST_STOPS_AFTER_LAUNCH";
const STOPPED: i32 = 77;
/// Names a program that runs each case, such as valgrind.
const LAUNCHER: &str = "OFFLOAD_TEST_LAUNCHER";

#[derive(Debug, Deserialize, Serialize)]
pub enum Plan {
    Skip(String),
    Run(Box<Run>),
}

#[derive(Debug, Deserialize, Serialize)]
pub struct Run {
    /// The executable, followed by its libraries.
    pub files: Vec<PathBuf>,
    pub case: String,
    pub env: BTreeMap<String, String>,
    pub needs: Needs,
    pub expectation: Expectation,
}

impl Plan {
    /// `machines` is the one machine in each of its setups, of which there is at least one.
    pub fn carry_out(&self, runtime: &Runtime, machines: &[Machine]) -> Result<Completion> {
        match self {
            Self::Skip(reason) => Ok(Completion::ignored_with(reason)),
            Self::Run(run) => match machines.iter().find(|machine| machine.lacks(run.needs).is_none()) {
                Some(machine) => run.judge(runtime, machine),
                None => Ok(Completion::Ignored { reason: machines[0].lacks(run.needs) }),
            },
        }
    }
}

impl Run {
    pub fn command_line(&self) -> Vec<&OsStr> {
        let mut command_line: Vec<&OsStr> = self.files.iter().map(AsRef::as_ref).collect();
        command_line.insert(1, self.case.as_ref());
        command_line
    }

    fn judge(&self, runtime: &Runtime, machine: &Machine) -> Result<Completion> {
        let stops = machine.only_records_kernels && self.needs.kernels != Some(Kernels::Unchecked);
        let mut env = machine.setup.clone();
        env.extend(self.env.clone());
        env.extend(stops.then(|| (STOP_AFTER_LAUNCH.into(), "1".into())));

        let launcher = std::env::var_os(LAUNCHER);
        let output = runtime.run(launcher.as_deref().into_iter().chain(self.command_line()), &env)?;
        let expectation = self.expectation.with_second_device(1 % machine.devices);
        if stops && output.status.code() == Some(STOPPED) {
            expectation.check_so_far(&output)?;
            return Ok(Completion::ignored_with(Machine::NO_KERNEL_RUNS));
        }
        expectation.check(&output)?;
        Ok(Completion::Completed)
    }
}

pub fn failure(error: anyhow::Error) -> Failed {
    format!("{error:#}").into()
}
