use std::ffi::c_void;
use std::ptr::with_exposed_provenance_mut;
use std::time::Duration;

use offload_sys::*;

use crate::error::{check, output};
use crate::{Address, Context, Device, Result, query};

/// Runs work in order. Dropping it neither waits nor cancels.
///
/// ```
/// # use offload::{Context, Library, Queue};
/// # let library = Library::init()?;
/// # let device = library.devices()?[0];
/// let context = Context::new(&[device])?;
/// let (first, second) = (Queue::new(&context, device)?, Queue::new(&context, device)?);
/// let (sender, receiver) = std::sync::mpsc::channel();
/// let also_sender = sender.clone();
///
/// first.call(move || sender.send("first").unwrap())?;
/// second.wait_for(&first.record(false)?)?;
/// second.call(move || also_sender.send("second").unwrap())?;
/// second.synchronize()?;
/// assert!(receiver.try_iter().eq(["first", "second"]));
/// # Ok::<(), offload::Error>(())
/// ```
pub struct Queue(ol_queue_handle_t);

impl Queue {
    pub fn new(context: &Context, device: Device) -> Result<Self> {
        // SAFETY: the only pointer is the output.
        unsafe { output(|queue| olCreateQueue(context.0, device.0, queue)) }.map(Self)
    }

    pub fn as_raw(&self) -> ol_queue_handle_t {
        self.0
    }

    /// The vendor runtime's handle, such as a `CUstream`.
    pub fn native_handle(&self) -> Result<usize> {
        // SAFETY: the query gives a word.
        unsafe {
            query::value(|size, value| olGetQueueInfo(self.0, ol_queue_info_t::NATIVE_HANDLE, size, value))
        }
    }

    #[inline]
    pub(crate) fn handle(queue: Option<&Self>) -> ol_queue_handle_t {
        queue.map_or(ol_queue_handle_t::NULL, |queue| queue.0)
    }

    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: it takes only a handle.
        unsafe { check(olSyncQueue(self.0)) }
    }

    pub fn is_idle(&self) -> Result<bool> {
        // SAFETY: the only pointer is the output.
        unsafe { output(|idle| olQueryQueue(self.0, idle)) }
    }

    /// An event that completes with the work submitted so far.
    pub fn record(&self, timed: bool) -> Result<Event> {
        let flags = if timed { ol_event_flags_t::ENABLE_PROFILING } else { ol_event_flags_t::NONE };
        // SAFETY: the only pointer is the output.
        unsafe { output(|event| olCreateEvent(self.0, flags, event)) }.map(Event)
    }

    /// Holds back later work until `event` completes.
    pub fn wait_for(&self, event: &Event) -> Result<()> {
        // SAFETY: the array has one element.
        unsafe { check(olWaitEvents(self.0, [event.0].as_mut_ptr(), 1)) }
    }

    /// Runs `body` on the host, in its turn. It must not call the library, not even by dropping what it owns.
    /// A panic in it aborts the process, after its message.
    pub fn call<F: FnOnce() + Send + 'static>(&self, body: F) -> Result<()> {
        /// # Safety
        /// `body` is a leaked `Box<F>`, which this frees.
        unsafe extern "C" fn run<F: FnOnce()>(body: *mut c_void) {
            // SAFETY: the box made below, which the library hands over once.
            unsafe { Box::from_raw(body.cast::<F>())() }
        }
        let body = Box::into_raw(Box::new(body));
        // SAFETY: the function takes that box. After a failure it is leaked, as the call may still be queued.
        unsafe { check(olLaunchHostFunction(self.0, Some(run::<F>), body.cast())) }
    }

    /// Repeats `pattern` over `size` bytes.
    ///
    /// # Safety
    /// As for [`copy`](crate::copy).
    pub unsafe fn fill(&self, address: Address, pattern: &[u8], size: usize) -> Result<()> {
        let pointer = with_exposed_provenance_mut(address);
        // SAFETY: as promised, and the pattern is copied.
        unsafe { check(olMemFill(self.0, pointer, pattern.len(), pattern.as_ptr().cast(), size)) }
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        // SAFETY: it takes only a handle.
        unsafe { olDestroyQueue(self.0) };
    }
}

/// A point in a queue, from [`Queue::record`].
pub struct Event(ol_event_handle_t);

impl Event {
    /// Moves an event that is not timed to the end of the work that its queue has now.
    pub fn record_again(&self) -> Result<()> {
        // SAFETY: it takes only a handle.
        unsafe { check(olRecordEvent(self.0)) }
    }

    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: it takes only a handle.
        unsafe { check(olSyncEvent(self.0)) }
    }

    pub fn is_complete(&self) -> Result<bool> {
        // SAFETY: that is the query's type.
        unsafe {
            query::value(|size, value| olGetEventInfo(self.0, ol_event_info_t::IS_COMPLETE, size, value))
        }
    }

    /// The time from `start` to this event, both timed; zero if this one came first.
    pub fn since(&self, start: &Self) -> Result<Duration> {
        // SAFETY: the only pointer is the output.
        let milliseconds = unsafe { output(|elapsed| olGetEventElapsedTime(start.0, self.0, elapsed)) }?;
        Ok(Duration::try_from_secs_f32(milliseconds / 1e3).unwrap_or_default())
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: it takes only a handle.
        unsafe { olDestroyEvent(self.0) };
    }
}
