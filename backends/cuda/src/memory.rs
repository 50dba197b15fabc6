//! Memory from the driver, at any alignment, and what the driver knows of an address.

use std::alloc::Layout;
use std::collections::HashMap;
use std::ops::Range;

use cudarc::driver::sys::CUpointer_attribute::*;
use cudarc::driver::sys::{
    CU_MEMHOSTALLOC_DEVICEMAP, CU_MEMHOSTALLOC_PORTABLE, CUmemAttach_flags, CUmemorytype,
};
use offload_hal::{Address, Error, MemoryKind, Result};
use offload_process::sync::Mutex;

use crate::context::Context;
use crate::driver;

/// The driver promises 256-byte alignment, but in practice starts an allocation this large on a page of this size.
const LARGE_PAGE: usize = 2 << 20;

/// The true start of each allocation that was padded to align it.
#[derive(Default)]
pub struct Allocator(Mutex<HashMap<Address, Address>>);

impl Allocator {
    pub fn allocate(&self, context: &Context, kind: MemoryKind, layout: Layout) -> Result<Address> {
        // Padding would cost a large allocation a whole page more, so it is tried without.
        if layout.size() >= LARGE_PAGE && layout.align() <= LARGE_PAGE {
            let start = context.allocate(kind, layout.size())?;
            if start.is_multiple_of(layout.align()) {
                return Ok(start);
            }
            // SAFETY: it was just allocated.
            unsafe { context.free(kind, start) };
        }
        let start =
            context.allocate(kind, layout.size().checked_add(layout.align()).ok_or(Error::OutOfMemory)?)?;
        let aligned = start.next_multiple_of(layout.align());
        self.0.lock().insert(aligned, start);
        Ok(aligned)
    }

    /// # Safety
    /// The address is an unused result of [`allocate`](Self::allocate).
    pub unsafe fn release(&self, context: &Context, kind: MemoryKind, address: Address) {
        let start = self.0.lock().remove(&address).unwrap_or(address);
        // SAFETY: as promised.
        unsafe { context.free(kind, start) }
    }
}

/// Memory that the driver allocated or pinned, for us or for the program.
pub struct Known {
    pub range: Range<usize>,
    pub is_pinned: bool,
    /// Where this context's kernels find the address that was asked about, if they can.
    pub device_address: Option<Address>,
}

impl Context {
    pub fn allocate(&self, kind: MemoryKind, size: usize) -> Result<Address> {
        // SAFETY: the only pointer is an output.
        self.within(|driver| unsafe {
            driver::output(|start| match kind {
                MemoryKind::Device => driver.cuMemAlloc_v2(start, size),
                MemoryKind::Managed => {
                    driver.cuMemAllocManaged(start, size, CUmemAttach_flags::CU_MEM_ATTACH_GLOBAL as u32)
                }
                MemoryKind::Host => {
                    driver.cuMemHostAlloc(start, size, CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP)
                }
            })
        })
    }

    /// The driver waits for all the context's work first. A failure could only leak, and there is nobody to tell.
    ///
    /// # Safety
    /// `start` is an unused result of [`allocate`](Self::allocate).
    pub unsafe fn free(&self, kind: MemoryKind, start: Address) {
        // SAFETY: as promised.
        let _ = self.pushed(|driver| unsafe {
            if kind == MemoryKind::Host { driver.cuMemFreeHost(start) } else { driver.cuMemFree_v2(start) }
        });
    }

    /// `None` for ordinary host memory.
    pub fn look_up(&self, address: Address) -> Result<Option<Known>> {
        let names = [
            CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
            CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
            CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
            CU_POINTER_ATTRIBUTE_RANGE_SIZE,
        ];
        let (mut kind, mut device_address, mut start, mut size) = (0_u32, 0_usize, 0_usize, 0_usize);
        let values = [
            (&raw mut kind).cast(),
            (&raw mut device_address).cast(),
            (&raw mut start).cast(),
            (&raw mut size).cast(),
        ];
        // SAFETY: each output has its attribute's type.
        self.within(|driver| unsafe {
            driver.cuPointerGetAttributes(4, names.as_ptr(), values.as_ptr(), address)
        })?;
        Ok((kind != 0 && size > 0).then(|| Known {
            range: start..start + size,
            is_pinned: kind == CUmemorytype::CU_MEMORYTYPE_HOST as u32,
            device_address: (device_address != 0).then_some(device_address),
        }))
    }
}
