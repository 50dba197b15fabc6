//! The process that the user starts. It never calls the library, so nothing can take it down.

use std::env;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitCode};

use libtest_mimic::{Arguments, Completion, Failed, Trial};

use super::{Body, CASES, LIST_PLATFORMS, PLATFORM_VARIABLE, SKIPPED, TASK_VARIABLE, TIME_LIMIT_SECONDS};
use crate::sys;

/// Cases set these themselves. The user's other variables stay, since they choose the devices to test.
const RESERVED_VARIABLES: [&str; 3] =
    ["OFFLOAD_TRACE", "OFFLOAD_DISABLE_VALIDATION", "OFFLOAD_FORCE_BLOCKING"];

pub fn main() -> ExitCode {
    let arguments = Arguments::from_args();
    match trials() {
        Ok(trials) => libtest_mimic::run(&arguments, trials).exit_code(),
        Err(failure) => {
            eprintln!("error: {}", failure.message().unwrap_or_default());
            ExitCode::FAILURE
        }
    }
}

fn trials() -> Result<Vec<Trial>, Failed> {
    sys::library_path()?;
    let (_, listing) = run(child(LIST_PLATFORMS)?)?;
    let (mut platforms, mut trials) = (Vec::new(), Vec::new());
    for (platform, unavailable) in listing.lines().filter_map(|line| line.split_once('\t')) {
        if unavailable.is_empty() {
            platforms.push(platform);
        } else {
            let skipped = Completion::ignored_with(unavailable);
            trials.push(Trial::ignorable_test(format!("every_case::{platform}"), || Ok(skipped)));
        }
    }
    for case in CASES {
        match case.body {
            Body::Process(_) => trials.push(trial(case.name().into(), child(case.name())?)),
            Body::PerDevice(_) => {
                for platform in &platforms {
                    let mut command = child(case.name())?;
                    command.env(PLATFORM_VARIABLE, platform);
                    trials.push(trial(format!("{}::{platform}", case.name()), command));
                }
            }
        }
    }
    trials.sort_by(|a, b| a.name().cmp(b.name()));
    Ok(trials)
}

fn trial(name: String, command: Command) -> Trial {
    Trial::ignorable_test(name, || run(command).map(|(completion, _)| completion))
}

fn child(task: &str) -> Result<Command, Failed> {
    let mut command = Command::new(env::current_exe()?);
    command.env(TASK_VARIABLE, task);
    for variable in RESERVED_VARIABLES {
        command.env_remove(variable);
    }
    Ok(command)
}

/// Returns how the child ended and its standard output.
fn run(mut command: Command) -> Result<(Completion, String), Failed> {
    let output = command.output()?;
    let (stdout, stderr) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    match (output.status.code(), output.status.signal()) {
        (Some(0), _) => Ok((Completion::Completed, stdout.into())),
        (Some(SKIPPED), _) => Ok((Completion::ignored_with(stdout.trim()), String::new())),
        (_, Some(libc::SIGALRM)) => Err(format!("hung for {TIME_LIMIT_SECONDS} s\n{stdout}{stderr}").into()),
        _ => Err(format!("{}\n{stdout}{stderr}", output.status).into()),
    }
}
