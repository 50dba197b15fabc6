use std::sync::Arc;

use offload_hal::{self as hal, Command, HostCall};

use crate::work::Work;
use crate::{Context, Device, Error, Result};

/// Dropping a queue neither waits nor cancels; its context sees the remaining work out.
pub struct Queue {
    pub(crate) work: Arc<Work>,
    pub(crate) context: Arc<Context>,
    pub(crate) device: Arc<Device>,
    /// Every submission waits for its work.
    blocking: bool,
}

impl Queue {
    pub fn new(context: &Arc<Context>, device: &Device, blocking: bool) -> Result<Self> {
        let device = context.device(device)?.clone();
        let hal = device.hal.create_queue().map_err(device.cannot("create a queue"))?;
        let work = Arc::new(Work::new(hal));
        Ok(Self { work, context: context.clone(), device, blocking })
    }

    /// A new queue of the same context and device.
    pub fn sibling(&self) -> Result<Self> {
        Self::new(&self.context, &self.device, false)
    }

    /// # Safety
    /// As for [`hal::Queue::submit`].
    #[inline]
    pub(crate) unsafe fn submit(&self, command: Command<'_>) -> hal::Result<()> {
        // SAFETY: the same contract.
        unsafe { self.work.hal.submit(command) }?;
        if self.blocking { self.work.hal.synchronize() } else { Ok(()) }
    }

    pub fn synchronize(&self) -> Result<()> {
        self.work.synchronize().map_err(self.device.cannot("finish the queue's work"))
    }

    pub fn is_idle(&self) -> Result<bool> {
        self.work
            .hal
            .is_idle()
            .inspect(|_| self.work.sweep())
            .map_err(self.device.cannot("finish the queue's work"))
    }

    #[inline]
    pub fn device(&self) -> &Device {
        &self.device
    }

    pub fn native_handle(&self) -> Option<usize> {
        self.work.hal.native_handle()
    }

    /// Leaves the remaining work to the context now, though another thread may hold the queue for longer.
    pub fn retire(&self) {
        self.context.retire(&self.work);
    }

    pub fn record(&self, timed: bool) -> Result<Event> {
        let hal = self.work.hal.record(timed).map_err(self.device.cannot("record an event"))?;
        Ok(Event { hal, work: self.work.clone(), device: self.device.clone(), timed })
    }

    /// Holds back later work until all the events complete. A foreign event leaves the queue as it was.
    pub fn wait_for<'a>(&self, mut events: impl Iterator<Item = &'a Event> + Clone) -> Result<()> {
        if let Some(event) = events.clone().find(|event| event.device.backend != self.device.backend) {
            return Err(Error::ForeignEvent { event: event.device.uid(), queue: self.device.uid() }.into());
        }
        // SAFETY: a wait names no memory.
        let waits = events.try_for_each(|event| unsafe { self.submit(Command::Wait(&*event.hal)) });
        waits.map_err(self.device.cannot("wait for an event"))
    }

    /// # Safety
    /// The call is valid from any thread until it has run.
    pub unsafe fn call_host(&self, call: HostCall) -> Result<()> {
        // SAFETY: as promised.
        unsafe { self.submit(Command::HostCall(call)) }.map_err(self.device.cannot("queue a host function"))
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.retire();
    }
}

pub struct Event {
    hal: Box<dyn hal::Event>,
    work: Arc<Work>,
    device: Arc<Device>,
    timed: bool,
}

impl Event {
    pub fn record_again(&self) -> Result<()> {
        if self.timed {
            return Err(Error::Timed.into());
        }
        self.work.hal.record_again(&*self.hal).map_err(self.device.cannot("record an event"))
    }

    pub fn synchronize(&self) -> Result<()> {
        self.hal
            .synchronize()
            .inspect(|()| self.work.sweep())
            .map_err(self.device.cannot("finish the work before the event"))
    }

    pub fn is_complete(&self) -> Result<bool> {
        self.hal
            .is_complete()
            .inspect(|_| self.work.sweep())
            .map_err(self.device.cannot("finish the work before the event"))
    }

    /// Waits for both events. The result is negative if `end` came first.
    pub fn milliseconds_until(&self, end: &Self) -> Result<f64> {
        if !(self.timed && end.timed) {
            return Err(Error::Untimed.into());
        }
        end.device.must_be(&self.device, "the end event")?;
        self.synchronize()?;
        end.synchronize()?;
        end.hal.milliseconds_since(&*self.hal).map_err(self.device.cannot("read an event's time"))
    }
}
