//! The host's OpenMP runtime, found at run time.
//!
//! It is not linked: its file name differs between distributions, and naming the wrong one loads a second copy.

use std::cell::Cell;
use std::ffi::{CStr, c_int, c_void};
use std::mem::MaybeUninit;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::abi::Source;
use crate::settings::SETTINGS;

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
    team_size = c"omp_get_num_threads" fn() -> c_int;
    active_level = c"omp_get_active_level" fn() -> c_int;
    set_max_active_levels = c"omp_set_max_active_levels" fn(c_int);
    default_team_size = c"omp_get_max_threads" fn() -> c_int;
    stack_size = c"kmp_get_stacksize_s" fn() -> usize;
    set_team_size = c"omp_set_num_threads" fn(c_int);
    thread = c"__kmpc_global_thread_num" fn(Source) -> i32;
    all_threads = c"__kmpc_global_num_threads" fn(Source) -> i32;
    begin_serial = c"__kmpc_serialized_parallel" fn(Source, i32);
    end_serial = c"__kmpc_end_serialized_parallel" fn(Source, i32);
    has_task_team = c"__kmpc_omp_has_task_team" fn(i32) -> bool;
    task_slot = c"__kmpc_omp_get_target_async_handle_ptr" fn(i32) -> *mut *mut c_void;
    new_task = c"__kmpc_omp_target_task_alloc" fn(Source, i32, i32, usize, usize, TaskEntry, i64) -> *mut Task;
    start_task = c"__kmpc_omp_task_with_deps" fn(Source, i32, *mut Task, i32, *const Dependence, i32, *const Dependence) -> i32;
    wait_for_children = c"__kmpc_omp_taskwait" fn(Source, i32) -> i32;
    wait_for = c"__kmpc_omp_wait_deps" fn(Source, i32, i32, *const Dependence, i32, *const Dependence);
}

/// `kmp_depend_info_t`. An `omp_depend_t` points to one.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Dependence([usize; 3]);

/// `kmp_task_t`, and after it the task's private data.
#[repr(C)]
pub struct Task {
    _header: [usize; 5],
    work: MaybeUninit<Box<dyn FnOnce() + Send>>,
}

type TaskEntry = unsafe extern "C" fn(i32, *mut Task) -> i32;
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
static TOOL_CONNECTOR: OnceLock<ToolConnector> = OnceLock::new();

/// `None` in a program that has no libomp, such as one built from CUDA source.
#[inline]
pub fn get() -> Option<&'static Libomp> {
    LIBOMP.get().map(|(_, libomp)| libomp)
}

pub fn handle() -> Option<Handle> {
    LIBOMP.get().map(|&(handle, _)| handle)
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

/// The thread that called `exit`, or 0.
static EXITING: AtomicU64 = AtomicU64::new(0);

thread_local! {
    /// What libomp last said: this thread's default device, and whether it is outside any team.
    static LAST_HEARD: Cell<(c_int, bool)> = const { Cell::new((0, false)) };
}

/// Sees this thread's `nowait` constructs out first. libomp's destructor may hang if it finds some unfinished.
pub fn prepare_for_exit() {
    // SAFETY: the calls take only this thread's own number.
    unsafe {
        if let Some(libomp) = get()
            // With fewer threads, the helpers were never started.
            && (libomp.all_threads)(Source::RUNTIME) as usize > SETTINGS.helper_threads + 1
            && standing().1
        {
            (libomp.wait_for_children)(Source::RUNTIME, (libomp.thread)(Source::RUNTIME));
        }
        EXITING.store(libc::pthread_self(), Ordering::Relaxed);
    }
}

/// libomp aborts if it is called after its destructor. So while one thread exits, the program's other threads make
/// do with what they last heard.
#[inline]
fn unless_exiting() -> Option<&'static Libomp> {
    let exiting = EXITING.load(Ordering::Relaxed);
    // SAFETY: it takes no arguments.
    get().filter(|_| exiting == 0 || exiting == unsafe { libc::pthread_self() } || !LAST_HEARD.get().1)
}

