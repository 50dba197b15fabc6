//! The C entry points, each listed in `exports.map`.
//!
//! An `unsafe` one asks of its caller what OpenMP or the compilers' ABI asks; that is all that its `unsafe` blocks
//! rely on.

mod constructs;
mod copies;
mod devices;
mod memory;
mod registration;

use std::ffi::c_int;

use crate::device::Started;
use crate::error::Result;
use crate::report;

const SUCCESS: c_int = 0;
const FAILURE: c_int = -1;

/// The device that a routine's argument means, ready for use; `None` for the host.
#[inline]
fn device(number: c_int) -> Result<Option<&'static Started>> {
    crate::devices::numbered(number.into())?.map(|device| device.ready()).transpose()
}

/// For a routine that can return failure: says what went wrong, and gives `failure`.
#[inline]
fn or_report<T>(routine: &str, device: c_int, failure: T, work: impl FnOnce() -> Result<T>) -> T {
    work().unwrap_or_else(|error| {
        report::error(format_args!("{routine} on device {device}: {error}"));
        failure
    })
}
