//! The static destructors of loaded images.
//!
//! The C library would run them among the program's exit handlers, and a later handler may still launch a kernel that
//! uses what they destroy. So images register them here, and they run when the image itself is finalised: at unload,
//! or after the program's own destructors.

use std::cell::Cell;
use std::ffi::c_int;

use offload_process::sync::Mutex;

use crate::queue;

type Function = unsafe extern "C" fn(usize);

struct Destructor {
    function: Function,
    object: usize,
    image: usize,
}

static PENDING: Mutex<Vec<Destructor>> = Mutex::new(Vec::new());

thread_local! {
    static UNLOADING: Cell<bool> = const { Cell::new(false) };
}

/// Marks a finalisation that was asked for, unlike the one that every image gets at exit.
pub fn while_unloading<T>(unload: impl FnOnce() -> T) {
    let outer = UNLOADING.replace(true);
    unload();
    UNLOADING.set(outer);
}

/// What an image's imports of the C library's two functions are bound to.
pub fn imports() -> [(&'static [u8], usize); 2] {
    [(b"__cxa_atexit", register as *const () as usize), (b"__cxa_finalize", finalize as *const () as usize)]
}

extern "C" fn register(function: Function, object: usize, image: usize) -> c_int {
    PENDING.lock().push(Destructor { function, object, image });
    0
}

/// Newest first, and one at a time, since a destructor may register another.
///
/// # Safety
/// `image` is the `__dso_handle` of an image that is still mapped, and is being finalised.
unsafe extern "C" fn finalize(image: usize) {
    unsafe extern "C" {
        fn __cxa_finalize(image: usize);
    }
    // Exit does not wait for queues, and a kernel that is still running may be using these objects.
    if !UNLOADING.get() && queue::has_workers_at_work() {
        return;
    }
    let newest = || {
        let mut pending = PENDING.lock();
        pending.iter().rposition(|destructor| destructor.image == image).map(|index| pending.remove(index))
    };
    // SAFETY: the image asked for each call, and is still mapped. The C library keeps its fork handlers.
    unsafe {
        while let Some(Destructor { function, object, .. }) = newest() {
            function(object);
        }
        __cxa_finalize(image);
    }
}
