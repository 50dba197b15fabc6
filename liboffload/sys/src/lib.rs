//! The liboffload C API, declared for Rust under its C names. `docs/api.md` is the reference.
//!
//! Handles and enums are newtypes over integers, so any value that C passes is a valid one. The crate
//! links nothing: the library that defines these functions uses it too.

#![no_std]
#![allow(non_camel_case_types)]

#[macro_use]
mod macros;
mod generated;

pub use generated::*;

/// What every function returns: [`OL_SUCCESS`], or an error record that the library owns.
pub type ol_result_t = *const ol_error_struct_t;

pub const OL_SUCCESS: ol_result_t = core::ptr::null();
