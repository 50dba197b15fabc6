//! The types of the exported functions' parameters, and the macro that declares those functions.
//!
//! Only a C caller can make an `Out`, an `In` or a `Text`, and `cuda.h` obliges it to pass valid memory.

use std::ffi::{CStr, c_char};

use crate::log;

/// A context, stream, event, module, function or link state. It is never an address that can be read.
pub type Handle = u64;
/// A device address, or a host address that a copy or a host function uses.
pub type Address = u64;

/// Declares exported functions. Their bodies return `status::Result`, and run behind `call::enter`.
macro_rules! entry_points {
    ($($(#[$note:meta])* fn $name:ident($($parameter:ident: $type:ty),* $(,)?) $body:block)*) => {$(
        $(#[$note])*
        #[unsafe(no_mangle)]
        #[allow(non_snake_case, clippy::too_many_arguments)]
        unsafe extern "C" fn $name($($parameter: $type),*) -> $crate::status::Code {
            let arguments = || vec![$((stringify!($parameter), $crate::abi::Argument::word($parameter))),*];
            $crate::call::enter(stringify!($name), arguments, || {
                $($crate::status::require!(
                    !$crate::abi::Argument::is_missing($parameter),
                    INVALID_VALUE,
                    "{} is null",
                    stringify!($parameter)
                );)*
                $body
            })
        }
    )*};
}

pub trait Argument: Copy {
    /// What the log shows.
    fn word(self) -> Option<i128> {
        None
    }

    fn is_missing(self) -> bool {
        false
    }
}

macro_rules! integers {
    ($($type:ty),*) => {$(
        impl Argument for $type {
            fn word(self) -> Option<i128> {
                Some(self as i128)
            }
        }
    )*};
}

integers!(u8, u16, u32, i32, u64, usize);

impl Argument for f32 {}
impl Argument for [u8; 16] {}
impl<T> Argument for *mut T {}

/// Where a result goes.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Out<T>(*mut T);

impl<T: Argument> Argument for Out<T> {
    fn is_missing(self) -> bool {
        self.0.is_null()
    }
}

impl<T: Argument> Out<T> {
    pub fn set(self, value: T) -> crate::status::Result {
        log::note("out", || value.word());
        // SAFETY: the caller passed room for a `T`, and `entry_points!` refused null.
        unsafe { self.0.write_unaligned(value) };
        Ok(())
    }
}

/// Where a result goes, if the caller wants it.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct OptionalOut<T>(*mut T);

impl<T: Argument> Argument for OptionalOut<T> {}

impl<T: Argument> OptionalOut<T> {
    pub fn set(self, value: T) -> crate::status::Result {
        if self.0.is_null() { Ok(()) } else { Out(self.0).set(value) }
    }
}

/// A structure that the caller filled in.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct In<T>(*const T);

impl<T: Copy> Argument for In<T> {
    fn is_missing(self) -> bool {
        self.0.is_null()
    }
}

impl<T: Copy> In<T> {
    pub fn get(self) -> T {
        // SAFETY: the caller passed a `T`, and `entry_points!` refused null.
        unsafe { self.0.read() }
    }
}

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Text(*const c_char);

impl Argument for Text {
    fn is_missing(self) -> bool {
        self.0.is_null()
    }
}

impl Text {
    pub fn get(self) -> String {
        // SAFETY: the caller passed a C string, and `entry_points!` refused null.
        unsafe { CStr::from_ptr(self.0) }.to_string_lossy().into_owned()
    }
}

/// Writes as much of `text` as fits, and a terminator. Returns the bytes of text written.
///
/// # Safety
/// `buffer` must have room for `size` bytes.
pub unsafe fn write_text(buffer: *mut u8, size: usize, text: &str) -> usize {
    let Some(room) = size.checked_sub(1) else { return 0 };
    let length = text.len().min(room);
    // SAFETY: `length + 1 <= size`.
    unsafe {
        buffer.copy_from_nonoverlapping(text.as_ptr(), length);
        buffer.add(length).write(0);
    }
    length
}
