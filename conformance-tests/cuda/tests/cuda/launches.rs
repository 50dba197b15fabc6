use offload_cuda_tests::{Run, build, source};

use crate::{UNTIL_WAITED_FOR, case, kernels, names};

fn launches(name: &str) -> Run {
    case("api/kernels.c", name).with("DELAY", UNTIL_WAITED_FOR)
}

#[test]
fn a_launch_reaches_the_driver_unchanged_from_every_format() {
    for image in [kernels(), source("images/kernels.ptx"), build::fat_binary("kernels.ptx")] {
        let outcome = launches("arguments").arg(image).with("SNAPSHOT", 1).succeed();
        let [launch] = &outcome.log.launches[..] else { panic!("{outcome}") };
        assert_eq!((launch.device, launch.grid, launch.block, launch.shared), (1, [2, 3, 4], [5, 6, 7], 8));
        assert_eq!((&*launch.kernel, &*launch.arguments[1], launch.cooperative), ("store", "2a", false));
        assert_eq!(launch.memory.len(), 1, "the first argument points into an allocation");
    }
}

#[test]
fn large_shared_memory_opts_in_once() {
    let outcome = launches("shared_memory").arg(kernels()).succeed();
    let sizes: Vec<_> = outcome.log.launches.iter().map(|launch| launch.shared).collect();
    assert_eq!(sizes, [46 << 10, (46 << 10) + 1, 225 << 10]);
    assert_eq!(outcome.log.calls_of("cuFuncSetAttribute").len(), 1);
    assert!(outcome.calls_between("large", "end").iter().any(|call| call.name == "cuFuncSetAttribute"));
}

#[test]
fn limits_are_set_on_their_own_device() {
    let log = launches("limits").succeed().log;
    let limits = log.calls_of("cuCtxSetLimit").into_iter();
    let limits: Vec<_> =
        limits.map(|call| (call.device, call.args["limit"].as_u64(), call.args["value"].as_u64())).collect();
    assert_eq!(limits, [(Some(1), Some(0), Some(8192)), (Some(1), Some(2), Some(32 << 20))]);
}

#[test]
fn a_fault_names_its_kernel_and_not_the_call_that_met_it() {
    for name in ["fault_before_copy", "fault_after_its_queue_is_gone"] {
        let outcome = launches(name).arg(kernels()).with("FAULT", "tiled").succeed();
        for error in outcome.says(&["refused"]).stdout.lines().filter(|line| line.starts_with("refused")) {
            assert!(error.contains("\"tiled\" faulted") && error.contains("ILLEGAL_ADDRESS"), "{outcome}");
            assert!(!error.contains("cuMemcpy"), "{outcome}");
        }
    }
}

/// The double runs no kernel, so only the wait can be seen.
#[test]
fn a_copy_from_pageable_memory_waits_only_for_a_kernel_that_could_write_it() {
    for access in [false, true] {
        let run = launches("upload_after_kernel").arg(kernels()).with("PAGEABLE_ACCESS", u8::from(access));
        let outcome = run.succeed();
        let calls = names(&outcome.calls_between("launched", "queued"));
        let copy = calls.iter().position(|name| *name == "cuMemcpyHtoDAsync_v2").expect("there is a copy");
        assert_eq!(calls[..copy].contains(&"cuStreamSynchronize"), access, "{calls:?}");
    }
}
