//! The host's OpenMP runtime, found at run time.
//!
//! It is not linked: its file name differs between distributions, and naming the wrong one loads a second copy.

mod archer;
mod fork;
mod helpers;
mod narrow;
mod seats;
mod tasks;
mod thread_ends;
mod threads;

use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::OnceLock;

pub use archer::is_archer;
pub use fork::*;
pub use helpers::fit_helpers_to_processors;
pub use narrow::*;
pub use seats::*;
pub use tasks::*;
pub use threads::*;

use crate::abi::Source;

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

functions! {
    Libomp:
    default_device = c"omp_get_default_device" fn() -> c_int;
    wall_time = c"omp_get_wtime" fn() -> f64;
    team_size = c"omp_get_num_threads" fn() -> c_int;
    active_level = c"omp_get_active_level" fn() -> c_int;
    set_max_active_levels = c"omp_set_max_active_levels" fn(c_int);
    default_team_size = c"omp_get_max_threads" fn() -> c_int;
    stack_size = c"kmp_get_stacksize_s" fn() -> usize;
    set_defaults = c"kmp_set_defaults" fn(*const c_char);
    pause = c"__kmpc_pause_resource" fn(c_int) -> c_int;
    set_team_size = c"omp_set_num_threads" fn(c_int);
    thread_limit = c"omp_get_thread_limit" fn() -> c_int;
    default_teams = c"omp_get_max_teams" fn() -> c_int;
    set_default_teams = c"omp_set_num_teams" fn(c_int);
    teams_thread_limit = c"omp_get_teams_thread_limit" fn() -> c_int;
    set_teams_thread_limit = c"omp_set_teams_thread_limit" fn(c_int);
    thread = c"__kmpc_global_thread_num" fn(Source) -> i32;
    all_threads = c"__kmpc_global_num_threads" fn(Source) -> i32;
    request_teams = c"__kmpc_push_num_teams" fn(Source, i32, i32, i32);
    begin_serial = c"__kmpc_serialized_parallel" fn(Source, i32);
    end_serial = c"__kmpc_end_serialized_parallel" fn(Source, i32);
    has_task_team = c"__kmpc_omp_has_task_team" fn(i32) -> bool;
    task_slot = c"__kmpc_omp_get_target_async_handle_ptr" fn(i32) -> *mut *mut c_void;
    new_task = c"__kmpc_omp_target_task_alloc" fn(Source, i32, i32, usize, usize, TaskEntry, i64) -> *mut Task;
    new_plain_task = c"__kmpc_omp_task_alloc" fn(Source, i32, i32, usize, usize, TaskEntry) -> *mut Task;
    begin_task = c"__kmpc_omp_task_begin_if0" fn(Source, i32, *mut Task);
    end_task = c"__kmpc_omp_task_complete_if0" fn(Source, i32, *mut Task);
    start_task = c"__kmpc_omp_task_with_deps" fn(Source, i32, *mut Task, i32, *const Dependence, i32, *const Dependence) -> i32;
    wait_for_children = c"__kmpc_omp_taskwait" fn(Source, i32) -> i32;
    wait_for = c"__kmpc_omp_wait_deps" fn(Source, i32, i32, *const Dependence, i32, *const Dependence);
}

functions! {
    Recent:
    set_thread_limit = c"__kmpc_set_thread_limit" fn(Source, i32, i32);
}

type ToolConnector = unsafe extern "C" fn(*mut c_void);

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
/// What the oldest libomp that will do lacks.
static RECENT: OnceLock<Recent> = OnceLock::new();
static TOOL_CONNECTOR: OnceLock<ToolConnector> = OnceLock::new();

/// `None` in a program that has no libomp, such as one built from CUDA source.
#[inline]
pub fn get() -> Option<&'static Libomp> {
    LIBOMP.get().map(|(_, libomp)| libomp)
}

pub fn handle() -> Option<Handle> {
    LIBOMP.get().map(|&(handle, _)| handle)
}

pub fn path() -> Option<&'static CStr> {
    path_of(get()?.thread as *mut c_void)
}

/// The name by which the loader found it, without its folder. Empty if there is none.
pub fn file_name() -> Vec<u8> {
    path().unwrap_or_default().to_bytes().rsplit(|&byte| byte == b'/').next().unwrap_or_default().into()
}

/// `None` if libomp was built without OMPT.
pub fn tool_connector() -> Option<ToolConnector> {
    TOOL_CONNECTOR.get().copied()
}

/// Called as each library registers, which is when its libomp is in scope and the loader's lock is already held.
pub fn connect() {
    if get().is_none()
        && let Some(handle) = open()
        && let Some(libomp) = Libomp::resolve(handle)
    {
        if let Some(connector) = handle.symbol(c"ompt_libomp_connect") {
            // SAFETY: that is its signature.
            let _ =
                TOOL_CONNECTOR.set(unsafe { std::mem::transmute::<*mut c_void, ToolConnector>(connector) });
        }
        Recent::resolve(handle).map(|recent| RECENT.set(recent));
        let address = libomp.thread as usize;
        // Linked into another file, libomp would share its imports with other code.
        let is_own_file = || [&b"libomp"[..], b"libiomp"].iter().any(|name| file_name().starts_with(name));
        if LIBOMP.set((handle, libomp)).is_ok() && is_own_file() {
            thread_ends::watch_thread_ends(address);
            archer::leave_out_if_idle(address);
        }
    }
}

/// Keeps libomp loaded from now on, since this library is never unloaded either.
fn open() -> Option<Handle> {
    let path = path_of(Handle::ANY.symbol(c"__kmpc_global_thread_num")?)?;
    // SAFETY: the path is that of a loaded file.
    let library =
        unsafe { libc::dlopen(path.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE) };
    // A libomp that is linked into the executable cannot be opened, and needs no keeping.
    Some(if library.is_null() { Handle::ANY } else { Handle(library.expose_provenance()) })
}

/// The file that holds one of libomp's functions.
fn path_of(function: *mut c_void) -> Option<&'static CStr> {
    // SAFETY: `dladdr` fills in the description, whose name lasts while libomp is loaded.
    unsafe {
        let mut description: libc::Dl_info = std::mem::zeroed();
        (libc::dladdr(function, &mut description) != 0).then(|| CStr::from_ptr(description.dli_fname))
    }
}
