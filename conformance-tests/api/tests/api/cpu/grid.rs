//! How a CPU runs a kernel written with `<offload/device.h>`.

use std::fs;

use offload_api_tests::process::{in_fork, status_of_fork};
use offload_api_tests::*;

const KIB: usize = 1 << 10;

fn diverge(on: &Fixture, rebel: u32, how: u32) -> Result<Launch> {
    Ok(on.launch(on.load("fibers")?, "diverge")?.grid([9, 1, 1], [4, 3, 1]).value(rebel).value(how))
}

/// Fails unless a group runs on each processor, all at once.
fn meet(on: &Fixture, queue: Queue, is_cooperative: bool) -> Outcome {
    let groups = on.device.info::<u32>(OL_DEVICE_INFO_NUM_COMPUTE_UNITS)?;
    let (arrivals, out) = (on.upload(&[0u32])?, on.alloc(4 * groups as usize)?);
    let meet = on.launch(on.load("grid")?, "meet")?.threads(groups, 8).pointer(arrivals).pointer(out);
    meet.property(OL_KERNEL_LAUNCH_PROP_TYPE_IS_COOPERATIVE, is_cooperative).on(queue)?;
    on.queue.sync()?;
    on.assert_computed(out, &vec![groups; groups as usize]);
    Ok(())
}

fn recurse(on: &Fixture, items: u32, depth: u32) -> Outcome {
    let out = on.alloc(4 * items as usize)?;
    on.launch(on.load("fibers")?, "recurse")?.threads(1, items).pointer(out).value(depth).on(BLOCKING)?;
    on.assert_computed(out, &vec![depth * (depth + 1) / 2; items as usize]);
    Ok(())
}

#[apply(cpu_case)]
fn a_barrier_that_not_all_reach_names_the_kernel_the_items_and_the_lines() -> Outcome {
    let on = Fixture::start()?;
    for (rebel, how, first, other) in [
        (0, 0, "[0, 0, 0] has returned", "[1, 0, 0] waits at kernels/cpu/fibers.c:200"),
        (6, 0, "fibers.c:200, but", "[2, 1, 0] has returned"),
        (11, 1, "fibers.c:200, but", "[3, 2, 0] waits at kernels/cpu/fibers.c:100"),
        (0, 2, "fibers.c:300, but", "[1, 0, 0] has returned"),
        (5, 2, "[0, 0, 0] has returned", "[1, 1, 0] waits at kernels/cpu/fibers.c:300"),
    ] {
        let failure = diverge(&on, rebel, how)?.on(BLOCKING).refused(OL_ERRC_BACKEND_FAILURE);
        failure.mentions(&["\"diverge\"", "barrier", "group [8, 0, 0]", first, other]);
        diverge(&on, 12, how)?.on(BLOCKING)?;
    }
    Ok(())
}

#[apply(cpu_case)]
fn its_failure_sticks_to_the_queue_and_reaches_those_that_wait_for_it() -> Outcome {
    let on = Fixture::start()?;
    let (early, late, bystander) = (on.new_queue()?, on.new_queue()?, on.new_queue()?);
    let (launch, gate) = (diverge(&on, 3, 0)?, on.queue.gate()?);
    let before = on.queue.event()?;
    launch.on(on.queue)?;
    let after = on.queue.event()?;
    early.wait_for(&[after])?;
    bystander.wait_for(&[before])?;
    pause();
    gate.open();
    for result in [after.sync(), on.queue.sync(), on.queue.sync(), on.queue.is_done().map(drop), early.sync()]
    {
        result.refused(OL_ERRC_BACKEND_FAILURE).mentions(&["diverge"]);
    }
    late.wait_for(&[after]).and_then(|()| late.sync()).refused(OL_ERRC_BACKEND_FAILURE);
    before.sync()?;
    diverge(&on, 12, 0)?.on(bystander)?;
    Ok(bystander.sync()?)
}

#[apply(cpu_case)]
fn groups_that_spin_for_the_failed_one_end_too() -> Outcome {
    let on = Fixture::start()?;
    let groups = on.device.info::<u32>(OL_DEVICE_INFO_NUM_COMPUTE_UNITS)?;
    for (spinner, how) in [(0u32, 0u32), (2, 0), (0, 1), (3, 2)] {
        let strand = on.launch(on.load("fibers")?, "strand")?.threads(groups, 4);
        let strand =
            strand.pointer(on.upload(&[0u32])?).pointer(on.upload(&[1u32])?).value(spinner).value(how);
        let outcome = strand.property(OL_KERNEL_LAUNCH_PROP_TYPE_IS_COOPERATIVE, true).on(BLOCKING);
        outcome.refused(OL_ERRC_BACKEND_FAILURE).mentions(&["group [0, 0, 0]", "[1, 0, 0] has returned"]);
    }
    Ok(())
}

