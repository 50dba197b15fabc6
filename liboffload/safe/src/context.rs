use std::ptr::with_exposed_provenance_mut;

use offload_sys::*;

use crate::error::{check, output};
use crate::{Address, Device, Result, query};

/// Dropping it waits for its queues, then releases everything made through it.
pub struct Context(pub(crate) ol_context_handle_t);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryKind {
    Host,
    Device,
    Managed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Allocation {
    pub base: Address,
    pub size: usize,
}

impl Context {
    pub fn as_raw(&self) -> ol_context_handle_t {
        self.0
    }

    pub fn new(devices: &[Device]) -> Result<Self> {
        // SAFETY: a `Device` is its handle, and the array is only read.
        unsafe {
            output(|context| olCreateContext(devices.len(), devices.as_ptr().cast_mut().cast(), context))
        }
        .map(Self)
    }

    /// The vendor runtime's handle, such as a `CUcontext`.
    pub fn native_handle(&self) -> Result<usize> {
        // SAFETY: the query gives a word.
        unsafe {
            query::value(|size, value| {
                olGetContextInfo(self.0, ol_context_info_t::NATIVE_HANDLE, size, value)
            })
        }
    }

    /// The memory lasts until it is [freed](Self::free) or the context is dropped.
    #[inline]
    pub fn allocate(
        &self,
        device: Device,
        kind: MemoryKind,
        size: usize,
        alignment: usize,
    ) -> Result<Address> {
        // SAFETY: the only pointer is the output.
        let pointer = unsafe {
            output(|out| match kind {
                MemoryKind::Host => olMemAllocAlignedHost(self.0, device.0, size, alignment, out),
                MemoryKind::Device => {
                    olMemAllocAligned(self.0, device.0, ol_alloc_type_t::DEVICE, size, alignment, out)
                }
                MemoryKind::Managed => {
                    olMemAllocAligned(self.0, device.0, ol_alloc_type_t::MANAGED, size, alignment, out)
                }
            })
        };
        Ok(pointer?.expose_provenance())
    }

    #[inline]
    pub fn free(&self, address: Address) -> Result<()> {
        // SAFETY: the pointer is only looked up.
        unsafe { check(olMemFree(self.0, with_exposed_provenance_mut(address))) }
    }

    /// Gives cached memory back to the devices.
    pub fn trim(&self) -> Result<()> {
        // SAFETY: it takes only a handle.
        unsafe { check(olMemTrim(self.0)) }
    }

    /// The allocation that holds `address`.
    pub fn allocation(&self, address: Address) -> Result<Allocation> {
        let pointer = with_exposed_provenance_mut(address);
        // SAFETY: both queries give a word, and the pointer is only looked up.
        let word =
            |name| unsafe { query::value(|size, value| olGetMemInfo(self.0, pointer, name, size, value)) };
        Ok(Allocation { base: word(ol_mem_info_t::BASE)?, size: word(ol_mem_info_t::SIZE)? })
    }

    pub fn is_accessible(&self, device: Device, address: Address, size: usize) -> Result<bool> {
        let pointer = with_exposed_provenance_mut(address);
        // SAFETY: the pointer is only looked up.
        unsafe { output(|answer| olMemIsAccessible(self.0, device.0, pointer, size, answer)) }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: it takes only a handle.
        unsafe { olDestroyContext(self.0) };
    }
}
