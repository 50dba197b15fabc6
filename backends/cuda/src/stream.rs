//! Streams: one for each queue, and one on loan to each command that has none.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use offload_hal::{Address, Command, HostCall, Result};
use offload_process::sync::Mutex;

use crate::context::Context;
use crate::driver::{self, Driver, RawStream};
use crate::event::CudaEvent;
use crate::failure::{self, Failure};
use crate::kernel::CudaKernel;

#[derive(Clone, Copy)]
pub struct Stream<'a> {
    pub context: &'a Context,
    pub pooled: &'a PooledStream,
}

/// The kernels launched on a stream since it was last seen idle. A fault is the work of one of them.
pub type Unfinished = Mutex<Vec<Arc<str>>>;

pub struct PooledStream {
    pub raw: RawStream,
    unfinished: Arc<Unfinished>,
    /// How many it has had. It is written under the lock of `unfinished`.
    launches: AtomicU64,
    host_work: HostWork,
}

impl PooledStream {
    pub fn new(raw: RawStream, unfinished: Arc<Unfinished>) -> Self {
        Self { raw, unfinished, launches: AtomicU64::new(0), host_work: HostWork::default() }
    }
}

/// Counts a stream's work that may write pageable memory, and its waits for such work on other streams.
/// That is host functions and, with HMM or ATS, kernels.
#[derive(Default)]
struct HostWork {
    queued: AtomicU64,
    finished: AtomicU64,
}

impl HostWork {
    fn add(&self) {
        self.queued.fetch_add(1, Ordering::Release);
    }

    #[inline]
    fn so_far(&self) -> u64 {
        self.queued.load(Ordering::Acquire)
    }

    /// Of two threads that wait at once, the older count may land last. That only costs a needless wait.
    #[inline]
    fn finished(&self, count: u64) {
        self.finished.store(count, Ordering::Release);
    }

    #[inline]
    fn is_pending(&self) -> bool {
        self.finished.load(Ordering::Acquire) != self.so_far()
    }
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
    /// Makes a call on the stream, with its context current.
    pub fn call(self, call: impl Fn(&Driver, RawStream) -> driver::Result<()>) -> Result<()> {
        self.context.within(|driver| call(driver, self.pooled.raw))
    }

    /// See [`Context::directly`].
    #[inline]
    pub fn directly(self, call: impl Fn(&Driver, RawStream) -> driver::Result<()>) -> Result<()> {
        self.context.directly(|driver| call(driver, self.pooled.raw))
    }

    /// See [`Context::copying`].
    #[inline]
    pub fn copying(self, copy: impl Fn(&Driver, RawStream) -> driver::Result<()>) -> Result<()> {
        self.context.copying(|driver| copy(driver, self.pooled.raw))
    }

    /// # Safety
    /// As for [`offload_hal::Queue::submit`].
    #[inline]
    pub unsafe fn submit(self, command: Command<'_>) -> Result<()> {
        // SAFETY: each callee asks only what the caller has promised.
        unsafe {
            match command {
                Command::Copy { to, from, size } => self.copy(to, from, size),
                Command::StridedCopy { to, from, shape } => self.copy_strided(to, from, shape),
                Command::Fill { address, pattern, size } => self.fill(address, pattern, size),
                Command::Prefetch { address, size, to_host } => self.prefetch(address, size, to_host),
                Command::Launch(launch) => {
                    CudaKernel::of(launch.kernel).launch(self, launch)?;
                    if self.context.limits.reaches_pageable_memory {
                        self.pooled.host_work.add();
                    }
                    Ok(())
                }
                Command::Wait(event) => {
                    let event = CudaEvent::of(event);
                    self.directly(|driver, stream| driver.cuStreamWaitEvent(stream, event.raw, 0))?;
                    if event.follows_host_work.load(Ordering::Relaxed) {
                        self.pooled.host_work.add();
                    }
                    Ok(())
                }
                Command::HostCall(call) => self.call_host(call),
            }
        }
    }

    /// # Safety
    /// The call is valid from any thread until it has run.
    pub unsafe fn call_host(self, HostCall { function, data }: HostCall) -> Result<()> {
        // SAFETY: as promised.
        self.call(|driver, stream| unsafe { driver.cuLaunchHostFunc(stream, function, data) })?;
        self.pooled.host_work.add();
        Ok(())
    }

    /// Call it before a copy from the host. The driver may read memory that is not pinned at once, ahead of the
    /// [`HostWork`] that is to write it.
    #[inline]
    pub fn await_host_writes(self, source: usize, span: usize) -> Result<()> {
        if self.pooled.host_work.is_pending()
            && self.context.look_up(source)?.is_none_or(|known| known.range.end < source + span)
        {
            return self.synchronize();
        }
        Ok(())
    }

    fn prefetch(self, address: Address, size: usize, to_host: bool) -> Result<()> {
        const HOST: i32 = -1;
        let to = if to_host { HOST } else { self.context.device };
        // SAFETY: the driver checks the range, and changes no contents.
        let hint = |driver: &Driver| unsafe { driver.cuMemPrefetchAsync(address, size, to, self.pooled.raw) };
        match self.context.pushed(hint) {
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
        self.pooled.launches.store(self.launches() + 1, Ordering::Relaxed);
        if !unfinished.iter().any(|known| Arc::ptr_eq(known, name)) {
            if unfinished.len() == MOST {
                unfinished.remove(0);
            }
            unfinished.push(name.clone());
        }
    }

    #[inline]
    pub fn synchronize(self) -> Result<()> {
        let (host_work, launches) = (self.pooled.host_work.so_far(), self.launches());
        // SAFETY: the stream is alive.
        self.directly(|driver, stream| unsafe { driver.cuStreamSynchronize(stream) })?;
        self.pooled.host_work.finished(host_work);
        self.forget_kernels(launches);
        Ok(())
    }

    pub fn record(self, event: &CudaEvent) -> Result<()> {
        event.follows_host_work.store(self.pooled.host_work.is_pending(), Ordering::Relaxed);
        // SAFETY: both are alive, and of one context.
        self.directly(|driver, stream| unsafe { driver.cuEventRecord(event.raw, stream) })
    }

    pub fn is_idle(self) -> Result<bool> {
        let launches = self.launches();
        // SAFETY: the stream is alive.
        let is_idle = self.context.is_done(|driver| unsafe { driver.cuStreamQuery(self.pooled.raw) })?;
        if is_idle {
            self.forget_kernels(launches);
        }
        Ok(is_idle)
    }

    #[inline]
    fn launches(self) -> u64 {
        self.pooled.launches.load(Ordering::Relaxed)
    }

    /// Unless another thread has launched one since there were `launches`.
    #[inline]
    fn forget_kernels(self, launches: u64) {
        let mut unfinished = self.pooled.unfinished.lock();
        if self.launches() == launches {
            unfinished.clear();
        }
    }
}
