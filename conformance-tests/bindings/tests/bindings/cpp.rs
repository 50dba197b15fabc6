use common::harness::prefix;

use crate::support::{Expect, PEERS, STRICT, build, isolated, kernels, program};

/// Runs a case of programs/binding.cpp on each kind of device, and gives what it printed on each.
fn run(case: &str) -> [String; 2] {
    let binding = build("g++", &program("binding.cpp"), &["-std=c++17", "-Wshadow", "-pthread"]);
    PEERS.map(|peer| isolated(&binding, peer).arg(kernels()).arg(case).succeeds().stderr)
}

macro_rules! silent_cases {
    ($($case:ident),*) => {$(
        #[test]
        fn $case() {
            assert_eq!(run(stringify!($case)), ["", ""]);
        }
    )*};
}

silent_cases!(launches, errors, queries, printing, ownership, placed_memory, memory_waits_for_its_work);

#[test]
fn an_exception_in_a_callback_is_thrown_again_or_printed() {
    let expected =
        "offload: a callback threw: from a subscriber\noffload: a callback threw: never waited for\n";
    assert_eq!(run("callbacks"), [expected; 2]);
}

#[test]
fn clang_takes_the_header_alone_as_cpp20() {
    let header = prefix().join("include/offload/offload.hpp");
    let flags = ["-std=c++20", "-Wconversion", "-Wshadow", "-fsyntax-only", "-xc++", "/dev/null", "-include"];
    isolated("clang++-22", "").args(STRICT).args(flags).arg(header).succeeds();
}
