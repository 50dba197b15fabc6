use offload_api_tests::*;

/// Plain host memory, and one allocation of each type.
fn places(on: &Fixture, size: usize) -> Result<Vec<Memory>> {
    ALLOCATION_TYPES
        .into_iter()
        .map(|kind| on.alloc_as(kind, size))
        .chain([Ok(Memory::zeroed(size))])
        .collect()
}

#[apply(case)]
fn bytes_move_between_any_two_kinds_of_memory(on: &Fixture) -> Outcome {
    for (queue, size) in [(BLOCKING, 1), (BLOCKING, 70_001), (on.queue, 1), (on.queue, 70_001)] {
        let (sources, destinations) = (places(on, size)?, places(on, size)?);
        for &from in &sources {
            from.write(&sample(size))?;
            for &to in &destinations {
                to.write(&vec![0u8; size])?;
                queue.copy(to, from)?;
                on.queue.sync()?;
                assert!(to.read::<u8>()? == sample(size), "from {from:?} to {to:?} on {queue:?}");
            }
        }
    }
    Ok(())
}

#[apply(case)]
fn a_large_copy_arrives_whole(on: &Fixture) -> Outcome {
    let data = sample(251).repeat(200_000);
    assert!(on.upload(&data)?.read::<u8>()? == data);
    Ok(())
}

#[apply(case)]
fn a_copy_touches_only_its_range(on: &Fixture) -> Outcome {
    let (to, from) = (on.upload(&[0u8; 6])?, on.upload(&sample(6))?);
    BLOCKING.copy(to.range(1, 3), from.range(3, 3))?;
    for queue in [BLOCKING, on.queue] {
        queue.copy(to.range(0, 0), from.range(0, 0))?;
    }
    on.queue.sync()?;
    assert_eq!(to.read::<u8>()?, [0, 4, 5, 6, 0, 0]);
    Ok(())
}

#[apply(case)]
fn a_host_device_names_host_memory(on: &Fixture) -> Outcome {
    let device = Platform::host()?.devices()?[0];
    let (from, to) = (Memory { device, ..Memory::host(&sample(8)) }, Memory { device, ..Memory::zeroed(8) });
    let between = on.alloc(8)?;
    on.queue.copy(between, from)?;
    on.queue.copy(to, between)?;
    on.queue.sync()?;
    assert_eq!(to.on_host().read::<u8>()?, sample(8));
    Ok(())
}

#[apply(case)]
fn queued_copies_wait_their_turn_even_from_host_to_host(on: &Fixture) -> Outcome {
    let (source, last) = (on.upload(&sample(8))?, on.upload(&[0u8; 8])?);
    let (first, second) = (on.pinned(8)?, on.pinned(8)?);
    let gate = on.queue.gate()?;
    on.queue.copy(first, source)?;
    on.queue.copy(second, first)?;
    on.queue.copy(last, second)?;
    pause();
    assert_eq!(first.read::<u8>()?, [0; 8]);
    gate.open();
    on.queue.sync()?;
    assert_eq!(last.read::<u8>()?, sample(8));
    Ok(())
}

#[apply(case)]
fn bytes_move_between_every_pair_of_devices(on: &Fixture) -> Outcome {
    on.two_devices()?;
    let devices = on.relatives()?;
    let context = Context::over(&devices)?;
    let on_each = |device| Ok(Fixture { device, context, queue: context.queue(device)?, ..*on });
    let sides = devices.into_iter().map(on_each).collect::<Result<Vec<_>>>()?;
    for (from, to) in sides.iter().flat_map(|from| sides.iter().map(move |to| (from, to))) {
        for queue in [BLOCKING, from.queue, to.queue] {
            let copy = to.upload(&[0u8; 100])?;
            queue.copy(copy, from.upload(&sample(100))?)?;
            [from.queue, to.queue].into_iter().try_for_each(Queue::sync)?;
            assert_eq!(copy.read::<u8>()?, sample(100));
        }
    }
    Ok(())
}

#[apply(case)]
fn kernels_and_copies_see_the_same_global(on: &Fixture) -> Outcome {
    let program = on.load("basic")?;
    let (primes, scratch) = (program.global(on.device, "primes")?, on.alloc(16)?);
    on.queue.copy(primes, Memory::host(&[11u32, 13, 17, 19]))?;
    on.launch(program, "read_primes")?.pointer(scratch).on(on.queue)?;
    on.queue.sync()?;
    on.assert_computed(scratch, &[11u32, 13, 17, 19]);

    scratch.write(&[23u32, 29, 31, 37])?;
    on.launch(program, "write_primes")?.pointer(scratch).on(BLOCKING)?;
    on.assert_computed(primes, &[23u32, 29, 31, 37]);
    Ok(())
}

#[apply(case)]
fn a_copy_past_its_allocation_is_refused_with_the_numbers(on: &Fixture) -> Outcome {
    for memory in
        [on.alloc(1000)?, on.alloc_as(OL_ALLOC_TYPE_MANAGED, 1000)?, on.alloc_as(OL_ALLOC_TYPE_HOST, 1000)?]
    {
        memory.write(&sample(1000))?;
        for (queue, beyond) in [(BLOCKING, memory.range(0, 1001)), (on.queue, memory.range(900, 123))] {
            let (host, numbers) = (Memory::zeroed(beyond.size), ["1000", &beyond.size.to_string()]);
            queue.copy(beyond, host).refused(OL_ERRC_INVALID_SIZE).mentions(&numbers);
            queue.copy(host, beyond).refused(OL_ERRC_INVALID_SIZE).mentions(&numbers);
        }
        BLOCKING
            .copy(memory.range(8, usize::MAX), memory.range(16, usize::MAX))
            .refused(OL_ERRC_INVALID_SIZE);
        on.queue.sync()?;
        assert_eq!(memory.read::<u8>()?, sample(1000));
    }
    Ok(())
}

#[apply(case)]
fn a_copy_past_a_global_is_refused_with_the_numbers(on: &Fixture) -> Outcome {
    let beyond = on.load("basic")?.global(on.device, "primes")?.range(0, 17);
    BLOCKING.copy(beyond, Memory::zeroed(17)).refused(OL_ERRC_INVALID_SIZE).mentions(&["16", "17"]);
    on.queue.copy(Memory::zeroed(17), beyond).refused(OL_ERRC_INVALID_SIZE).mentions(&["16", "17"]);
    Ok(())
}

#[apply(case)]
fn a_copy_of_freed_memory_is_refused(on: &Fixture) -> Outcome {
    for size in [64, 1 << 20] {
        let (freed, host) = (on.alloc(size)?, Memory::zeroed(8));
        on.context.free(freed)?;
        for queue in [BLOCKING, on.queue] {
            queue.copy(freed.range(0, 8), host).refused(OL_ERRC_INVALID_ARGUMENT);
            queue.copy(host, freed.range(32, 8)).refused(OL_ERRC_INVALID_ARGUMENT);
        }
    }
    Ok(())
}
