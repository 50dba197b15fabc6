//! The host's OpenMP runtime, found at run time.
//!
//! It is not linked: its file name differs between distributions, and naming the wrong one loads a second copy.

use std::ffi::{CStr, c_int, c_void};
use std::sync::OnceLock;

/// Declares a struct of libomp's functions, with a `resolve` that finds them all or none.
macro_rules! functions {
    ($table:ident: $($field:ident = $name:literal fn($($parameter:ty),*) $(-> $result:ty)?;)*) => {
        pub struct $table {
            $(pub $field: unsafe extern "C" fn($($parameter),*) $(-> $result)?,)*
        }

        impl $table {
            fn resolve(library: $crate::libomp::Handle) -> Option<Self> {
                Some(Self {
                    // SAFETY: each function has had this signature since it was added to libomp.
                    $($field: unsafe {
                        std::mem::transmute::<*mut std::ffi::c_void, unsafe extern "C" fn($($parameter),*) $(-> $result)?>(
                            library.symbol($name)?,
                        )
                    },)*
                })
            }
        }
    };
}

pub(crate) use functions;

functions! {
    Libomp:
    default_device = c"omp_get_default_device" fn() -> c_int;
}

#[derive(Clone, Copy)]
pub struct Handle(usize);

impl Handle {
    /// Whatever the process has loaded.
    const ANY: Self = Self(0);

    /// Takes the dynamic loader's lock.
    pub fn symbol(self, name: &CStr) -> Option<*mut c_void> {
        // SAFETY: the handle is open or the default one, and the name is a C string.
        let address = unsafe { libc::dlsym(std::ptr::with_exposed_provenance_mut(self.0), name.as_ptr()) };
        (!address.is_null()).then_some(address)
    }
}

static LIBOMP: OnceLock<(Handle, Libomp)> = OnceLock::new();

/// `None` in a program that has no libomp, such as one built from CUDA source.
#[inline]
pub fn get() -> Option<&'static Libomp> {
    LIBOMP.get().map(|(_, libomp)| libomp)
}

pub fn handle() -> Option<Handle> {
    LIBOMP.get().map(|&(handle, _)| handle)
}

/// Called as each library registers, which is when its libomp is in scope and the loader's lock is already held.
pub fn connect() {
    if get().is_none()
        && let Some(handle) = open()
        && let Some(libomp) = Libomp::resolve(handle)
    {
        let _ = LIBOMP.set((handle, libomp));
    }
}

/// Keeps libomp loaded from now on, since this library is never unloaded either.
fn open() -> Option<Handle> {
    let landmark = Handle::ANY.symbol(c"__kmpc_global_thread_num")?;
    // SAFETY: `dladdr` fills in the description, whose name is that of a loaded file.
    let library = unsafe {
        let mut description: libc::Dl_info = std::mem::zeroed();
        if libc::dladdr(landmark, &mut description) == 0 {
            return None;
        }
        libc::dlopen(description.dli_fname, libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE)
    };
    // A libomp that is linked into the executable cannot be opened, and needs no keeping.
    Some(if library.is_null() { Handle::ANY } else { Handle(library.expose_provenance()) })
}

#[inline]
pub fn default_device() -> i64 {
    // SAFETY: it takes no arguments.
    get().map_or(0, |libomp| unsafe { (libomp.default_device)() }.into())
}
