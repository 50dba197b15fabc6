//! Fails each driver call of a scenario in turn.

use std::collections::BTreeSet;

use offload_cuda_tests::{Call, Outcome, Run, build, source};

use crate::{case, kernels, openmp};

const OUT_OF_MEMORY: u32 = 2;
const UNKNOWN: u32 = 999;

/// The calls that give something back, and the kinds of leak that their failure excuses.
const RELEASES: [(&str, &[&str]); 13] = [
    ("cuMemFree_v2", &["device memory", "managed memory"]),
    ("cuMemRelease", &["physical allocation"]),
    ("cuCtxSynchronize", &["mapping", "reservation"]),
    ("cuMemUnmap", &["mapping", "reservation"]),
    ("cuMemAddressFree", &["reservation"]),
    ("cuMemFreeHost", &["pinned memory"]),
    ("cuMemHostUnregister", &["registration"]),
    ("cuStreamDestroy_v2", &["stream"]),
    ("cuEventDestroy_v2", &["event"]),
    ("cuModuleUnload", &["module"]),
    ("cuLinkDestroy", &["link state"]),
    ("cuDevicePrimaryCtxRelease_v2", &["context"]),
    ("cuCtxPopCurrent_v2", &["push"]),
];

fn scenarios() -> Vec<Run> {
    let scenario = |name| case("api/scenarios.c", name);
    vec![
        scenario("memory"),
        scenario("reservation"),
        scenario("copies"),
        scenario("fills"),
        scenario("events"),
        scenario("kernels").arg(kernels()),
        scenario("linking").arg(source("images/caller.ptx")).arg(source("images/callee.ptx")),
        scenario("constructors").arg(build::device_code("constructors.c", &[])),
    ]
}

/// The functions in the back end's table.
fn driver_functions() -> BTreeSet<&'static str> {
    let table =
        include_str!("../../../../backends/cuda/src/driver.rs").split_once("\nfunctions! {").unwrap().1;
    let declared =
        table.split_once("\n}").unwrap().0.lines().filter_map(|line| Some(line.trim().split_once('(')?.0));
    // The double does not fail the two that describe errors.
    declared.filter(|name| name.starts_with("cu") && !name.starts_with("cuGetError")).collect()
}

fn release_at(calls: &[Call]) -> Option<&'static [&'static str]> {
    // To fail the push before a release is to fail the release.
    let call = calls.iter().find(|call| call.name != "cuCtxPushCurrent_v2")?;
    RELEASES.iter().find(|(name, _)| *name == call.name).map(|(_, kinds)| *kinds)
}

/// What is wrong with a run in which the first of `calls` failed.
fn judge(outcome: &Outcome, calls: &[Call], must_report: bool) -> Option<String> {
    let problem = match outcome.log.calls.iter().any(|call| call.injected && call.name == calls[0].name) {
        true => outcome.problem_after_failure(release_at(calls), must_report)?,
        false => format!("it was not reached: {outcome}"),
    };
    Some(format!("{}: {problem}", calls[0].name))
}

#[test]
fn each_failure_is_an_error_that_leaks_nothing() {
    let (mut failed, mut problems) = (BTreeSet::new(), Vec::new());
    for (index, scenario) in scenarios().into_iter().enumerate() {
        let baseline = scenario.succeed();
        let calls = &baseline.log.calls;
        // Only releases follow, which report nothing.
        let end = calls.len() - baseline.calls_after("end").len();
        // All scenarios start alike.
        let first = if index == 0 { 0 } else { calls.len() - baseline.calls_after("started").len() };
        for (position, call) in calls.iter().enumerate().skip(first) {
            let outcome = scenario.clone().with("FAIL", format!("{}={UNKNOWN}", call.n)).finish();
            problems.extend(judge(&outcome, &calls[position..], position < end));
            failed.insert(call.name.clone());
            if call.name.contains("Alloc") {
                // The library may empty its cache and try again.
                let outcome = scenario.clone().with("FAIL", format!("{}={OUT_OF_MEMORY}", call.n)).finish();
                problems.extend(judge(&outcome, &calls[position..], false));
            }
        }
    }
    assert!(problems.is_empty(), "{}", problems.join("\n"));
    let functions = driver_functions();
    let missed: Vec<_> = functions.iter().filter(|name| !failed.contains(**name)).collect();
    assert!(functions.contains("cuLaunchKernel") && missed.is_empty(), "never failed: {missed:?}");
}

#[test]
fn a_driver_that_fails_for_good_causes_no_crash_or_hang() {
    for scenario in scenarios() {
        let baseline = scenario.succeed();
        for call in baseline.calls_after("started") {
            let outcome = scenario.clone().with("FAIL", format!("{}+", call.n)).finish();
            assert!(matches!(outcome.status, 0 | 1) && !outcome.breached(), "{}: {outcome}", call.name);
        }
    }
}

#[test]
fn an_openmp_program_either_runs_correctly_or_says_why_not() {
    let scenario = openmp::regions("round_trip");
    let baseline = scenario.finish();
    assert!(baseline.status == 0 && !baseline.log.launches.is_empty(), "{baseline}");
    let is_region = |kernel: &str| kernel.starts_with("__omp_offloading");
    let mut problems = Vec::new();
    for call in &baseline.log.calls {
        let outcome = scenario.clone().with("FAIL", call.n).finish();
        let is_sound = match outcome.status {
            0 => outcome.log.launches.iter().any(|launch| is_region(&launch.kernel)),
            1 => outcome.stderr.contains("libomptarget: error: "),
            _ => false,
        };
        problems.extend((!is_sound).then(|| format!("{}: {outcome}", call.name)));
    }
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}
