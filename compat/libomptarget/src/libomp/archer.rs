//! Spares a program the loading of Archer, where that would do nothing.
//!
//! When it finds no tool, libomp tries this one, which brings the C++ library with it and then declines unless the program
//! has ThreadSanitizer. That is a quarter of a short program's time.

use std::ffi::{CStr, c_char};

use super::Handle;
use crate::{arch, loader};

/// With any of these, somebody may want to hear from Archer, or of it.
const SIGNS_OF_INTEREST: [&str; 3] = ["ARCHER_OPTIONS", "OMP_TOOL_LIBRARIES", "OMP_TOOL_VERBOSE_INIT"];

/// `libomp` is an address in that library.
pub(super) fn leave_out_if_idle(libomp: usize) {
    let is_wanted = SIGNS_OF_INTEREST.iter().any(|name| std::env::var_os(name).is_some());
    if !is_wanted && Handle::ANY.symbol(c"__tsan_init").is_none() {
        // SAFETY: neither library is ever unloaded, and it has the signature of `dlopen`.
        unsafe { loader::rebind(libomp, c"dlopen", arch::open_unless_archer as *const ()) };
    }
}

/// # Safety
/// `name` is null or a C string.
pub unsafe extern "C" fn is_archer(name: *const c_char) -> bool {
    // SAFETY: as promised.
    !name.is_null() && unsafe { CStr::from_ptr(name) } == c"libarcher.so"
}
