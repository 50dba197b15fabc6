//! Runs a case under `offload check`, which must find no error in a correct one.

use anyhow::{Result, ensure};
use libtest_mimic::Completion;

use crate::Runtime;
use crate::run::Plan;

impl Plan {
    pub fn carry_out_checked(&self, runtime: &Runtime) -> Result<Completion> {
        let run = match self {
            Self::Skip(reason) => return Ok(Completion::ignored_with(reason)),
            Self::Run(run) if run.expectation.is_of_a_mistake() => {
                return Ok(Completion::ignored_with("it makes a mistake on purpose"));
            }
            Self::Run(run) => run,
        };
        let offload = runtime.libraries().with_file_name("bin/offload");
        let command = [offload.as_os_str(), "check".as_ref(), "--".as_ref()];
        let output = runtime.run(command.into_iter().chain(run.command_line()), &run.env)?;
        let stderr = String::from_utf8_lossy(&output.stderr);
        let summary = stderr.lines().last().unwrap_or_default();
        ensure!(summary.starts_with("offload check: 0 errors") && !summary.contains("captured"), "{stderr}");
        if std::env::var_os("SHOW").is_some() && !summary.ends_with(" 0 warnings") {
            eprintln!("{} {stderr}", run.case);
        }
        run.expectation.check_outcome(&output)?;
        Ok(Completion::Completed)
    }
}
