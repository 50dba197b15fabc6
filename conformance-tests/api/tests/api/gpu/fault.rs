//! A fault ruins the device for the process, so these cases start and stop the library themselves.

use offload_api_tests::process::{set_variable, tell_doubles};
use offload_api_tests::*;

const KERNEL: &str = "wild_store";

/// A launch that faults on a GPU, and that a double is told to treat as if it had.
fn start() -> Outcome<(Fixture, Launch)> {
    tell_doubles("FAULT", KERNEL);
    // HSA cannot cancel the work that is stuck behind a fault, so what that names is never released.
    set_variable("HSA_DOUBLE_LEAKS", "log");
    let on = Fixture::start()?;
    Ok((on, on.launch(on.load("fault")?, KERNEL)?.value(8usize)))
}

#[track_caller]
fn assert_names_the_kernel<T>(result: Result<T>) {
    result.refused(OL_ERRC_BACKEND_FAILURE).mentions(&[KERNEL]);
}

/// Shutting down may report the fault, but must stop the library.
fn stop() -> Outcome {
    let result = shut_down();
    assert!(matches!(result.code(), None | Some(OL_ERRC_BACKEND_FAILURE)), "{result:?}");
    shut_down().refused(OL_ERRC_UNINITIALIZED);
    Ok(())
}

#[apply(gpu_case)]
fn a_fault_names_its_kernel_to_every_waiter() -> Outcome {
    let (on, wild) = start()?;
    let (count, waiting) = (on.kernel("count")?, on.new_queue()?);
    let (memory, out) = (on.alloc(8)?, on.pinned(8)?);
    count.on(on.queue)?;
    on.queue.sync()?;

    let gate = on.queue.gate()?;
    wild.on(on.queue)?;
    on.queue.copy(out, memory)?;
    let event = on.queue.event()?;
    waiting.wait_for(&[event])?;
    gate.open_soon();
    let waits: [&(dyn Fn() -> Result + Sync); 5] = [
        &|| on.queue.sync(),
        &|| event.sync(),
        &|| waiting.sync(),
        &|| eventually(|| event.is_complete()),
        &|| eventually(|| on.queue.is_done()),
    ];
    on_threads(waits.len(), |index| Ok(waits[index]()))?.into_iter().for_each(assert_names_the_kernel);
    stop()
}

#[apply(gpu_case)]
fn a_fault_fails_its_blocking_launch_and_sticks_to_the_device() -> Outcome {
    let (on, wild) = start()?;
    let (count, memory, other) = (on.kernel("count")?, on.alloc(8)?, on.other_context()?);
    let elsewhere = other.alloc(8)?;
    assert_names_the_kernel(wild.on(BLOCKING));
    assert_names_the_kernel(memory.read::<u8>());
    assert_names_the_kernel(elsewhere.write(&[0u64]));
    assert_names_the_kernel(count.on(on.queue).and_then(|()| on.queue.sync()));
    assert_names_the_kernel(on.load("basic"));

    let cpu = Fixture::on(Platform::host()?)?;
    assert_eq!(cpu.upload(&sample(8))?.read::<u8>()?, sample(8));
    stop()
}

#[apply(gpu_case)]
fn a_fault_names_its_kernel_after_its_queue_is_destroyed() -> Outcome {
    let (on, wild) = start()?;
    let gate = on.queue.gate()?;
    wild.on(on.queue)?;
    let event = on.queue.event()?;
    on.queue.destroy()?;
    gate.open();
    assert_names_the_kernel(event.sync());
    stop()
}

/// HSA reports a trap to the queue, and a bad access to the process.
#[apply(amdgpu_case)]
fn a_trap_is_a_fault_too() -> Outcome {
    set_variable("HSA_DOUBLE_QUEUE_ERROR", "give_up");
    let (on, _) = start()?;
    let trap = on.launch(on.load("fault")?, "give_up")?;
    for result in [trap.on(on.queue).and_then(|()| on.queue.sync()), on.load("basic").map(drop)] {
        result.refused(OL_ERRC_BACKEND_FAILURE).mentions(&["give_up"]);
    }
    stop()
}

#[apply(amdgpu_case)]
fn a_restart_after_a_fault_works_or_fails_but_does_not_hang() -> Outcome {
    let (_, wild) = start()?;
    assert_names_the_kernel(wild.on(BLOCKING));
    stop()?;
    init_for_test()?;
    let platform = Platform::of(harness::Target::current().platform)?;
    let Some(&device) = platform.devices()?.first() else {
        assert!(platform.text(OL_PLATFORM_INFO_UNAVAILABLE_REASON)?.contains(KERNEL));
        return stop();
    };
    let round_trip = || {
        let memory = Context::over(&[device])?.alloc(device, OL_ALLOC_TYPE_DEVICE, 8)?;
        memory.write(&sample(8)).and_then(|()| memory.read::<u8>())
    };
    match round_trip() {
        Ok(bytes) => assert_eq!(bytes, sample(8)),
        failed => assert_names_the_kernel(failed),
    }
    stop()
}
