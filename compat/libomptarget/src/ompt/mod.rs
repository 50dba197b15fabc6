//! OMPT: tells a tool what the devices do.
//!
//! libomp owns the tool and its callbacks, and lends them through `ompt_libomp_connect`. With no tool, a construct
//! pays for one load and one branch. No callback runs under a lock.

mod callbacks;
mod lifetime;
mod session;
mod tracing;

use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use callbacks::{Callback, Data};
pub use lifetime::{Announced, flush_trace, retract, retract_module};
pub use session::{DataOperation, Endpoint, Session};

use crate::turnstile::Turnstile;
use crate::{libomp, settings};

type Lookup = unsafe extern "C" fn(*const c_char) -> *mut c_void;

/// libomp's side of the connection.
struct Tool {
    get_callback: unsafe extern "C" fn(c_int, *mut *mut c_void) -> c_int,
    task_data: unsafe extern "C" fn() -> *mut Data,
    target_task_data: unsafe extern "C" fn() -> *mut Data,
}

static TOOL: OnceLock<Tool> = OnceLock::new();
static LISTENING: AtomicBool = AtomicBool::new(false);

#[inline]
pub fn is_listening() -> bool {
    LISTENING.load(Ordering::Acquire)
}

impl Tool {
    #[inline]
    fn listening() -> Option<&'static Self> {
        if is_listening() { TOOL.get() } else { None }
    }

    /// Asked each time, since a tool may set and clear its callbacks whenever it likes.
    fn callback<C: Callback>(&self) -> Option<C> {
        let mut function = std::ptr::null_mut();
        // SAFETY: a callback that is registered under this number has this type, which wraps just the pointer.
        unsafe {
            let is_set = (self.get_callback)(C::NUMBER, &mut function) != 0 && !function.is_null();
            is_set.then(|| std::mem::transmute_copy(&function))
        }
    }
}

/// `ompt_start_tool_result_t`
#[repr(C)]
struct Connection {
    initialize: unsafe extern "C" fn(Lookup, c_int, *mut Data) -> c_int,
    finalize: extern "C" fn(*mut Data),
    data: Data,
}

/// Call it as a library registers, which is just before it installs its exit handler. A tool that was opened any later would
/// have its static objects destroyed before that handler gives it the last records.
pub fn start_tool_libraries() {
    if settings::names_tool_libraries() {
        connect();
    }
}

/// Asks libomp, once, whether there is a tool. That starts the tool, which may call back, so hold no lock.
pub fn connect() {
    static CONNECTING: Turnstile = Turnstile::new();
    static ASKED: AtomicBool = AtomicBool::new(false);

    let Some(connect) = libomp::tool_connector() else { return };
    // While another thread starts libomp, a connection is told that there is no tool. Any other call waits for that thread.
    libomp::is_alone();
    if let Some(_turn) = CONNECTING.enter()
        && !ASKED.swap(true, Ordering::Relaxed)
    {
        static mut CONNECTION: Connection = Connection { initialize, finalize, data: 0 };
        // SAFETY: libomp may keep the structure, and nothing else uses it.
        unsafe { connect((&raw mut CONNECTION).cast()) };
    }
}

/// # Safety
/// `lookup` is libomp's, so its functions have the signatures that [`Tool`] gives them.
unsafe extern "C" fn initialize(lookup: Lookup, _initial_device: c_int, _: *mut Data) -> c_int {
    /// # Safety
    /// `F` is the type of the function with that name.
    unsafe fn find<F>(lookup: Lookup, name: &CStr) -> Option<F> {
        // SAFETY: as promised.
        unsafe {
            let function = lookup(name.as_ptr());
            (!function.is_null()).then(|| std::mem::transmute_copy(&function))
        }
    }
    // SAFETY: these are the signatures that libomp gives them.
    let tool = || unsafe {
        Some(Tool {
            get_callback: find(lookup, c"ompt_get_callback")?,
            task_data: find(lookup, c"ompt_get_task_data")?,
            target_task_data: find(lookup, c"ompt_get_target_task_data")?,
        })
    };
    let connected = tool().is_some_and(|tool| TOOL.set(tool).is_ok());
    LISTENING.store(connected, Ordering::Release);
    connected.into()
}

/// The tool has ended by now, so this is too late to tell it anything.
extern "C" fn finalize(_: *mut Data) {
    LISTENING.store(false, Ordering::Release);
}
