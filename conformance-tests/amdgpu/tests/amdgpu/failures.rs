//! Fails each call of a scenario in turn.

use std::collections::{BTreeMap, BTreeSet};

use offload_amdgpu_tests::{Call, Outcome, Run, case, code_object, kernels};

use crate::openmp;

const ERROR: u32 = 0x1000;
const OUT_OF_RESOURCES: u32 = 0x1008;

/// The calls that give something back, and the kinds of leak that their failure excuses.
const RELEASES: [(&str, &[&str]); 7] = [
    ("hsa_amd_memory_pool_free", &["device memory", "pinned memory", "kernarg memory"]),
    ("hsa_amd_memory_unlock", &["registration"]),
    ("hsa_signal_destroy", &["signal"]),
    ("hsa_queue_destroy", &["queue"]),
    ("hsa_executable_destroy", &["executable", "code object"]),
    ("hsa_code_object_reader_destroy", &["code object"]),
    ("hsa_shut_down", &["runtime"]),
];

/// The back end has another way, or only gives a hint.
const DISPENSABLE: [&str; 2] = ["hsa_amd_memory_async_copy_rect", "hsa_amd_svm_prefetch_async"];

/// How many signals and staging buffers a run needs depends on how soon earlier work completes.
const TIMING_DEPENDENT: [&str; 5] = [
    "hsa_signal_create",
    "hsa_signal_destroy",
    "hsa_amd_memory_pool_allocate",
    "hsa_amd_agents_allow_access",
    "hsa_amd_memory_pool_free",
];

fn scenarios() -> Vec<Run> {
    let scenario = |name| case("api/scenarios.c", name);
    vec![
        scenario("memory"),
        scenario("properties"),
        scenario("copies"),
        scenario("fills"),
        scenario("events"),
        scenario("prefetch").with("APU", 1),
        scenario("kernels").arg(kernels()),
        scenario("constructors").arg(code_object("constructors.c", 22, "gfx90a")),
    ]
}

/// The functions in the back end's tables that return a status.
fn fallible_functions() -> BTreeSet<&'static str> {
    let tables = [
        include_str!("../../../../backends/amdgpu/src/bindings/required.rs"),
        include_str!("../../../../backends/amdgpu/src/bindings/optional.rs"),
    ];
    let signatures = tables.iter().flat_map(|table| table.split("pub unsafe fn ").skip(1));
    let fallible = signatures.filter(|text| text.split_once(" {").unwrap().0.ends_with("hsa_status_t"));
    // The double does not fail the one that describes errors.
    fallible.map(|text| text.split_once('(').unwrap().0).filter(|name| *name != "hsa_status_string").collect()
}

/// Each call that can fail, with its position in the log and the `FAIL` entry that names it.
fn targets(baseline: &Outcome) -> Vec<(usize, &Call, String)> {
    let mut counts = BTreeMap::new();
    let fallible = baseline.log.calls.iter().enumerate().filter(|(_, call)| call.n > 0);
    let name = |call: &Call, count: &mut u32| {
        *count += 1;
        format!("{}:{count}", call.name)
    };
    fallible
        .map(|(position, call)| (position, call, name(call, counts.entry(&call.name).or_default())))
        .collect()
}

#[test]
fn each_failure_is_an_error_that_leaks_nothing() {
    let (mut failed, mut problems) = (BTreeSet::new(), Vec::new());
    for (index, scenario) in scenarios().into_iter().enumerate() {
        let baseline = scenario.succeed();
        // All scenarios start alike, and end with releases, which report nothing.
        let (first, end) =
            (if index == 0 { 0 } else { baseline.log.marks["started"] }, baseline.log.marks["end"]);
        for (position, call, target) in
            targets(&baseline).into_iter().filter(|(position, ..)| *position >= first)
        {
            let name = call.name.as_str();
            let released = RELEASES.iter().find(|(release, _)| *release == name).map(|(_, kinds)| *kinds);
            // Out of memory, the library may empty its cache and try again.
            let codes = if name.ends_with("allocate") { &[ERROR, OUT_OF_RESOURCES][..] } else { &[ERROR] };
            for &code in codes {
                let outcome = scenario.clone().with("FAIL", format!("{target}={code}")).finish();
                if outcome.log.calls.iter().any(|call| call.injected) {
                    let must_report = position < end && code == ERROR && !DISPENSABLE.contains(&name);
                    problems.extend(outcome.problem_after_failure(released, must_report));
                    failed.insert(call.name.clone());
                } else if !TIMING_DEPENDENT.contains(&name) {
                    problems.push(format!("it was not reached: {outcome}"));
                }
            }
        }
    }
    assert!(problems.is_empty(), "{}", problems.join("\n"));
    let functions = fallible_functions();
    let missed: Vec<_> = functions.iter().filter(|name| !failed.contains(**name)).collect();
    assert!(functions.contains("hsa_queue_create") && missed.is_empty(), "never failed: {missed:?}");
}

#[test]
fn a_runtime_that_fails_for_good_causes_no_crash_or_hang() {
    for scenario in scenarios() {
        let baseline = scenario.succeed();
        for call in baseline.calls_after("started").into_iter().filter(|call| call.n > 0) {
            let outcome = scenario.clone().with("FAIL", format!("{}+", call.n)).finish();
            assert!(matches!(outcome.status, 0 | 1) && !outcome.breached(), "{}: {outcome}", call.name);
        }
    }
}

#[test]
fn an_openmp_program_either_runs_correctly_or_says_why_not() {
    let scenario = openmp::regions("round_trip").with("DEVICES", 1);
    let baseline = openmp::succeed(scenario.clone());
    let mut problems = Vec::new();
    for (.., target) in targets(&baseline) {
        let outcome = scenario.clone().with("FAIL", target).finish();
        let is_sound = match outcome.status {
            0 => outcome.log.launches.iter().any(|launch| launch.kernel.starts_with("__omp_offloading")),
            1 => outcome.stderr.contains("libomptarget: error: "),
            _ => false,
        };
        problems.extend((!is_sound).then(|| outcome.to_string()));
    }
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}
