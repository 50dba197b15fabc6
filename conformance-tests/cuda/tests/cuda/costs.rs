//! The most calls that a warm construct may make, of the driver and of liboffload.

use offload_cuda_tests::{SUITE, names};

use crate::openmp::regions;

/// A construct of `costs.h`, with its most calls: of the driver, of liboffload for a GPU, and for a CPU device.
const BUDGETS: [(&str, [usize; 3]); 10] = [
    ("empty", [2, 1, 1]),
    ("three present maps", [2, 1, 1]),
    ("three fresh maps", [6, 6, 3]),
    ("two private arrays", [3, 3, 1]),
    ("present data region", [0, 0, 0]),
    ("data region", [4, 5, 3]),
    ("mapper over 32", [69, 135, 70]),
    ("region with a mapper over 32", [36, 36, 3]),
    ("update", [2, 2, 1]),
    ("strided update", [4, 1, 1]),
];

#[test]
fn each_construct_keeps_to_its_driver_calls() {
    let outcome = regions("costs").finish();
    outcome.keeps_to(BUDGETS.map(|(name, most)| (name, most[0])), |first, last| {
        names(&outcome.calls_between(first, last))
    });
}

#[test]
fn each_construct_keeps_to_its_liboffload_calls() {
    let on_cpu = SUITE.run(SUITE.openmp_for_cpu("openmp/regions.c")).arg("costs");
    for (column, run) in [(1, regions("costs")), (2, on_cpu.env("OMP_TARGET_OFFLOAD", "mandatory"))] {
        let outcome = run.env("OFFLOAD_TRACE", 1).finish();
        outcome.keeps_to(BUDGETS.map(|(name, most)| (name, most[column])), |first, last| {
            let is_not = |mark| move |line: &&str| line.strip_prefix("mark ") != Some(mark);
            let lines = outcome.stderr.lines().skip_while(is_not(first)).take_while(is_not(last));
            lines.filter_map(|line| Some(line.strip_prefix("---> ")?.split_once('(')?.0)).collect()
        });
    }
}
