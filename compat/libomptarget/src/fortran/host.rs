//! The part of libomp that flang's kernels run on.

use std::ffi::{c_int, c_void};
use std::sync::OnceLock;

use crate::abi::Source;
use crate::{libomp, report};

/// A thread's number in the whole of libomp.
pub type ThreadId = i32;
/// The body of a parallel region. It gets the thread's id, its number in the region, and the shared variables.
pub type Outlined = unsafe extern "C" fn(*const ThreadId, *const i32, *mut c_void);
pub type Opaque = *mut c_void;

libomp::functions! {
    Host:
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

static HOST: OnceLock<Host> = OnceLock::new();

#[inline]
pub fn find() -> Option<&'static Host> {
    HOST.get().or_else(|| {
        // Not inside the cell: a thread that waited for it could be holding the loader's lock.
        let host = Host::resolve(libomp::handle()?)?;
        Some(HOST.get_or_init(|| host))
    })
}

#[inline]
pub fn get() -> &'static Host {
    find().unwrap_or_else(|| report::fatal("a Fortran region on a CPU device needs libomp 16 or later"))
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
