//! The stacks of fibers. Only the pages that they touch take memory.

use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};

use corosensei::stack::{Stack, StackPointer};
use offload_hal::{Address, Error, Result};
use rustix::mm::{self, Advice, MapFlags, MprotectFlags, ProtFlags};

use crate::arch::PAGE;
use crate::memory::pointer;

/// Below each stack. A frame that is larger could step over it.
const GUARD: usize = 256 << 10;

/// Stacks start at different offsets within this, or their tops would compete for the same few sets of the cache.
const STAGGER: usize = 16 << 10;

/// A guard makes two mappings, of which Linux allows a process 65,530. Further stacks have only an unused gap.
const MOST_GUARDS: usize = 16 << 10;
static GUARDS: AtomicUsize = AtomicUsize::new(0);

/// The least stack that a device gives an item.
pub struct StackSize(AtomicUsize);

impl Default for StackSize {
    fn default() -> Self {
        Self(AtomicUsize::new(256 << 10))
    }
}

impl StackSize {
    pub fn get(&self) -> usize {
        self.0.load(Ordering::Relaxed)
    }

    /// A size that suits a GPU is rounded up to one that leaves room for the C library and a signal handler.
    pub fn set(&self, bytes: usize) -> Result<()> {
        const UNIT: usize = 64 << 10;
        const MOST: usize = 256 << 20;
        if bytes > MOST {
            return Err(Error::InvalidValue(format!("a stack can have {MOST} bytes, not {bytes}")));
        }
        self.0.store(bytes.max(1).next_multiple_of(UNIT), Ordering::Relaxed);
        Ok(())
    }
}

/// Equal stacks in one mapping.
#[derive(Default)]
pub struct Stacks {
    start: Address,
    count: usize,
    stride: usize,
    guards: usize,
}

impl Stacks {
    /// Makes room for `count` stacks of `size` bytes. None may be in use.
    #[inline]
    pub fn reserve(&mut self, count: usize, size: usize) -> Result<()> {
        // An odd number of pages does the same for the cache of page tables.
        let stride = ((GUARD + size + STAGGER).div_ceil(PAGE) | 1) * PAGE;
        if count > self.count || count > 0 && stride > self.stride {
            *self = Self::default();
            *self =
                Self::map(count, stride).map_err(|cause| Error::system("map stacks for a group", cause))?;
        }
        Ok(())
    }

    #[cold]
    fn map(count: usize, stride: usize) -> io::Result<Self> {
        let (access, kind) = (ProtFlags::READ | ProtFlags::WRITE, MapFlags::PRIVATE | MapFlags::NORESERVE);
        // SAFETY: a new mapping, and changes to that alone.
        unsafe {
            let start = mm::mmap_anonymous(std::ptr::null_mut(), count * stride, access, kind)?;
            let mut stacks = Self { start: start.expose_provenance(), count, stride, guards: 0 };
            // A kernel with no huge pages refuses the advice, and needs none.
            let _ = mm::madvise(start, count * stride, Advice::LinuxNoHugepage);
            while stacks.guards < count && GUARDS.load(Ordering::Relaxed) < MOST_GUARDS {
                mm::mprotect(start.byte_add(stacks.guards * stride), GUARD, MprotectFlags::empty())?;
                stacks.guards += 1;
                GUARDS.fetch_add(1, Ordering::Relaxed);
            }
            Ok(stacks)
        }
    }

    /// # Safety
    /// Nothing else uses that stack, and the result is gone before `self` changes.
    #[inline]
    pub unsafe fn lend(&self, index: usize) -> LentStack {
        assert!(index < self.count);
        let bottom = self.start + index * self.stride;
        let at = |address| StackPointer::new(address).expect("nothing is mapped at zero");
        LentStack { limit: at(bottom), base: at(bottom + self.stride - index * 320 % STAGGER) }
    }
}

impl Drop for Stacks {
    fn drop(&mut self) {
        if self.count > 0 {
            GUARDS.fetch_sub(self.guards, Ordering::Relaxed);
            // SAFETY: the mapping is this object's, and no stack is lent.
            let _ = unsafe { mm::munmap(pointer(self.start), self.count * self.stride) };
        }
    }
}

pub struct LentStack {
    base: StackPointer,
    limit: StackPointer,
}

// SAFETY: both ends are aligned, and the stack is mapped and larger than the least. Past `MOST_GUARDS` nothing stops an
// overflow, which like any other wild write is the kernel's to avoid.
unsafe impl Stack for LentStack {
    #[inline]
    fn base(&self) -> StackPointer {
        self.base
    }

    #[inline]
    fn limit(&self) -> StackPointer {
        self.limit
    }
}
