//! libomp's tasks: making one, waiting for dependences, and leaving one unfinished.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use super::{RECENT, get, helpers_are_lost};
use crate::abi::Source;
use crate::settings::SETTINGS;

const TIED: i32 = 1;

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

pub type TaskEntry = unsafe extern "C" fn(i32, *mut Task) -> i32;

/// The initial thread is number 0, the helpers' leader is 1, and they come next.
pub fn is_helper_thread() -> bool {
    // SAFETY: it takes only a location.
    let thread = get().map_or(0, |libomp| unsafe { (libomp.thread)(Source::RUNTIME) });
    (2..2 + SETTINGS.helper_threads).contains(&(thread as usize)) && !helpers_are_lost()
}

/// With fewer threads, they were never started. Asking does not start libomp.
pub fn may_have_helpers() -> bool {
    // SAFETY: it takes only a location.
    let threads = get().map_or(0, |libomp| unsafe { (libomp.all_threads)(Source::RUNTIME) });
    threads > 1 && threads as usize > SETTINGS.helper_threads + 1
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
    /// # Safety
    /// The task's `work` has been written, and no other call takes it.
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

/// The current task's, which is lower than the program's inside `target thread_limit`.
pub fn thread_limit() -> i32 {
    // SAFETY: it takes no arguments.
    get().map_or(i32::MAX, |libomp| unsafe { (libomp.thread_limit)() })
}

/// libomp cannot lift a task's limit again, so one that is lower than this thread's gets a task of its own.
pub fn with_thread_limit<T>(limit: i32, run: impl FnOnce() -> T) -> T {
    extern "C" fn never_called(_thread: i32, _task: *mut Task) -> i32 {
        0
    }
    let Some((libomp, recent)) = get().zip(RECENT.get()).filter(|_| limit < thread_limit()) else {
        return run();
    };
    // SAFETY: the calls take this thread's own number, and are the ones that clang makes for the clause.
    unsafe {
        let (source, thread) = (Source::RUNTIME, (libomp.thread)(Source::RUNTIME));
        let task = (libomp.new_plain_task)(source, thread, TIED, size_of::<Task>(), 0, never_called);
        (libomp.begin_task)(source, thread, task);
        (recent.set_thread_limit)(source, thread, limit);
        let outcome = run();
        (libomp.end_task)(source, thread, task);
        outcome
    }
}
