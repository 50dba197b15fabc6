//! The macro that declares the exported functions.

pub use common::abi::*;

/// Declares exported functions. Their bodies return `status::Result`, and run behind `call::enter`.
macro_rules! entry_points {
    ($($(#[$note:meta])* fn $name:ident($($parameter:ident: $type:ty),* $(,)?) $body:block)*) => {$(
        $(#[$note])*
        #[unsafe(no_mangle)]
        #[allow(clippy::missing_safety_doc, reason = "each asks what NVIDIA's manual asks")]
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