/// The default device, and whether this thread is outside any team.
#[inline]
pub fn standing() -> (i64, bool) {
    let (device, alone) = match unless_exiting() {
        Some(libomp) => {
            // SAFETY: they take no arguments.
            let heard = unsafe { ((libomp.default_device)(), (libomp.team_size)() == 1) };
            LAST_HEARD.set(heard);
            heard
        }
        None => (LAST_HEARD.get().0, true),
    };
    (device.into(), alone)
}

/// While this lives, the thread is a team of one.
pub struct Alone(&'static Libomp, i32);

/// A region starts a team of its own: its worksharing and barriers must not involve the host's threads. Those keep
/// the processors busy, so the region forks only where it asks for a number of threads.
pub fn leave_team() -> Option<Alone> {
    let libomp = get()?;
    // SAFETY: the calls take only this thread's own number, and `Alone` makes the matching one, which restores
    // the settings.
    unsafe {
        let thread = (libomp.thread)(Source::RUNTIME);
        (libomp.begin_serial)(Source::RUNTIME, thread);
        (libomp.set_max_active_levels)((libomp.active_level)() + 1);
        (libomp.set_team_size)(1);
        Some(Alone(libomp, thread))
    }
}

impl Drop for Alone {
    fn drop(&mut self) {
        // SAFETY: it matches the call in `leave_team`.
        unsafe { (self.0.end_serial)(Source::RUNTIME, self.1) }
    }
}

/// The initial thread is number 0, the helpers' leader is 1, and they come next.
pub fn is_helper_thread() -> bool {
    // SAFETY: it takes only a location.
    let thread = get().map_or(0, |libomp| unsafe { (libomp.thread)(Source::RUNTIME) });
    (2..2 + SETTINGS.helper_threads).contains(&(thread as usize))
}

/// Where the current task may leave unfinished work. libomp is sure to come back to it only on a helper thread.
pub fn task_slot() -> Option<*mut *mut c_void> {
    let libomp = get()?;
    // SAFETY: the calls take only this thread's own number, and a slot that is not null is the current task's.
    unsafe {
        let thread = (libomp.thread)(Source::RUNTIME);
        let slot = (libomp.has_task_team)(thread).then(|| (libomp.task_slot)(thread))?;
        slot.as_ref().is_some_and(|work| work.is_null()).then_some(slot)
    }
}

pub fn default_team_size() -> usize {
    // SAFETY: it takes no arguments.
    get().map_or(1, |libomp| unsafe { (libomp.default_team_size)() } as usize)
}

pub fn set_default_team_size(threads: usize) {
    if let Some(libomp) = get() {
        // SAFETY: it takes any number.
        unsafe { (libomp.set_team_size)(threads as c_int) }
    }
}

/// That of libomp's own threads, which `OMP_STACKSIZE` sets.
pub fn stack_size() -> usize {
    // SAFETY: it takes no arguments.
    get().map_or(0, |libomp| unsafe { (libomp.stack_size)() })
}

/// # Safety
/// The list has `count` elements, and `thread` is this thread's number.
pub unsafe fn wait_for(thread: i32, count: i32, list: *const Dependence) {
    if let Some(libomp) = get().filter(|_| count > 0) {
        // SAFETY: as promised.
        unsafe { (libomp.wait_for)(Source::RUNTIME, thread, count, list, 0, std::ptr::null()) }
    }
}

/// Makes `work` a target task that follows its dependences. With no libomp there are none, and it runs now.
pub fn defer(dependences: &mut [Dependence], work: impl FnOnce() + Send + 'static) {
    const TIED: i32 = 1;
    unsafe extern "C" fn run(_thread: i32, task: *mut Task) -> i32 {
        // SAFETY: libomp runs the task below once.
        (unsafe { (*task).work.assume_init_read() })();
        0
    }
    let Some(libomp) = get() else { return work() };
    // SAFETY: the task has the size that is asked for, and libomp is done with the list when the call returns.
    unsafe {
        let (source, thread) = (Source::RUNTIME, (libomp.thread)(Source::RUNTIME));
        let task = (libomp.new_task)(source, thread, TIED, size_of::<Task>(), 0, run, -1);
        (*task).work.write(Box::new(work));
        (libomp.start_task)(
            source,
            thread,
            task,
            dependences.len() as i32,
            dependences.as_mut_ptr(),
            0,
            std::ptr::null(),
        );
    }
}
