//! The double itself, called through NVIDIA's header: a check that cannot fire proves nothing.

use offload_cuda_tests::{BREACH, Run, build, source};

use crate::{UNTIL_WAITED_FOR, case, kernels};

fn behaviour(name: &str) -> Run {
    case("double/behaviour.c", name).with("DELAY", UNTIL_WAITED_FOR)
}

#[test]
fn each_breach_ends_the_process() {
    let breaches = [
        ("no_init", "cuDeviceGetCount: cuInit has not"),
        ("no_context", "cuMemAlloc_v2: the thread has no current context"),
        ("wrong_context", "another, on device 1, is current"),
        ("released_context", "is not a live context"),
        ("extra_pop", "no context to pop"),
        ("foreign_event", "the event and the stream are of different contexts"),
        ("foreign_kernel", "the stream and the kernel are of different contexts"),
        ("stale_stream", "is not a live stream"),
        ("stale_kernel", "is not a live function"),
        ("double_free", "no live device memory starts"),
        ("wrong_free", "no live device memory starts"),
        ("use_after_free", "is in no live allocation"),
        ("overrun", "256 bytes at offset 1, overruns"),
        ("swapped_sides", "not host memory"),
        ("wrong_peer", "another context than the one named"),
        ("misaligned_fill", "not aligned to 4 bytes"),
        ("narrow_pitch", "the destination's pitch, 7,"),
        ("short_arguments", "takes 9 bytes of arguments and got 8"),
        ("call_from_host_function", "a host function called the driver"),
        ("unload_in_use", "still queued"),
        ("unregister_in_use", "still uses the registration"),
        ("free_in_use_elsewhere", "still uses the device memory"),
        ("part_of_a_page", "are not whole units of 2097152"),
        ("map_unreserved", "are not reserved"),
        ("map_twice", "are mapped already"),
        ("copy_without_access", "a mapping with no access set"),
        ("unmap_a_part", "are not one whole mapping"),
        ("unmap_in_use", "still uses the mapping"),
        ("free_a_part_of_a_reservation", "are not one reservation"),
        ("use_after_fork", "a child of fork"),
        ("legacy_name", "cuMemAlloc: this is the legacy version"),
    ];
    for (name, message) in breaches {
        let outcome = case("double/breaches.c", name).arg(kernels()).with("DELAY", UNTIL_WAITED_FOR).finish();
        assert_eq!(outcome.says(&["cuda double: ", message]).status, BREACH, "{outcome}");
    }
}

#[test]
fn work_is_as_late_as_the_manual_allows() {
    for name in ["pinned_copies_are_late", "pageable_copies_are_not", "only_events_order_streams"] {
        let outcome = behaviour(name).finish();
        assert_eq!(outcome.status, 0, "{outcome}");
    }
}

#[test]
fn every_format_gives_the_same_limits_globals_and_arguments() {
    for image in [kernels(), source("images/kernels.ptx"), build::fat_binary("kernels.ptx")] {
        let errors = behaviour("errors_are_not_breaches").arg(&image).finish();
        assert_eq!(errors.status, 0, "{errors}");

        let outcome = behaviour("launch_store").arg(&image).with("SNAPSHOT", 8).finish();
        let [launch] = &outcome.log.launches[..] else { panic!("{outcome}") };
        assert_eq!((launch.grid, launch.block, launch.shared), ([3, 1, 1], [64, 1, 1], 16));
        assert_eq!(launch.arguments[1], "2a");
        assert_eq!((launch.global("seven"), launch.global("unset")), (&[7, 0, 0, 0][..], &[0; 4][..]));
        let seven = launch.globals.iter().find(|global| global.name == "seven").unwrap();
        assert_eq!(launch.global("points_to_seven"), seven.address.to_le_bytes());
        // Neither what was there at the call, nor what the stream wrote afterwards.
        assert_eq!(launch.memory[0].bytes, [1; 8]);
    }
}

#[test]
fn quick_mode_defers_and_logs_nothing() {
    let outcome = behaviour("quick_work_is_done_at_once").with("QUICK", "timed").finish();
    assert!(outcome.status == 0 && outcome.log.calls.is_empty(), "{outcome}");
}

#[test]
fn teardown_may_come_before_an_older_exit_handler() {
    let run = behaviour("call_during_exit").env("CALL_LATE", 1);
    run.finish().says(&["late call: 0"]);
    run.with("TEARDOWN", "atexit").finish().says(&["late call: 4"]);
}

#[test]
fn device_memory_faults_on_the_host() {
    const SEGMENTATION_FAULT: i32 = 128 + 11;
    assert_eq!(behaviour("touch_device_memory").finish().status, SEGMENTATION_FAULT);
}

#[test]
fn a_fault_comes_late_and_sticks_to_its_context() {
    let outcome = behaviour("fault").arg(kernels()).with("FAULT", "store").finish();
    assert_eq!(outcome.status, 0, "{outcome}");
}

#[test]
fn every_kind_of_leak_is_counted() {
    let outcome = behaviour("leak_everything").arg(kernels()).with("LEAKS", "breach").finish();
    assert_eq!(outcome.status, BREACH, "{outcome}");
    let mut kinds: Vec<_> = outcome.log.leaks.iter().flatten().map(|leak| leak.kind.as_str()).collect();
    kinds.sort_unstable();
    assert_eq!(
        kinds.join(", "),
        "context, device memory, event, link state, managed memory, module, pinned memory, push, registration, stream"
    );
}

#[test]
fn the_chosen_call_fails_with_the_chosen_code() {
    let outcome = behaviour("only_events_order_streams").with("FAIL", "cuStreamCreate:2=2").finish();
    let streams = outcome.log.calls.iter().filter(|call| call.name == "cuStreamCreate");
    assert_eq!(streams.map(|call| (call.result, call.injected)).collect::<Vec<_>>(), [(0, false), (2, true)]);
}
