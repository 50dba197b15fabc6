//! OpenACC's async queues.

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::ops::Range;
use std::sync::{Arc, Once, Weak};

use offload::{Address, Place, Queue};
use offload_process::sync::Mutex;

use crate::error::{Result, refuse};
use crate::session::Session;

thread_local! {
    static IS_IN_CALLBACK: Cell<bool> = const { Cell::new(false) };
}

/// The host memory that queued copies have yet to write.
static LANDING: Mutex<Vec<Weak<Range<usize>>>> = Mutex::new(Vec::new());

/// Whether a queue is waiting for this thread, which must then not call liboffload.
pub fn is_in_callback() -> bool {
    IS_IN_CALLBACK.get()
}

/// Runs the program's or libgomp's code in its turn.
pub fn call(queue: &Queue, body: impl FnOnce() + Send + 'static) -> Result<()> {
    Ok(queue.call(|| {
        IS_IN_CALLBACK.set(true);
        body();
        IS_IN_CALLBACK.set(false);
    })?)
}

/// If a queued region calls `exit`, ends the program ahead of libgomp's exit handler. That would wait for the region's
/// queue, and for a lock that libgomp holds while the program waits for that queue.
extern "C" fn end_if_queued(status: c_int, _: *mut c_void) {
    if !is_in_callback() {
        return;
    }
    // SAFETY: to either function, null stands for all files.
    unsafe {
        let fortran = libc::dlsym(libc::RTLD_DEFAULT, c"_gfortran_flush_i4".as_ptr());
        if !fortran.is_null() {
            std::mem::transmute::<*mut c_void, unsafe extern "C" fn(*const c_int)>(fortran)(std::ptr::null());
        }
        libc::fflush(std::ptr::null_mut());
        libc::_exit(status);
    }
}

unsafe extern "C" {
    fn on_exit(handler: extern "C" fn(c_int, *mut c_void), data: *mut c_void) -> c_int;
}

pub struct AsyncQueue {
    pub session: Arc<Session>,
    pub queue: Arc<Queue>,
}

impl AsyncQueue {
    pub fn new(session: Arc<Session>) -> Result<Self> {
        static HANDLER: Once = Once::new();
        // SAFETY: the plugin is never unloaded.
        HANDLER.call_once(|| _ = unsafe { on_exit(end_if_queued, std::ptr::null_mut()) });
        let queue = Arc::new(Queue::new(&session.context, session.device)?);
        session.queues.lock().push(queue.clone());
        Ok(Self { session, queue })
    }

    pub fn close(self) -> Result<()> {
        let finished = self.synchronize();
        self.session.queues.lock().retain(|queue| !Arc::ptr_eq(queue, &self.queue));
        finished
    }

    pub fn synchronize(&self) -> Result<()> {
        self.queue.synchronize()?;
        self.session.reclaim()
    }

    /// Holds back later work until `other` has done what it has now.
    pub fn wait_for(&self, other: &Self) -> Result<()> {
        Ok(self.queue.wait_for(&other.queue.record(false)?)?)
    }

    /// Reads the source before it returns, unless a queued copy has yet to write it. GCC passes `firstprivate` values
    /// in temporaries that it uses again at once, which works because CUDA's driver reads pageable memory that early.
    ///
    /// # Safety
    /// Both ranges are valid, and stay so as long as that needs.
    pub unsafe fn copy_in(&self, to: Address, from: usize, size: usize) -> Result<()> {
        let (queue, to) = (Some(&*self.queue), self.session.at(to));
        let overlaps = |range: Arc<Range<usize>>| range.start < from + size && from < range.end;
        // SAFETY: as promised, and the buffer lasts until its copy is done.
        unsafe {
            if size == 0
                || self.has_own_driver()
                || LANDING.lock().iter().filter_map(Weak::upgrade).any(overlaps)
            {
                return Ok(offload::copy(queue, to, Place::host(from), size)?);
            }
            if self.session.is_cpu() && self.queue.is_idle()? {
                return Ok(offload::copy(None, to, Place::host(from), size)?);
            }
            let mut buffer = Vec::<u8>::new();
            if buffer.try_reserve_exact(size).is_err() {
                return refuse("the host has no memory for a buffer");
            }
            buffer.as_mut_ptr().copy_from_nonoverlapping(std::ptr::with_exposed_provenance(from), size);
            offload::copy(queue, to, Place::host(buffer.as_ptr().expose_provenance()), size)?;
            Ok(self.queue.call(|| drop(buffer))?)
        }
    }

    /// # Safety
    /// Both ranges stay valid until the copy is done.
    pub unsafe fn copy_out(&self, to: usize, from: Address, size: usize) -> Result<()> {
        // SAFETY: as promised.
        unsafe { offload::copy(Some(&self.queue), Place::host(to), self.session.at(from), size) }?;
        if !self.has_own_driver() {
            let range = Arc::new(to..to + size);
            let mut landing = LANDING.lock();
            landing.retain(|range| range.strong_count() > 0);
            landing.push(Arc::downgrade(&range));
            drop(landing);
            self.queue.call(|| drop(range))?;
        }
        Ok(())
    }

    /// Whether CUDA's driver is in this process, and times the reading of host memory itself.
    fn has_own_driver(&self) -> bool {
        !self.session.is_cpu() && !self.session.is_remote
    }
}
