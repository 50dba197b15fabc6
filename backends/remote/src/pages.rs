//! Maps memory at a given address, so that both ends can have it at the same one.

use std::fs::File;
use std::ops::Range;

use rustix::io::Result;
use rustix::mm::{self, MapFlags, ProtFlags};

/// Where clients put such memory: below executables, and above all that the kernel hands out under any stack limit.
pub const QUIET_ADDRESSES: Range<usize> = 0x3000_0000_0000..0x5000_0000_0000;

/// The whole pages that hold a range.
pub fn around(range: Range<usize>) -> Range<usize> {
    let page = rustix::param::page_size();
    range.start / page * page..range.end.next_multiple_of(page)
}

/// Fails with `EXIST` if any of the pages is in use. In a shared file, a page's offset is its address.
pub fn map(pages: Range<usize>, shared: Option<&File>) -> Result<()> {
    let (start, size) = (std::ptr::without_provenance_mut(pages.start), pages.len());
    let (access, fixed) = (ProtFlags::READ | ProtFlags::WRITE, MapFlags::FIXED_NOREPLACE);
    // SAFETY: the flag keeps the mapping from replacing anything.
    let mapping = unsafe {
        match shared {
            Some(file) => mm::mmap(start, size, access, fixed | MapFlags::SHARED, file, pages.start as u64),
            None => mm::mmap_anonymous(start, size, access, fixed | MapFlags::PRIVATE),
        }
    }?;
    if mapping.expose_provenance() == pages.start {
        return Ok(());
    }
    // SAFETY: the mapping just made, by a kernel that took the address for a hint.
    unsafe { mm::munmap(mapping, size) }.and(Err(rustix::io::Errno::EXIST))
}

pub fn map_anywhere(size: usize) -> Result<usize> {
    let access = ProtFlags::READ | ProtFlags::WRITE;
    // SAFETY: a new mapping at an address of the kernel's choice disturbs nothing.
    unsafe { mm::mmap_anonymous(std::ptr::null_mut(), size, access, MapFlags::PRIVATE) }
        .map(|it| it.expose_provenance())
}

/// # Safety
/// The pages came from this module, and are not used again.
pub unsafe fn unmap(pages: Range<usize>) {
    // SAFETY: as promised. A failure could only leak them.
    let _ = unsafe { mm::munmap(std::ptr::with_exposed_provenance_mut(pages.start), pages.len()) };
}

/// # Safety
/// The range is valid, and nothing else uses it, throughout `'a`.
#[inline]
pub unsafe fn bytes<'a>(address: usize, size: usize) -> &'a [u8] {
    // SAFETY: as promised.
    unsafe { std::slice::from_raw_parts(std::ptr::with_exposed_provenance(address), size) }
}

/// # Safety
/// As for [`bytes`].
#[inline]
pub unsafe fn bytes_mut<'a>(address: usize, size: usize) -> &'a mut [u8] {
    // SAFETY: as promised.
    unsafe { std::slice::from_raw_parts_mut(std::ptr::with_exposed_provenance_mut(address), size) }
}
