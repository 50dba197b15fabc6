//! What libomptarget asks of the driver.

use offload_cuda_tests::{Outcome, Run, SUITE, build};

use crate::{UNTIL_WAITED_FOR, names};

pub fn regions(name: &str) -> Run {
    SUITE.run(build::openmp("openmp/regions.c", "sm_90")).arg(name).env("OMP_TARGET_OFFLOAD", "mandatory")
}

/// One program, built for a CPU device, where its kernels run, and for the double.
pub fn on_cpu_and_gpu(program: &str) -> [Run; 2] {
    [
        SUITE.run(SUITE.openmp_for_cpu(program)).env("KERNELS_RUN", 1),
        SUITE.run(build::openmp(program, "sm_90")),
    ]
    .map(|run| run.env("OMP_TARGET_OFFLOAD", "mandatory"))
}

/// libomptarget leaves its memory to the end of the process, so leaks are not checked.
fn succeed(run: Run) -> Outcome {
    let outcome = run.finish();
    assert_eq!(outcome.status, 0, "{outcome}");
    outcome
}

#[test]
fn a_program_for_the_cpu_never_loads_the_driver() {
    let on_cpu = SUITE
        .run(SUITE.openmp_for_cpu("openmp/regions.c"))
        .arg("scale")
        .env("OMP_TARGET_OFFLOAD", "mandatory");
    for (run, loads) in [(on_cpu, false), (regions("scale"), true)] {
        assert_eq!(succeed(run.env("LD_DEBUG", "files")).stderr.contains("libcuda"), loads);
    }
}

#[test]
fn a_region_with_present_data_is_one_launch_and_one_wait() {
    let outcome = succeed(regions("present_data"));
    assert_eq!(names(&outcome.calls_between("before", "after")), ["cuLaunchKernel", "cuStreamSynchronize"]);
}

#[test]
fn the_device_environment_costs_no_transfer_and_only_the_used_device_starts() {
    let log = succeed(regions("scale").env("OMP_DEFAULT_DEVICE", 1).with("SNAPSHOT", 64)).log;
    let first = &log.launches[0];
    let environment =
        first.globals.iter().find(|global| global.name == "__omp_rtl_device_environment").unwrap();
    assert_eq!(environment.bytes[4..12], [2, 0, 0, 0, 1, 0, 0, 0], "the count of devices, and the number");
    assert!(log.calls.iter().all(|call| call.args["dstDevice"] != environment.address));
    assert!(log.calls_of("cuDevicePrimaryCtxRetain").iter().all(|call| call.args["dev"] == 1));
}

#[test]
fn destructors_run_whenever_the_driver_shuts_down() {
    for teardown in ["destructor", "atexit"] {
        let launches = succeed(regions("scale").with("TEARDOWN", teardown)).log.launches;
        let kernels: Vec<_> = launches.iter().map(|launch| launch.kernel.as_str()).collect();
        assert!(
            matches!(kernels[..], ["nvptx$device$init", _, "nvptx$device$fini"]),
            "{teardown}: {kernels:?}"
        );
    }
}

#[test]
fn limits_come_from_the_environment_before_any_kernel() {
    let log =
        succeed(regions("scale").env("LIBOMPTARGET_STACK_SIZE", 4096).env("LIBOMPTARGET_HEAP_SIZE", 1 << 24))
            .log;
    let early = log.calls_of("cuCtxSetLimit").into_iter().filter(|call| call.n < log.launches[0].call);
    let mut limits: Vec<_> =
        early.map(|call| (call.args["limit"].as_u64(), call.args["value"].as_u64())).collect();
    limits.sort_unstable();
    assert_eq!(limits, [(Some(0), Some(4096)), (Some(2), Some(1 << 24))]);
    assert!(succeed(regions("scale")).log.calls_of("cuCtxSetLimit").is_empty());
}

#[test]
fn a_fault_names_the_kernel_and_its_source_line() {
    for (name, kernel) in [("scale", "_scale_l"), ("nowait", "_nowait_l")] {
        let outcome = regions(name).with("FAULT", kernel).with("DELAY", UNTIL_WAITED_FOR).finish();
        let place = outcome
            .stdout
            .lines()
            .find_map(|line| line.split_once(" is at "))
            .expect("the program says where")
            .1;
        let error = &outcome.stderr;
        assert!(
            error.contains(kernel) && error.contains(place) && error.contains("ILLEGAL_ADDRESS"),
            "{outcome}"
        );
        assert!(!error.contains("copy") && !error.contains("Memcpy"), "{outcome}");
        assert!(outcome.status != 0 && !outcome.breached() && !outcome.stdout.contains("done"), "{outcome}");
    }
}

#[test]
fn memory_is_not_unlocked_under_another_threads_copy() {
    succeed(regions("copies_beside_mappings").env("LIBOMPTARGET_LOCK_MAPPED_HOST_BUFFERS", 1));
}

#[test]
fn a_wrong_architecture_names_both_and_the_flag() {
    let outcome = regions("round_trip").with("CAPABILITY", 80).finish();
    assert_ne!(outcome.says(&["sm_90", "--offload-arch=sm_80"]).status, 0);
}

#[test]
fn a_child_of_fork_is_told_why_it_has_no_gpu() {
    let outcome = succeed(regions("fork"));
    assert!(outcome.stderr.contains("fork") && !outcome.breached(), "{outcome}");
}
