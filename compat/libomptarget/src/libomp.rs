//! The host's OpenMP runtime, found at run time.
//!
//! It is not linked: its file name differs between distributions, and naming the wrong one loads a second copy.

use std::ffi::{CStr, c_int, c_void};
use std::sync::OnceLock;

macro_rules! functions {
    ($($field:ident = $name:literal fn($($parameter:ty),*) $(-> $result:ty)?;)*) => {
        pub struct Libomp {
            $(pub $field: unsafe extern "C" fn($($parameter),*) $(-> $result)?,)*
        }

        impl Libomp {
            fn resolve(library: *mut c_void) -> Option<Self> {
                Some(Self {
                    // SAFETY: each function has had this signature since it was added to libomp.
                    $($field: unsafe {
                        std::mem::transmute::<*mut c_void, unsafe extern "C" fn($($parameter),*) $(-> $result)?>(
                            symbol(library, $name)?,
                        )
                    },)*
                })
            }
        }
    };
}

functions! {
    default_device = c"omp_get_default_device" fn() -> c_int;
}

static LIBOMP: OnceLock<Libomp> = OnceLock::new();

/// `None` in a program that has no libomp, such as one built from CUDA source.
#[inline]
pub fn get() -> Option<&'static Libomp> {
    LIBOMP.get()
}

/// Called as each library registers, which is when its libomp is in scope and the loader's lock is already held.
pub fn connect() {
    if get().is_none()
        && let Some(libomp) = open().and_then(Libomp::resolve)
    {
        let _ = LIBOMP.set(libomp);
    }
}

/// Keeps libomp loaded from now on, since this library is never unloaded either.
fn open() -> Option<*mut c_void> {
    let landmark = symbol(libc::RTLD_DEFAULT, c"__kmpc_global_thread_num")?;
    // SAFETY: `dladdr` fills in the description, whose name is that of a loaded file.
    let library = unsafe {
        let mut description: libc::Dl_info = std::mem::zeroed();
        if libc::dladdr(landmark, &mut description) == 0 {
            return None;
        }
        libc::dlopen(description.dli_fname, libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE)
    };
    // A libomp that is linked into the executable cannot be opened, and needs no keeping.
    Some(if library.is_null() { libc::RTLD_DEFAULT } else { library })
}

fn symbol(library: *mut c_void, name: &CStr) -> Option<*mut c_void> {
    // SAFETY: the handle is open or the default one, and the name is a C string.
    Some(unsafe { libc::dlsym(library, name.as_ptr()) }).filter(|address| !address.is_null())
}

#[inline]
pub fn default_device() -> i64 {
    // SAFETY: it takes no arguments.
    get().map_or(0, |libomp| unsafe { (libomp.default_device)() }.into())
}
