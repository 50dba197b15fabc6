//! The libomp that the program's images have brought into a server.

use core::ffi::{CStr, c_void};

use crate::image;

/// Takes the dynamic loader's lock. `None` also if libomp is not loaded.
#[cold]
pub fn symbol(name: &CStr) -> Option<*mut c_void> {
    let file = image::libomp_name();
    let file = CStr::from_bytes_until_nul(&file).ok().filter(|file| !file.is_empty())?;
    // SAFETY: both names are C strings, nothing new is loaded, and the library stays open.
    unsafe {
        let library = libc::dlopen(file.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD);
        (!library.is_null()).then(|| libc::dlsym(library, name.as_ptr())).filter(|it| !it.is_null())
    }
}

/// As it starts, libomp makes a file by which a second copy in the process would notice it. A server that is ended
/// from outside would leave that behind, so it goes at once.
pub fn start_and_remove_its_file() {
    let Some(thread_id) = symbol(c"__kmpc_global_thread_num") else { return };
    // SAFETY: that is its signature, and the paths fit their buffer.
    unsafe {
        core::mem::transmute::<*mut c_void, unsafe extern "C" fn(*const c_void) -> i32>(thread_id)(
            core::ptr::null(),
        );
        for folder in [c"/dev/shm", c"/tmp"] {
            let (mut path, format) = ([0; 64], c"%s/__KMP_REGISTERED_LIB_%d_%d".as_ptr());
            libc::snprintf(
                path.as_mut_ptr(),
                path.len(),
                format,
                folder.as_ptr(),
                libc::getpid(),
                libc::getuid(),
            );
            libc::unlink(path.as_ptr());
        }
    }
}
