use offload_api_tests::*;

#[apply(case)]
fn a_pattern_of_any_length_repeats_over_exactly_its_range(on: &Fixture) -> Outcome {
    for length in [1, 2, 3, 4, 8, 16, 17, 1000] {
        for (offset, repeats) in [(0, 0), (0, 1), (1, 3), (4, 1027)] {
            let expected = [vec![0; offset], sample(length).repeat(repeats), vec![0; 5]].concat();
            let memory = on.upload(&vec![0u8; expected.len()])?;
            on.queue.fill(memory.range(offset, length * repeats), &sample(length))?;
            on.queue.sync()?;
            assert!(memory.read::<u8>()? == expected, "{repeats} times {length} bytes at {offset}");
        }
    }
    Ok(())
}

#[apply(case)]
fn a_fill_starts_at_any_alignment_in_any_kind_of_memory(on: &Fixture) -> Outcome {
    const SLOT: usize = 128;
    let shapes = [1, 2, 3, 4, 6, 8, 12, 16].into_iter().flat_map(|length| (0..8).map(move |at| (length, at)));
    for kind in ALLOCATION_TYPES {
        let mut expected = vec![0; 64 * SLOT];
        let memory = on.alloc_as(kind, expected.len())?;
        memory.write(&expected)?;
        for (slot, (length, offset)) in shapes.clone().enumerate() {
            let (start, bytes) = (slot * SLOT + offset, sample(length).repeat(7));
            on.queue.fill(memory.range(start, bytes.len()), &sample(length))?;
            expected[start..][..bytes.len()].copy_from_slice(&bytes);
        }
        on.queue.sync()?;
        for ((found, expected), shape) in
            memory.read::<u8>()?.chunks(SLOT).zip(expected.chunks(SLOT)).zip(shapes.clone())
        {
            assert_eq!(found, expected, "for length and offset {shape:?} in type {kind}");
        }
    }
    Ok(())
}

#[apply(case)]
fn a_large_fill_arrives_whole(on: &Fixture) -> Outcome {
    let memory = on.alloc(15 << 20)?;
    for pattern in [sample(3), vec![7; 8], sample(4).repeat(4), sample(3 << 20)] {
        on.queue.fill(memory, &pattern)?;
        on.queue.sync()?;
        assert!(
            memory.read::<u8>()? == pattern.repeat(memory.size / pattern.len()),
            "{} bytes",
            pattern.len()
        );
    }
    Ok(())
}

#[apply(case)]
fn a_fill_waits_its_turn_with_the_pattern_it_was_given(on: &Fixture) -> Outcome {
    for length in [1, 2, 4, 16, 17, 1000] {
        let (memory, before) = (on.upload(&vec![0u8; 3 * length])?, on.pinned(3 * length)?);
        let gate = on.queue.gate()?;
        on.queue.copy(before, memory)?;
        // A long pattern is allowed to wait for the queue.
        gate.open_soon();
        on.queue.fill(memory, &sample(length))?;
        on.queue.sync()?;
        assert_eq!(before.read::<u8>()?, vec![0; 3 * length]);
        assert_eq!(memory.read::<u8>()?, sample(length).repeat(3));
    }
    Ok(())
}

#[apply(case)]
fn a_short_pattern_does_not_wait_for_the_queue(on: &Fixture) -> Outcome {
    let memory = on.alloc_as(OL_ALLOC_TYPE_MANAGED, 12)?;
    let gate = on.queue.gate()?;
    for (index, length) in [1, 2, 4].into_iter().enumerate() {
        on.queue.fill(memory.word(index), &sample(length))?;
    }
    gate.open();
    on.queue.sync()?;
    assert_eq!(memory.read::<u8>()?, [1, 1, 1, 1, 1, 2, 1, 2, 1, 2, 3, 4]);
    Ok(())
}

#[apply(case)]
fn the_pattern_must_divide_the_range(on: &Fixture) -> Outcome {
    let memory = on.alloc(10)?;
    for length in [0, 3, 4, 20] {
        on.queue.fill(memory, &sample(length)).refused(OL_ERRC_INVALID_SIZE);
    }
    on.queue.fill(memory.range(0, 0), &[]).refused(OL_ERRC_INVALID_SIZE);
    Ok(())
}

#[apply(case)]
fn a_fill_past_an_allocation_or_global_is_refused_with_the_numbers(on: &Fixture) -> Outcome {
    let (memory, global) = (on.upload(&sample(1000))?, on.load("basic")?.global(on.device, "primes")?);
    on.queue.fill(memory.range(900, 123), &[0]).refused(OL_ERRC_INVALID_SIZE).mentions(&["1000", "123"]);
    on.queue.fill(memory.range(1, usize::MAX), &[0]).refused(OL_ERRC_INVALID_SIZE);
    on.queue.fill(global.range(0, 17), &[0]).refused(OL_ERRC_INVALID_SIZE).mentions(&["16", "17"]);
    on.queue.sync()?;
    assert_eq!(memory.read::<u8>()?, sample(1000));
    Ok(())
}

#[apply(case)]
fn a_fill_of_freed_memory_is_refused(on: &Fixture) -> Outcome {
    let freed = on.alloc(64)?;
    on.context.free(freed)?;
    on.queue.fill(freed, &[0]).refused(OL_ERRC_INVALID_ARGUMENT);
    Ok(())
}
