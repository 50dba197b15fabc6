//! The most that a warm construct may ask of the runtime.

use offload_amdgpu_tests::names;

use crate::openmp::regions;

/// A construct of `costs.h`, with its most calls. Loads of signals and indices are left out, since waiting repeats them.
const BUDGETS: [(&str, usize); 10] = [
    ("empty", 3),
    ("three present maps", 3),
    ("three fresh maps", 9),
    ("two private arrays", 5),
    ("present data region", 0),
    ("data region", 4),
    ("mapper over 32", 132),
    ("region with a mapper over 32", 69),
    ("update", 2),
    ("strided update", 2),
];

#[test]
fn each_construct_keeps_to_its_runtime_calls() {
    let outcome = regions("costs").finish();
    outcome.keeps_to(BUDGETS, |first, last| {
        let mut calls = names(&outcome.calls_between(first, last));
        calls.retain(|name| !name.contains("_load_") && !name.contains("_wait_"));
        calls
    });
}
