//! Streams: one for each queue, and one on loan to each command that has none.

use std::sync::Arc;

use offload_hal::{self as hal, Address, Command, HostCall, Result};

use crate::context::{Context, PooledStream};
use crate::driver::{self, Driver, RawStream};
use crate::event::CudaEvent;
use crate::failure::{self, Failure};
use crate::kernel::CudaKernel;

#[derive(Clone, Copy)]
pub struct Stream<'a> {
    pub context: &'a Context,
    pooled: &'a PooledStream,
}

impl Context {
    /// Has `work` put commands on a stream of its own, and waits for them, even if it fails half-way.
    #[inline]
    pub fn run(&self, work: impl FnOnce(Stream<'_>) -> Result<()>) -> Result<()> {
        let pooled = self.take_stream()?;
        let stream = Stream { context: self, pooled: &pooled };
        let (submitted, finished) = (work(stream), stream.synchronize());
        self.return_stream(pooled, finished.is_ok());
        submitted.and(finished)
    }
}

impl Stream<'_> {
    #[inline]
    pub fn call(self, call: impl Fn(&Driver, RawStream) -> driver::Result<()>) -> Result<()> {
        self.context.directly(|driver| call(driver, self.pooled.raw))
    }

    /// # Safety
    /// As for [`hal::Queue::submit`].
    #[inline]
    pub unsafe fn submit(self, command: Command<'_>) -> Result<()> {
        // SAFETY: each callee asks only what the caller has promised.
        unsafe {
            match command {
                Command::Copy { to, from, size } => self.copy(to, from, size),
                Command::StridedCopy { to, from, shape } => self.copy_strided(to, from, shape),
                Command::Fill { address, pattern, size } => self.fill(address, pattern, size),
                Command::Prefetch { address, size, to_host } => self.prefetch(address, size, to_host),
                Command::Launch(launch) => CudaKernel::of(launch.kernel).launch(self, launch),
                Command::Wait(event) => {
                    self.call(|driver, stream| driver.cuStreamWaitEvent(stream, CudaEvent::of(event).raw, 0))
                }
                Command::HostCall(HostCall { function, data }) => {
                    self.call(|driver, stream| driver.cuLaunchHostFunc(stream, function, data))
                }
            }
        }
    }

    fn prefetch(self, address: Address, size: usize, to_host: bool) -> Result<()> {
        const HOST: i32 = -1;
        let to = if to_host { HOST } else { self.context.device };
        // SAFETY: the driver checks the range, and changes no contents.
        let hint = |driver: &Driver| unsafe { driver.cuMemPrefetchAsync(address, size, to, self.pooled.raw) };
        match self.context.try_directly(hint) {
            // The memory is not managed, or this device cannot move it on request.
            Ok(()) | Err(Failure { code: failure::INVALID_VALUE | failure::INVALID_DEVICE, .. }) => Ok(()),
            Err(failure) => Err(self.context.explain(failure)),
        }
    }

    /// Call it before the launch, since another thread may meet the fault first.
    #[inline]
    pub fn note_kernel(self, name: &Arc<str>) {
        const MOST: usize = 32;
        if driver::is_forked() {
            return;
        }
        let mut unfinished = self.pooled.unfinished.lock();
        if !unfinished.iter().any(|known| Arc::ptr_eq(known, name)) {
            if unfinished.len() == MOST {
                unfinished.remove(0);
            }
            unfinished.push(name.clone());
        }
    }

    #[inline]
    pub fn synchronize(self) -> Result<()> {
        // SAFETY: the stream is alive.
        self.call(|driver, stream| unsafe { driver.cuStreamSynchronize(stream) })?;
        self.pooled.unfinished.lock().clear();
        Ok(())
    }

    fn is_idle(self) -> Result<bool> {
        // SAFETY: the stream is alive.
        let is_idle = self.context.is_done(|driver| unsafe { driver.cuStreamQuery(self.pooled.raw) })?;
        if is_idle {
            self.pooled.unfinished.lock().clear();
        }
        Ok(is_idle)
    }
}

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
        // SAFETY: both are alive, and of one context.
        self.stream().call(|driver, stream| unsafe { driver.cuEventRecord(event.raw, stream) })?;
        Ok(Box::new(event))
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
