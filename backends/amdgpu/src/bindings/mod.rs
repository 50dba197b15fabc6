//! ROCr's types and functions, as `cargo xtask hsa-bindings` writes them.

#![allow(dead_code, unused_imports, non_camel_case_types, non_snake_case, non_upper_case_globals)]
#![allow(unpredictable_function_pointer_comparisons, clippy::all, clippy::undocumented_unsafe_blocks)]

mod optional;
mod required;

pub use optional::Optional;
pub use required::*;
