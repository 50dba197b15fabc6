//! A reference to a loaded object, which keeps it loaded.

use std::ffi::{CStr, c_void};
use std::ptr::NonNull;

pub struct Handle(NonNull<c_void>);

impl Handle {
    /// Waits for any `dlopen` that another thread is in. `name` is the loader's, which is empty for the executable.
    pub fn of(name: &CStr) -> Option<Self> {
        // SAFETY: the name is a C string, and nothing is loaded.
        NonNull::new(unsafe { libc::dlopen(name.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD) }).map(Self)
    }

    pub fn bias(&self) -> usize {
        let mut link_map: *const usize = std::ptr::null();
        // SAFETY: this request cannot fail for an open handle, and the bias is the record's first field.
        unsafe {
            libc::dlinfo(self.0.as_ptr(), libc::RTLD_DI_LINKMAP, (&raw mut link_map).cast());
            *link_map
        }
    }

    /// Searches the object and those that it needs; for the executable, all global objects.
    pub fn find(&self, name: &CStr) -> Option<usize> {
        // SAFETY: the handle is open, and the name is a C string.
        Some(unsafe { libc::dlsym(self.0.as_ptr(), name.as_ptr()) }.addr()).filter(|&address| address != 0)
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        // SAFETY: it is open. Closing it also clears the error that a vain search left for the program to find.
        unsafe { libc::dlclose(self.0.as_ptr()) };
    }
}
