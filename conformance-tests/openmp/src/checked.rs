//! Runs a case under `offload check`, which must find no error in a correct one.

use anyhow::{Result, ensure};
use libtest_mimic::Completion;

use crate::Runtime;
use crate::needs::Machine;
use crate::run::Plan;

/// The ends of the names of cases that look at the runtime itself, and see the checker.
const NOTICE_THE_CHECKER: [&str; 2] = ["_allocate_nothing", "a_cpu_device_can_access_any_host_memory"];

/// The checker gives each allocation pages of its own, and fills them.
const TOO_LARGE: [&str; 3] = [
    "a_hundred_thousand_mappings_come_and_go_in_scattered_orders",
    "an_array_of_5_gib_is_reached_at_both_ends",
    "mappers_nest_twenty_thousand_deep",
];

impl Plan {
    /// The case must also pass, if it `suits_remote_devices`.
    pub fn carry_out_checked(&self, runtime: &Runtime, suits_remote_devices: bool) -> Result<Completion> {
        let run = match self {
            Self::Skip(reason) => return Ok(Completion::ignored_with(reason)),
            Self::Run(run) if run.expectation.is_of_a_mistake() => {
                return Ok(Completion::ignored_with("it makes a mistake on purpose"));
            }
            Self::Run(run) if TOO_LARGE.contains(&&*run.case) => {
                return Ok(Completion::ignored_with("it would take too much memory"));
            }
            Self::Run(run) => run,
        };
        let offload = runtime.libraries().with_file_name("bin/offload");
        let command = [offload.as_os_str(), "check".as_ref(), "--".as_ref()];
        // Each device is a process, and most cases do with two.
        let mut env = run.env.clone();
        if suits_remote_devices && (Machine { devices: 2, ..Machine::CPU }).lacks(run.needs).is_none() {
            env.entry("OFFLOAD_HOST_DEVICES".into()).or_insert("2".into());
        }
        let output = runtime.run(command.into_iter().chain(run.command_line()), &env)?;
        let stderr = String::from_utf8_lossy(&output.stderr);
        let summary = stderr.lines().last().unwrap_or_default();
        ensure!(summary.starts_with("offload check: 0 errors") && !summary.contains("captured"), "{stderr}");
        if suits_remote_devices && !NOTICE_THE_CHECKER.iter().any(|end| run.case.ends_with(end)) {
            run.expectation.check_outcome(&output)?;
        }
        Ok(Completion::Completed)
    }
}
