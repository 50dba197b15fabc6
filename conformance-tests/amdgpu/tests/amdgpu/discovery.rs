//! Machines on which AMD GPUs cannot be used.

use std::fs;
use std::path::Path;

use offload_amdgpu_tests::{Run, SUITE, prefix};

fn devices() -> Run {
    SUITE.run(prefix().join("bin/offload")).arg("devices")
}

#[test]
fn listing_devices_starts_none() {
    let outcome = devices().with("ISA", "gfx90a:sramecc-:xnack+,gfx1100").succeed();
    outcome.says(&["AMD GPU double", "gfx90a:sramecc-:xnack+", "gfx1100"]);
    for name in ["hsa_queue_create", "hsa_amd_memory_pool_allocate", "hsa_signal_create"] {
        assert!(outcome.log.calls_of(name).is_empty(), "{name}");
    }
}

/// An empty file also hides a real runtime, if the machine has one.
#[test]
fn no_runtime() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("libhsa-runtime64.so.1"), "").unwrap();
    devices().driver_from(folder.path()).env("ROCM_PATH", "/nonexistent").succeed().says(&[
        "cannot load AMD's HSA runtime",
        "libhsa-runtime64.so.1",
        "/nonexistent/lib",
    ]);
}

#[test]
fn a_runtime_that_the_loader_lacks_is_found_under_rocm_path() {
    let rocm = tempfile::tempdir().unwrap();
    fs::write(rocm.path().join("libhsa-runtime64.so.1"), "").unwrap();
    std::os::unix::fs::symlink(SUITE.double(), rocm.path().join("lib")).unwrap();
    let run = devices().driver_from(rocm.path()).env("ROCM_PATH", rocm.path().display());
    run.succeed().says(&["AMD GPU double"]);
}

#[test]
fn a_runtime_that_lacks_a_function() {
    let outcome = devices().with("HIDE", "hsa_amd_memory_lock").succeed();
    assert!(outcome.says(&["hsa_amd_memory_lock"]).log.calls.is_empty());
    devices().with("HIDE", "optional").succeed().says(&["gfx90a"]);
}

#[test]
fn no_gpu_agent() {
    devices().with("DEVICES", 0).succeed().says(&["finds no GPU"]);
    devices().with("DEVICES", 0).env("ROCR_VISIBLE_DEVICES", 9).succeed().says(&["ROCR_VISIBLE_DEVICES"]);
}

#[test]
fn a_runtime_that_does_not_start() {
    devices().with("FAIL", "hsa_init:1+").succeed().says(&["hsa_init", "HSA_STATUS_ERROR"]);
    devices().with("FAIL", "hsa_init:1+=74565").succeed().says(&["hsa_init", "0x12345"]);
}

/// The variable hides any GPU that the machine has.
#[test]
fn the_systems_own_runtime_finds_no_gpu() {
    let outcome = devices().driver_from(Path::new("/nonexistent")).env("ROCR_VISIBLE_DEVICES", -1).succeed();
    assert!(outcome.says(&["the HSA runtime finds no GPU"]).log.calls.is_empty(), "the double was loaded");
}
