use offload_api_tests::*;

#[apply(case)]
fn every_type_holds_data_and_is_freed_once(on: &Fixture) -> Outcome {
    for kind in ALLOCATION_TYPES {
        let memory = on.alloc_as(kind, 1000)?;
        memory.write(&sample(1000))?;
        assert_eq!(memory.read::<u8>()?, sample(1000));
        on.context.free(memory)?;
        on.context.free(memory).refused(OL_ERRC_NOT_FOUND);
    }
    Ok(())
}

#[apply(case)]
fn kernel_and_host_share_host_and_managed_memory(on: &Fixture) -> Outcome {
    for kind in [OL_ALLOC_TYPE_HOST, OL_ALLOC_TYPE_MANAGED] {
        let memory = on.alloc_as(kind, 4)?;
        on.kernel("store")?.pointer(memory).value(40 + kind).on(BLOCKING)?;
        on.assert_computed(memory.on_host(), &[40 + kind]);
    }
    Ok(())
}

#[apply(case)]
fn live_allocations_never_overlap(on: &Fixture) -> Outcome {
    let alloc = |size: usize| on.alloc_as(ALLOCATION_TYPES[size % 3], 13 * size);
    let mut live = (1..1000).map(alloc).collect::<Result<Vec<_>>>()?;
    for memory in live.iter_mut().step_by(2) {
        on.context.free(*memory)?;
        *memory = on.alloc(memory.size / 2)?;
    }
    live.sort_by_key(|memory| memory.address);
    for [low, high] in live.array_windows() {
        assert!(low.address + low.size <= high.address, "{low:?} overlaps {high:?}");
    }
    Ok(live.into_iter().try_for_each(|memory| on.context.free(memory))?)
}

#[apply(case)]
fn threads_never_share_an_allocation(on: &Fixture) -> Outcome {
    on_threads(8, |thread| {
        for round in 0..200 {
            let memory = on.upload(&[thread, round])?;
            assert_eq!(memory.read::<usize>()?, [thread, round]);
            on.context.free(memory)?;
        }
        Ok(())
    })?;
    Ok(())
}

#[apply(case)]
fn an_empty_or_impossible_size_is_refused(on: &Fixture) -> Outcome {
    for kind in ALLOCATION_TYPES {
        on.alloc_as(kind, 0).refused(OL_ERRC_INVALID_SIZE);
        on.context.alloc_aligned(on.device, kind, 0, 3).refused(OL_ERRC_INVALID_SIZE);
        // A GPU's driver may try to honour a huge managed request, so it gets only sizes that overflow.
        let first = if kind == OL_ALLOC_TYPE_MANAGED && !on.is_cpu() { 2 } else { 0 };
        for &size in &[1 << 60, usize::MAX / 2, usize::MAX - 64, usize::MAX][first..] {
            on.alloc_as(kind, size).refused(OL_ERRC_OUT_OF_RESOURCES);
            on.context.alloc_aligned(on.device, kind, size, 256).refused(OL_ERRC_OUT_OF_RESOURCES);
        }
        on.alloc_as(kind, 8)?;
    }
    Ok(())
}

#[apply(case)]
fn the_device_allocators_refuse_other_types(on: &Fixture) -> Outcome {
    let (context, device) = (on.context.raw(), on.device.raw());
    // SAFETY: the output has room.
    let plain = |kind| output::<usize, _>(|out| unsafe { ol!(olMemAlloc(context, device, kind, 8, out)) });
    let aligned = |kind, alignment| {
        // SAFETY: the output has room.
        output::<usize, _>(|out| unsafe { ol!(olMemAllocAligned(context, device, kind, 8, alignment, out)) })
    };
    for kind in [OL_ALLOC_TYPE_HOST, OL_ALLOC_TYPE_LAST, OL_ALLOC_TYPE_FORCE_UINT32] {
        plain(kind).refused(OL_ERRC_INVALID_ENUMERATION);
        aligned(kind, 8).refused(OL_ERRC_INVALID_ENUMERATION);
        aligned(kind, 3).refused(OL_ERRC_INVALID_ARGUMENT);
    }
    Ok(())
}

#[apply(case)]
fn an_alignment_is_met_or_if_large_unsupported(on: &Fixture) -> Outcome {
    let guaranteed = if on.is_cpu() { 2 << 20 } else { 256 };
    for kind in ALLOCATION_TYPES {
        for (alignment, size) in (0..=24).flat_map(|shift| [(1 << shift, 3), (1 << shift, 5000)]) {
            let memory = on.context.alloc_aligned(on.device, kind, size, alignment);
            if alignment > guaranteed && memory.code() == Some(OL_ERRC_UNSUPPORTED) {
                continue;
            }
            let memory = memory?;
            assert_eq!(memory.address % alignment, 0, "{memory:?} is not aligned to {alignment}");
            memory.write(&sample(size))?;
            assert_eq!(memory.read::<u8>()?, sample(size));
            // A cached block must not be handed to the next, stricter request.
            on.context.free(memory)?;
        }
    }
    Ok(())
}

