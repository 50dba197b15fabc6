//! The difference between an error and a breach. The macros take codes from the double's own `status` module.

#![allow(clippy::crate_in_macro_def)]

pub type Code = u32;
pub type Result<T = ()> = std::result::Result<T, Failure>;

#[derive(Debug)]
pub struct Failure {
    pub code: Code,
    /// The rule that the caller broke. An error that a correct caller can meet has none.
    pub breach: Option<String>,
}

impl From<Code> for Failure {
    fn from(code: Code) -> Self {
        Self { code, breach: None }
    }
}

#[macro_export]
macro_rules! breach {
    ($code:ident, $($message:tt)+) => {
        $crate::status::Failure { code: crate::status::$code, breach: Some(format!($($message)+)) }
    };
}

/// Returns a breach unless the condition holds.
#[macro_export]
macro_rules! require {
    ($condition:expr, $code:ident, $($message:tt)+) => {
        if !$condition {
            return Err($crate::breach!($code, $($message)+));
        }
    };
}

/// Returns a plain error unless the condition holds.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $code:ident) => {
        if !$condition {
            return Err(crate::status::$code.into());
        }
    };
}
