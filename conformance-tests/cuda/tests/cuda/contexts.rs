use offload_cuda_tests::Outcome;

use crate::{case, kernels};

fn run(name: &str) -> Outcome {
    case("api/contexts.c", name).arg(kernels()).succeed()
}

#[test]
fn the_programs_context_stays_current_on_every_thread_while_two_devices_work() {
    let devices: Vec<_> = run("own_context").log.launches.iter().map(|launch| launch.device).collect();
    assert_eq!(devices, [0, 1, 0, 1, 0, 1, 0, 1]);
}

#[test]
fn the_primary_context_is_shared_and_outlives_shutdown() {
    run("shared_primary_context");
}

#[test]
fn a_thread_with_no_context_is_not_moved_to_another_device() {
    run("no_context");
}

#[test]
fn another_device_works_after_a_restart() {
    run("restart");
}

#[test]
fn a_child_of_fork_is_told_why_it_has_no_gpu() {
    run("fork").says(&["fork", "exec"]);
}
