//! A device's primary context, which the program's own CUDA calls share.

use std::cell::Cell;
use std::sync::{Arc, OnceLock};

use cudarc::driver::sys::{CUdevice, CUstream_flags};
use offload_hal::{Error, Result};
use offload_process::sync::Mutex;

use crate::driver::{self, Driver, RawContext, RawEvent};
use crate::failure::{self, Failure};
use crate::pool::Pool;
use crate::properties::Limits;
use crate::stream::{PooledStream, Unfinished};

thread_local! {
    /// The driver has refused this thread a call for want of a context, and would do so again.
    static LACKS_CONTEXT: Cell<bool> = const { Cell::new(false) };
}

pub struct Context {
    pub driver: &'static Driver,
    pub device: CUdevice,
    pub raw: RawContext,
    pub limits: Limits,
    idle_streams: Pool<Box<PooledStream>>,
    /// Untimed, then timed.
    pub idle_events: [Pool<RawEvent>; 2],
    /// The devices to which peer access has been tried.
    peers: Mutex<Vec<CUdevice>>,
    /// One for each stream, and for each that was destroyed with kernels left.
    unfinished: Mutex<Vec<Arc<Unfinished>>>,
    fault: OnceLock<Error>,
}

impl Context {
    /// Leaves the context's flags alone: they are the program's to choose, and the default waits fastest.
    pub fn retain(driver: &'static Driver, device: CUdevice, limits: Limits) -> Result<Self> {
        // SAFETY: the only pointer is an output.
        let raw = driver::output(|raw| unsafe { driver.cuDevicePrimaryCtxRetain(raw, device) });
        Ok(Self {
            driver,
            device,
            raw: raw.map_err(|failure| failure.explain(driver))?,
            limits,
            idle_streams: Pool::default(),
            idle_events: Default::default(),
            peers: Mutex::default(),
            unfinished: Mutex::default(),
            fault: OnceLock::new(),
        })
    }

    /// Makes calls that act on the current context, and gives the thread its own back.
    pub fn within<T>(&self, calls: impl FnOnce(&Driver) -> driver::Result<T>) -> Result<T> {
        self.pushed(calls).map_err(|failure| self.explain(failure))
    }

    pub fn pushed<T>(&self, calls: impl FnOnce(&Driver) -> driver::Result<T>) -> driver::Result<T> {
        // SAFETY: the context is retained, and each push has its pop.
        unsafe {
            self.driver.cuCtxPushCurrent_v2(self.raw)?;
            let outcome = calls(self.driver);
            // What the calls made must reach the caller. A pop fails only if the driver is gone, which shows later.
            let _ = driver::output(|popped| self.driver.cuCtxPopCurrent_v2(popped));
            outcome
        }
    }

    /// Makes a launch, or a call that orders or awaits work. The driver takes the context from its stream or event.
    #[inline]
    pub fn directly(&self, call: impl Fn(&Driver) -> driver::Result<()>) -> Result<()> {
        self.try_directly(call).map_err(|failure| self.explain(failure))
    }

    #[inline]
    fn try_directly(&self, call: impl Fn(&Driver) -> driver::Result<()>) -> driver::Result<()> {
        match call(self.driver) {
            Err(failure) if failure.wants_context() => self.again_as_current(&call),
            outcome => outcome,
        }
    }

    /// Makes a plain copy, for which any device's context will do, though the driver may want there to be one.
    #[inline]
    pub fn copying(&self, copy: impl Fn(&Driver) -> driver::Result<()>) -> Result<()> {
        if LACKS_CONTEXT.get() && self.device != 0 { self.within(copy) } else { self.directly(copy) }
    }

    /// The same for a query, which has an error code for "not yet".
    pub fn is_done(&self, query: impl Fn(&Driver) -> driver::Result<()>) -> Result<bool> {
        match self.try_directly(query) {
            Ok(()) => Ok(true),
            Err(Failure { code: failure::NOT_READY, .. }) => Ok(false),
            Err(failure) => Err(self.explain(failure)),
        }
    }

