//! Questions that only the call stack can answer. They are slow, and kept off ordinary paths.

use std::sync::LazyLock;

use offload_process::stack::search;

use crate::loader;

/// The return address of the call into this library, or 0.
pub fn caller() -> usize {
    static OWN: LazyLock<Option<loader::Object>> =
        LazyLock::new(|| loader::object_at(caller as *const () as usize));
    let Some(own) = &*OWN else { return 0 };
    search(|frame| (!own.addresses.contains(&frame.resumes_at())).then_some(frame.resumes_at())).unwrap_or(0)
}

/// Whether a library's exit handler is running because of `exit`, rather than `dlclose`.
pub fn is_inside_exit() -> bool {
    let (exit, dlclose) = (libc::exit as *const () as usize, libc::dlclose as *const () as usize);
    search(|frame| [exit, dlclose].contains(&frame.function()).then_some(frame.function() == exit))
        .unwrap_or(false)
}

/// Whether this thread is in a library's constructor or destructor, and so holds the dynamic loader's lock.
pub fn is_inside_loader() -> bool {
    let entries = [
        libc::dlopen as *const () as usize,
        libc::dlmopen as *const () as usize,
        libc::dlclose as *const () as usize,
    ];
    search(|frame| entries.contains(&frame.function()).then_some(())).is_some()
}
