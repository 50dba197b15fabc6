//! A queue, which keeps one stream for as long as it lives.

use std::sync::Arc;

use offload_hal::{self as hal, Command, Result};

use crate::context::Context;
use crate::event::CudaEvent;
use crate::stream::{PooledStream, Stream};

pub struct CudaQueue {
    context: Arc<Context>,
    /// `None` only while the queue is dropped.
    pooled: Option<Box<PooledStream>>,
}

impl CudaQueue {
    pub fn new(context: &Arc<Context>) -> Result<Self> {
        Ok(Self { pooled: Some(context.take_stream()?), context: context.clone() })
    }

    #[inline]
    fn stream(&self) -> Stream<'_> {
        Stream { context: &self.context, pooled: self.pooled.as_ref().expect("the queue is alive") }
    }
}

impl hal::Queue for CudaQueue {
    unsafe fn submit(&self, command: Command<'_>) -> Result<()> {
        // SAFETY: the same contract.
        unsafe { self.stream().submit(command) }
    }

    fn record(&self, timed: bool) -> Result<Box<dyn hal::Event>> {
        let event = CudaEvent::take(&self.context, timed)?;
        self.record_again(&event).map(|()| Box::new(event) as _)
    }

    fn record_again(&self, event: &dyn hal::Event) -> Result<()> {
        self.stream().record(CudaEvent::of(event))
    }

    fn synchronize(&self) -> Result<()> {
        self.stream().synchronize()
    }

    fn is_idle(&self) -> Result<bool> {
        self.stream().is_idle()
    }

    fn native_handle(&self) -> Option<usize> {
        Some(self.stream().pooled.raw.0)
    }
}

impl Drop for CudaQueue {
    fn drop(&mut self) {
        let is_idle = self.stream().is_idle().unwrap_or(false);
        if let Some(pooled) = self.pooled.take() {
            self.context.return_stream(pooled, is_idle);
        }
    }
}