    /// A thread that has no context keeps the first device's, which is the one that the CUDA runtime would give it.
    #[cold]
    fn again_as_current(&self, call: &dyn Fn(&Driver) -> driver::Result<()>) -> driver::Result<()> {
        // SAFETY: the context is retained, and the only pointer is an output.
        unsafe {
            let has_none =
                driver::output(|current| self.driver.cuCtxGetCurrent(current))? == RawContext::default();
            LACKS_CONTEXT.set(self.device != 0);
            if self.device != 0 || !has_none {
                return self.pushed(call);
            }
            self.driver.cuCtxSetCurrent(self.raw)?;
        }
        call(self.driver)
    }

    #[cold]
    pub fn explain(&self, failure: Failure) -> Error {
        if !failure.is_fault() {
            return failure.explain(self.driver);
        }
        let suspects =
            || self.unfinished.lock().iter().flat_map(|kernels| kernels.lock().clone()).collect::<Vec<_>>();
        self.fault.get_or_init(|| Error::fault(suspects(), &failure.text(self.driver))).clone()
    }

    /// An idle stream, which does not wait for the program's default stream.
    #[inline]
    pub fn take_stream(&self) -> Result<Box<PooledStream>> {
        self.idle_streams.take().map_or_else(|| self.create_stream(), Ok)
    }

    #[cold]
    fn create_stream(&self) -> Result<Box<PooledStream>> {
        let flags = CUstream_flags::CU_STREAM_NON_BLOCKING as u32;
        // SAFETY: the only pointer is an output.
        let raw = self.within(|driver| driver::output(|raw| unsafe { driver.cuStreamCreate(raw, flags) }))?;
        let (unfinished, mut all) = (Arc::default(), self.unfinished.lock());
        all.retain(|kernels| Arc::strong_count(kernels) > 1 || !kernels.lock().is_empty());
        all.push(Arc::clone(&unfinished));
        Ok(Box::new(PooledStream::new(raw, unfinished)))
    }

    /// One that still has work is destroyed instead, which lets the work finish.
    #[inline]
    pub fn return_stream(&self, stream: Box<PooledStream>, is_idle: bool) {
        if is_idle {
            return self.idle_streams.put(stream);
        }
        // SAFETY: the stream is ours, and nothing else has it.
        let _ = self.pushed(|driver| unsafe { driver.cuStreamDestroy_v2(stream.raw) });
    }

    /// Lets copies from `peer` go straight across, where the hardware can. Without that the driver stages them.
    pub fn befriend(&self, peer: &Self) -> Result<()> {
        let mut peers = self.peers.lock();
        if peers.contains(&peer.device) {
            return Ok(());
        }
        // SAFETY: both contexts are retained, and the only pointer is an output.
        let enabled = self.pushed(|driver| unsafe {
            match driver::output(|can| driver.cuDeviceCanAccessPeer(can, self.device, peer.device))? {
                0 => Ok(()),
                _ => driver.cuCtxEnablePeerAccess(peer.raw, 0),
            }
        });
        match enabled {
            Ok(())
            | Err(Failure { code: failure::PEER_ACCESS_ALREADY_ENABLED | failure::TOO_MANY_PEERS, .. }) => {
                peers.push(peer.device);
                Ok(())
            }
            Err(failure) => Err(self.explain(failure)),
        }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: whatever used these held the context, so all are idle. Nobody is left to hear of a failure.
        unsafe {
            while let Some(stream) = self.idle_streams.take() {
                let _ = self.pushed(|driver| driver.cuStreamDestroy_v2(stream.raw));
            }
            while let Some(event) = self.idle_events.iter().find_map(Pool::take) {
                let _ = self.pushed(|driver| driver.cuEventDestroy_v2(event));
            }
            let _ = self.driver.cuDevicePrimaryCtxRelease_v2(self.device);
        }
    }
}
