//! The part of libomp that flang's kernels run on.

use core::ffi::{CStr, c_int, c_void};
use core::mem::{MaybeUninit, transmute};
use core::ptr::null_mut;
use core::sync::atomic::{AtomicPtr, Ordering};

use crate::{fatal, libomp};

/// The compiler's description of a place in the source, which is only passed on.
pub type Source = *const c_void;
/// A thread's number in the whole of libomp.
pub type ThreadId = i32;
/// The body of a parallel region. It gets the thread's id, its number in the region, and the shared variables.
pub type Outlined = unsafe extern "C" fn(*const ThreadId, *const i32, *mut c_void);
pub type Opaque = *mut c_void;

macro_rules! functions {
    ($($field:ident = $name:literal fn($($parameter:ty),*) $(-> $result:ty)?;)*) => {
        pub struct Host {
            $(pub $field: unsafe extern "C" fn($($parameter),*) $(-> $result)?,)*
            /// Under which each thread keeps its team.
            pub team_key: libc::pthread_key_t,
        }

        impl Host {
            fn resolve(symbol: impl Fn(&CStr) -> Option<Opaque>) -> Option<Self> {
                Some(Self {
                    // SAFETY: each function has had this signature since it was added to libomp.
                    $($field: unsafe {
                        transmute::<Opaque, unsafe extern "C" fn($($parameter),*) $(-> $result)?>(symbol($name)?)
                    },)*
                    team_key: new_key()?,
                })
            }
        }
    };
}

functions! {
    thread_id = c"__kmpc_global_thread_num" fn(Source) -> ThreadId;
    push_num_threads = c"__kmpc_push_num_threads" fn(Source, ThreadId, i32);
    fork_if = c"__kmpc_fork_call_if" fn(Source, i32, Outlined, i32, Opaque);
    barrier = c"__kmpc_barrier" fn(Source, ThreadId);
    reduce = c"__kmpc_reduce" fn(Source, ThreadId, i32, usize, Opaque, Opaque, Opaque) -> i32;
    reduce_nowait = c"__kmpc_reduce_nowait" fn(Source, ThreadId, i32, usize, Opaque, Opaque, Opaque) -> i32;
    end_reduce = c"__kmpc_end_reduce" fn(Source, ThreadId, Opaque);
    end_reduce_nowait = c"__kmpc_end_reduce_nowait" fn(Source, ThreadId, Opaque);
    thread_num = c"omp_get_thread_num" fn() -> c_int;
    num_threads = c"omp_get_num_threads" fn() -> c_int;
    max_threads = c"omp_get_max_threads" fn() -> c_int;
    set_num_threads = c"omp_set_num_threads" fn(c_int);
    thread_limit = c"omp_get_thread_limit" fn() -> c_int;
    team_num = c"omp_get_team_num" fn() -> c_int;
    num_teams = c"omp_get_num_teams" fn() -> c_int;
    max_teams = c"omp_get_max_teams" fn() -> c_int;
    teams_thread_limit = c"omp_get_teams_thread_limit" fn() -> c_int;
    level = c"omp_get_level" fn() -> c_int;
    active_level = c"omp_get_active_level" fn() -> c_int;
    in_parallel = c"omp_in_parallel" fn() -> c_int;
    max_active_levels = c"omp_get_max_active_levels" fn() -> c_int;
    set_max_active_levels = c"omp_set_max_active_levels" fn(c_int);
    ancestor_thread_num = c"omp_get_ancestor_thread_num" fn(c_int) -> c_int;
    team_size = c"omp_get_team_size" fn(c_int) -> c_int;
}

static HOST: AtomicPtr<Host> = AtomicPtr::new(null_mut());

fn new_key() -> Option<libc::pthread_key_t> {
    let mut key = 0;
    // SAFETY: the only pointer is the output.
    (unsafe { libc::pthread_key_create(&mut key, None) } == 0).then_some(key)
}

/// Finds libomp's functions with `symbol`, once. Returns whether it has them all.
///
/// Threads that race here do not wait for each other, since one of them could be holding the loader's lock.
pub fn connect(symbol: impl Fn(&CStr) -> Option<Opaque>) -> bool {
    if !HOST.load(Ordering::Acquire).is_null() {
        return true;
    }
    let Some(host) = Host::resolve(symbol) else { return false };
    // SAFETY: the block has the size of a `Host`, and is given up only if nobody has seen it.
    unsafe {
        let Some(block) = libc::malloc(size_of::<Host>()).cast::<MaybeUninit<Host>>().as_mut() else {
            return false;
        };
        let host = &raw mut *block.write(host);
        if HOST.compare_exchange(null_mut(), host, Ordering::Release, Ordering::Acquire).is_err() {
            libc::pthread_key_delete((*host).team_key);
            libc::free(host.cast());
        }
    }
    true
}

#[inline]
pub fn get() -> &'static Host {
    // SAFETY: one that has been published is never changed or freed.
    unsafe { HOST.load(Ordering::Acquire).as_ref() }.unwrap_or_else(connect_in_image)
}

/// The runtime's image is loaded before the program's, which brings libomp.
#[cold]
fn connect_in_image() -> &'static Host {
    if connect(libomp::symbol) {
        get()
    } else {
        fatal("a Fortran region on a CPU device needs libomp 16 or later")
    }
}

/// Asks libomp one of OpenMP's questions that take no arguments.
#[inline]
pub fn ask(question: impl FnOnce(&Host) -> unsafe extern "C" fn() -> c_int) -> c_int {
    // SAFETY: any thread may ask them at any time.
    unsafe { question(get())() }
}

/// [`ask`], for an answer that is never negative.
#[inline]
pub fn count(question: impl FnOnce(&Host) -> unsafe extern "C" fn() -> c_int) -> u32 {
    ask(question).cast_unsigned()
}

impl Host {
    /// Runs `body` as a parallel region of at most `threads` threads.
    ///
    /// # Safety
    /// All those threads may call `body` at once.
    pub unsafe fn parallel<F: Fn(ThreadId)>(&self, source: Source, threads: u32, body: F) {
        /// # Safety
        /// `id` is readable, and `body` points to an `F` that this thread may call.
        unsafe extern "C" fn run<F: Fn(ThreadId)>(id: *const ThreadId, _: *const i32, body: Opaque) {
            // SAFETY: libomp passes the thread's id, and the closure below.
            unsafe { (*body.cast::<F>())(*id) }
        }
        // SAFETY: as promised; the region ends before `body` does.
        unsafe {
            if threads > 1 {
                (self.push_num_threads)(source, (self.thread_id)(source), threads.cast_signed());
            }
            (self.fork_if)(source, 1, run::<F>, (threads > 1).into(), (&raw const body).cast_mut().cast());
        }
    }

    /// # Safety
    /// Every thread of the innermost parallel region calls this.
    pub unsafe fn wait_for_all(&self, source: Source) {
        // SAFETY: as promised.
        unsafe { (self.barrier)(source, (self.thread_id)(source)) }
    }
}
