//! The table, and each kind of waste in each language.

use std::env;
use std::path::PathBuf;

use super::{OPENMP, Report, api, build, openacc, openmp, place, plainly, profile};
use crate::support::{CLANG, Expect, on_double, prefix};

fn at(mark: &str) -> String {
    place("wasteful.c", mark)
}

fn scenario(name: &str) -> Report {
    Report::of(profile(openmp("wasteful.c")).arg(name))
}

fn round_trips(place: &str, name: &str) -> [String; 2] {
    ["round trip", "repeated allocation"]
        .map(|kind| format!("{place}: {kind}: {name}: 9 of 10 calls, 72.0 kB"))
}

fn sent_again(place: &str, name: &str) -> [String; 2] {
    round_trips(place, name).map(|line| line.replace("round trip", "sent again unchanged"))
}

#[test]
fn the_table_has_a_row_for_each_line_and_variable() {
    let report = scenario("round_trip");
    for operation in ["copy in", "copy out"] {
        let row = report.row(&at("round_trip"), operation, "a[0:N]");
        assert_eq!([row[0], row[2]], ["10", "80.0 kB"]);
        assert!(row[1].ends_with('s') && row[3].ends_with("B/s"), "{row:?}");
    }
    for (operation, name) in [("kernel", "round_trip_l"), ("allocate", "a[0:N]"), ("free", "a[0:N]")] {
        assert_eq!(report.row(&at("round_trip"), operation, name)[0], "10");
    }
    report.finds_just(&round_trips(&at("round_trip"), "a[0:N]"));
    report.says("Fix: put `omp target data map(tofrom: a[0:N])` around");
}

#[test]
fn an_input_that_is_mapped_in_a_loop_is_sent_again() {
    let report = scenario("sent_again");
    report.finds_just(&sent_again(&at("sent_again"), "a[0:N]")).says("`omp target data map(to: a[0:N])`");
}

#[test]
fn workspace_need_be_allocated_only_once() {
    let [_, expected] = round_trips(&at("workspace"), "b[0:N]");
    scenario("workspace")
        .finds_just(&[expected])
        .says("Fix: put `omp target data map(alloc: b[0:N])` around");
}

#[test]
fn an_input_need_not_come_back() {
    let expected = format!("{}: round trip: a[0:N]: 1 of 1 calls, 8.00 kB", at("came_back"));
    scenario("came_back").finds_just(&[expected]).says("Fix: use `map(to: a[0:N])`");
}

#[test]
fn updates_that_change_nothing_are_found() {
    let expected = [
        ("needless_update", "sent again unchanged: a"),
        ("second_fetch", "sent again unchanged: b"),
        ("returned", "round trip: b"),
    ];
    scenario("updates")
        .finds_just(
            &expected.map(|(mark, what)| format!("{}: {what}[0:N]: 10 of 10 calls, 80.0 kB", at(mark))),
        )
        .says("Fix: remove `omp target update to(a[0:N])`")
        .says("Fix: remove `omp target update from(b[0:N])`");
}

#[test]
fn data_that_no_kernel_is_given_is_never_used() {
    let expected = [
        ("never_unmapped", "late"),
        ("never_used", "a[0:N]"),
        ("never_used", "b[0:N]"),
        ("never_used", "spare"),
    ];
    scenario("never_used")
        .finds_just(
            &expected.map(|(mark, name)| format!("{}: never used: {name}: 1 of 1 calls, 8.00 kB", at(mark))),
        )
        .says(&format!("what {} overwrites", at("overwriter")))
        .says("Fix: remove `map(to: a[0:N])`")
        .says("Fix: use `map(alloc: b[0:N])`")
        .says("Fix: remove `map(alloc: spare)`");
}

#[test]
fn routines_count_at_the_line_that_calls_them() {
    let report = scenario("routines");
    let [sent, _] = sent_again(&at("memcpy"), "a");
    let [_, allocated] = sent_again(&at("alloc"), "there");
    report.finds_just(&[sent, allocated]).says("call omp_target_alloc once");
    assert_eq!(report.row(&at("memcpy_async"), "copy in", "")[0], "1");
}

#[test]
fn nowait_regions_of_several_threads_keep_their_line() {
    let report = scenario("nowait");
    assert_eq!(report.row(&at("nowait"), "kernel", "nowait_l")[0], "20");
    report.finds_just(
        &round_trips(&at("nowait"), "mine[0:N]")
            .map(|it| it.replace("9 of 10 calls, 72.0", "18 of 20 calls, 144")),
    );
}

