//! Device memory, mapped apart from the program's heap.

use std::alloc::Layout;
use std::ffi::c_void;

use offload_hal::{Address, Error, Result};
use rustix::mm::{self, Advice, MapFlags, ProtFlags};

use crate::arch::HUGE_PAGE;

/// Below this, offering pages back costs more than they are worth.
const WORTH_OFFERING: usize = 8 << 20;

pub fn map(layout: Layout) -> Result<Address> {
    let page = rustix::param::page_size();
    let size = layout.size().next_multiple_of(page);
    let huge = size >= HUGE_PAGE;
    let alignment = layout.align().max(if huge { HUGE_PAGE } else { page });
    let padded = size.checked_add(alignment - page).ok_or(Error::OutOfMemory)?;

    let access = ProtFlags::READ | ProtFlags::WRITE;
    // SAFETY: a new mapping at an address of the kernel's choice disturbs nothing.
    let mapping = unsafe { mm::mmap_anonymous(std::ptr::null_mut(), padded, access, MapFlags::PRIVATE) }
        .map_err(|_| Error::OutOfMemory)?
        .expose_provenance();
    let start = mapping.next_multiple_of(alignment);
    // SAFETY: all three ranges are parts of the mapping just made.
    unsafe {
        unmap(mapping, start - mapping);
        unmap(start + size, mapping + padded - (start + size));
        if huge {
            advise(start, size, Advice::LinuxHugepage);
        }
    }
    Ok(start)
}

/// # Safety
/// The range came from [`map`] and is not used again.
pub unsafe fn unmap(address: Address, size: usize) {
    if size > 0 {
        // SAFETY: as promised. A failure could only leak the range, and there is nobody to tell.
        let _ = unsafe { mm::munmap(pointer(address), size) };
    }
}

/// Lets the kernel reclaim the pages if it runs short. Until it does they stay mapped, and so stay warm.
///
/// # Safety
/// The range came from [`map`], and its contents no longer matter.
pub unsafe fn offer_back(address: Address, size: usize) {
    if size >= WORTH_OFFERING {
        // SAFETY: as promised.
        unsafe { advise(address, size, Advice::LinuxFree) }
    }
}

/// # Safety
/// The range is ours, and `advice` loses nothing that matters.
unsafe fn advise(address: Address, size: usize, advice: Advice) {
    // SAFETY: as promised. Advice that the kernel does not take changes only speed.
    let _ = unsafe { mm::madvise(pointer(address), size, advice) };
}

#[inline]
pub fn pointer(address: Address) -> *mut c_void {
    std::ptr::with_exposed_provenance_mut(address)
}