#[apply(cpu_case)]
fn groups_spread_over_every_processor() -> Outcome {
    let on = Fixture::start()?;
    meet(&on, on.queue, false)
}

#[apply(cpu_case)]
fn cooperative_launches_from_several_threads_each_have_all_their_groups_at_once() -> Outcome {
    let on = Fixture::start()?;
    on_threads(3, |_| (0..3).try_for_each(|_| meet(&on, BLOCKING, true)))?;
    Ok(())
}

#[apply(case)]
fn a_forked_child_gets_helpers_of_its_own() -> Outcome {
    let on = Fixture::start()?;
    meet(&on, BLOCKING, false)?;
    in_fork(|| meet(&on, BLOCKING, false).and_then(|()| meet(&on, on.queue, true)));
    meet(&on, BLOCKING, true)
}

#[apply(case)]
fn idle_helpers_sleep_and_then_leave() -> Outcome {
    let on = Fixture::start()?;
    let states = || {
        let threads = fs::read_dir("/proc/self/task").unwrap().flatten();
        let lines = threads.filter_map(|thread| fs::read_to_string(thread.path().join("stat")).ok());
        Vec::from_iter(lines.filter_map(|line| line.split_once("(offload-crew) ")?.1.chars().next()))
    };
    meet(&on, BLOCKING, false)?;
    let helpers = on.device.info::<u32>(OL_DEVICE_INFO_NUM_COMPUTE_UNITS)? as usize - 1;
    eventually(|| Ok(states() == vec!['S'; helpers]))?;
    eventually(|| Ok(states().is_empty()))?;
    meet(&on, BLOCKING, false)
}

#[apply(cpu_case)]
fn each_item_has_the_stack_that_the_limit_says() -> Outcome {
    let on = Fixture::start()?;
    assert_eq!(on.device.limit(OL_DEVICE_LIMIT_STACK_SIZE)?, 256 * KIB);
    recurse(&on, 8, 230)?;
    on.device.set_limit(OL_DEVICE_LIMIT_STACK_SIZE, 2000 * KIB)?;
    on.device.set_limit(OL_DEVICE_LIMIT_STACK_SIZE, usize::MAX).refused(OL_ERRC_INVALID_VALUE);
    assert_eq!(on.device.limit(OL_DEVICE_LIMIT_STACK_SIZE)?, 2048 * KIB);
    recurse(&on, 3, 1800)
}

#[apply(case)]
fn an_item_that_overflows_its_stack_faults_instead_of_writing_on_anothers() -> Outcome {
    let on = Fixture::start()?;
    let status = status_of_fork(|| {
        rustix::process::set_dumpable_behavior(rustix::process::DumpableBehavior::NotDumpable)?;
        recurse(&on, 3, 300)
    });
    assert_eq!(status, libc::SIGSEGV);
    Ok(())
}

#[apply(cpu_case)]
fn having_no_room_for_stacks_is_an_error() -> Outcome {
    let on = Fixture::start()?;
    let launch = on.launch(on.load("fibers")?, "recurse")?.pointer(on.alloc(4096)?).value(0u32);
    launch.on(BLOCKING)?;
    on.observer()?.limit_address_space(200 << 20)?;
    launch.clone().threads(1, 1024).on(BLOCKING).refused(OL_ERRC_OUT_OF_RESOURCES).mentions(&["stacks"]);
    Ok(launch.threads(1, 8).on(BLOCKING)?)
}

#[apply(cpu_case)]
fn a_kernel_from_a_later_header_is_refused() -> Outcome {
    let on = Fixture::start()?;
    let mut image = on.image("basic").to_vec();
    let version = image.windows(12).position(|bytes| bytes == b"\x01\0\0\0offload\0").ok_or("no note")?;
    image[version] = 2;
    assert!(!on.device.takes(&image)?);
    on.context.load(on.device, &image).refused(OL_ERRC_INVALID_BINARY).mentions(&["version 2", "device.h"]);
    Ok(())
}
