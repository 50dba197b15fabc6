//! Queue errors and memory faults. What is stuck behind one is left to the end of the process, so leaks are not checked.

use offload_amdgpu_tests::{UNTIL_WAITED_FOR, case, kernels};

/// The double's variable, and what the error must give as the cause.
const QUEUE_ERROR: (&str, &str) = ("QUEUE_ERROR", "HSA_STATUS_ERROR_EXCEPTION");
const MEMORY_FAULT: (&str, &str) = ("FAULT", "illegal memory access");

fn check_one(name: &str, (trouble, cause): (&str, &str)) {
    let run = case("api/faults.c", name).arg(kernels()).with(trouble, "tiled").with("QUEUE_SIZE", 8);
    let outcome = run.with("DELAY", UNTIL_WAITED_FOR).finish();
    assert_eq!(outcome.says(&["refused"]).status, 0, "{outcome}");
    for error in outcome.stdout.lines() {
        assert!(error.contains("the kernel \"tiled\" faulted") && error.contains(cause), "{outcome}");
    }
    assert_eq!(outcome.log.launches.len(), 1, "no kernel runs after it: {outcome}");
}

fn check(name: &str) {
    check_one(name, QUEUE_ERROR);
    check_one(name, MEMORY_FAULT);
}

#[test]
fn every_waiter_hears_of_it_and_the_other_device_goes_on() {
    check("every_waiter");
}

#[test]
fn it_reaches_the_queues_that_wait_for_its_event() {
    check("another_queue");
    check("another_device");
}

/// Only a memory fault stops the copy engines.
#[test]
fn it_reaches_another_devices_queue_that_copies_from_it() {
    check_one("copy_from_the_stopped_device", MEMORY_FAULT);
}

#[test]
fn it_spares_a_device_whose_copy_from_it_has_completed() {
    check("copy_long_before");
}

#[test]
fn it_reaches_a_launch_that_waits_for_room_in_the_ring() {
    check("full_ring");
}

#[test]
fn memory_that_stuck_work_names_is_not_given_back() {
    check("stuck_copy");
}

#[test]
fn it_outlives_its_queue() {
    check("queue_is_gone");
}
