//! One method per entry point.
//!
//! Handles are plain copies that own nothing, so a case can go on using one that it destroyed. The library
//! promises to look handles up rather than follow them, so no handle makes a call unsound.

mod context;
mod device;
mod event;
mod image;
mod info;
mod launch;
mod memory;
mod program;
mod queue;
mod result;
mod subscriber;
mod unloaded;

use std::ffi::c_void;
use std::ptr;

use bytemuck::{Pod, Zeroable};

pub use self::context::InitialValue;
pub use self::image::{Format, Image, image, image_as};
pub use self::info::{Allocation, Info};
pub use self::launch::Launch;
pub use self::memory::Memory;
use self::result::value_output;
pub use self::result::{Error, Refusal, Result, UNTOUCHED, check, output};
pub use self::subscriber::{Heard, Log, flush_activities, set_correlation_id, timestamp};
pub use self::unloaded::{ImageSymbol, Unloaded};
use crate::ol;
use crate::sys::*;

macro_rules! handles {
    ($($name:ident: $raw:ty,)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
        #[repr(transparent)]
        pub struct $name(pub usize);

        impl $name {
            pub const NULL: Self = Self(0);

            pub fn raw(self) -> $raw {
                ptr::without_provenance_mut(self.0)
            }
        }
    )*};
}

handles! {
    Platform: ol_platform_handle_t,
    Device: ol_device_handle_t,
    Context: ol_context_handle_t,
    Queue: ol_queue_handle_t,
    Event: ol_event_handle_t,
    Program: ol_program_handle_t,
    Symbol: ol_symbol_handle_t,
    Subscriber: ol_subscriber_handle_t,
}

/// The queue of a copy or launch that is done when the call returns.
pub const BLOCKING: Queue = Queue::NULL;

pub fn init() -> Result {
    // SAFETY: the argument is optional.
    unsafe { ol!(olInit(ptr::null())) }
}

/// Starts the library with the back end under test and the host's alone, so that no other driver loads.
pub fn init_for_test() -> Result {
    let backend = crate::harness::Target::current().platform;
    let arguments =
        ol_init_args_t { Size: size_of::<ol_init_args_t>(), NumPlatforms: 1, Platforms: &backend };
    // SAFETY: the list has one element.
    unsafe { ol!(olInit(&arguments)) }
}

pub fn shut_down() -> Result {
    // SAFETY: there are no arguments.
    unsafe { ol!(olShutDown()) }
}

pub fn keep_alive_at_exit() -> Result {
    // SAFETY: there are no arguments.
    unsafe { ol!(olKeepAliveAtExit()) }
}

/// The callback of every `olIterate*`: hands the handle to the closure that `visitor` points to.
///
/// # Safety
/// `visitor` points to an `F` that nothing else is using.
unsafe extern "C" fn forward<Raw, F: FnMut(usize) -> bool>(handle: *mut Raw, visitor: *mut c_void) -> bool {
    // SAFETY: `iterate` passes an `F` that it holds exclusively.
    unsafe { (*visitor.cast::<F>())(handle.addr()) }
}

type Callback<Raw> = Option<unsafe extern "C" fn(*mut Raw, *mut c_void) -> bool>;

/// Gives `call` a callback and user data that, until it returns, forward to `visitor`.
fn iterate<Raw, F: FnMut(usize) -> bool>(
    mut visitor: F,
    call: impl FnOnce(Callback<Raw>, *mut c_void) -> Result,
) -> Result {
    call(Some(forward::<Raw, F>), (&raw mut visitor).cast())
}

/// The first `limit` things that `walk` visits, and any that it wrongly visits after being told to stop.
pub fn visited<T>(limit: usize, walk: impl FnOnce(&mut dyn FnMut(T) -> bool) -> Result) -> Result<Vec<T>> {
    let mut seen = Vec::new();
    walk(&mut |item| {
        seen.push(item);
        seen.len() < limit
    })?;
    Ok(seen)
}

/// Ruins an input that the library must have copied, so that every case would notice if it had not.
fn overwrite<T: Copy>(input: &mut [T], junk: T) {
    input.fill(junk);
    std::hint::black_box(input);
}
