//! The two shapes of question that the C API takes: info queries and iteration.

use std::ffi::c_void;

use offload_sys::ol_result_t;

use crate::Result;
use crate::error::{check, output};

/// # Safety
/// `query` is an info query whose value is a `T`.
pub unsafe fn value<T>(query: impl FnOnce(usize, *mut c_void) -> ol_result_t) -> Result<T> {
    // SAFETY: as promised.
    unsafe { output(|value: *mut T| query(size_of::<T>(), value.cast())) }
}

/// # Safety
/// The closures are the two forms of one info query, whose value is a string.
pub unsafe fn text(
    size: impl FnOnce(*mut usize) -> ol_result_t,
    query: impl FnOnce(usize, *mut c_void) -> ol_result_t,
) -> Result<String> {
    // SAFETY: as promised; the buffer has the size that is passed with it.
    unsafe {
        let mut bytes = vec![0_u8; output(size)?];
        check(query(bytes.len(), bytes.as_mut_ptr().cast()))?;
        bytes.pop();
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}

type Callback<H> = Option<unsafe extern "C" fn(H, *mut c_void) -> bool>;

/// # Safety
/// `iterate` is an iteration entry point, given the callback and its data.
pub unsafe fn collect<H>(iterate: impl FnOnce(Callback<H>, *mut c_void) -> ol_result_t) -> Result<Vec<H>> {
    /// # Safety
    /// `found` is a `Vec<H>` that nothing else is using.
    unsafe extern "C" fn push<H>(handle: H, found: *mut c_void) -> bool {
        // SAFETY: the data is the vector below, which outlives the iteration.
        unsafe { (*found.cast::<Vec<H>>()).push(handle) };
        true
    }
    let mut found = Vec::new();
    // SAFETY: as promised.
    unsafe { check(iterate(Some(push::<H>), (&raw mut found).cast())) }?;
    Ok(found)
}
