use std::ptr;

use offload_api_tests::*;

const TO_DEVICE: u32 = OL_MEM_MIGRATION_FLAG_HOST_TO_DEVICE;
const TO_HOST: u32 = OL_MEM_MIGRATION_FLAG_DEVICE_TO_HOST;

#[apply(case)]
fn a_hint_keeps_the_data_whether_or_not_it_applies(on: &Fixture) -> Outcome {
    let managed = || on.alloc_as(OL_ALLOC_TYPE_MANAGED, 5000);
    let ranges = [managed()?, managed()?, managed()?, on.alloc(5000)?, Memory::zeroed(5000)];
    ranges.iter().try_for_each(|range| range.write(&sample(5000)))?;
    for flags in [TO_DEVICE, TO_HOST, TO_DEVICE | TO_HOST, 0] {
        on.queue.prefetch(&ranges, flags)?;
        on.queue.prefetch(&[ranges[0].range(0, 0)], flags)?;
        on.queue.sync()?;
        for range in ranges {
            assert_eq!(range.read::<u8>()?, sample(5000));
        }
    }
    Ok(())
}

#[apply(case)]
fn unknown_flags_are_refused(on: &Fixture) -> Outcome {
    for flags in [OL_MEM_MIGRATION_FLAG_LAST, TO_HOST | 1 << 31] {
        on.queue.prefetch(&[on.alloc(8)?], flags).refused(OL_ERRC_INVALID_ENUMERATION);
    }
    Ok(())
}

#[apply(case)]
fn the_arrays_are_checked_first_and_may_be_null_only_if_empty(on: &Fixture) -> Outcome {
    // SAFETY: both arrays are null.
    let prefetch = |queue: Queue, count, flags| unsafe {
        ol!(olMemPrefetch(queue.raw(), count, ptr::null_mut(), ptr::null(), flags))
    };
    prefetch(on.queue, 0, TO_DEVICE)?;
    prefetch(Queue::NULL, 1, u32::MAX).refused(OL_ERRC_INVALID_NULL_POINTER);
    Ok(())
}
