use std::collections::BTreeSet;

use offload_api_tests::*;

#[apply(case)]
fn a_context_needs_real_devices(on: &Fixture) -> Outcome {
    Context::over(&[]).refused(OL_ERRC_INVALID_SIZE);
    Context::over(&[on.device, Device::NULL]).refused(OL_ERRC_INVALID_NULL_HANDLE);
    Context::over(&[on.device, Device(on.queue.0)]).refused(OL_ERRC_INVALID_DEVICE);
    Ok(())
}

#[apply(gpu_case)]
fn platforms_do_not_mix(on: &Fixture) -> Outcome {
    let foreign = Platform::host()?.devices()?[0];
    Context::over(&[on.device, foreign]).refused(OL_ERRC_INVALID_DEVICE);
    Context::over(&[foreign, on.device]).refused(OL_ERRC_INVALID_DEVICE);
    Ok(())
}

#[apply(case)]
fn drivers_do_not_mix(on: &Fixture) -> Outcome {
    let driver = |device: &Device| device.info::<u32>(OL_DEVICE_INFO_DRIVER_ID);
    let other = on.platform.devices()?.into_iter().find(|device| driver(device) != driver(&on.device));
    let other = other.unwrap_or_else(|| skip("the platform's devices share one driver"));
    Context::over(&[on.device, other]).refused(OL_ERRC_INVALID_DEVICE);
    Ok(())
}

#[apply(case)]
fn a_context_reports_its_devices_in_order_to_any_thread(on: &Fixture) -> Outcome {
    let devices: Vec<_> = on.relatives()?.into_iter().rev().collect();
    let context = Context::over(&devices)?;
    on_threads(4, |_| {
        assert_eq!(context.info::<usize>(OL_CONTEXT_INFO_NUM_DEVICES)?, devices.len());
        assert_eq!(context.info_bytes(OL_CONTEXT_INFO_DEVICES)?, bytemuck::cast_slice(&devices));
        assert_eq!(context.info::<Platform>(OL_CONTEXT_INFO_PLATFORM)?, on.platform);
        Ok(())
    })?;
    Ok(())
}

#[apply(case)]
fn a_device_outside_the_context_is_refused(on: &Fixture) -> Outcome {
    let outside = on.second_device()?;
    for kind in ALLOCATION_TYPES {
        on.context.alloc(outside, kind, 8).refused(OL_ERRC_INVALID_DEVICE);
        on.context.alloc_aligned(outside, kind, 8, 8).refused(OL_ERRC_INVALID_DEVICE);
    }
    on.context.queue(outside).refused(OL_ERRC_INVALID_DEVICE);
    on.context.load(outside, on.image("basic")).refused(OL_ERRC_INVALID_DEVICE);
    outside.can_access(on.context, on.alloc(8)?).refused(OL_ERRC_INVALID_DEVICE);
    Ok(())
}

#[apply(case)]
fn threads_create_and_destroy_contexts_and_no_handle_repeats(on: &Fixture) -> Outcome {
    let cycle = || -> Outcome<Context> {
        let other = on.other_context()?;
        assert_eq!(other.upload(&sample(8))?.read::<u8>()?, sample(8));
        other.context.destroy()?;
        Ok(other.context)
    };
    let handles = on_threads(4, |_| (0..50).map(|_| cycle()).collect::<Outcome<Vec<_>>>())?;
    assert_eq!(BTreeSet::from_iter(handles.concat()).len(), 200);
    Ok(())
}

#[apply(case)]
fn a_queue_refuses_what_another_context_owns(on: &Fixture) -> Outcome {
    let other = on.other_context()?;
    let (own, foreign) = (on.alloc(8)?, other.upload(&sample(8))?);
    other.kernel("count")?.on(on.queue).refused(OL_ERRC_INVALID_CONTEXT);
    on.queue.copy(own, foreign).refused(OL_ERRC_INVALID_CONTEXT);
    on.queue.copy(foreign, own).refused(OL_ERRC_INVALID_CONTEXT);
    on.queue.fill(foreign, &[0]).refused(OL_ERRC_INVALID_CONTEXT);
    on.queue.sync()?;
    assert_eq!(foreign.read::<u8>()?, sample(8));
    Ok(())
}

#[apply(case)]
fn destroying_a_context_ends_its_objects_and_no_others(on: &Fixture) -> Outcome {
    let kept = on.upload(&sample(8))?;
    let other = on.other_context()?;
    let (event, program, memory) = (other.queue.event()?, other.load("basic")?, other.alloc(8)?);
    let symbol = program.kernel("count")?;
    other.context.destroy()?;

    other.context.free(memory).refused(OL_ERRC_INVALID_CONTEXT);
    other.queue.sync().refused(OL_ERRC_INVALID_QUEUE);
    event.sync().refused(OL_ERRC_INVALID_EVENT);
    program.destroy().refused(OL_ERRC_INVALID_ARGUMENT);
    symbol.info_size(OL_SYMBOL_INFO_KIND).refused(OL_ERRC_INVALID_ARGUMENT);
    on.queue.sync()?;
    assert_eq!(kept.read::<u8>()?, sample(8));
    Ok(())
}

#[apply(case)]
fn destroying_a_context_waits_for_its_queues_destroyed_or_not(on: &Fixture) -> Outcome {
    for destroy_queue in [false, true] {
        let other = on.other_context()?;
        let (store, scratch, out) = (other.kernel("store")?, other.alloc(4)?, on.pinned(4)?);
        let gate = other.queue.gate()?;
        store.pointer(scratch).value(7u32).on(other.queue)?;
        other.queue.copy(out, scratch)?;
        if destroy_queue {
            other.queue.destroy()?;
        }
        gate.blocks(|| other.context.destroy())?;
        on.assert_computed(out, &[7u32]);
    }
    Ok(())
}

#[apply(case)]
fn destroying_a_context_does_not_wait_for_another(on: &Fixture) -> Outcome {
    let other = on.other_context()?;
    let _shut = on.queue.gate()?;
    other.context.destroy()?;
    assert!(!on.queue.is_done()?);
    Ok(())
}
