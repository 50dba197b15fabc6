//! Queues and the work that goes on them, apart from launches.

use super::*;

impl Queue {
    pub fn destroy(self) -> Result {
        // SAFETY: the argument is a handle.
        unsafe { ol!(olDestroyQueue(self.raw())) }
    }

    pub fn sync(self) -> Result {
        // SAFETY: the argument is a handle.
        unsafe { ol!(olSyncQueue(self.raw())) }
    }

    pub fn is_done(self) -> Result<bool> {
        // SAFETY: the output has room.
        output(|done| unsafe { ol!(olQueryQueue(self.raw(), done)) })
    }

    pub fn event(self) -> Result<Event> {
        self.event_with(OL_EVENT_FLAGS_NONE)
    }

    pub fn event_with(self, flags: ol_event_flags_t) -> Result<Event> {
        // SAFETY: the output has room.
        output(|event| unsafe { ol!(olCreateEvent(self.raw(), flags, event)) })
    }

    pub fn wait_for(self, events: &[Event]) -> Result {
        let mut array: Vec<_> = events.iter().map(|event| event.raw()).collect();
        // SAFETY: the array comes with its own length.
        let result = unsafe { ol!(olWaitEvents(self.raw(), array.as_mut_ptr(), array.len())) };
        overwrite(&mut array, ptr::null_mut());
        result
    }

    pub fn call<F: FnOnce() + Send + 'static>(self, function: F) -> Result {
        /// # Safety
        /// `function` is a leaked `Box<F>`, which this frees.
        unsafe extern "C" fn run<F: FnOnce()>(function: *mut c_void) {
            // SAFETY: this is the box leaked below, and the library calls each host function once.
            unsafe { Box::from_raw(function.cast::<F>())() }
        }
        let function = Box::into_raw(Box::new(function));
        // SAFETY: the callback and its data belong together, and may run on any thread at any time.
        unsafe { ol!(olLaunchHostFunction(self.raw(), Some(run::<F>), function.cast())) }
    }

    #[track_caller]
    pub fn copy(self, to: Memory, from: Memory) -> Result {
        assert_eq!(to.size, from.size, "the case copies between ranges of different sizes");
        // SAFETY: each range is leaked host memory or is the library's to check.
        unsafe {
            ol!(olMemcpy(self.raw(), to.raw(), to.device.raw(), from.raw(), from.device.raw(), to.size))
        }
    }

    /// Each pair is a destination and a source, and the first pair names the devices.
    pub fn copy_batch(self, pairs: &[(Memory, Memory)]) -> Result {
        let (to, from) = pairs.first().map_or((Device::NULL, Device::NULL), |it| (it.0.device, it.1.device));
        let copy = |&(to, from): &(Memory, Memory)| ol_copy_t {
            DstPtr: to.raw(),
            SrcPtr: from.raw(),
            Size: to.size,
        };
        let mut copies: Vec<_> = pairs.iter().map(copy).collect();
        // SAFETY: as for `copy`, and the array comes with its own length.
        let result =
            unsafe { ol!(olMemcpyBatch(self.raw(), to.raw(), from.raw(), copies.len(), copies.as_ptr())) };
        overwrite(&mut copies, ol_copy_t { DstPtr: ptr::null_mut(), SrcPtr: ptr::null(), Size: 1 });
        result
    }

    /// The box must lie inside whichever side is plain host memory, unless the library has to refuse it.
    pub fn copy_strided(self, to: Memory, from: Memory, shape: ol_strided_copy_t) -> Result {
        let mut shape = [shape];
        // SAFETY: as for `copy`.
        let result = unsafe {
            ol!(olMemcpyStrided(
                self.raw(),
                to.raw(),
                to.device.raw(),
                from.raw(),
                from.device.raw(),
                &shape[0]
            ))
        };
        let junk = ol_strided_copy_t { Width: 0, ..shape[0] };
        overwrite(&mut shape, junk);
        result
    }

    pub fn fill(self, memory: Memory, pattern: &[u8]) -> Result {
        let mut pattern = pattern.to_vec();
        // SAFETY: the pattern comes with its own length, and the range is as for `copy`.
        let result = unsafe {
            ol!(olMemFill(self.raw(), memory.raw(), pattern.len(), pattern.as_ptr().cast(), memory.size))
        };
        overwrite(&mut pattern, UNTOUCHED);
        result
    }

    pub fn prefetch(self, ranges: &[Memory], flags: ol_mem_migration_flags_t) -> Result {
        let (mut starts, sizes): (Vec<_>, Vec<_>) =
            ranges.iter().map(|range| (range.raw().cast_const(), range.size)).unzip();
        // SAFETY: both arrays have one element for each range, and a hint changes no contents.
        unsafe { ol!(olMemPrefetch(self.raw(), ranges.len(), starts.as_mut_ptr(), sizes.as_ptr(), flags)) }
    }
}
