//! The short way for copies among the host and CPU devices, where a small copy costs less than its checks.
//!
//! It only ever says yes. A copy about which there is any doubt is left to [`copy`](super::copy), which explains.

use std::ops::Range;

use offload_hal::{Address, BULK_COPY};
use offload_sys::ol_copy_t;

use crate::memory::{Directory, Slab, Space, Stretch};

/// Makes the leading copies that are plainly right, and gives their number. Each end is on the host or on a CPU device.
///
/// # Safety
/// Memory that the library did not allocate is valid.
#[inline(always)]
pub unsafe fn copy_while_plain(to_device: bool, from_device: bool, copies: &[ol_copy_t]) -> usize {
    let directory = Directory::now();
    let (mut written, mut read) = (Side::new(to_device), Side::new(from_device));
    for (made, &ol_copy_t { dst_ptr, src_ptr, size }) in copies.iter().enumerate() {
        if !(size < BULK_COPY
            && written.admits(&directory, dst_ptr.addr(), size)
            && read.admits(&directory, src_ptr.addr(), size))
        {
            std::hint::cold_path();
            return made;
        }
        // SAFETY: just checked, or promised. A CPU device's memory is the host's, and the directory keeps it mapped.
        unsafe { dst_ptr.cast::<u8>().copy_from(src_ptr.cast(), size) };
    }
    copies.len()
}

/// What the last copy had at one end, and the next most likely has.
struct Side<'a> {
    /// It may be the caller's own memory. On a device, what is in no slab may be a program's variable.
    is_callers: bool,
    between_slabs: Range<Address>,
    slab: Option<&'a Slab>,
}

impl<'a> Side<'a> {
    #[inline(always)]
    fn new(is_on_device: bool) -> Self {
        Self { is_callers: !is_on_device, between_slabs: 0..0, slab: None }
    }

    #[inline(always)]
    fn admits(&mut self, directory: &'a Directory, address: Address, size: usize) -> bool {
        if !self.is_callers {
            if self.slab.is_none_or(|slab| !slab.spans(address)) {
                self.slab = directory
                    .slab(Space::HOST, address)
                    .filter(|slab| slab.is_reached_by_host)
                    .map(|slab| &**slab);
            }
            return self.slab.is_some_and(|slab| slab.holds(address, size));
        }
        if !self.between_slabs.contains(&address) {
            match directory.stretch_of_host(address) {
                Stretch::Slab(slab) => return slab.is_reached_by_host && slab.holds(address, size),
                Stretch::Between(addresses) if addresses.contains(&address) => self.between_slabs = addresses,
                Stretch::Between(_) => return false,
            }
        }
        size <= self.between_slabs.end - address
    }
}
