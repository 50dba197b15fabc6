//! The short way for copies among the host and CPU devices, where a small copy costs less than its checks.
//!
//! It only ever says yes. A copy about which there is any doubt is left to [`copy`](super::copy), which explains.

use offload_hal::{Address, BULK_COPY};
use offload_sys::ol_copy_t;

use crate::Device;
use crate::memory::{Directory, Stretch};

/// Makes the leading copies that are plainly right, and gives their number.
///
/// # Safety
/// Memory that the library did not allocate is valid.
#[inline(always)]
pub unsafe fn copy_while_plain(to: Option<&Device>, from: Option<&Device>, copies: &[ol_copy_t]) -> usize {
    if ![to, from].into_iter().flatten().all(|device| device.description().is_host) {
        return 0;
    }
    let directory = Directory::now();
    let side = |device: Option<&Device>| Side {
        directory: &directory,
        is_callers: device.is_none(),
        last: Stretch::NONE,
    };
    let (mut written, mut read) = (side(to), side(from));
    let is_plain = |copy: &&ol_copy_t| {
        copy.size < BULK_COPY
            && written.admits(copy.dst_ptr.addr(), copy.size)
            && read.admits(copy.src_ptr.addr(), copy.size)
    };
    let plain = &copies[..copies.iter().take_while(is_plain).count()];
    for &ol_copy_t { dst_ptr, src_ptr, size } in plain {
        // SAFETY: just checked, or promised. A CPU device's memory is the host's, and the directory keeps it mapped.
        unsafe { dst_ptr.cast::<u8>().copy_from(src_ptr.cast(), size) };
    }
    plain.len()
}

struct Side<'a> {
    directory: &'a Directory,
    /// It may be the caller's own memory. On a device, what is in no slab may be a program's variable.
    is_callers: bool,
    /// That of the last copy, and most likely of the next.
    last: Stretch<'a>,
}

impl Side<'_> {
    #[inline(always)]
    fn admits(&mut self, address: Address, size: usize) -> bool {
        if !self.last.addresses.contains(&address) {
            self.last = self.directory.stretch_of_host(address);
        }
        match self.last.slab {
            Some(slab) => slab.is_reached_by_host && slab.holds(address, size),
            None => {
                self.is_callers && address != 0 && size <= self.last.addresses.end.saturating_sub(address)
            }
        }
    }
}
