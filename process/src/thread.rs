//! Starts threads without the dynamic loader's lock.
//!
//! The standard library looks a symbol up when it starts its first thread. A caller that holds a lock would then deadlock
//! against a library's constructor that needs it.

use std::ffi::{CStr, c_void};
use std::io;
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;

/// For a thread that runs no kernel.
pub const PLAIN_STACK: usize = 2 << 20;

/// Dropping it leaves the thread running.
pub struct Thread(
    /// `None` once it is joined, or if it is a model checker's.
    Option<libc::pthread_t>,
);

/// `name` has at most 15 bytes.
pub fn spawn<F: FnOnce() + Send + 'static>(name: &'static CStr, stack: usize, body: F) -> io::Result<Thread> {
    extern "C" fn start<F: FnOnce()>(task: *mut c_void) -> *mut c_void {
        // SAFETY: the box made below, which only this thread has.
        let (name, body) = *unsafe { Box::from_raw(task.cast::<(&CStr, F)>()) };
        // SAFETY: a C string, for the calling thread.
        unsafe { libc::pthread_setname_np(libc::pthread_self(), name.as_ptr()) };
        // The panic's message has been printed, and the program may not need this thread.
        let _ = catch_unwind(AssertUnwindSafe(body));
        std::ptr::null_mut()
    }

    #[cfg(feature = "model")]
    if let Some(checker) = crate::model::checker() {
        checker.spawn(Box::new(body));
        return Ok(Thread(None));
    }
    let task = Box::into_raw(Box::new((name, body)));
    let (mut thread, mut attributes) = (0, MaybeUninit::uninit());
    // SAFETY: the attributes are initialised before use, and the task goes either to the thread or back into its box.
    unsafe {
        libc::pthread_attr_init(attributes.as_mut_ptr());
        libc::pthread_attr_setstacksize(attributes.as_mut_ptr(), stack);
        let status = libc::pthread_create(&mut thread, attributes.as_ptr(), start::<F>, task.cast());
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
        if status != 0 {
            drop(Box::from_raw(task));
            return Err(io::Error::from_raw_os_error(status));
        }
    }
    Ok(Thread(Some(thread)))
}

impl Thread {
    pub fn join(mut self) {
        let thread = self.0.take().expect("no model joins a library's thread");
        // SAFETY: the thread has been neither joined nor detached.
        unsafe { libc::pthread_join(thread, std::ptr::null_mut()) };
    }
}

impl Drop for Thread {
    fn drop(&mut self) {
        if let Some(thread) = self.0 {
            // SAFETY: as for `join`.
            unsafe { libc::pthread_detach(thread) };
        }
    }
}

/// As much as the main thread may use, so that a kernel does not care which thread runs it.
pub fn kernel_stack() -> usize {
    const WHEN_UNLIMITED: u64 = 256 << 20;
    let mut limit = libc::rlimit { rlim_cur: WHEN_UNLIMITED, rlim_max: 0 };
    // SAFETY: the only pointer is the output.
    unsafe { libc::getrlimit(libc::RLIMIT_STACK, &mut limit) };
    limit.rlim_cur.clamp(8 << 20, WHEN_UNLIMITED) as usize
}

static PROCESSORS: OnceLock<libc::cpu_set_t> = OnceLock::new();

/// Call it as the library loads, for [`use_first_processors`].
pub extern "C" fn note_processors() {
    let mut set = MaybeUninit::zeroed();
    // SAFETY: the size is the set's, and zeros are a valid set.
    unsafe {
        if libc::sched_getaffinity(0, size_of::<libc::cpu_set_t>(), set.as_mut_ptr()) == 0 {
            PROCESSORS.get_or_init(|| set.assume_init());
        }
    }
}

/// Gives this thread the processors that the process started with. It inherited its maker's, which may have been pinned.
pub fn use_first_processors() {
    if let Some(set) = PROCESSORS.get() {
        // SAFETY: the size is the set's. If they are no longer allowed, the inherited ones will do.
        unsafe { libc::sched_setaffinity(0, size_of_val(set), set) };
    }
}
