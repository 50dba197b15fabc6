//! liboffload-acc, with the programs of `programs/acc`.

use std::path::PathBuf;
use std::process::Command;

use common::harness::{Outcome, once, prefix};

use crate::harness::{SUITE, build, run};

const OPENACC: [&str; 2] = ["-fopenacc", "-foffload=disable"];

fn library() -> String {
    prefix().join("lib/liboffload-acc.so").display().to_string()
}

fn linked(name: &str, variant: &str, flags: &[&str]) -> PathBuf {
    let (include, library) = (format!("-I{}/include", prefix().display()), library());
    build(&format!("acc/{name}"), variant, &[&OPENACC[..], &[&include, &library], flags].concat())
}

#[track_caller]
fn passes(name: &str, flags: &[&str], cases: usize) -> Outcome {
    let outcome = run(linked(name, &flags.concat(), flags)).succeed();
    outcome.says(&[&format!("{cases} cases passed")]);
    assert_eq!(outcome.stderr, "");
    outcome
}

#[test]
fn preloading_shows_a_missing_copy() {
    let run = run(build("missing_copy.c", "plain", &OPENACC)).env("LD_PRELOAD", library());
    run.succeed().says(&["the host sees 1"]);
    run.clone().env("ACC_DEVICE_TYPE", " Host").succeed().says(&["the host sees 2"]);
    run.env("OFFLOAD_HOST_DEVICES", 0).succeed().says(&["the host sees 2", "there is no CPU device"]);
}

#[test]
fn data_clauses_and_routines() {
    passes("data.c", &[], 12);
}

#[test]
fn queues() {
    passes("queues.c", &["-O1", "-pthread"], 9);
}

#[test]
fn classes() {
    passes("classes.cpp", &[], 1).says(&["the total at the end is 15"]);
}

#[test]
fn fortran() {
    passes("arrays.f90", &["-Wno-uninitialized"], 5);
}

#[test]
fn declared_variables() {
    passes("globals.c", &[], 2);
    let outcome = run(linked("globals.c", "fixed", &["-no-pie"])).finish();
    assert_eq!(outcome.says(&["declared variables need device copies", "-fPIE -pie"]).status, 1);
}

#[test]
fn an_error_names_its_line_its_variable_and_its_cause() {
    let source = std::fs::read_to_string(SUITE.source("acc/errors.c")).unwrap();
    let program = linked("errors.c", "debug", &["-g"]);
    for (case, parts) in [
        ("absent", &["update on device 0: `values`: it is not present, but must be (40 bytes at"][..]),
        ("absent_in_a_region", &["a compute construct on device 0: `table`: it is not present"]),
        (
            "extends",
            &["acc_create on device 0: `local`: it (32 bytes", "extends an existing mapping (16 bytes"],
        ),
        ("negative_length", &["enter data on device 0: `table`: its length is negative (-8 bytes"]),
        ("no_device_address", &["host_data on device 0: `table`: it is not present"]),
        ("freed_twice", &["acc_free on device 0: cannot free", "freed already"]),
        ("host_address_for_device", &["acc_memcpy_to_device on device 0:", "is no address on device 0"]),
        ("past_the_end", &["acc_map_data on device 0: 32 bytes at", "16 bytes past the end"]),
        (
            "unmapping_a_directives_data",
            &["acc_unmap_data on device 0: `table`:", "not the start of an association"],
        ),
        ("shutdown_in_a_construct", &["acc_shutdown on device 0: `table`: a construct still holds it"]),
        ("no_such_device", &["there is no device 4 of type not_host: the devices are 0 to 3"]),
        ("no_such_queue", &["acc_wait on device 0: -9 is no async argument"]),
    ] {
        let line = 1 + source.lines().position(|line| line.ends_with(&format!("// {case}"))).unwrap();
        let outcome = run(&program).arg(case).finish();
        outcome.says(&["liboffload-acc: error: ", &format!("errors.c:{line}: ")]).says(parts);
        assert_eq!(outcome.status, 1, "{outcome}");
    }
}

#[test]
fn the_environment_chooses_the_device() {
    let run = run(linked("profiled.c", "plain", &[]));
    run.clone().env("ACC_DEVICE_NUM", 3).succeed().says(&["type 4, number 3"]);
    run.clone().env("ACC_DEVICE_NUM", "two").succeed().says(&["ignoring ACC_DEVICE_NUM", "number 0"]);
    let outcome = run.env("ACC_DEVICE_TYPE", "nvidia").finish();
    assert_eq!(
        outcome.says(&["in `main`: a compute construct: there is no device of type nvidia"]).status,
        1
    );
}

#[test]
fn a_tool_hears_of_data_launches_and_waits() {
    const EVENTS: &str = "init( ) \
        compute(queue=2 enter( create upload(12 ) ) launch(gangs=5 ) exit( download(12 ) delete ) ) \
        wait(queue=2 )kept update( upload(4 ) ) shutdown( wait(queue=-2 )kept delete ) end\n";
    let tool = build("acc/tool.c", "shared", &["-shared", "-fPIC"]).display().to_string();
    let run = run(linked("profiled.c", "plain", &[]));
    run.clone().env("ACC_PROFLIB", format!("/no/tool.so;{tool}")).succeed().says(&[EVENTS, "/no/tool.so"]);
    run.env("LD_PRELOAD", tool).succeed().says(&[EVENTS]);
}

#[test]
fn openmp_from_clang_has_the_same_table() {
    let openmp = once("openmp_library.so", |output| {
        let mut clang = SUITE.compile("clang-22", "acc/openmp_library.c", output);
        clang.args(["-shared", "-fPIC", "-fopenmp", "-fopenmp-targets=x86_64-pc-linux-gnu"]);
        clang
    });
    let run = run(linked("sharing.c", "plain", &[])).env("OPENMP_LIBRARY", openmp.display());
    run.succeed().says(&["2 cases passed"]);
    // Now OpenMP starts first.
    let preloaded = run.env("LD_PRELOAD", openmp.display()).env("IS_PRELOADED", 1);
    preloaded.arg("openacc_uses_what_openmp_mapped").succeed().says(&["1 cases passed"]);
}

/// A name that is left to libgomp would reach another present table.
#[test]
fn it_has_libgomps_openacc_names_and_libomptarget_has_none() {
    let output = |command: &mut Command| String::from_utf8(command.output().unwrap().stdout).unwrap();
    let names = |library: &str| -> Vec<String> {
        let listing = output(Command::new("nm").args([
            "--dynamic",
            "--defined-only",
            "--just-symbols",
            library.trim(),
        ]));
        listing.lines().map(|line| line.split('@').next().unwrap().into()).collect()
    };
    let is_openacc =
        |name: &&String| (name.starts_with("acc_") || name.starts_with("GOACC_")) && !name.contains('.');
    let (ours, libgomps) =
        (names(&library()), names(&output(Command::new("gcc").arg("-print-file-name=libgomp.so"))));

    let missing: Vec<_> = libgomps.iter().filter(is_openacc).filter(|name| !ours.contains(name)).collect();
    // Only GCC 5 called these.
    assert_eq!(missing, ["GOACC_get_num_threads", "GOACC_get_thread_num", "GOACC_parallel"]);
    assert_eq!(ours.iter().find(|name| !is_openacc(name)), None);
    let omptarget = names(prefix().join("lib/libomptarget.so").to_str().unwrap());
    assert!(omptarget.contains(&"__tgt_register_lib".into()));
    assert_eq!(omptarget.iter().find(is_openacc), None);
}
