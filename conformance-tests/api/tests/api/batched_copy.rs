use offload_api_tests::*;

#[apply(case)]
fn a_batch_reaches_allocations_of_every_size_and_globals(on: &Fixture) -> Outcome {
    for queue in [BLOCKING, on.queue] {
        let primes = on.load("basic")?.global(on.device, "primes")?;
        let places = [on.alloc(1)?, on.alloc(70_001)?, primes, on.alloc(64)?.range(3, 0), on.alloc(64)?];
        let results = places.map(|place| (Memory::zeroed(place.size), place));
        queue.copy_batch(&places.map(|place| (place, Memory::host(&sample(place.size)))))?;
        queue.copy_batch(&results)?;
        on.queue.sync()?;
        for (result, _) in results {
            assert!(result.read::<u8>()? == sample(result.size), "{result:?} on {queue:?}");
        }
        queue.copy_batch(&[])?;
    }
    Ok(())
}

#[apply(case)]
fn each_copy_of_a_batch_sees_the_one_before(on: &Fixture) -> Outcome {
    for queue in [BLOCKING, on.queue] {
        let (first, second, third) = (on.upload(&sample(8))?, on.upload(&[0u8; 8])?, on.upload(&[0u8; 8])?);
        queue.copy_batch(&[(second, first), (third, second)])?;
        on.queue.sync()?;
        assert_eq!(third.read::<u8>()?, sample(8));
    }
    Ok(())
}

/// The bad copy lies in the slab of the good one, which has just been looked up.
#[apply(case)]
fn a_batch_stops_at_its_first_bad_copy_and_names_it(on: &Fixture) -> Outcome {
    let (good, freed) = (on.upload(&sample(40))?, on.alloc(40)?);
    on.context.free(freed)?;
    let null = Memory { address: 0, ..good };
    for queue in [BLOCKING, on.queue] {
        for (bad, code) in [
            (good.range(1, 40), OL_ERRC_INVALID_SIZE),
            (good.range(40, 1), OL_ERRC_INVALID_SIZE),
            (freed, OL_ERRC_INVALID_ARGUMENT),
            (null, OL_ERRC_INVALID_NULL_POINTER),
        ] {
            let batch = [good, bad, good].map(|source| (Memory::zeroed(source.size), source));
            queue.copy_batch(&batch).refused(code).mentions(&["Copies[1]"]);
            on.queue.sync()?;
            assert_eq!((batch[0].0.read::<u8>()?, batch[2].0.read::<u8>()?), (sample(40), vec![0; 40]));
        }
        let to_null = [(Memory::zeroed(40), good), (null.on_host(), good)];
        queue.copy_batch(&to_null).refused(OL_ERRC_INVALID_NULL_POINTER).mentions(&["Copies[1].DstPtr"]);
    }
    Ok(())
}
