use offload_api_tests::process::{address_space, limit_address_space, mapping_at};
use offload_api_tests::*;

const MIB: usize = 1 << 20;

#[apply(case)]
fn a_freed_block_stays_mapped_and_is_reused() -> Outcome {
    let on = Fixture::start()?;
    for size in [64, 5000, MIB, 64 * MIB] {
        let block = on.alloc(size)?;
        on.context.free(block)?;
        assert_ne!(mapping_at(block.address)?, None, "{size} bytes were given back at once");
        assert_eq!(on.alloc(size)?, block);
    }
    Ok(())
}

#[apply(case)]
fn the_cache_is_given_back_when_memory_runs_short() -> Outcome {
    let on = Fixture::start()?;
    limit_address_space(100 * MIB)?;
    for (size, count) in [(32 * MIB, 2), (80 * MIB, 1), (MIB, 64), (70 * MIB, 1)] {
        let blocks = (0..count).map(|_| on.alloc(size)).collect::<Result<Vec<_>>>()?;
        on.alloc(64 * MIB).refused(OL_ERRC_OUT_OF_RESOURCES);
        blocks.into_iter().try_for_each(|block| on.context.free(block))?;
    }
    Ok(())
}

#[apply(case)]
fn one_devices_cache_is_given_back_for_another() -> Outcome {
    let [first, second] = Fixture::start()?.two_devices()?;
    limit_address_space(100 * MIB)?;
    first.context.free(first.alloc(64 * MIB)?)?;
    assert_eq!(second.alloc(80 * MIB).code(), None);
    Ok(())
}

#[apply(case)]
fn the_cache_is_bounded() -> Outcome {
    let on = Fixture::start()?;
    let (memory, before) = (on.device.info::<usize>(OL_DEVICE_INFO_GLOBAL_MEM_SIZE)?, address_space()?);
    // Nothing touches these pages, so they cost address space alone.
    let blocks = (0..64).map(|_| on.alloc(memory / 64)).collect::<Result<Vec<_>>>()?;
    blocks.into_iter().try_for_each(|block| on.context.free(block))?;
    let kept = address_space()?.saturating_sub(before);
    assert!(kept <= memory / 2, "{kept} of {memory} bytes are cached");
    Ok(())
}

#[apply(case)]
fn shutting_down_releases_live_and_cached_blocks() -> Outcome {
    let on = Fixture::start()?;
    let (live, cached) = (on.alloc(64 * MIB)?, on.alloc(64 * MIB)?);
    on.context.free(cached)?;
    shut_down()?;
    assert_eq!([mapping_at(live.address)?, mapping_at(cached.address)?], [None, None]);
    Ok(())
}

#[apply(case)]
fn device_memory_is_not_accessible_to_another_device_or_without_its_context() -> Outcome {
    let [first, second] = Fixture::start()?.two_devices()?;
    let memory = first.alloc(8)?;
    assert!(!second.device.can_access(first.context, memory)?);
    assert!(!first.device.can_access(Context::NULL, memory)?);
    Ok(())
}
