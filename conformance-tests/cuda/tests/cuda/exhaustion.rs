//! Device memory that runs out at each point of a construct, on the double and on a CPU device.

use offload_cuda_tests::{Outcome, Run};

use crate::openmp::on_cpu_and_gpu;

const PROGRAM: &str = "openmp/exhaustion.c";
const OUT_OF_MEMORY: u32 = 2;

/// What both constructs allocate for: a variable, members, a pointer and its pointee, and a mapper's struct and pointees.
const MAPPED: &[&str] = &["`whole`", "`members", "`holder", "`holder.values[", "`rows", "`row.values["];
const REGION: &[&str] = &["`result`", "`large_private`", "`small_private`", "`sum`"];

/// Checks that the construct failed cleanly, and leaked nothing that a clean run does not keep.
#[track_caller]
fn judge(outcome: &Outcome, clean: &Outcome) {
    assert!(outcome.status == 1 && outcome.stdout == clean.stdout, "{outcome}\nbut {clean}");
    assert!(outcome.stderr.lines().count() == 1 && outcome.stderr.contains("exhaustion.c:"), "{outcome}");
}

fn run_clean(run: &Run) -> Outcome {
    let clean = run.clone().arg("0").finish();
    assert_eq!(clean.says(&["recovered"]).status, 0, "{clean}");
    clean
}

/// Fails each of the construct's allocations in turn, and gives the messages.
fn fail_each_allocation(run: Run) -> Vec<String> {
    let clean = run_clean(&run);
    let outcomes = (1..).map(|nth| run.clone().arg(nth.to_string()).finish());
    let failures = outcomes.take_while(|outcome| outcome.status != 0).inspect(|it| judge(it, &clean));
    failures.map(|outcome| outcome.stderr).collect()
}

#[track_caller]
fn assert_named(messages: &[String], names: &[&str]) {
    for name in names {
        assert!(messages.iter().any(|it| it.contains(name)), "{name} never failed: {messages:#?}");
    }
}

#[test]
fn a_region_that_fails_at_any_allocation_leaves_the_table_as_it_was() {
    let [on_cpu, on_gpu] = on_cpu_and_gpu(PROGRAM).map(|run| fail_each_allocation(run.arg("region")));
    assert_named(&on_cpu, &[MAPPED, REGION].concat());
    assert_named(&on_gpu, &[MAPPED, REGION, &["launch environment"]].concat());
}

#[test]
fn so_does_enter_data() {
    for run in on_cpu_and_gpu(PROGRAM) {
        assert_named(&fail_each_allocation(run.arg("data_directives")), MAPPED);
    }
}

#[test]
fn so_does_a_driver_that_runs_out() {
    let [_, run] = on_cpu_and_gpu(PROGRAM).map(|run| run.arg("region"));
    let clean = run_clean(&run);
    let during = clean.calls_between("before", "after");
    let calls = (1..).zip(clean.log.calls_of("cuMemAlloc_v2"));
    let chosen: Vec<_> = calls.filter(|(_, call)| during.iter().any(|it| it.n == call.n)).collect();
    assert!(!chosen.is_empty());
    for (nth, _) in chosen {
        // The allocator tries again once it has emptied its caches.
        let twice = [nth, nth + 1].map(|nth| format!("cuMemAlloc_v2:{nth}={OUT_OF_MEMORY}"));
        judge(&run.clone().arg("0").with("FAIL", twice.join(",")).finish(), &clean);
    }
}

#[test]
fn what_is_kept_for_the_next_region_goes_when_memory_is_wanted() {
    for run in on_cpu_and_gpu(PROGRAM) {
        let outcome = run.arg("spares_give_way").finish();
        assert_eq!(outcome.status, 0, "{outcome}");
    }
}
