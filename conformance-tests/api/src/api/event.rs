//! Events.

use super::*;

impl Event {
    pub fn destroy(self) -> Result {
        // SAFETY: the argument is a handle.
        unsafe { ol!(olDestroyEvent(self.raw())) }
    }

    pub fn record(self) -> Result {
        // SAFETY: the argument is a handle.
        unsafe { ol!(olRecordEvent(self.raw())) }
    }

    pub fn sync(self) -> Result {
        // SAFETY: the argument is a handle.
        unsafe { ol!(olSyncEvent(self.raw())) }
    }

    pub fn is_complete(self) -> Result<bool> {
        self.info(OL_EVENT_INFO_IS_COMPLETE)
    }

    pub fn milliseconds_until(self, end: Self) -> Result<f32> {
        // SAFETY: the output has room.
        output(|elapsed| unsafe { ol!(olGetEventElapsedTime(self.raw(), end.raw(), elapsed)) })
    }
}