#[test]
fn a_well_written_program_has_no_waste_and_the_same_result() {
    let program = openmp("thrifty.c");
    for remote in ["", "local"] {
        let output = profile(&program).env("OFFLOAD_REMOTE", remote).output().unwrap();
        Report(String::from_utf8(output.stderr).unwrap()).says("No waste found.");
        assert_eq!(String::from_utf8(output.stdout).unwrap(), plainly(&program).succeeds());
    }
}

#[test]
fn a_remote_device_has_the_same_waste() {
    for (name, expected) in [("round_trip", round_trips as fn(&str, &str) -> _), ("sent_again", sent_again)] {
        let report = Report::of(profile(openmp("wasteful.c")).arg(name).env("OFFLOAD_REMOTE", "local"));
        report.finds_just(&expected(&at(name), "a[0:N]"));
    }
}

/// The double runs no kernel, so what is copied in also comes back as it was.
#[test]
fn a_gpu_on_the_double_has_the_same_waste() {
    let toolchains = PathBuf::from(env::var_os("OFFLOAD_TOOLCHAINS").expect("run `cargo xtask test tools`"));
    let cuda = format!("--cuda-path={}", toolchains.join("cuda/toolkit").display());
    let lib = toolchains.join("llvm-19/usr/lib/llvm-19/lib");
    let flags = [
        "-O2",
        "-gline-tables-only",
        "-Wl,--allow-shlib-undefined",
        "-fopenmp",
        "--offload-arch=sm_90",
        "-foffload-lto",
        "-Wno-unknown-cuda-version",
        &cuda,
    ];
    let [include, lib] =
        [format!("-isystem{}/clang/19/include", lib.display()), format!("-L{}", lib.display())];
    let program = build("clang-19", "gpu.c", "sm_90", &[&flags[..], &[&include, &lib]].concat());

    let report = Report::of(on_double(&mut profile(program), "90"));
    let region = place("gpu.c", "region");
    assert_eq!(report.row(&region, "kernel", "main_l")[0], "10");
    assert_eq!(report.row(&region, "copy out", "sum")[0], "10");
    report.finds_just(&sent_again(&region, "a"));
}

#[test]
fn the_example_wastes_only_when_it_is_naive() {
    let solver = build(CLANG, "../../../../../../examples/solver.c", "plain", OPENMP);
    Report::of(profile(&solver).arg("4")).says("No waste found.");
    // With no debug information there are still functions, and numbers for the items.
    Report::of(profile(&solver).args(["naive", "4"]))
        .says("  relax+0x")
        .says(": sent again unchanged: <item 1>: 3 of 4");
}

#[test]
fn openacc_has_lines_names_and_its_own_remedies() {
    let (report, at) = (Report::of(&mut profile(openacc())), |mark| place("acc.c", mark));
    let unused = format!("{}: never used: spare: 1 of 1 calls, 8.00 kB", at("copyin"));
    report.finds_just(
        &[&sent_again(&at("loop"), "input")[..], &round_trips(&at("loop"), "sums"), &[unused]].concat(),
    );
    report.says("`acc data copyin(input)`").says("`acc data copy(sums)`");
    for mark in ["loop", "async"] {
        assert_eq!(report.row(&at(mark), "kernel", "main")[0], "10");
    }
}

#[test]
fn what_libgomp_maps_is_counted_and_not_blamed() {
    let program = build("gcc", "acc.c", "gomp", &["-g", "-fopenacc", "-foffload=disable"]);
    let report =
        Report::of(profile(prefix().join("bin/offload")).args(["run", "--gomp-plugin", "--"]).arg(program));
    assert_eq!(report.says("No waste found.").row(&place("acc.c", "copyin"), "copy in", "")[2], "8.00 kB");
}

#[test]
fn a_plain_program_has_lines_from_its_debug_information() {
    let ([program, kernel], at) = (api(), |mark| place("api.c", mark));
    let report = Report::of(profile(program).arg(kernel).arg("wasteful"));
    assert_eq!(report.row(&at("launch"), "kernel", "add")[0], "10");
    assert_eq!(report.row("given\\n\u{fffd}.c:42", "copy in", "input")[0], "1");
    for (mark, what) in [
        ("send", "sent again unchanged: input"),
        ("return", "round trip: results"),
        ("alloc", "repeated allocation: there"),
    ] {
        report.says(&format!("{}: {what}: 9 of 10 calls, 73.7 kB", at(mark)));
    }
    report.says("never used: input: 1 of 1 calls").says("call olMemAlloc once");
}

#[test]
fn host_memory_that_changes_or_goes_on_a_queue_is_left_alone() {
    let [program, kernel] = api();
    let output = profile(program).arg(kernel).arg("treacherous").output().unwrap();
    Report(String::from_utf8(output.stderr).unwrap()).says("host function").says("No waste found.");
    assert_eq!((output.status.code(), &*output.stdout), (Some(0), &b"2 refused\n"[..]));
}
