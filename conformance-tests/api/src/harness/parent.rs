//! The process that the user starts. It never calls the library, so nothing can take it down.

use std::collections::BTreeMap;
use std::env;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitCode};
use std::sync::Mutex;
use std::time::Instant;

use libtest_mimic::{Arguments, Completion, Failed, Trial};

use super::{CASES, LIST_PLATFORMS, NOT_RUN, SKIPPED, TASK_VARIABLE, Target, time_limit_seconds};
use crate::sys;

/// Cases set these themselves. The user's other variables stay, since they choose the devices to test.
const RESERVED_VARIABLES: [&str; 3] =
    ["OFFLOAD_TRACE", "OFFLOAD_DISABLE_VALIDATION", "OFFLOAD_FORCE_BLOCKING"];
/// Lists the targets that must have a device.
const REQUIRE_VARIABLE: &str = "OFFLOAD_TEST_REQUIRE";
/// Lists the only targets to test, which leaves out the cases that run once.
const ONLY_VARIABLE: &str = "OFFLOAD_TEST_ONLY";
/// Makes each remote case an MPI job with this many servers.
const MPI_VARIABLE: &str = "OFFLOAD_TEST_MPI_SERVERS";
/// A program that runs each case, such as valgrind.
const LAUNCHER_VARIABLE: &str = "OFFLOAD_TEST_LAUNCHER";
/// Part of each line in which a double reports a breach or a leak.
const BREACH: &str = " double: ";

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

/// By a name such as `cuda`, each target or the reason why it has no devices.
fn targets() -> Result<BTreeMap<String, Result<Target, String>>, Failed> {
    let (_, listing) = run(child(LIST_PLATFORMS, true)?)?;
    let mut targets = BTreeMap::new();
    for (numbers, unavailable) in listing.lines().filter_map(|line| line.split_once('\t')) {
        let target = Target::parse(numbers).ok_or("the list of platforms is damaged")?;
        targets
            .insert(target.name(), if unavailable.is_empty() { Ok(target) } else { Err(unavailable.into()) });
    }
    Ok(targets)
}

fn names_in(variable: &str) -> Vec<String> {
    let list = env::var(variable).unwrap_or_default().to_lowercase();
    list.split([',', ' ']).filter(|name| !name.is_empty()).map(Into::into).collect()
}

fn trials() -> Result<Vec<Trial>, Failed> {
    sys::library_path()?;
    let (required, only) = (names_in(REQUIRE_VARIABLE), names_in(ONLY_VARIABLE));
    let mut targets = targets()?;
    targets.retain(|name, _| only.is_empty() || only.contains(name));
    for name in &required {
        targets.entry(name.into()).or_insert(Err("there is no such device".into()));
    }

    let mut trials = Vec::new();
    for case in CASES.iter().filter(|case| case.runs_once() && only.is_empty()) {
        trials.push(trial(case.name().into(), child(case.name(), false)?));
    }
    for (name, state) in targets {
        match state {
            Ok(target) => {
                for case in CASES.iter().filter(|case| case.runs_on(target)) {
                    let mut command = child(case.name(), target.is_remote())?;
                    target.choose_for(&mut command);
                    trials.push(trial(format!("{}@{name}", case.name()), command));
                }
            }
            Err(reason) => {
                let verdict = if required.contains(&name) {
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

fn child(task: &str, has_peers: bool) -> Result<Command, Failed> {
    let mut command = Command::new(env::current_exe()?);
    if let Some(launcher) = env::var_os(LAUNCHER_VARIABLE) {
        command = Command::new(launcher);
        command.arg(env::current_exe()?);
    }
    if !has_peers {
        command.env_remove("OFFLOAD_REMOTE");
    } else if let Some(servers) = env::var_os(MPI_VARIABLE) {
        command = Command::new(sys::prefix()?.join("bin/offload"));
        command.args(["run", "--mpi"]).arg(servers).arg("--").arg(env::current_exe()?);
    }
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
        // A double in a server cannot fail the case by its exit status.
        (Some(0), _) if !stderr.contains(BREACH) => Ok((Completion::Completed, stdout.into())),
        (Some(SKIPPED), _) => Ok((Completion::ignored_with(message.trim()), stdout.into())),
        (_, Some(libc::SIGALRM)) => {
            Err(format!("hung for {} s\n{message}{stderr}", time_limit_seconds()).into())
        }
        _ => Err(format!("{}\n{message}{stderr}", output.status).into()),
    }
}
