//! The macros that declare the exported functions, and the parameter types that only HSA has.

use std::ffi::c_void;

use bytemuck::{NoUninit, bytes_of};
pub use common::abi::*;
use common::log;

use crate::status::{Code, Result, require};

macro_rules! export {
    ($(#[$note:meta])* fn $name:ident($($parameter:ident: $type:ty),*) -> $result:ty $body:block) => {
        $(#[$note])*
        #[unsafe(no_mangle)]
        #[allow(clippy::missing_safety_doc, reason = "each asks what ROCr's headers ask")]
        #[allow(clippy::too_many_arguments)]
        unsafe extern "C" fn $name($($parameter: $type),*) -> $result $body

        #[cfg(all(versioned, not(test)))]
        std::arch::global_asm!(concat!(".symver ", stringify!($name), ", ", stringify!($name), "@@@ROCR_1"));
    };
}

macro_rules! arguments {
    ($($parameter:ident),*) => {
        || vec![$((stringify!($parameter), $crate::abi::Argument::word($parameter))),*]
    };
}

/// Declares functions that return a status. Their bodies return `status::Result`, and run behind `call::enter`.
macro_rules! entry_points {
    ($($(#[$note:meta])* fn $name:ident($($parameter:ident: $type:ty),* $(,)?) $body:block)*) => {$(
        export! {
            $(#[$note])*
            fn $name($($parameter: $type),*) -> $crate::status::Code {
                $crate::call::enter(stringify!($name), arguments!($($parameter),*), || {
                    $($crate::status::require!(
                        !$crate::abi::Argument::is_missing($parameter),
                        INVALID_ARGUMENT,
                        "{} is null",
                        stringify!($parameter)
                    );)*
                    $body
                })
            }
        }
    )*};
}

/// Declares the operations on signals and queue indices, which return no status and so cannot fail.
macro_rules! operations {
    ($(fn $name:ident($($parameter:ident: $type:ty),* $(,)?) -> $result:ty $body:block)*) => {$(
        export! {
            fn $name($($parameter: $type),*) -> $result {
                $crate::call::operate(stringify!($name), arguments!($($parameter),*), || $body)
            }
        }
    )*};
}

/// Where the value of an attribute goes. The header gives each attribute's type.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Answer(*mut u8);

impl Argument for Answer {
    fn is_missing(self) -> bool {
        self.0.is_null()
    }
}

impl Answer {
    pub fn set<T: NoUninit + Argument>(self, value: T) -> Result {
        log::note("out", || value.word());
        self.set_bytes(bytes_of(&value))
    }

    pub fn set_bytes(self, bytes: &[u8]) -> Result {
        // SAFETY: the caller passed room for the attribute, and `entry_points!` refused null.
        unsafe { self.0.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        Ok(())
    }

    /// Writes a `char[size]`, all of it.
    pub fn set_text(self, text: &str, size: usize) -> Result {
        let mut bytes = text.as_bytes().to_vec();
        bytes.resize(size, 0);
        self.set_bytes(&bytes)
    }
}

/// An array whose length is another parameter.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct List<T>(*const T);

impl<T: Copy> Argument for List<T> {}

impl<T: Copy> List<T> {
    /// ROCr refuses a list with no length, although its header says that one is ignored.
    pub fn get(self, length: usize) -> Result<Vec<T>> {
        let null = self.0.is_null();
        require!(null == (length == 0), INVALID_ARGUMENT, "a list must be null if and only if it is empty");
        // SAFETY: the caller passed `length` entries.
        Ok((0..length).map(|index| unsafe { self.0.add(index).read() }).collect())
    }
}

/// The callback of an `iterate` function.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Visitor(Option<extern "C" fn(Handle, *mut c_void) -> Code>);

impl Argument for Visitor {
    fn is_missing(self) -> bool {
        self.0.is_none()
    }
}

impl Visitor {
    pub fn visit(self, handles: impl IntoIterator<Item = Handle>, data: *mut c_void) -> Result {
        let mut codes = handles.into_iter().filter_map(|handle| Some(self.0?(handle, data)));
        codes.find(|code| *code != 0).map_or(Ok(()), |code| Err(code.into()))
    }
}
