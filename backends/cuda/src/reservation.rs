//! Reserved addresses, through the driver's virtual memory management.

use std::ops::Range;
use std::sync::Arc;

use cudarc::driver::sys::{
    CUmemAccess_flags, CUmemAccessDesc, CUmemAllocationGranularity_flags, CUmemAllocationHandleType,
    CUmemAllocationProp, CUmemAllocationType, CUmemLocation, CUmemLocationType,
};
use offload_hal::{self as hal, Address, Error, RESERVATION_UNIT, Result};

use crate::context::Context;
use crate::driver;

pub struct CudaReservation {
    context: Arc<Context>,
    addresses: Range<Address>,
    page_size: usize,
}

impl CudaReservation {
    pub fn new(context: &Arc<Context>, address: Option<Address>, size: usize) -> Result<Self> {
        let smallest = CUmemAllocationGranularity_flags::CU_MEM_ALLOC_GRANULARITY_MINIMUM;
        // SAFETY: the only pointers are outputs.
        let (page_size, start) = context.within(|driver| unsafe {
            let memory = context.device_memory();
            let page_size =
                driver::output(|out| driver.cuMemGetAllocationGranularity(out, &memory, smallest))?;
            let (alignment, hint) = (page_size.max(RESERVATION_UNIT), address.unwrap_or(0));
            Ok((page_size, driver::output(|out| driver.cuMemAddressReserve(out, size, alignment, hint, 0))?))
        })?;
        let reservation = Self { context: context.clone(), addresses: start..start + size, page_size };
        // To the driver, the address is only a hint.
        if address.is_some_and(|address| address != start) {
            Err(Error::AddressTaken)
        } else {
            Ok(reservation)
        }
    }
}

impl hal::Reservation for CudaReservation {
    fn start(&self) -> Address {
        self.addresses.start
    }

    fn page_size(&self) -> usize {
        self.page_size
    }

    fn map(&self, pages: Range<Address>) -> Result<()> {
        let (start, size, memory) = (pages.start, pages.len(), self.context.device_memory());
        let access = CUmemAccessDesc {
            location: memory.location,
            flags: CUmemAccess_flags::CU_MEM_ACCESS_FLAGS_PROT_READWRITE,
        };
        // SAFETY: the pages are the reservation's, and have no memory. A failed release could only leak.
        self.context.within(|driver| unsafe {
            let handle = driver::output(|out| driver.cuMemCreate(out, size, &memory, 0))?;
            let mapped = driver.cuMemMap(start, size, 0, handle, 0);
            // The memory now lasts as long as its mapping.
            let _ = driver.cuMemRelease(handle);
            mapped?;
            driver.cuMemSetAccess(start, size, &access, 1).inspect_err(|_| _ = driver.cuMemUnmap(start, size))
        })
    }

    unsafe fn unmap(&self, pages: Range<Address>) {
        // SAFETY: as promised. A failure could only leak, and there is nobody to tell.
        let _ = self.context.pushed(|driver| unsafe {
            // A free waits for the context's kernels, and this need not.
            driver.cuCtxSynchronize()?;
            driver.cuMemUnmap(pages.start, pages.len())
        });
    }
}

impl Drop for CudaReservation {
    fn drop(&mut self) {
        // SAFETY: it is the range that `new` reserved. A failure could only leak it.
        let _ = unsafe { self.context.driver.cuMemAddressFree(self.addresses.start, self.addresses.len()) };
    }
}

impl Context {
    fn device_memory(&self) -> CUmemAllocationProp {
        CUmemAllocationProp {
            type_: CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_PINNED,
            requestedHandleTypes: CUmemAllocationHandleType::CU_MEM_HANDLE_TYPE_NONE,
            location: CUmemLocation {
                type_: CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE,
                id: self.device,
            },
            win32HandleMetaData: std::ptr::null_mut(),
            // SAFETY: the flags are integers, and zero asks for nothing special.
            allocFlags: unsafe { std::mem::zeroed() },
        }
    }
}
