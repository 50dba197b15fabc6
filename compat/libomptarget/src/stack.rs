//! Questions that only the call stack can answer. They are slow, and kept off ordinary paths.

use std::ffi::{c_int, c_void};
use std::sync::LazyLock;

use crate::loader;

unsafe extern "C" {
    fn _Unwind_Backtrace(
        visit: unsafe extern "C" fn(*mut c_void, *mut c_void) -> c_int,
        data: *mut c_void,
    ) -> c_int;
    fn _Unwind_GetIP(frame: *mut c_void) -> usize;
    fn _Unwind_GetRegionStart(frame: *mut c_void) -> usize;
}

struct Frame {
    function: usize,
    resumes_at: usize,
}

/// Goes outwards until `answer` gives one.
fn search<T>(answer: impl Fn(Frame) -> Option<T>) -> Option<T> {
    type Visit<'a> = &'a mut dyn FnMut(Frame) -> bool;

    unsafe extern "C" fn step(frame: *mut c_void, visit: *mut c_void) -> c_int {
        const GO_ON: c_int = 0;
        const STOP: c_int = 4;
        // SAFETY: the unwinder passes a valid frame, and the closure below.
        let done = unsafe {
            (*visit.cast::<Visit<'_>>())(Frame {
                function: _Unwind_GetRegionStart(frame),
                resumes_at: _Unwind_GetIP(frame),
            })
        };
        if done { STOP } else { GO_ON }
    }

    let mut found = None;
    let mut visit: Visit<'_> = &mut |frame| {
        found = answer(frame);
        found.is_some()
    };
    // SAFETY: the callback gets the data that it expects.
    unsafe { _Unwind_Backtrace(step, (&raw mut visit).cast()) };
    found
}

/// The return address of the call into this library, or 0.
pub fn caller() -> usize {
    static OWN: LazyLock<Option<loader::Object>> =
        LazyLock::new(|| loader::object_at(caller as *const () as usize));
    let Some(own) = &*OWN else { return 0 };
    search(|frame| (!own.addresses.contains(&frame.resumes_at)).then_some(frame.resumes_at)).unwrap_or(0)
}

/// Whether a library's exit handler is running because of `exit`, rather than `dlclose`.
pub fn is_inside_exit() -> bool {
    let (exit, dlclose) = (libc::exit as *const () as usize, libc::dlclose as *const () as usize);
    search(|frame| [exit, dlclose].contains(&frame.function).then_some(frame.function == exit))
        .unwrap_or(false)
}

/// Whether this thread is in a library's constructor or destructor, and so holds the dynamic loader's lock.
pub fn is_inside_loader() -> bool {
    let entries = [
        libc::dlopen as *const () as usize,
        libc::dlmopen as *const () as usize,
        libc::dlclose as *const () as usize,
    ];
    search(|frame| entries.contains(&frame.function).then_some(())).is_some()
}
