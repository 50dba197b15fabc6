//! Machines on which CUDA cannot be used.

use std::fs;

use offload_cuda_tests::{Outcome, Run, SUITE, build, prefix};

fn devices() -> Run {
    SUITE.run(prefix().join("bin/offload")).arg("devices")
}

fn devices_with_library(contents: &[u8]) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("libcuda.so.1"), contents).unwrap();
    devices().driver_from(folder.path()).succeed()
}

#[test]
fn listing_devices_starts_none() {
    let outcome = devices().with("CAPABILITY", "90,86").succeed();
    outcome.says(&["CUDA double", "sm_90", "sm_86"]);
    assert!(outcome.log.calls_of("cuDevicePrimaryCtxRetain").is_empty());
}

#[test]
fn a_library_that_is_being_opened_lists_devices_beside_another_thread() {
    let library = SUITE.client("api/opened.c", &["-shared".into(), "-fPIC".into()]);
    SUITE.run(build::client("api/opener.c")).arg(library).succeed();
}

/// An empty file also hides a real driver, if the machine has one.
#[test]
fn no_driver() {
    devices_with_library(b"").says(&["cannot load the NVIDIA driver", "libcuda.so.1"]);
}

#[test]
fn a_driver_that_lacks_a_function() {
    let mut library = fs::read(SUITE.double().join("libcuda.so.1")).unwrap();
    let name = b"cuLaunchHostFunc\0";
    // The dynamic string table comes first in the file.
    let start = library.windows(name.len()).position(|window| window == name).unwrap();
    library[start] = b'x';
    devices_with_library(&library).says(&["no function cuLaunchHostFunc"]);
}

#[test]
fn a_driver_that_is_too_old() {
    let outcome = devices().with("VERSION", 11020).succeed();
    outcome.says(&["too old", "11.2", "11.4"]);
    assert!(outcome.log.calls_of("cuInit").is_empty());
    devices().with("VERSION", 11040).succeed().says(&["sm_90"]);
}

#[test]
fn no_devices() {
    devices().with("DEVICES", 0).succeed().says(&["finds no GPU"]);
    devices().with("DEVICES", 0).env("CUDA_VISIBLE_DEVICES", 9).succeed().says(&["CUDA_VISIBLE_DEVICES"]);
}

#[test]
fn a_driver_that_does_not_start() {
    devices().with("FAIL", "cuInit:1+=803").succeed().says(&["cuInit", "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH"]);
    devices().with("FAIL", "cuInit:1+=12345").succeed().says(&["cuInit", "12345"]);
}
