//! Formats a call's arguments for `OFFLOAD_TRACE`.
//!
//! Calls are traced even when their arguments are wrong, so what cannot be read is shown as an address.
//!
//! # Safety
//! Every unsafe function here has the contract of the C API: a pointer is null or points to what the
//! function says it does, and so are the pointers inside that. Alignment does not matter.

#![allow(clippy::missing_safety_doc, reason = "stated once, above")]

use std::ffi::{CStr, c_char, c_void};
use std::{fmt, slice};

/// Longer arrays are cut short, to keep a call on one readable line.
const MAX_ELEMENTS: usize = 16;

/// A value that can appear in a trace.
pub trait Show: Copy {
    unsafe fn show(self) -> String;
}

/// The name of a query, which decides the type of its answer.
pub trait Property {
    /// `answer` holds the `size` bytes that the query wrote.
    unsafe fn show_answer(self, answer: *const c_void, size: usize) -> String;
}

macro_rules! show_as_debug {
    ($($ty:ty),* $(,)?) => {$(
        impl Show for $ty {
            unsafe fn show(self) -> String {
                format!("{self:?}")
            }
        }
    )*};
}
pub(crate) use show_as_debug;

show_as_debug!(bool, u32, u64, usize, f32);

impl<T> Show for *const T {
    unsafe fn show(self) -> String {
        address(self)
    }
}

impl<T> Show for *mut T {
    unsafe fn show(self) -> String {
        address(self)
    }
}

/// A callback.
impl<F: Copy + fmt::Pointer> Show for Option<F> {
    unsafe fn show(self) -> String {
        self.map_or_else(|| "NULL".into(), |function| format!("{function:p}"))
    }
}

/// Builds `.Name = value, ...` for the parameters of a call or the fields of a struct.
#[derive(Default)]
pub struct Fields(Vec<String>);

impl Fields {
    pub unsafe fn value(self, name: &str, value: impl Show) -> Self {
        // SAFETY: the module's contract.
        self.push(name, unsafe { value.show() })
    }

    pub unsafe fn string(self, name: &str, start: *const c_char) -> Self {
        // SAFETY: a string that is not null ends with a NUL.
        self.follow(name, start, true, || quoted(unsafe { CStr::from_ptr(start) }.to_bytes()))
    }

    pub unsafe fn pointee<T: Show>(self, name: &str, pointer: *const T) -> Self {
        // SAFETY: the module's contract.
        unsafe { self.output(name, pointer, true) }
    }

    /// A pointee that holds a value only if `written`.
    pub unsafe fn output<T: Show>(self, name: &str, pointer: *const T, written: bool) -> Self {
        // SAFETY: read only when it is written and not null.
        self.follow(name, pointer, written, || unsafe { pointer.read_unaligned().show() })
    }

    /// A struct that begins with its size, and may be shorter than `T`.
    pub unsafe fn sized<T: Show>(self, name: &str, pointer: *const T) -> Self {
        // SAFETY: the size is always there, and says whether the rest is.
        self.follow(name, pointer, true, || unsafe {
            match pointer.cast::<usize>().read_unaligned() {
                size if size < size_of::<T>() => format!("{{.Size = {size}}}"),
                _ => pointer.read_unaligned().show(),
            }
        })
    }

    pub unsafe fn array<T: Show>(self, name: &str, start: *const T, len: usize) -> Self {
        let possible = len <= isize::MAX as usize / size_of::<T>();
        // SAFETY: there are `len` elements.
        self.follow(name, start, possible, || unsafe { elements(start, len) })
    }

    /// An array that runs up to and including the first element that `is_end`.
    pub unsafe fn list<T: Show>(self, name: &str, start: *const T, is_end: impl Fn(T) -> bool) -> Self {
        // SAFETY: the search stops at the end, and `elements` reads no more than the search did.
        self.follow(name, start, true, || unsafe {
            let end = (0..MAX_ELEMENTS).position(|index| is_end(start.add(index).read_unaligned()));
            elements(start, end.unwrap_or(MAX_ELEMENTS) + 1)
        })
    }

    /// The buffer of a query, into which it wrote `size` bytes if it succeeded.
    pub unsafe fn answer(
        self,
        name: &str,
        buffer: *const c_void,
        of: impl Property,
        size: Option<usize>,
    ) -> Self {
        // SAFETY: the query wrote that many bytes.
        self.follow(name, buffer, size.is_some(), || unsafe { of.show_answer(buffer, size.unwrap_or(0)) })
    }

    pub fn finish(self) -> String {
        self.0.join(", ")
    }

    pub fn braced(self) -> String {
        format!("{{{}}}", self.finish())
    }

    /// Shows an address, and what `read` finds there if it is readable and not null.
    fn follow<T>(self, name: &str, pointer: *const T, readable: bool, read: impl FnOnce() -> String) -> Self {
        let at = address(pointer);
        self.push(name, if readable && !pointer.is_null() { format!("{at} ({})", read()) } else { at })
    }

    fn push(mut self, name: &str, value: String) -> Self {
        self.0.push(format!(".{name} = {value}"));
        self
    }
}

