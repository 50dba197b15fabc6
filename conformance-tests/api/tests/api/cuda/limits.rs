use offload_api_tests::*;

use super::driver::{Primary, cu};

const MIB: usize = 1 << 20;
/// `CU_LIMIT_STACK_SIZE` and `CU_LIMIT_MALLOC_HEAP_SIZE`.
const DRIVERS_STACK: u32 = 0;
const DRIVERS_HEAP: u32 = 2;

/// Raises a limit, and asserts that the library and the driver then agree on it.
fn raise(on: &Fixture, limit: ol_device_limit_t, in_driver: u32, value: usize) -> Outcome {
    assert!(on.device.limit(limit)? < value / 4, "the default is too close to tell a change");
    on.device.set_limit(limit, value)?;
    let (_primary, mut actual) = (Primary::enter(on.device)?, 0usize);
    // SAFETY: the output has room.
    unsafe { cu!(cuCtxGetLimit(&raw mut actual, in_driver)) };
    assert!((value..2 * value).contains(&actual), "{actual} for {value}");
    assert_eq!(on.device.limit(limit)?, actual);
    Ok(())
}

#[apply(cuda_case)]
fn a_larger_stack_holds_a_deep_recursion(on: &Fixture) -> Outcome {
    raise(on, OL_DEVICE_LIMIT_STACK_SIZE, DRIVERS_STACK, 8192)?;
    let (recurse, out) = (on.launch(on.load_as("stack", Format::Text)?, "recurse")?, on.alloc(4 * 64)?);
    recurse.threads(1, 64).pointer(out).value(20u32).on(BLOCKING)?;
    on.assert_computed(out, &[210u32; 64]);
    Ok(())
}

#[apply(cuda_case)]
fn a_larger_heap_holds_what_fits_it_and_no_more(on: &Fixture) -> Outcome {
    raise(on, OL_DEVICE_LIMIT_HEAP_SIZE, DRIVERS_HEAP, 128 * MIB)?;
    let (allocate, out) = (on.launch(on.load_as("heap", Format::Text)?, "allocate")?, on.alloc(8)?);
    allocate.clone().pointer(out.word(0)).value(32 * MIB).on(BLOCKING)?;
    allocate.pointer(out.word(1)).value(512 * MIB).on(BLOCKING)?;
    on.assert_computed(out, &[1u32, 0]);
    Ok(())
}

#[apply(cuda_case)]
fn a_stack_that_no_device_has_is_refused_and_changes_nothing(on: &Fixture) -> Outcome {
    let before = on.device.limit(OL_DEVICE_LIMIT_STACK_SIZE)?;
    let result = on.device.set_limit(OL_DEVICE_LIMIT_STACK_SIZE, 1 << 30);
    assert!(matches!(result.code(), Some(OL_ERRC_INVALID_VALUE | OL_ERRC_OUT_OF_RESOURCES)), "{result:?}");
    assert_eq!(on.device.limit(OL_DEVICE_LIMIT_STACK_SIZE)?, before);
    Ok(on.kernel("count")?.on(BLOCKING)?)
}
