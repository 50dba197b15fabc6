use std::ptr;

use offload_api_tests::*;

#[apply(case)]
fn equal_errors_share_a_record_that_outlives_the_library() -> Outcome {
    // SAFETY: the argument is a handle.
    let fail = || unsafe { OL.olSyncQueue(ptr::null_mut()) };
    // SAFETY: the record comes from the library.
    let read = |record| unsafe { check("olSyncQueue", record) }.refused(OL_ERRC_INVALID_NULL_HANDLE);
    init()?;
    let record = fail();
    let error = read(record);
    assert_eq!(fail(), record);
    shut_down()?;
    assert_eq!(read(record), error);
    Ok(())
}

#[apply(case)]
fn a_generated_check_quotes_its_condition(on: &Fixture) -> Outcome {
    let error = on.alloc(0).refused(OL_ERRC_INVALID_SIZE);
    assert!(error.details.starts_with("validation failure: Size == 0"), "{error}");
    Ok(())
}

#[apply(case)]
fn conditions_come_before_null_handles_and_those_before_null_pointers(on: &Fixture) -> Outcome {
    // SAFETY: the only pointer is null.
    let alloc = |context: Context, size| unsafe {
        ol!(olMemAlloc(context.raw(), on.device.raw(), OL_ALLOC_TYPE_DEVICE, size, ptr::null_mut()))
    };
    alloc(Context::NULL, 0).refused(OL_ERRC_INVALID_SIZE);
    alloc(Context::NULL, 1).refused(OL_ERRC_INVALID_NULL_HANDLE);
    alloc(Context(1), 1).refused(OL_ERRC_INVALID_NULL_POINTER);
    Ok(())
}
