//! Results, and the rules that hold for every failure and so are checked on each one.

use std::ffi::{CStr, c_void};
use std::fmt;

use bytemuck::{CheckedBitPattern, Pod};

use crate::sys::{name_of, ol_errc_t, ol_result_t};

pub type Result<T = ()> = std::result::Result<T, Error>;

#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    pub code: ol_errc_t,
    pub details: String,
}

impl Error {
    #[track_caller]
    pub fn mentions(&self, words: &[&str]) {
        for word in words {
            assert!(self.details.contains(word), "{word:?} is missing from {self}");
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", name_of(self.code, "ol_errc_t"), self.details)
    }
}

/// Calls an entry point and converts its result.
#[macro_export]
macro_rules! ol {
    ($name:ident($($argument:expr),* $(,)?)) => {{
        let _in_call = $crate::harness::InCall::new(&stringify!($name));
        $crate::check(stringify!($name), $crate::OL.$name($($argument),*))
    }};
}

/// # Safety
///
/// `result` must come from the library.
pub unsafe fn check(entry_point: &str, result: ol_result_t) -> Result {
    // SAFETY: a result is null or points to a record that is never freed.
    let Some(record) = (unsafe { result.as_ref() }) else { return Ok(()) };
    assert!(!record.Details.is_null(), "{entry_point} failed with no details");
    // SAFETY: the details are a C string that lives as long as the record.
    let details = unsafe { CStr::from_ptr(record.Details) }.to_string_lossy().into();
    let error = Error { code: record.Code, details };
    error.mentions(&[entry_point.trim_end_matches("WithCodeLoc")]);
    Err(error)
}

/// What fills an output before the call.
pub const UNTOUCHED: u8 = 0xA5;

/// Gives `call` room for one `Raw`, which it must leave alone if it fails, and reads that as a `T`.
pub fn output<T: CheckedBitPattern, Raw>(call: impl FnOnce(*mut Raw) -> Result) -> Result<T> {
    const { assert!(size_of::<T>() == size_of::<Raw>() && size_of::<T>() <= size_of::<u64>()) };
    let blank = u64::from_ne_bytes([UNTOUCHED; 8]);
    let mut room = blank;
    call((&raw mut room).cast()).inspect_err(|error| assert_eq!(room, blank, "output written by {error}"))?;
    Ok(bytemuck::checked::pod_read_unaligned(&room.to_ne_bytes()[..size_of::<T>()]))
}

/// Like [`output`], for a value of any size. `call` must write nothing past it.
pub(super) fn value_output<T: Pod>(call: impl FnOnce(*mut c_void) -> Result) -> Result<T> {
    let mut room = vec![UNTOUCHED; size_of::<T>() + 8];
    let result = call(room.as_mut_ptr().cast());
    let (value, rest) = room.split_at(if result.is_ok() { size_of::<T>() } else { 0 });
    assert!(rest.iter().all(|&byte| byte == UNTOUCHED), "stray output with {result:?}");
    result.map(|()| bytemuck::pod_read_unaligned(value))
}

pub trait Refusal {
    /// Asserts that the call failed with `code`.
    #[track_caller]
    fn refused(self, code: ol_errc_t) -> Error;

    /// The error's code, for a call that may go either way.
    fn code(&self) -> Option<ol_errc_t>;
}

impl<T> Refusal for Result<T> {
    fn refused(self, code: ol_errc_t) -> Error {
        let expected = name_of(code, "ol_errc_t");
        match self {
            Err(error) if error.code == code => error,
            Err(error) => panic!("expected {expected}, got {error}"),
            Ok(_) => panic!("expected {expected}, got success"),
        }
    }

    fn code(&self) -> Option<ol_errc_t> {
        self.as_ref().err().map(|error| error.code)
    }
}
