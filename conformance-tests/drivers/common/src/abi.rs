//! The types of the exported functions' parameters.
//!
//! Only a C caller can make an `Out`, an `In` or a `Text`, and the vendor's header obliges it to pass valid memory.

use std::ffi::{CStr, c_char};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::log;

/// Stands for an object of the driver's. It is never an address that can be read.
pub type Handle = u64;
/// A device address, or a host address that queued work uses.
pub type Address = u64;

/// A handle is never used twice, so a stale one is always caught.
pub fn new_handle() -> Handle {
    static NEXT: AtomicU64 = AtomicU64::new(0xd0b1_0001_0000);
    NEXT.fetch_add(16, Relaxed)
}

/// The aligned words of `bytes`, any of which may be a pointer.
pub fn words(bytes: &[u8]) -> impl Iterator<Item = Address> {
    bytes.as_chunks().0.iter().copied().map(Address::from_le_bytes)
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

integers!(bool, u8, u16, u32, i32, u64, i64, usize);

impl Argument for f32 {}
impl Argument for [u8; 16] {}
impl<T> Argument for *mut T {}

/// A function that the caller must give.
impl<F: Copy> Argument for Option<F> {
    fn is_missing(self) -> bool {
        self.is_none()
    }
}

/// A function that the caller may leave out.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Optional<F>(pub Option<F>);

impl<F: Copy> Argument for Optional<F> {}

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
