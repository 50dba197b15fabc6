use std::collections::BTreeSet;

use offload_amdgpu_tests::{Outcome, Run, UNTIL_WAITED_FOR, case, kernels, names, number};

fn queues(name: &str) -> Run {
    case("api/queues.c", name).arg(kernels()).with("DELAY", UNTIL_WAITED_FOR)
}

/// The launches' tags, in the order in which they ran.
fn tags(outcome: &Outcome) -> Vec<u64> {
    outcome.log.launches.iter().map(|launch| number(&launch.arguments[1])).collect()
}

#[test]
fn copies_and_kernels_keep_their_order_while_a_tiny_ring_wraps() {
    for size in [2, 4, 4096] {
        let outcome = queues("in_order").with("QUEUE_SIZE", size).with("SNAPSHOT", 1).succeed();
        let seen: Vec<_> =
            outcome.log.launches.iter().map(|launch| launch.memory[0].bytes[0].into()).collect();
        let expected: Vec<_> = (0..80).map(|count| count / 2).collect();
        assert_eq!((tags(&outcome), seen), (expected.clone(), expected));
    }
}

#[test]
fn many_queues_share_a_few_hardware_queues() {
    let refused = queues("many_queues").with("FAIL", "hsa_queue_create:3+=4104");
    for (run, rings) in
        [(queues("many_queues"), 4), (queues("many_queues").with("QUEUES", 1), 1), (refused, 2)]
    {
        let outcome = run.with("QUEUE_SIZE", 8).succeed();
        let used: BTreeSet<_> = outcome.log.launches.iter().map(|launch| launch.packet.queue).collect();
        assert_eq!((used.len(), outcome.log.calls_of("hsa_queue_create").len()), (rings, rings));
        for queue in 0..12 {
            let own = tags(&outcome).into_iter().filter(|tag| tag / 20 == queue);
            assert!(own.eq(20 * queue..20 * (queue + 1)), "{:?}", tags(&outcome));
        }
    }
}

#[test]
fn a_queue_that_a_host_function_holds_does_not_hold_up_the_others() {
    for rings in [1, 128] {
        assert_eq!(tags(&queues("held_queue").with("QUEUES", rings).succeed()), Vec::from_iter(0..14));
    }
}

#[test]
fn events_order_queues_on_the_device() {
    assert_eq!(tags(&queues("chain_of_events").succeed()), Vec::from_iter(0..12));
}

#[test]
fn one_wait_serves_all_the_queues_whose_host_functions_are_behind_kernels() {
    let outcome = queues("calls_behind_kernels").succeed();
    let calls = names(&outcome.calls_between("prepared", "end"));
    assert!(calls.contains(&"hsa_amd_signal_wait_any") && !calls.contains(&"hsa_signal_wait_scacquire"));
}

#[test]
fn signals_hardware_queues_and_memory_are_used_again() {
    let outcome = queues("pools").succeed();
    let warm = names(&outcome.calls_between("warm", "end"));
    assert!(
        !warm.contains(&"hsa_queue_create") && !warm.contains(&"hsa_amd_memory_pool_allocate"),
        "{warm:?}"
    );
    // A round has three pieces of work.
    assert!((1..=3).contains(&outcome.log.calls_of("hsa_signal_create").len()));
}

#[test]
fn events_give_milliseconds() {
    assert_eq!(queues("timestamps").succeed().log.calls_of("hsa_amd_profiling_get_dispatch_time").len(), 2);
}

#[test]
fn the_runtime_is_shared_with_the_program_and_can_start_again() {
    for name in ["shared_runtime", "restart"] {
        assert_eq!(queues(name).succeed().log.launches.len(), 2);
    }
}

#[test]
fn a_child_of_fork_is_told_why_it_has_no_gpu() {
    assert!(!queues("fork").succeed().says(&["fork", "exec"]).breached());
}
