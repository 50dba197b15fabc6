//! The process that the user starts. It never calls the library, so nothing can take it down.

use std::collections::BTreeMap;
use std::env;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitCode};
use std::sync::Mutex;
use std::time::Instant;

use libtest_mimic::{Arguments, Completion, Failed, Trial};

use super::{
    BACKEND_VARIABLE, CASES, LIST_PLATFORMS, NOT_RUN, SKIPPED, Scope, TASK_VARIABLE, time_limit_seconds,
};
use crate::{name_of, sys};

/// Cases set these themselves. The user's other variables stay, since they choose the devices to test.
const RESERVED_VARIABLES: [&str; 3] =
    ["OFFLOAD_TRACE", "OFFLOAD_DISABLE_VALIDATION", "OFFLOAD_FORCE_BLOCKING"];
/// Lists the back ends that must have a device.
const REQUIRE_VARIABLE: &str = "OFFLOAD_TEST_REQUIRE";

/// For each case that left assertions out, how many.
static LEFT_OUT: Mutex<Vec<usize>> = Mutex::new(Vec::new());
/// A line for each case that came near the time limit.
static SLOW: Mutex<Vec<String>> = Mutex::new(Vec::new());

pub fn main() -> ExitCode {
    let arguments = Arguments::from_args();
    let code = match trials() {
        Ok(trials) => libtest_mimic::run(&arguments, trials).exit_code(),
        Err(failure) => {
            eprintln!("error: {}", failure.message().unwrap_or_default());
            ExitCode::FAILURE
        }
    };
    SLOW.lock().unwrap().iter().for_each(|line| println!("{line}"));
    let left_out = LEFT_OUT.lock().unwrap();
    if !left_out.is_empty() {
        let (assertions, cases) = (left_out.iter().sum::<usize>(), left_out.len());
        println!("not run: {assertions} assertions on what a kernel computed, in {cases} cases");
    }
    code
}

/// By a name such as `cuda`, each back end's number or the reason why it has no devices.
fn backends() -> Result<BTreeMap<String, Result<u32, String>>, Failed> {
    let (_, listing) = run(child(LIST_PLATFORMS)?)?;
    let mut backends = BTreeMap::new();
    for (number, unavailable) in listing.lines().filter_map(|line| line.split_once('\t')) {
        let number = number.parse()?;
        let name = name_of(number, "ol_platform_backend_t").trim_start_matches("OL_PLATFORM_BACKEND_");
        let state = if unavailable.is_empty() { Ok(number) } else { Err(unavailable.into()) };
        backends.insert(name.to_lowercase(), state);
    }
    Ok(backends)
}

fn trials() -> Result<Vec<Trial>, Failed> {
    sys::library_path()?;
    let required = env::var(REQUIRE_VARIABLE).unwrap_or_default().to_lowercase();
    let required: Vec<_> = required.split([',', ' ']).filter(|name| !name.is_empty()).collect();
    let mut backends = backends()?;
    for &name in &required {
        backends.entry(name.into()).or_insert(Err("the library has no such platform".into()));
    }

    let mut trials = Vec::new();
    for case in CASES.iter().filter(|case| case.scope == Scope::Once) {
        trials.push(trial(case.name().into(), child(case.name())?));
    }
    for (name, state) in backends {
        match state {
            Ok(backend) => {
                for case in CASES.iter().filter(|case| case.runs_on(backend)) {
                    let mut command = child(case.name())?;
                    command.env(BACKEND_VARIABLE, backend.to_string());
                    trials.push(trial(format!("{}@{name}", case.name()), command));
                }
            }
            Err(reason) => {
                let verdict = if required.contains(&name.as_str()) {
                    Err(format!("{REQUIRE_VARIABLE} asks for {name}, but {reason}").into())
                } else {
                    Ok(Completion::ignored_with(reason))
                };
                trials.push(Trial::ignorable_test(format!("every_case@{name}"), || verdict));
            }
        }
    }
    trials.sort_by(|a, b| a.name().cmp(b.name()));
    Ok(trials)
}

fn trial(name: String, command: Command) -> Trial {
    Trial::ignorable_test(name.clone(), move || {
        let start = Instant::now();
        let (completion, stdout) = run(command)?;
        let seconds = start.elapsed().as_secs();
        if seconds > u64::from(time_limit_seconds() / 3) {
            SLOW.lock().unwrap().push(format!("slow: {name} took {seconds} s"));
        }
        let left_out = stdout.lines().filter(|&line| line == NOT_RUN).count();
        if left_out > 0 {
            LEFT_OUT.lock().unwrap().push(left_out);
        }
        Ok(completion)
    })
}

fn child(task: &str) -> Result<Command, Failed> {
    let mut command = Command::new(env::current_exe()?);
    command.env(TASK_VARIABLE, task);
    // On a double, a case also shows that shutting down released everything.
    command.env("CUDA_DOUBLE_LEAKS", "breach").env("HSA_DOUBLE_LEAKS", "breach");
    for variable in RESERVED_VARIABLES {
        command.env_remove(variable);
    }
    Ok(command)
}

/// Returns how the child ended and its standard output.
fn run(mut command: Command) -> Result<(Completion, String), Failed> {
    let output = command.output()?;
    let (stdout, stderr) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    let message = stdout.replace(&format!("{NOT_RUN}\n"), "");
    match (output.status.code(), output.status.signal()) {
        (Some(0), _) => Ok((Completion::Completed, stdout.into())),
        (Some(SKIPPED), _) => Ok((Completion::ignored_with(message.trim()), stdout.into())),
        (_, Some(libc::SIGALRM)) => {
            Err(format!("hung for {} s\n{message}{stderr}", time_limit_seconds()).into())
        }
        _ => Err(format!("{}\n{message}{stderr}", output.status).into()),
    }
}
