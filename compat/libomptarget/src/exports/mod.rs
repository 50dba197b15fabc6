//! The C entry points, each listed in `exports.map`.
//!
//! An `unsafe` one asks of its caller what OpenMP or the compilers' ABI asks; that is all that its `unsafe` blocks
//! rely on.

#![allow(clippy::missing_safety_doc, reason = "stated once, above")]

mod constructs;
mod copies;
mod cuda_source;
mod devices;
mod interop;
mod memory;
mod record;
mod registration;

use std::ffi::c_int;

pub use self::devices::lasting;
use crate::error::Result;
use crate::report;

const SUCCESS: c_int = 0;
const FAILURE: c_int = -1;

/// For a routine that can return failure: says what went wrong, and gives `failure`.
#[inline]
fn or_report<T>(routine: &str, device: c_int, failure: T, work: impl FnOnce() -> Result<T>) -> T {
    work().unwrap_or_else(|error| {
        report::error(format_args!("{routine} on device {device}: {error}"));
        failure
    })
}
