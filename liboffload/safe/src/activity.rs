//! Hearing of every load, allocation, copy, fill, launch and wait. None of this needs a running [`Library`](crate::Library).

use std::ffi::c_void;

use offload_sys::*;
pub use offload_sys::{ol_activity_kind_t as Kind, ol_activity_phase_t as Phase, ol_activity_t as Record};

use crate::Result;
use crate::error::{check, output};

/// Dropping it unsubscribes.
pub struct Subscriber(ol_subscriber_handle_t);

impl Subscriber {
    /// `listener` gets both records of each activity from now on, on any thread. If it panics, the process aborts.
    pub fn new<F: Fn(&Record) + Sync>(listener: &'static F) -> Result<Self> {
        /// # Safety
        /// `record` is valid for this call, and `listener` points to an `F` that this thread may call.
        unsafe extern "C" fn hear<F: Fn(&Record)>(record: *const Record, listener: *mut c_void) {
            // SAFETY: the reference given below, and a record that is valid for this call.
            unsafe { (*listener.cast::<F>())(&*record) }
        }
        let data = std::ptr::from_ref(listener).cast_mut().cast();
        // SAFETY: the function takes that reference, which lives for ever.
        unsafe { output(|subscriber| olSubscribe(Some(hear::<F>), data, subscriber)) }.map(Self)
    }
}

impl Drop for Subscriber {
    fn drop(&mut self) {
        // SAFETY: it takes only a handle.
        unsafe { olUnsubscribe(self.0) };
    }
}

/// Delivers the ends of all queued work that is done; with `wait`, of all that has been submitted.
pub fn flush(wait: bool) -> Result<()> {
    // SAFETY: it takes no pointers.
    unsafe { check(olFlushActivities(wait)) }
}

/// Marks this thread's activities from now on, and returns the mark until now.
pub fn set_correlation_id(id: u64) -> u64 {
    // SAFETY: the only pointer is the output, and nothing else could make it fail.
    unsafe { output(|previous| olSetCorrelationId(id, previous)) }.unwrap_or_default()
}

/// This thread's mark, for work that it passes to another.
pub fn correlation_id() -> u64 {
    let id = set_correlation_id(0);
    set_correlation_id(id);
    id
}

/// The time by the records' clock, in nanoseconds.
pub fn timestamp() -> u64 {
    // SAFETY: as above.
    unsafe { output(|time| olGetTimestamp(time)) }.unwrap_or_default()
}
