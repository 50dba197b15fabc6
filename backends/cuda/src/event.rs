//! Events, which go back to their context's pool.

use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use cudarc::driver::sys::CUevent_flags::{CU_EVENT_DEFAULT, CU_EVENT_DISABLE_TIMING};
use offload_hal::{self as hal, Result};

use crate::context::Context;
use crate::driver::{self, RawEvent};

pub struct CudaEvent {
    pub raw: RawEvent,
    pub follows_host_work: AtomicBool,
    timed: bool,
    context: Arc<Context>,
}

impl CudaEvent {
    /// An event that is yet to be recorded.
    pub fn take(context: &Arc<Context>, timed: bool) -> Result<Self> {
        let flags = if timed { CU_EVENT_DEFAULT } else { CU_EVENT_DISABLE_TIMING } as u32;
        // SAFETY: the only pointer is an output.
        let create =
            || context.within(|driver| driver::output(|raw| unsafe { driver.cuEventCreate(raw, flags) }));
        let raw = context.idle_events[usize::from(timed)].take().map_or_else(create, Ok)?;
        Ok(Self { raw, follows_host_work: AtomicBool::new(false), timed, context: context.clone() })
    }

    pub fn of(event: &dyn hal::Event) -> &Self {
        (event as &dyn Any).downcast_ref().expect("the core passes only events of the same platform")
    }
}

impl hal::Event for CudaEvent {
    fn synchronize(&self) -> Result<()> {
        // SAFETY: the event is alive.
        self.context.directly(|driver| unsafe { driver.cuEventSynchronize(self.raw) })
    }

    fn is_complete(&self) -> Result<bool> {
        // SAFETY: the event is alive.
        self.context.is_done(|driver| unsafe { driver.cuEventQuery(self.raw) })
    }

    fn milliseconds_since(&self, start: &dyn hal::Event) -> Result<f64> {
        let start = Self::of(start).raw;
        // SAFETY: both events are alive, and the only pointer is an output.
        let elapsed = self.context.within(|driver| unsafe {
            driver::output(|time| driver.cuEventElapsedTime(time, start, self.raw))
        });
        elapsed.map(f64::from)
    }
}

impl Drop for CudaEvent {
    /// It need not be complete: a stream that waits for it keeps to the recording that it saw.
    fn drop(&mut self) {
        self.context.idle_events[usize::from(self.timed)].put(self.raw);
    }
}
