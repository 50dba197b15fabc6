//! The client's allocations, and the client's own memory that appears here.

use std::alloc::Layout;
use std::collections::BTreeMap;
use std::fs::File;
use std::ops::Range;

use offload_hal::{Address, Error, MemoryKind, Result};
use offload_process::sync::Mutex;
use rustix::fs::{FallocateFlags, fallocate};
use rustix::io::Errno;

use super::guards::Guards;
use super::{Server, unknown};
use crate::mirrors::Mirrors;
use crate::pages::{self, QUIET_ADDRESSES};
use crate::protocol::Showing;

pub struct Memory {
    pub mirrors: Mirrors,
    pub guards: Guards,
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
    /// Where this process and that device's kernels find it.
    here: Address,
    on_device: Address,
}

impl Memory {
    pub fn new(shared_file: Option<File>) -> Self {
        Self {
            mirrors: Mirrors::default(),
            guards: Guards::new(),
            shared_file,
            allocations: Mutex::default(),
            shown: Mutex::default(),
        }
    }

    /// The client cannot know where a mirror will be when it hands out the address: that may be taken here, and an AMD GPU
    /// sees locked memory at one of its own. So each word of an argument that points into a mirror is moved there.
    #[cold]
    pub fn translate(&self, argument: &mut [u8]) {
        let shown = self.shown.lock();
        for word in argument.as_chunks_mut().0 {
            let address = Address::from_ne_bytes(*word);
            let holds_it = |(start, it): (&Address, &Allocation)| address < start + it.layout.size();
            if let Some((start, mirror)) =
                shown.range(..=address).next_back().filter(|(_, it)| address < it.end)
                && !self.allocations.lock().range(..=address).next_back().is_some_and(holds_it)
            {
                *word = (mirror.on_device + (address - start)).to_ne_bytes();
            }
        }
    }

    /// Whether this process has the range. Images and the `malloc` of kernels have memory that is in no record.
    #[inline]
    pub fn has(&self, address: Address, size: usize) -> bool {
        let end = address.saturating_add(size);
        if let Some(verdict) = self.guards.has(address..end) {
            return verdict;
        }
        let is_allocated =
            |(start, it): (&Address, &Allocation)| it.is_plain && end <= start + it.layout.size();
        self.allocations.lock().range(..=address).next_back().is_some_and(is_allocated)
            || self
                .shown
                .lock()
                .range(..=address)
                .next_back()
                .is_some_and(|(&start, it)| it.here == start && end <= it.end)
            || offload_process::memory::is_mapped(address, size)
    }
}

/// The pages of a range that none of the `others` has a byte in.
fn own_pages(others: &BTreeMap<Address, Shown>, range: Range<usize>) -> Range<usize> {
    let (mut own, is_in_place) =
        (pages::around(range.clone()), |(start, it): &(&Address, &Shown)| it.here == **start);
    if let Some((&start, before)) = others.range(..range.start).rfind(is_in_place) {
        own.start = own.start.max(pages::around(start..before.end).end);
    }
    if let Some((&start, after)) = others.range(range.start..).find(is_in_place) {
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
        let (here, pages) = match mapped {
            Ok(()) => (address, pages),
            Err(Errno::EXIST) if QUIET_ADDRESSES.contains(&address) => return Ok(false),
            // The program chose this address, so the client has no other to offer.
            Err(Errno::EXIST) => {
                let wanted = pages::around(range.clone());
                let start = pages::map_anywhere(wanted.len()).map_err(|_| Error::OutOfMemory)?;
                (start + (address - wanted.start), start..start + wanted.len())
            }
            Err(_) => return Err(Error::OutOfMemory),
        };
        let pinned = match how {
            Showing::Mirrored => self.device(index).and_then(|device| device.pin(here, size, true)),
            Showing::Shared | Showing::Adopted => Ok(None),
        };
        // SAFETY: the pages were just mapped.
        let on_device = pinned.inspect_err(|_| unsafe { pages::unmap(pages) })?.unwrap_or(here);
        if how != Showing::Shared {
            // SAFETY: the range is mapped until it is hidden. Managed memory, and a neighbour's page, may hold anything.
            unsafe {
                let memory = pages::bytes_mut(here, size);
                memory
                    .chunks_mut(4096)
                    .filter(|it| it.iter().any(|&byte| byte != 0))
                    .for_each(|it| it.fill(0));
                self.memory.mirrors.add(range.clone(), here);
            }
        }
        shown.insert(address, Shown { end: range.end, how, device: index, here, on_device });
        Ok(true)
    }

    pub fn hide(&self, address: Address) -> Result<()> {
        self.memory.mirrors.remove(address);
        let mut shown = self.memory.shown.lock();
        let Shown { end, how, device, here, .. } =
            shown.remove(&address).ok_or_else(|| unknown("region at", address))?;
        match (how, &self.memory.shared_file) {
            (Showing::Adopted, _) => return self.release(address),
            (Showing::Shared, Some(file)) => {
                let flags = FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE;
                // A failure only keeps the memory until the end.
                let _ = fallocate(file, flags, address as u64, (end - address) as u64);
            }
            _ => self.device(device)?.unpin(here)?,
        }
        let pages = if here == address {
            own_pages(&shown, address..end)
        } else {
            pages::around(here..here + (end - address))
        };
        // SAFETY: no other region has these pages, and the client is done with this one.
        unsafe { pages::unmap(pages) };
        Ok(())
    }
}
