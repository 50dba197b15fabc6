use std::ffi::CStr;
use std::fmt;

pub use offload_sys::ol_errc_t as Code;
use offload_sys::ol_result_t;

pub type Result<T> = std::result::Result<T, Error>;

/// A failed call: a [`Code`] to match on, and a text that names the operation and its values.
#[derive(Clone, Debug)]
pub struct Error(Box<(Code, String)>);

impl Error {
    pub(crate) fn new(code: Code, message: String) -> Self {
        Self(Box::new((code, message)))
    }

    pub fn code(&self) -> Code {
        self.0.0
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0.1)
    }
}

impl std::error::Error for Error {}

/// # Safety
/// `result` was returned by the library.
#[inline]
pub(crate) unsafe fn check(result: ol_result_t) -> Result<()> {
    /// # Safety
    /// `result` was returned by the library, and is not null.
    #[cold]
    unsafe fn failure(result: ol_result_t) -> Error {
        // SAFETY: the library's records live for ever, and their text is never null.
        unsafe {
            Error(Box::new((
                (*result).code,
                CStr::from_ptr((*result).details).to_string_lossy().into_owned(),
            )))
        }
    }
    // SAFETY: as promised.
    if result.is_null() { Ok(()) } else { Err(unsafe { failure(result) }) }
}

/// Makes a call that has one output parameter.
///
/// # Safety
/// `call` returns the library's result, and on success has written its argument.
#[inline]
pub(crate) unsafe fn output<T>(call: impl FnOnce(*mut T) -> ol_result_t) -> Result<T> {
    let mut value = std::mem::MaybeUninit::uninit();
    // SAFETY: as promised.
    unsafe { check(call(value.as_mut_ptr())).map(|()| value.assume_init()) }
}
