use offload_api_tests::*;

const LOCK: u32 = OL_MEMORY_REGISTER_FLAG_LOCK_MEMORY;
const UNLOCK: u32 = OL_MEMORY_REGISTER_FLAG_UNLOCK_MEMORY;

#[apply(case)]
fn a_kernel_reaches_registered_memory_through_the_pinned_address(on: &Fixture) -> Outcome {
    let memory = Memory::pages(4096);
    let pinned = on.device.register(memory, LOCK)?;
    on.kernel("store")?.value(pinned).value(7u32).on(BLOCKING)?;
    on.assert_computed(memory.word(0), &[7u32]);
    Ok(on.device.unregister(memory, UNLOCK)?)
}

#[apply(case)]
fn a_range_inside_a_registered_one_adds_a_use(on: &Fixture) -> Outcome {
    let memory = Memory::pages(4096);
    let pinned = on.device.register(memory, LOCK)?;
    assert_eq!(on.device.register(memory, LOCK)?, pinned);
    assert_eq!(on.device.register(memory.range(100, 50), 0)?, pinned + 100);
    for offset in [0, 100, 4095] {
        on.device.unregister(memory.range(offset, 1), UNLOCK)?;
    }
    on.device.unregister(memory, UNLOCK).refused(OL_ERRC_INVALID_ARGUMENT);
    Ok(())
}

#[apply(case)]
fn without_the_lock_flag_nothing_is_recorded(on: &Fixture) -> Outcome {
    let memory = Memory::pages(4096);
    assert_eq!(on.device.register(memory, 0)?, 0);
    on.device.unregister(memory, 0)?;
    on.device.unregister(memory, UNLOCK).refused(OL_ERRC_INVALID_ARGUMENT);
    Ok(())
}

#[apply(case)]
fn the_last_use_ends_the_registration_whatever_the_flags(on: &Fixture) -> Outcome {
    let memory = Memory::pages(4096);
    on.device.register(memory, LOCK)?;
    on.device.unregister(memory, 0)?;
    on.device.unregister(memory, UNLOCK).refused(OL_ERRC_INVALID_ARGUMENT);
    Ok(())
}

#[apply(case)]
fn an_empty_or_partly_registered_range_is_refused(on: &Fixture) -> Outcome {
    let memory = Memory::pages(300);
    on.device.register(memory.range(0, 0), LOCK).refused(OL_ERRC_INVALID_SIZE);
    on.device.register(memory.range(100, 100), LOCK)?;
    for overlapping in [memory.range(50, 51), memory.range(199, 2), memory] {
        on.device.register(overlapping, LOCK).refused(OL_ERRC_INVALID_ARGUMENT);
    }
    Ok(())
}

#[apply(case)]
fn each_device_counts_for_itself(on: &Fixture) -> Outcome {
    let (second, memory) = (on.second_device()?, Memory::pages(4096));
    on.device.register(memory, LOCK)?;
    second.unregister(memory, UNLOCK).refused(OL_ERRC_INVALID_ARGUMENT);
    Ok(on.device.unregister(memory, UNLOCK)?)
}

#[apply(case)]
fn neighbours_on_one_page_are_registered_and_dropped_apart(on: &Fixture) -> Outcome {
    let (page, store) = (Memory::pages(4096), on.kernel("store")?);
    let (first, second) = (page.range(4, 100), page.range(104, 100));
    on.device.register(first, LOCK)?;
    let pinned = on.device.register(second, LOCK)?;
    on.device.unregister(first, UNLOCK)?;
    store.value(pinned).value(7u32).on(BLOCKING)?;
    on.assert_computed(second.word(0), &[7u32]);
    Ok(on.device.unregister(second, UNLOCK)?)
}

#[apply(case)]
fn a_copy_may_lie_partly_in_a_registered_range(on: &Fixture) -> Outcome {
    let (host, data) = (Memory::pages(3 << 16), sample(3 << 16));
    on.device.register(host.range(1 << 16, 1 << 16), LOCK)?;
    for (offset, size) in [(0, 3 << 16), (100, 1 << 16), ((1 << 16) + 100, 1 << 16)] {
        let (range, back) = (host.range(offset, size), on.alloc(size)?);
        BLOCKING.copy(range, on.upload(&data[offset..][..size])?)?;
        BLOCKING.copy(back, range)?;
        assert!(back.read::<u8>()? == data[offset..][..size], "{size} bytes at {offset}");
    }
    Ok(())
}

#[apply(case)]
fn a_range_stays_pinned_until_the_last_device_drops_it(on: &Fixture) -> Outcome {
    let (second, memory) = (on.second_device()?, Memory::pages(4096));
    second.register(memory, LOCK)?;
    let pinned = on.device.register(memory, LOCK)?;
    second.unregister(memory, UNLOCK)?;
    on.kernel("store")?.value(pinned).value(7u32).on(BLOCKING)?;
    on.assert_computed(memory.word(0), &[7u32]);
    Ok(on.device.unregister(memory, UNLOCK)?)
}
