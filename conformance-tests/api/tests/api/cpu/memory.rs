use offload_api_tests::process::mapping_at;
use offload_api_tests::*;

const MIB: usize = 1 << 20;

#[apply(cpu_case)]
fn a_freed_block_stays_mapped_and_is_reused() -> Outcome {
    let on = Fixture::start()?;
    let process = on.observer()?;
    for size in [64, 5000, MIB, 64 * MIB] {
        let block = on.alloc(size)?;
        on.context.free(block)?;
        assert_ne!(process.mapping_at(block.address)?, None, "{size} bytes were given back at once");
        assert_eq!(on.alloc(size)?, block);
    }
    Ok(())
}

#[apply(cpu_case)]
fn the_cache_is_given_back_when_memory_runs_short() -> Outcome {
    let on = Fixture::start()?;
    let process = on.observer()?;
    process.limit_address_space(100 * MIB)?;
    for (size, count) in [(32 * MIB, 2), (80 * MIB, 1), (MIB, 64), (70 * MIB, 1)] {
        let blocks = (0..count).map(|_| on.alloc(size)).collect::<Result<Vec<_>>>()?;
        on.alloc(64 * MIB).refused(OL_ERRC_OUT_OF_RESOURCES);
        blocks.into_iter().try_for_each(|block| on.context.free(block))?;
    }
    Ok(())
}

#[apply(cpu_case)]
fn one_devices_cache_is_given_back_for_another() -> Outcome {
    let [first, second] = Fixture::start()?.two_devices()?;
    let process = first.observer()?;
    process.limit_address_space(100 * MIB)?;
    first.context.free(first.alloc(64 * MIB)?)?;
    assert_eq!(second.alloc(80 * MIB).code(), None);
    Ok(())
}

#[apply(cpu_case)]
fn the_cache_is_bounded() -> Outcome {
    let on = Fixture::start()?;
    let process = on.observer()?;
    let (memory, before) =
        (on.device.info::<usize>(OL_DEVICE_INFO_GLOBAL_MEM_SIZE)?, process.address_space()?);
    // Nothing touches these pages, so they cost address space alone.
    let blocks = (0..64).map(|_| on.alloc(memory / 64)).collect::<Result<Vec<_>>>()?;
    blocks.into_iter().try_for_each(|block| on.context.free(block))?;
    let kept = process.address_space()?.saturating_sub(before);
    assert!(kept <= memory / 2, "{kept} of {memory} bytes are cached");
    Ok(())
}

#[apply(cpu_case)]
fn trimming_releases_cached_blocks_and_keeps_live_ones() -> Outcome {
    let on = Fixture::start()?;
    let process = on.observer()?;
    for kind in ALLOCATION_TYPES {
        let (live, neighbour) = (on.alloc_as(kind, 64)?, on.alloc_as(kind, 64)?);
        let cached = on.alloc_as(kind, 16 * MIB)?;
        live.write(&sample(64))?;
        on.context.free(neighbour)?;
        on.context.free(cached)?;
        // A server may not have needed the host's memory yet.
        let is_far = kind == OL_ALLOC_TYPE_DEVICE;
        let mapping = || if is_far { process.mapping_at(cached.address) } else { mapping_at(cached.address) };
        assert_ne!(mapping()?, None);
        on.context.trim()?;
        assert_eq!(mapping()?, None);
        assert_eq!(process.mapping_at(cached.address)?, None);
        assert_eq!(live.read::<u8>()?, sample(64));
        on.context.free(live)?;
    }
    Ok(())
}

#[apply(cpu_case)]
fn a_block_trimmed_under_a_queued_fill_is_unmapped_after_it() -> Outcome {
    let on = Fixture::start()?;
    let process = on.observer()?;
    let (block, gate) = (on.alloc(MIB)?, on.queue.gate()?);
    gate.wait_until_reached();
    on.queue.fill(block, &[1])?;
    on.context.free(block)?;
    on.context.trim()?;
    assert_ne!(process.mapping_at(block.address)?, None);
    gate.open();
    on.queue.sync()?;
    assert_eq!(process.mapping_at(block.address)?, None);
    Ok(())
}

#[apply(cpu_case)]
fn a_destroyed_contexts_host_memory_outlasts_another_contexts_copy() -> Outcome {
    let owner = Fixture::start()?;
    let process = owner.observer()?;
    let user = owner.other_context()?;
    let (block, gate) = (owner.alloc_as(OL_ALLOC_TYPE_HOST, 4096)?, user.queue.gate()?);
    gate.wait_until_reached();
    let out = Memory::zeroed(4096);
    user.queue.copy(block, Memory::host(&sample(4096)))?;
    user.queue.copy(out, block)?;
    owner.context.destroy()?;
    gate.open();
    user.queue.sync()?;
    assert_eq!(out.read::<u8>()?, sample(4096));
    assert_eq!([mapping_at(block.address)?, process.mapping_at(block.address)?], [None, None]);
    Ok(())
}

#[apply(cpu_case)]
fn shutting_down_waits_for_work_on_another_contexts_host_memory() -> Outcome {
    for (owner, user) in [(0, 1), (1, 0)] {
        let first = Fixture::start()?;
        let both = [first, first.other_context()?];
        let (owner, user) = (both[owner], both[user]);
        let (input, out) = (owner.alloc_as(OL_ALLOC_TYPE_HOST, 4)?, user.pinned(4)?);
        input.write(&[21u32])?;
        let gate = user.queue.gate()?;
        user.kernel("add")?.pointer(out).pointer(input).pointer(input).on(user.queue)?;
        gate.blocks(shut_down)?;
        user.assert_computed(out, &[42u32]);
    }
    Ok(())
}

#[apply(cpu_case)]
fn an_alignment_beyond_any_page_is_unsupported() -> Outcome {
    let on = Fixture::start()?;
    for kind in ALLOCATION_TYPES {
        on.context.alloc_aligned(on.device, kind, 8, 1 << 50).refused(OL_ERRC_UNSUPPORTED);
    }
    Ok(())
}

#[apply(cpu_case)]
fn shutting_down_releases_live_and_cached_blocks() -> Outcome {
    skip_if_remote("nothing can look into a server after shutting down");
    let on = Fixture::start()?;
    let (live, cached) = (on.alloc(64 * MIB)?, on.alloc(64 * MIB)?);
    on.context.free(cached)?;
    shut_down()?;
    assert_eq!([mapping_at(live.address)?, mapping_at(cached.address)?], [None, None]);
    Ok(())
}

#[apply(cpu_case)]
fn device_memory_is_not_accessible_to_another_device_or_without_its_context() -> Outcome {
    let [first, second] = Fixture::start()?.two_devices()?;
    let memory = first.alloc(8)?;
    assert!(!second.device.can_access(first.context, memory)?);
    assert!(!first.device.can_access(Context::NULL, memory)?);
    Ok(())
}
