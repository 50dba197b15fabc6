//! One GPU, as the core sees it.

use std::alloc::Layout;
use std::any::Any;
use std::sync::{Arc, OnceLock};

use cudarc::driver::sys::CUlimit;
use offload_hal::{self as hal, Address, Command, Description, Error, Limit, MemoryKind, Result, Value};
use offload_sys::ol_device_info_t;

use crate::context::Context;
use crate::driver::{self, Driver};
use crate::memory::Allocator;
use crate::pinning;
use crate::program::{self, CudaProgram};
use crate::properties::{Hardware, Limits};
use crate::queue::CudaQueue;
use crate::reservation::CudaReservation;

pub struct CudaDevice {
    hardware: Hardware,
    description: Description,
    limits: Limits,
    allocator: Allocator,
    /// A context takes a large part of a second and of a gigabyte, so it waits until it is needed.
    context: OnceLock<Arc<Context>>,
}

impl CudaDevice {
    pub fn new(driver: &'static Driver, ordinal: i32) -> driver::Result<Self> {
        // SAFETY: the only pointer is an output.
        let device = driver::output(|device| unsafe { driver.cuDeviceGet(device, ordinal) })?;
        let hardware = Hardware { driver, device };
        let (description, limits) = (hardware.description()?, hardware.limits()?);
        Ok(Self { hardware, description, limits, allocator: Allocator::default(), context: OnceLock::new() })
    }

    #[inline]
    pub fn of(device: &dyn hal::Device) -> &Self {
        (device as &dyn Any).downcast_ref().expect("the core passes only devices that this one reaches")
    }

    #[inline]
    pub fn context(&self) -> Result<&Arc<Context>> {
        match self.context.get() {
            Some(context) if !driver::is_forked() => Ok(context),
            _ => self.start(),
        }
    }

    #[cold]
    fn start(&self) -> Result<&Arc<Context>> {
        if driver::is_forked() {
            return Err(Error::forked("CUDA"));
        }
        // The driver counts references, so a thread that loses this race only drops its own.
        let context = Context::retain(self.hardware.driver, self.hardware.device, self.limits)?;
        Ok(self.context.get_or_init(|| Arc::new(context)))
    }
}

impl hal::Device for CudaDevice {
    fn description(&self) -> &Description {
        &self.description
    }

    fn property(&self, name: ol_device_info_t) -> Result<Option<Value>> {
        self.hardware.property(&self.limits, name).map_err(|failure| failure.explain(self.hardware.driver))
    }

    fn native_context(&self) -> Result<usize> {
        Ok(self.context()?.raw.0)
    }

    fn limit(&self, limit: Limit) -> Result<usize> {
        // SAFETY: the only pointer is an output.
        self.context()?
            .within(|driver| driver::output(|value| unsafe { driver.cuCtxGetLimit(value, raw(limit)) }))
    }

    fn set_limit(&self, limit: Limit, value: usize) -> Result<()> {
        // SAFETY: it takes no pointers.
        self.context()?.within(|driver| unsafe { driver.cuCtxSetLimit(raw(limit), value) })
    }

    fn can_access(&self, address: Address, size: usize) -> Result<bool> {
        Ok(match self.context()?.look_up(address)? {
            Some(known) if known.is_pinned && self.limits.reaches_pageable_memory => true,
            Some(known) => known.device_address == Some(address) && address + size <= known.range.end,
            None => self.limits.reaches_pageable_memory,
        })
    }

    fn reaches(&self, other: &dyn hal::Device) -> bool {
        (other as &dyn Any).is::<Self>()
    }

    fn allocate(&self, kind: MemoryKind, layout: Layout) -> Result<Address> {
        self.allocator.allocate(self.context()?, kind, layout)
    }

    unsafe fn release(&self, kind: MemoryKind, address: Address, _layout: Layout) {
        if let Ok(context) = self.context() {
            // SAFETY: the same contract.
            unsafe { self.allocator.release(context, kind, address) }
        }
    }

    fn reserve(&self, address: Option<Address>, size: usize) -> Result<Box<dyn hal::Reservation>> {
        Ok(Box::new(CudaReservation::new(self.context()?, address, size)?))
    }

    fn pin(&self, address: usize, size: usize, lock: bool) -> Result<Option<Address>> {
        pinning::pin(self.context()?, address, size, lock)
    }

    fn unpin(&self, address: usize) -> Result<()> {
        pinning::unpin(self.context()?, address)
    }

    fn targets(&self) -> Vec<String> {
        vec![self.limits.capability.to_string()]
    }

    fn check_image(&self, image: &[u8]) -> Result<()> {
        program::parse(image, self.limits.capability).map(drop)
    }

    fn load(&self, image: &[u8], imports: &[(&[u8], usize)]) -> Result<Box<dyn hal::Program>> {
        if !imports.is_empty() {
            return Err(Error::Unsupported("calling into the host"));
        }
        Ok(Box::new(CudaProgram::load(self.context()?, image)?))
    }

    fn link(&self, images: &[&[u8]]) -> Result<Box<dyn hal::Program>> {
        Ok(Box::new(CudaProgram::link(self.context()?, images)?))
    }

    fn create_queue(&self) -> Result<Box<dyn hal::Queue>> {
        Ok(Box::new(CudaQueue::new(self.context()?)?))
    }

    unsafe fn execute(&self, command: Command<'_>) -> Result<()> {
        // SAFETY: as promised, until the wait that `run` makes.
        self.context()?.run(|stream| unsafe { stream.submit(command) })
    }
}

fn raw(limit: Limit) -> CUlimit {
    match limit {
        Limit::Stack => CUlimit::CU_LIMIT_STACK_SIZE,
        Limit::Heap => CUlimit::CU_LIMIT_MALLOC_HEAP_SIZE,
    }
}
