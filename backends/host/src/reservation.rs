//! Reserved addresses: a mapping that cannot be touched, with parts opened as they are needed.

use std::ops::Range;

use offload_hal::{self as hal, Address, Error, RESERVATION_UNIT, Result};
use rustix::io::Errno;
use rustix::mm::{self, Advice, MapFlags, MprotectFlags, ProtFlags};

use crate::arch::HUGE_PAGE;
use crate::memory::{self, pointer};

pub struct CpuReservation {
    start: Address,
    mapping: Range<Address>,
}

impl CpuReservation {
    pub fn new(address: Option<Address>, size: usize) -> Result<Self> {
        let (flags, padding) = match address {
            Some(_) => (MapFlags::PRIVATE | MapFlags::FIXED_NOREPLACE, 0),
            None => (MapFlags::PRIVATE, RESERVATION_UNIT),
        };
        let size = size.checked_add(padding).ok_or(Error::OutOfMemory)?;
        // SAFETY: the new mapping replaces nothing.
        let mapping =
            unsafe { mm::mmap_anonymous(pointer(address.unwrap_or(0)), size, ProtFlags::empty(), flags) };
        let mapping = match mapping {
            Ok(mapping) => mapping.expose_provenance(),
            Err(Errno::EXIST) => return Err(Error::AddressTaken),
            Err(cause) => return Err(Error::system("map them", cause)),
        };
        let reservation =
            Self { start: mapping.next_multiple_of(RESERVATION_UNIT), mapping: mapping..mapping + size };
        // Before Linux 4.17, the address is only a hint.
        if address.is_some_and(|address| address != mapping) {
            Err(Error::AddressTaken)
        } else {
            Ok(reservation)
        }
    }
}

impl hal::Reservation for CpuReservation {
    fn start(&self) -> Address {
        self.start
    }

    fn page_size(&self) -> usize {
        rustix::param::page_size()
    }

    fn map(&self, pages: Range<Address>) -> Result<()> {
        let (start, size) = (pointer(pages.start), pages.len());
        // SAFETY: the pages are the reservation's, and unused. Advice that the kernel does not take changes only speed.
        unsafe {
            mm::mprotect(start, size, MprotectFlags::READ | MprotectFlags::WRITE)
                .map_err(|_| Error::OutOfMemory)?;
            if size >= HUGE_PAGE {
                let _ = mm::madvise(start, size, Advice::LinuxHugepage);
            }
        }
        Ok(())
    }

    unsafe fn unmap(&self, pages: Range<Address>) {
        let flags = MapFlags::PRIVATE | MapFlags::FIXED;
        // SAFETY: as promised. After a failure the pages would only keep their memory.
        let _ = unsafe { mm::mmap_anonymous(pointer(pages.start), pages.len(), ProtFlags::empty(), flags) };
    }
}

impl Drop for CpuReservation {
    fn drop(&mut self) {
        // SAFETY: it is the mapping that `new` made.
        unsafe { memory::unmap(self.mapping.start, self.mapping.len()) }
    }
}