/// An answer that is one `T`.
pub unsafe fn one<T: Show>(answer: *const c_void, size: usize) -> String {
    if size < size_of::<T>() {
        return format!("{size} bytes");
    }
    // SAFETY: there is room for a `T`.
    unsafe { answer.cast::<T>().read_unaligned().show() }
}

/// An answer that is an array of `T`.
pub unsafe fn many<T: Show>(answer: *const c_void, size: usize) -> String {
    // SAFETY: that many elements fit in `size` bytes.
    unsafe { elements(answer.cast::<T>(), size / size_of::<T>()) }
}

/// An answer that is a string, whose `size` counts the NUL.
pub unsafe fn text(answer: *const c_void, size: usize) -> String {
    // SAFETY: this is less than `size` bytes.
    quoted(unsafe { slice::from_raw_parts(answer.cast(), size.saturating_sub(1)) })
}

unsafe fn elements<T: Show>(start: *const T, len: usize) -> String {
    // SAFETY: each index is below `len`.
    let element = |index| unsafe { start.add(index).read_unaligned().show() };
    let shown: Vec<String> = (0..len.min(MAX_ELEMENTS)).map(element).collect();
    format!("{{{}{}}}", shown.join(", "), if len > MAX_ELEMENTS { ", ..." } else { "" })
}

fn address<T>(pointer: *const T) -> String {
    if pointer.is_null() { "NULL".into() } else { format!("{pointer:p}") }
}

fn quoted(bytes: &[u8]) -> String {
    format!("\"{}\"", bytes.escape_ascii())
}

#[cfg(test)]
mod tests {
    use std::ptr;

    use offload_sys::*;

    use super::*;

    /// What one field shows in parentheses after its address.
    fn pointee(fields: Fields) -> Option<String> {
        fields.finish().split_once(" (").map(|(_, rest)| rest.trim_end_matches(')').to_owned())
    }

    #[test]
    fn values_go_by_name_and_structs_by_field() {
        // SAFETY: none of these holds a pointer.
        let fields = unsafe {
            Fields::default()
                .value("Type", ol_alloc_type_t::MANAGED)
                .value("Flags", ol_mem_migration_flags_t(0x12))
                .value("Grid", ol_dimensions_t { x: 1, y: 2, z: 3 })
        };
        assert_eq!(
            fields.finish(),
            ".Type = OL_ALLOC_TYPE_MANAGED, .Flags = OL_MEM_MIGRATION_FLAG_DEVICE_TO_HOST | 0x10, \
             .Grid = {.x = 1, .y = 2, .z = 3}"
        );
    }

    #[test]
    fn null_pointers_are_not_followed() {
        // SAFETY: every pointer is null.
        let fields = unsafe {
            Fields::default()
                .string("A", ptr::null())
                .array("B", ptr::null::<u32>(), 3)
                .sized("C", ptr::null::<ol_init_args_t>())
                .list("D", ptr::null::<u32>(), |_| false)
                .output("E", ptr::null::<bool>(), true)
        };
        assert_eq!(fields.finish(), ".A = NULL, .B = NULL, .C = NULL, .D = NULL, .E = NULL");
    }

    #[test]
    fn outputs_are_read_only_once_written() {
        // SAFETY: the pointer is a reference.
        let output = |written| pointee(unsafe { Fields::default().output("Out", &7_u32, written) });
        assert_eq!(output(true).unwrap(), "7");
        assert_eq!(output(false), None);
    }

    #[test]
    fn strings_are_escaped() {
        // SAFETY: the string is a literal.
        let fields = unsafe { Fields::default().string("Name", c"a\"b\n\xff".as_ptr()) };
        assert_eq!(pointee(fields).unwrap(), r#""a\"b\n\xff""#);
    }

    #[test]
    fn arrays_stop_at_their_length_or_the_limit() {
        let numbers: Vec<u32> = (0..20).collect();
        // SAFETY: each length is within `numbers` or impossible.
        let array = |len| pointee(unsafe { Fields::default().array("A", numbers.as_ptr(), len) });
        assert_eq!(array(2).unwrap(), "{0, 1}");
        assert!(array(20).unwrap().ends_with("14, 15, ...}"));
        assert_eq!(array(usize::MAX), None);
    }

    #[test]
    fn lists_stop_at_their_end() {
        // SAFETY: the list has an end.
        let fields = unsafe { Fields::default().list("L", [4_u32, 0, 9].as_ptr(), |each| each == 0) };
        assert_eq!(pointee(fields).unwrap(), "{4, 0}");
    }

    #[test]
    fn a_short_struct_shows_only_its_size() {
        // SAFETY: the struct is as long as it says.
        let fields =
            unsafe { Fields::default().sized("S", ptr::from_ref(&8_usize).cast::<ol_init_args_t>()) };
        assert_eq!(pointee(fields).unwrap(), "{.Size = 8}");
    }

    #[test]
    fn an_answer_stops_where_the_query_did() {
        let buffer = [1, 2, 3].map(ol_device_handle_t);
        let size = Some(2 * size_of::<ol_device_handle_t>());
        // SAFETY: the buffer holds more than `size` bytes of handles.
        let fields = unsafe {
            Fields::default().answer("V", buffer.as_ptr().cast(), ol_context_info_t::DEVICES, size)
        };
        assert_eq!(pointee(fields).unwrap(), "{0x1, 0x2}");
    }
}
