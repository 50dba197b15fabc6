//! Host memory behind allocations, and the range of addresses that stand for device memory.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::abi::Address;
use crate::report;

const DEVICE_SPACE: usize = 16 << 40;
/// From this size on, storage is mapped and costs nothing until it is touched.
const LARGE: usize = 256 << 10;
const POISON: u8 = 0xcd;

static DEVICE_BASE: LazyLock<Address> = LazyLock::new(|| {
    map(DEVICE_SPACE, libc::PROT_NONE).unwrap_or_else(|| report::end("cannot reserve device addresses"))
        as Address
});

fn map(size: usize, protection: i32) -> Option<usize> {
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    // SAFETY: a new anonymous mapping disturbs nothing.
    let start = unsafe { libc::mmap(std::ptr::null_mut(), size, protection, flags, -1, 0) };
    (start != libc::MAP_FAILED).then_some(start as usize)
}

/// Device addresses are never used twice, and a gap follows each range, so that stray ones hit nothing.
pub fn new_device_address(size: usize, alignment: usize, gap: usize) -> Option<Address> {
    static USED: AtomicU64 = AtomicU64::new(1 << 30);
    let span = (size.next_multiple_of(alignment) + gap) as u64;
    let offset = USED.fetch_add(span, Relaxed);
    (offset + span <= DEVICE_SPACE as u64).then(|| *DEVICE_BASE + offset)
}

pub fn is_device_address(address: Address) -> bool {
    address.wrapping_sub(*DEVICE_BASE) < DEVICE_SPACE as u64
}

pub fn is_mapped(address: Address, size: usize) -> bool {
    // SAFETY: `sysconf` has no preconditions, and an asynchronous `msync` only looks the range up.
    unsafe {
        let offset = address as usize % libc::sysconf(libc::_SC_PAGESIZE) as usize;
        libc::msync((address as usize - offset) as *mut _, size.saturating_add(offset), libc::MS_ASYNC) == 0
    }
}

pub struct Storage {
    pub start: usize,
    size: usize,
    poisoned: bool,
}

impl Storage {
    /// `alignment` is a power of two, and at most a page.
    pub fn new(size: usize, alignment: usize, poisoned: bool) -> Option<Self> {
        let start = if size >= LARGE {
            map(size, libc::PROT_READ | libc::PROT_WRITE).unwrap_or(0)
        } else {
            // SAFETY: the alignment is a power of two that divides the size.
            unsafe { libc::aligned_alloc(alignment, size.max(1).next_multiple_of(alignment)) as usize }
        };
        let storage = (start != 0).then(|| Self { start, size, poisoned })?;
        storage.poison();
        Some(storage)
    }

    fn poison(&self) {
        if self.poisoned {
            // SAFETY: the range is this storage's own.
            unsafe { (self.start as *mut u8).write_bytes(POISON, self.size.min(LARGE)) };
        }
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        if self.size >= LARGE {
            // SAFETY: `new` mapped exactly this.
            unsafe { libc::munmap(self.start as *mut _, self.size) };
        } else {
            self.poison();
            // SAFETY: `new` allocated it.
            unsafe { libc::free(self.start as *mut _) };
        }
    }
}
