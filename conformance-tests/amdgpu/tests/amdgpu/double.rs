//! The double itself, called through ROCr's headers: a check that cannot fire proves nothing.

use offload_amdgpu_tests::{BREACH, Run, UNTIL_WAITED_FOR, case, code_object, kernels};

const ABORTED: i32 = 128 + 6;
const SEGMENTATION_FAULT: i32 = 128 + 11;

fn on_tiny_ring(program: &str, name: &str) -> Run {
    case(program, name).with("DELAY", UNTIL_WAITED_FOR).with("QUEUE_SIZE", 4)
}

fn behaviour(name: &str) -> Run {
    on_tiny_ring("double/behaviour.c", name)
}

#[track_caller]
fn ends_with(status: i32, run: Run) {
    let outcome = run.finish();
    assert_eq!(outcome.status, status, "{outcome}");
}

#[test]
fn each_breach_ends_the_process() {
    let breaches = [
        ("no_header", "before packet 0 had a header"),
        ("header_first", "changed after its header was written"),
        ("vendor_type", "type 0 is neither"),
        ("header_bits", "reserved bits"),
        ("fence_scope", "fence scope that does not exist"),
        ("no_dimensions", "store: setup 0x0"),
        ("unused_dimension", "more than 1 dimensions"),
        ("empty_group", "cannot have work-groups of [64, 1, 0]"),
        ("wide_group", "more than 128 work-items"),
        ("small_group_segment", "group segment of 2047 bytes"),
        ("large_group_segment", "group segment of 65537 bytes"),
        ("small_private_segment", "a private segment of"),
        ("reserved_field", "reserved fields are not 0"),
        ("barrier_reserved", "a barrier packet's reserved fields"),
        ("misaligned_kernarg", "not aligned to 16"),
        ("kernarg_pool", "not from a kernarg pool"),
        ("kernarg_grant", "device 0 was not granted the 4096 bytes of kernarg memory"),
        ("kernarg_changed", "changed before the dispatch completed"),
        ("argument_grant", "device 0 was not granted the 4096 bytes of device memory"),
        ("hidden_arguments", "hidden_block_count_x is 0, but the packet implies 3"),
        ("stale_kernel", "not a live kernel object"),
        ("stale_signal", "not a live signal"),
        ("spent_signal", "would go below 0"),
        ("no_acquire", "no acquire fence of system scope"),
        ("no_release", "no release fence of system scope"),
        ("slot_overwritten", "overwritten before it was read"),
        ("ring_overrun", "packet 4 overwrote a slot"),
        ("doorbell_ahead", "not below the write index"),
        ("doorbell_back", "the doorbell went back"),
        ("free_in_use", "still uses the 4096 bytes of device memory"),
        ("revoke_in_use", "hsa_amd_agents_allow_access: queued work still uses"),
        ("unload_in_use", "hsa_executable_destroy: queued work still uses"),
        ("unlock_in_use", "hsa_amd_memory_unlock: queued work still uses"),
        ("destroy_busy_queue", "1 packets that are not complete"),
        ("recycle_completion", "recycled, but queued work has yet to complete it"),
        ("destroy_completion", "hsa_signal_destroy: queued work has yet to complete"),
        ("recycle_dependency", "recycled before a barrier packet saw it"),
        ("destroy_dependency", "a copy still waits"),
        ("unprofiled", "not last completed by a profiled queue"),
        ("copy_pageable", "which is pageable memory"),
        ("copy_host_address", "the host's address of locked memory"),
        ("copy_grant", "not granted the 4096 bytes of pinned memory"),
        ("copy_overrun", "run past"),
        ("copy_overlap", "overlap"),
        ("copy_freed", "not live memory"),
        ("copy_nothing", "never completes its signal"),
        ("copy_empty_list", "null if and only if it is empty"),
        ("copy_engine", "0x1 is not one engine"),
        ("odd_pitch", "not a multiple of 4"),
        ("unlock_agent_address", "no locked range starts"),
        ("double_free", "no live allocation starts"),
        ("never_allowed", "the CPU is never allowed"),
        ("misaligned_fill", "not the address of a word"),
        ("reader_first", "outlives the reader"),
        ("after_shut_down", "not initialized"),
        ("after_fork", "a child of fork"),
    ];
    let run = |name| on_tiny_ring("double/breaches.c", name).arg(kernels());
    ends_with(0, run("unchanged"));
    ends_with(0, run("reader_first").with("READERS", "loose"));
    for (name, message) in breaches {
        let outcome = run(name).finish();
        assert_eq!(outcome.says(&["hsa double: ", message]).status, BREACH, "{outcome}");
    }
}

