use std::fmt::Display;

use offload_sys::ol_errc_t;

pub type Result<T> = std::result::Result<T, Error>;

/// A failure on its way to the caller. Boxed, so that success costs one register.
#[derive(Debug)]
pub struct Error(Box<(ol_errc_t, String)>);

impl Error {
    #[cold]
    pub fn new(code: ol_errc_t, message: impl Display) -> Self {
        Self(Box::new((code, message.to_string())))
    }

    /// A check that needs nothing but the arguments failed; `condition` says which, in C.
    #[cold]
    pub fn validation(code: ol_errc_t, condition: impl Display) -> Self {
        Self::new(code, format_args!("validation failure: {condition}"))
    }

    #[cold]
    pub fn unknown_enumerator(type_name: &str, value: u32) -> Self {
        Self::new(ol_errc_t::INVALID_ENUMERATION, format_args!("{value} is not a value of {type_name}"))
    }

    pub fn code(&self) -> ol_errc_t {
        self.0.0
    }

    pub fn message(&self) -> &str {
        &self.0.1
    }
}

impl From<Box<offload_core::Error>> for Error {
    #[cold]
    fn from(error: Box<offload_core::Error>) -> Self {
        Self::new(error.code(), error)
    }
}
