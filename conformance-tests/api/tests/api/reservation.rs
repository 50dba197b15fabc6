use std::ffi::c_void;

use offload_api_tests::*;

const UNIT: usize = 2 << 20;
/// Far from where loaders and drivers put things.
const QUIET: usize = 0x2100_0000_0000;

fn reserve(on: &Fixture, address: usize, size: usize) -> Result<usize> {
    let mut start = std::ptr::null_mut();
    // SAFETY: the address is only a number, and the output has room.
    unsafe {
        ol!(olMemReserve(on.context.raw(), on.device.raw(), address as *mut c_void, size, &mut start))
    }?;
    Ok(start.addr())
}

fn alloc_at(on: &Fixture, address: usize, size: usize) -> Result<Memory> {
    // SAFETY: the address is only a number.
    unsafe { ol!(olMemAllocAt(on.context.raw(), on.device.raw(), address as *mut c_void, size)) }?;
    Ok(Memory { address, size, device: on.device })
}

/// A device that cannot reserve must say so.
fn skip_unless_it_reserves(on: &Fixture) {
    if on.is_amd() || on.is_remote() {
        reserve(on, 0, UNIT).refused(OL_ERRC_UNSUPPORTED);
        skip("the device does not reserve addresses");
    }
}

#[apply(case)]
fn allocations_stay_in_the_range_and_reuse_it(on: &Fixture) -> Outcome {
    skip_unless_it_reserves(on);
    let start = reserve(on, 0, 7 * UNIT + 1)?;
    for size in [1, 5 * UNIT, 6 * UNIT, 8 * UNIT, 1000] {
        let memory = on.alloc(size)?;
        assert!(start <= memory.address && memory.address + size <= start + 8 * UNIT, "{memory:?}");
        memory.range(size - 1, 1).write(&[7_u8])?;
        assert_eq!(memory.range(size - 1, 1).read::<u8>()?, [7]);
        on.context.free(memory)?;
    }
    on.alloc(8 * UNIT + 1).refused(OL_ERRC_OUT_OF_RESOURCES).mentions(&["16777216 bytes that are reserved"]);
    Ok(())
}

#[apply(case)]
fn a_kernel_finds_memory_at_a_chosen_address(on: &Fixture) -> Outcome {
    skip_unless_it_reserves(on);
    assert_eq!(reserve(on, QUIET, 4 * UNIT)?, QUIET);
    for value in [41_u32, 42] {
        let memory = alloc_at(on, QUIET + UNIT + 20, 4)?;
        on.kernel("store")?.pointer(memory).value(value).on(BLOCKING)?;
        on.assert_computed(memory, &[value]);
        alloc_at(on, QUIET + UNIT, 4).refused(OL_ERRC_OUT_OF_RESOURCES).mentions(&["taken"]);
        on.context.free(memory)?;
    }
    Ok(())
}

#[apply(case)]
fn a_range_is_taken_until_its_context_is_destroyed(on: &Fixture) -> Outcome {
    skip_unless_it_reserves(on);
    let first = on.other_context()?;
    reserve(&first, QUIET, 2 * UNIT)?;
    first.alloc(8)?;
    reserve(on, QUIET + UNIT, UNIT).refused(OL_ERRC_OUT_OF_RESOURCES).mentions(&["taken"]);
    first.context.destroy()?;
    assert_eq!(reserve(on, QUIET, UNIT)?, QUIET);
    Ok(())
}

#[apply(case)]
fn wrong_ranges_are_refused(on: &Fixture) -> Outcome {
    alloc_at(on, QUIET, 8).refused(OL_ERRC_UNSUPPORTED);
    skip_unless_it_reserves(on);
    reserve(on, QUIET + 4096, UNIT).refused(OL_ERRC_INVALID_ARGUMENT);
    reserve(on, 0, 0).refused(OL_ERRC_INVALID_SIZE);
    reserve(on, 0, usize::MAX).refused(OL_ERRC_OUT_OF_RESOURCES);
    let start = reserve(on, 0, UNIT)?;
    reserve(on, 0, UNIT).refused(OL_ERRC_INVALID_ARGUMENT);
    for (address, size) in [(start - 1, 8), (start + UNIT - 4, 8), (start, usize::MAX)] {
        alloc_at(on, address, size).refused(OL_ERRC_INVALID_ARGUMENT);
    }
    Ok(())
}