#[apply(case)]
fn an_alignment_must_be_a_power_of_two(on: &Fixture) -> Outcome {
    for kind in ALLOCATION_TYPES {
        for alignment in [0, 3, 48, u32::MAX as usize] {
            on.context.alloc_aligned(on.device, kind, 8, alignment).refused(OL_ERRC_INVALID_ARGUMENT);
        }
    }
    Ok(())
}

#[apply(case)]
fn only_the_start_of_an_own_allocation_can_be_freed(on: &Fixture) -> Outcome {
    let (memory, local) = (on.alloc(64)?, 0u64);
    let on_stack = Memory { address: (&raw const local).addr(), ..memory };
    let global = on.load("basic")?.global(on.device, "primes")?;
    for wrong in [memory.range(1, 1), on_stack, Memory::zeroed(8), global] {
        on.context.free(wrong).refused(OL_ERRC_NOT_FOUND);
    }
    on.other_context()?.context.free(memory).refused(OL_ERRC_NOT_FOUND);
    Ok(on.context.free(memory)?)
}

#[apply(case)]
fn any_address_in_an_allocation_describes_it(on: &Fixture) -> Outcome {
    for kind in ALLOCATION_TYPES {
        let memory = on.alloc_as(kind, 1000)?;
        for offset in [0, 500, 999] {
            let allocation = Allocation(on.context, memory.range(offset, 1));
            assert_eq!(allocation.info::<usize>(OL_MEM_INFO_BASE)?, memory.address);
            assert_eq!(allocation.info::<usize>(OL_MEM_INFO_SIZE)?, 1000);
            assert_eq!(allocation.info::<ol_alloc_type_t>(OL_MEM_INFO_TYPE)?, kind);
            if kind != OL_ALLOC_TYPE_HOST {
                assert_eq!(allocation.info::<Device>(OL_MEM_INFO_DEVICE)?, on.device);
            }
        }
    }
    Ok(())
}

#[apply(case)]
fn host_memory_has_no_device(on: &Fixture) -> Outcome {
    let allocation = Allocation(on.context, on.alloc_as(OL_ALLOC_TYPE_HOST, 8)?);
    assert_eq!(allocation.info_size(OL_MEM_INFO_DEVICE)?, size_of::<Device>());
    allocation.info::<Device>(OL_MEM_INFO_DEVICE).refused(OL_ERRC_INVALID_ARGUMENT);
    Ok(())
}

#[apply(case)]
fn other_addresses_are_not_found_whatever_the_property(on: &Fixture) -> Outcome {
    let (memory, foreign, freed) = (on.alloc(1000)?, on.other_context()?.alloc(8)?, on.alloc(8)?);
    on.context.free(freed)?;
    for wrong in [memory.range(1000, 1), Memory { address: 0x1234, ..memory }, foreign, freed] {
        for property in [OL_MEM_INFO_SIZE, OL_MEM_INFO_FORCE_UINT32] {
            Allocation(on.context, wrong).info_size(property).refused(OL_ERRC_NOT_FOUND);
            Allocation(on.context, wrong).read_info(property, &mut [0; 8]).refused(OL_ERRC_NOT_FOUND);
        }
    }
    Ok(())
}

#[apply(case)]
fn a_range_is_accessible_only_if_it_lies_inside_an_allocation(on: &Fixture) -> Outcome {
    on_threads(3, |thread| {
        let memory = on.alloc_as(ALLOCATION_TYPES[thread], 1000)?;
        for (range, expected) in [
            (memory, true),
            (memory.range(10, 990), true),
            (memory.range(10, 991), false),
            (memory.range(10, usize::MAX), false),
        ] {
            assert_eq!(on.device.can_access(on.context, range)?, expected, "for {range:?} of {memory:?}");
        }
        Ok(())
    })?;
    Ok(())
}

#[apply(case)]
fn accessibility_can_be_asked_with_no_context_and_reads_nothing(on: &Fixture) -> Outcome {
    let plain = on.device.can_access(on.context, Memory::zeroed(8))?;
    assert!(!(plain && on.is_cpu()));
    // A GPU that shares the host's page tables reaches whatever may come to be mapped there.
    let unmapped = Memory { address: 0x1000, size: 8, device: Device::NULL };
    assert!(!on.device.can_access(Context::NULL, unmapped)? || plain);
    assert!(!on.device.can_access(Context::NULL, unmapped.range(0, usize::MAX))?);
    Ok(())
}

#[apply(case)]
fn a_contexts_devices_share_its_host_and_managed_memory(on: &Fixture) -> Outcome {
    let [first, second] = on.two_devices()?;
    for kind in [OL_ALLOC_TYPE_HOST, OL_ALLOC_TYPE_MANAGED] {
        assert!(second.device.can_access(first.context, first.alloc_as(kind, 8)?)?);
    }
    Ok(())
}
