//! Where in the program a call came from, and what its variables are called, for callers that pass neither.
//!
//! Both are read from the program's own files. Nothing here takes the dynamic loader's main lock.

mod callers;
mod debug_info;
mod module;

pub use self::callers::{Caller, Sources};
pub use self::debug_info::{Reader, dwarf, place_in};
pub use self::module::Module;
