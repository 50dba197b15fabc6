//! The client's allocations, and the client's own memory that appears here.

use std::alloc::Layout;
use std::collections::BTreeMap;
use std::fs::File;
use std::ops::Range;

use offload_hal::{Address, Error, MemoryKind, Result};
use offload_process::sync::Mutex;
use rustix::fs::{FallocateFlags, fallocate};
use rustix::io::Errno;

use super::{Server, unknown};
use crate::mirrors::Mirrors;
use crate::pages::{self, QUIET_ADDRESSES};
use crate::protocol::Showing;

pub struct Memory {
    pub mirrors: Mirrors,
    shared_file: Option<File>,
    allocations: Mutex<BTreeMap<Address, Allocation>>,
    shown: Mutex<BTreeMap<Address, Shown>>,
}

struct Allocation {
    device: u32,
    kind: MemoryKind,
    layout: Layout,
    /// This process can read and write it.
    is_plain: bool,
}

struct Shown {
    end: Address,
    how: Showing,
    device: u32,
}

impl Memory {
    pub fn new(shared_file: Option<File>) -> Self {
        Self {
            mirrors: Mirrors::default(),
            shared_file,
            allocations: Mutex::default(),
            shown: Mutex::default(),
        }
    }

    /// Whether this process has the range. Images and the `malloc` of kernels have memory that is in no record.
    #[inline]
    pub fn has(&self, address: Address, size: usize) -> bool {
        let end = address.saturating_add(size);
        let is_allocated =
            |(start, it): (&Address, &Allocation)| it.is_plain && end <= start + it.layout.size();
        self.allocations.lock().range(..=address).next_back().is_some_and(is_allocated)
            || self.shown.lock().range(..=address).next_back().is_some_and(|(_, it)| end <= it.end)
            || offload_process::memory::is_mapped(address, size)
    }
}

/// The pages of a range that none of the `others` has a byte in.
fn own_pages(others: &BTreeMap<Address, Shown>, range: Range<usize>) -> Range<usize> {
    let mut own = pages::around(range.clone());
    if let Some((&start, before)) = others.range(..range.start).next_back() {
        own.start = own.start.max(pages::around(start..before.end).end);
    }
    if let Some((&start, after)) = others.range(range.start..).next() {
        own.end = own.end.min(pages::around(start..after.end).start);
    }
    own
}

impl Server {
    pub fn allocate(&self, index: u32, kind: MemoryKind, layout: Layout) -> Result<Address> {
        let device = self.device(index)?;
        let (address, is_plain) = (device.allocate(kind, layout)?, device.description().is_host);
        self.memory.allocations.lock().insert(address, Allocation { device: index, kind, layout, is_plain });
        Ok(address)
    }

    pub fn release(&self, address: Address) -> Result<()> {
        let allocation = self.memory.allocations.lock().remove(&address);
        let Allocation { device, kind, layout, .. } =
            allocation.ok_or_else(|| unknown("allocation at", address))?;
        // SAFETY: it is that allocation, and the client is done with it.
        unsafe { self.device(device)?.release(kind, address, layout) };
        Ok(())
    }

    /// Gives false if the address is taken.
    pub fn show(&self, index: u32, address: Address, size: usize, how: Showing) -> Result<bool> {
        let end = address.checked_add(size).filter(|&end| size > 0 && end <= isize::MAX as usize);
        let (range, mut shown) = (address..end.ok_or(Error::OutOfMemory)?, self.memory.shown.lock());
        let (pages, file) = (own_pages(&shown, range.clone()), self.memory.shared_file.as_ref());
        let mapped = match how {
            Showing::Shared => {
                let file = file.ok_or(Error::Unsupported("sharing memory"))?;
                let grown = file.set_len(QUIET_ADDRESSES.end as u64);
                grown.map_err(|cause| Error::system("extend the file of shared memory", cause))?;
                pages::map(pages.clone(), Some(file))
            }
            Showing::Mirrored if !pages.is_empty() => pages::map(pages.clone(), None),
            Showing::Mirrored | Showing::Adopted => Ok(()),
        };
        match mapped {
            Err(Errno::EXIST) => return Ok(false),
            mapped => mapped.map_err(|_| Error::OutOfMemory)?,
        }
        if how == Showing::Mirrored && !self.pin(index, range.clone()).is_ok_and(|is_pinned| is_pinned) {
            // SAFETY: the pages were just mapped.
            unsafe { pages::unmap(pages) };
            return Err(Error::Unsupported("giving this remote device's kernels the host's memory"));
        }
        if how != Showing::Shared {
            // SAFETY: the range is mapped until it is hidden. Managed memory, and a neighbour's page, may hold anything.
            unsafe {
                let memory = pages::bytes_mut(address, size);
                memory
                    .chunks_mut(4096)
                    .filter(|it| it.iter().any(|&byte| byte != 0))
                    .for_each(|it| it.fill(0));
                self.memory.mirrors.add(range.clone());
            }
        }
        shown.insert(address, Shown { end: range.end, how, device: index });
        Ok(true)
    }

    /// Gives whether the device's kernels reach the range at its own address.
    fn pin(&self, index: u32, range: Range<usize>) -> Result<bool> {
        let device = self.device(index)?;
        match device.pin(range.start, range.len(), true)? {
            Some(address) if address != range.start => device.unpin(range.start).map(|()| false),
            pinned => Ok(pinned.is_some()),
        }
    }

    pub fn hide(&self, address: Address) -> Result<()> {
        self.memory.mirrors.remove(address);
        let mut shown = self.memory.shown.lock();
        let Shown { end, how, device } =
            shown.remove(&address).ok_or_else(|| unknown("region at", address))?;
        match (how, &self.memory.shared_file) {
            (Showing::Adopted, _) => return self.release(address),
            (Showing::Shared, Some(file)) => {
                let flags = FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE;
                // A failure only keeps the memory until the end.
                let _ = fallocate(file, flags, address as u64, (end - address) as u64);
            }
            _ => self.device(device)?.unpin(address)?,
        }
        // SAFETY: no other region has these pages, and the client is done with this one.
        unsafe { pages::unmap(own_pages(&shown, address..end)) };
        Ok(())
    }
}
