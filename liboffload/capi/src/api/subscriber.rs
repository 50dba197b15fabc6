use std::ffi::c_void;

use offload_sys::*;

use crate::{Result, activity};

pub unsafe fn subscribe(
    callback: unsafe extern "C" fn(*const ol_activity_t, *mut c_void),
    data: *mut c_void,
) -> Result<ol_subscriber_handle_t> {
    // SAFETY: the caller vouches for its callback.
    unsafe { activity::subscribe(callback, data) }
}

pub fn unsubscribe(subscriber: ol_subscriber_handle_t) -> Result<()> {
    activity::unsubscribe(subscriber)
}

pub fn flush_activities(wait: bool) -> Result<()> {
    activity::flush(wait);
    Ok(())
}

pub fn set_correlation_id(id: u64) -> Result<u64> {
    Ok(activity::CORRELATION.replace(id))
}

pub fn get_timestamp() -> Result<u64> {
    Ok(activity::now())
}