#[test]
fn work_is_as_late_and_as_disordered_as_the_specification_allows() {
    for name in [
        "copies_are_late_and_pass_each_other",
        "a_waiting_copy_holds_up_its_engine",
        "the_barrier_bit_orders_packets",
        "nothing_else_does",
        "a_barrier_waits_for_a_handler",
        "the_ring_wraps",
    ] {
        ends_with(0, behaviour(name).arg(kernels()));
    }
}

#[test]
fn both_code_objects_give_the_same_globals_and_arguments() {
    for clang in [19, 22] {
        let image = code_object("kernels.c", clang, "gfx90a");
        ends_with(
            0,
            behaviour("errors_are_not_breaches").arg(&image).with("QUEUES", 1).with("MEMORY", 1 << 20),
        );

        let outcome = behaviour("launch_store").arg(&image).with("SNAPSHOT", 8).finish();
        let (0, [launch]) = (outcome.status, &outcome.log.launches[..]) else { panic!("{outcome}") };
        assert_eq!((launch.grid, launch.block, launch.shared), ([3, 1, 1], [64, 1, 1], 16));
        assert_eq!(launch.arguments[1], "2a");
        assert_eq!((launch.global("seven"), launch.global("unset")), (&[7, 0, 0, 0][..], &[0; 4][..]));
        let seven = launch.globals.iter().find(|global| global.name == "seven").unwrap();
        assert_eq!(launch.global("points_to_seven"), seven.address.to_le_bytes());
        assert_eq!(launch.memory[0].bytes, [1, 2, 3, 4, 1, 2, 3, 4], "filled after the doorbell rang");
    }
}

#[test]
fn a_code_object_must_suit_its_agent() {
    let image = code_object("kernels.c", 22, "gfx90a:sramecc+:xnack+");
    for (isa, status) in [
        ("gfx90a:sramecc+:xnack+", "status 0\n"),
        ("gfx90a:sramecc+:xnack-", "status 0x100d"),
        ("gfx90a:sramecc-:xnack+", "status 0x100d"),
        ("gfx942:sramecc+:xnack+", "status 0x100d"),
    ] {
        behaviour("load").arg(&image).with("ISA", isa).finish().says(&[status]);
    }
    behaviour("load").arg("/bin/true").finish().says(&["status 0x1010"]);
}

#[test]
fn agents_addresses_fault_on_the_host_except_on_an_apu() {
    for name in ["touch_device_memory", "touch_agent_address"] {
        ends_with(SEGMENTATION_FAULT, behaviour(name));
        ends_with(0, behaviour(name).with("APU", 1));
    }
}

#[test]
fn errors_stop_the_work_and_reach_their_handlers() {
    ends_with(0, behaviour("queue_error").arg(kernels()).with("QUEUE_ERROR", "store"));
    let fault = behaviour("memory_fault").arg(kernels()).with("FAULT", "store");
    ends_with(0, fault.clone());
    ends_with(ABORTED, fault.env("DECLINE", 1));
}

#[test]
fn every_kind_of_leak_is_counted() {
    let outcome = behaviour("leak_everything").arg(kernels()).with("LEAKS", "breach").finish();
    assert_eq!(outcome.status, BREACH, "{outcome}");
    let mut kinds: Vec<_> = outcome.log.leaks.iter().flatten().map(|leak| leak.kind.as_str()).collect();
    kinds.sort_unstable();
    assert_eq!(
        kinds.join(", "),
        "code object, device memory, executable, kernarg memory, pinned memory, queue, registration, runtime, \
         signal, signal"
    );
}

#[test]
fn the_chosen_call_fails_with_the_chosen_code() {
    let outcome = behaviour("symbols").with("FAIL", "hsa_signal_create:2=4104").finish();
    let signals = outcome.log.calls.iter().filter(|call| call.name == "hsa_signal_create");
    assert_eq!(
        signals.map(|call| (call.result, call.injected)).collect::<Vec<_>>(),
        [(0, false), (4104, true)]
    );
}

#[test]
fn functions_have_rocrs_version_and_can_be_hidden() {
    behaviour("symbols").finish().says(&["versioned 1, prefetch 1"]);
    behaviour("symbols").with("HIDE", "optional").finish().says(&["versioned 1, prefetch 0"]);
}
