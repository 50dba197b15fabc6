//! One function per entry point, named after it.
//!
//! The generated caller has made the spec's checks, and stores an `Ok` value in the output parameter. An
//! `unsafe` function here asks of its caller just what the entry point's documentation asks of the C program.

#![allow(clippy::missing_safety_doc, reason = "stated once, above")]

mod context;
mod device;
mod guards;
mod image;
mod kernel;
mod memory;
mod platform;
mod program;
mod queue;
mod subscriber;
mod transfer;

pub use context::*;
pub use device::*;
pub use guards::*;
pub use image::*;
pub use kernel::*;
pub use memory::*;
use offload_sys::ol_errc_t;
pub use platform::*;
pub use program::*;
pub use queue::*;
pub use subscriber::*;
pub use transfer::*;

use crate::{Error, Result};

fn no_native_handle(object: &str) -> Error {
    Error::new(ol_errc_t::UNSUPPORTED, format_args!("the {object} has no native handle"))
}

/// Reads a struct that begins with its own size, which a caller built against a later header may have grown.
///
/// # Safety
/// `pointer` is readable for as many bytes as its first word says.
unsafe fn sized_struct<'a, T>(pointer: *const T, name: &str) -> Result<&'a T> {
    // SAFETY: as promised; the whole struct is borrowed only once it is known to be there.
    unsafe {
        if pointer.cast::<usize>().read() < size_of::<T>() {
            let condition = format!("{name}->Size < sizeof(*{name})");
            return Err(Error::validation(ol_errc_t::INVALID_SIZE, condition));
        }
        Ok(&*pointer)
    }
}
