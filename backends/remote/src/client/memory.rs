//! A peer's allocations, and the memory of this process that its kernels may use.
//!
//! Such a *region* has the same address at both ends. A local server maps the very same pages. Any other gets a mirror: at once
//! for managed memory, and for host and registered memory, which mostly just serves copies, when a launch first points into it.

use std::alloc::Layout;
use std::collections::BTreeMap;
use std::fs::File;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use offload_hal::{Address, Arguments, Error, MemoryKind, Result};
use offload_process::sync::Mutex;
use rustix::io::Errno;

use super::device::Target;
use crate::pages::{self, QUIET_ADDRESSES};
use crate::protocol::{Call, Showing};

/// How often an address that is taken is exchanged for another.
const ATTEMPTS: usize = 16;

pub struct Memory {
    shared_file: Option<File>,
    books: Mutex<Books>,
    /// The number of regions that the server has not been shown.
    dormant: AtomicUsize,
}

#[derive(Default)]
struct Books {
    /// Disjoint, by their first byte.
    regions: BTreeMap<Address, Region>,
    /// The ends of the server's own allocations, by their first byte.
    far: BTreeMap<Address, Address>,
}

struct Region {
    end: Address,
    /// Its allocation, and each registration that lies in it.
    uses: usize,
    is_allocated: bool,
    shown: Option<Showing>,
}

/// Who makes a copy to or from a region.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Home {
    Near,
    Shared,
}

impl Books {
    #[inline]
    fn region_at(&mut self, address: Address) -> Option<(Address, &mut Region)> {
        let (&start, region) = self.regions.range_mut(..=address).next_back()?;
        (address < region.end).then_some((start, region))
    }

    #[inline]
    fn is_far(&self, address: Address) -> bool {
        self.far.range(..=address).next_back().is_some_and(|(_, &end)| address < end)
    }
}

impl Memory {
    pub fn new(shared_file: Option<File>) -> Self {
        Self { shared_file, books: Mutex::default(), dormant: AtomicUsize::new(0) }
    }

    /// `None` outside the regions. An address that was given as the device's means the server's memory if it can.
    #[inline]
    pub fn home_of(&self, address: Address, is_the_devices: bool) -> Option<Home> {
        let mut books = self.books.lock();
        let is_shared = books.region_at(address)?.1.shown == Some(Showing::Shared);
        let is_far = is_the_devices && books.is_far(address);
        (!is_far).then_some(if is_shared { Home::Shared } else { Home::Near })
    }

    pub fn holds(&self, range: Range<usize>) -> bool {
        self.books.lock().region_at(range.start).is_some_and(|(_, region)| range.end <= region.end)
    }

    /// Whether it is a GPU's managed memory at the far end.
    pub fn is_adopted(&self, address: Address) -> bool {
        self.books.lock().region_at(address).is_some_and(|(_, region)| region.shown == Some(Showing::Adopted))
    }

    pub fn allocate(&self, target: &Target, kind: MemoryKind, layout: Layout) -> Result<Address> {
        if kind == MemoryKind::Device {
            let address =
                target.call(Call::Allocate { kind, size: layout.size(), alignment: layout.align() })?;
            self.books.lock().far.insert(address, Address::saturating_add(address, layout.size()));
            return Ok(address);
        }
        let size = pages::around(0..layout.size()).end;
        let how = match (&self.shared_file, kind) {
            // Nothing else would stop a request for more than there is.
            (Some(_), _) if size > target.facts().description.memory_size => return Err(Error::OutOfMemory),
            (Some(_), _) => Some(Showing::Shared),
            (None, MemoryKind::Managed) => {
                Some(if target.is_cpu() { Showing::Mirrored } else { Showing::Adopted })
            }
            (None, _) => None,
        };
        // A device would offer an address again if it had it back.
        let mut refused = Vec::new();
        let mut attempt = || {
            let start = match how {
                Some(Showing::Adopted) => *refused.push_mut(target.call(Call::Allocate {
                    kind,
                    size,
                    alignment: layout.align(),
                })?),
                _ => quiet_address(size, layout.align())?,
            };
            let is_placed =
                self.place(target, start..start.checked_add(size).ok_or(Error::OutOfMemory)?, how)?;
            refused.pop_if(|_| is_placed);
            Ok(is_placed.then_some(start))
        };
        let outcome = (0..ATTEMPTS).find_map(|_| attempt().transpose()).unwrap_or(Err(Error::OutOfMemory));
        refused.into_iter().for_each(|address| drop(target.call::<()>(Call::Release(address))));
        outcome
    }

    /// Gives false if either end has something else there.
    fn place(&self, target: &Target, range: Range<usize>, how: Option<Showing>) -> Result<bool> {
        match pages::map(range.clone(), self.shared_file.as_ref()) {
            Err(Errno::EXIST) => return Ok(false),
            mapped => mapped.map_err(|_| Error::OutOfMemory)?,
        }
        let shown = how.map_or(Ok(true), |how| show(target, range.clone(), how));
        if let Ok(true) = shown {
            self.add(
                &mut self.books.lock(),
                range.start,
                Region { end: range.end, uses: 1, is_allocated: true, shown: how },
            );
        } else {
            // SAFETY: nobody has been given the pages.
            unsafe { pages::unmap(range) };
        }
        shown
    }

    fn add(&self, books: &mut Books, start: Address, region: Region) {
        self.dormant.fetch_add(region.shown.is_none().into(), Ordering::Relaxed);
        books.regions.insert(start, region);
    }

    pub fn release(&self, target: &Target, kind: MemoryKind, address: Address) {
        if kind != MemoryKind::Device {
            return self.drop_use(target, address);
        }
        self.books.lock().far.remove(&address);
        // A server that is lost has let go of it too.
        let _ = target.call::<()>(Call::Release(address));
    }

    /// Gives whether the range is now registered. If it lies in no region, that takes `lock`.
    pub fn register(&self, range: Range<usize>, lock: bool) -> Result<bool> {
        let mut books = self.books.lock();
        match books.regions.range_mut(..range.end).next_back().filter(|(_, region)| range.start < region.end)
        {
            Some((&start, region)) if start <= range.start && range.end <= region.end => region.uses += 1,
            _ if !lock => return Ok(false),
            Some(_) => {
                return Err(Error::InvalidValue(
                    "it partly overlaps memory that the peer already has".into(),
                ));
            }
            None => self.add(
                &mut books,
                range.start,
                Region { end: range.end, uses: 1, is_allocated: false, shown: None },
            ),
        }
        Ok(true)
    }

    pub fn drop_use(&self, target: &Target, address: Address) {
        let mut books = self.books.lock();
        let Some((start, region)) = books.region_at(address) else { return };
        region.uses -= 1;
        let Some(region) = (region.uses == 0).then(|| books.regions.remove(&start)).flatten() else { return };
        self.dormant.fetch_sub(region.shown.is_none().into(), Ordering::Relaxed);
        if region.shown.is_some() {
            target.peer.wire.mirrors.remove(start);
            let _ = target.call::<()>(Call::Hide(start));
        }
        if region.is_allocated {
            // SAFETY: its last user has let go.
            unsafe { pages::unmap(start..region.end) };
        }
    }

    /// Any word of an argument may be a pointer.
    #[inline]
    pub fn mirror_what_is_named(&self, target: &Target, arguments: Arguments<'_>) -> Result<()> {
        if self.dormant.load(Ordering::Relaxed) == 0 {
            return Ok(());
        }
        let mut books = self.books.lock();
        for word in
            arguments.values().flat_map(|value| value.as_chunks().0).map(|&word| Address::from_ne_bytes(word))
        {
            if !books.is_far(word)
                && let Some((start, region)) = books.region_at(word).filter(|(_, it)| it.shown.is_none())
            {
                if !show(target, start..region.end, Showing::Mirrored)? {
                    return Err(Error::InvalidValue(format!(
                        "an argument points into the host's memory at {start:#x}, and peer {} has something else at \
                         that address; use managed memory instead",
                        target.peer.wire.name
                    )));
                }
                region.shown = Some(Showing::Mirrored);
                self.dormant.fetch_sub(1, Ordering::Relaxed);
            }
        }
        Ok(())
    }
}

fn show(target: &Target, range: Range<usize>, how: Showing) -> Result<bool> {
    let is_shown = target.call(Call::Show { address: range.start, size: range.len(), how })?;
    if is_shown && how != Showing::Shared {
        // SAFETY: a region's memory is valid until its last use is dropped, which removes the mirror.
        unsafe { target.peer.wire.mirrors.add(range.clone(), range.start) };
    }
    Ok(is_shown)
}

/// An address that no other region of the process has had for a long time.
fn quiet_address(size: usize, alignment: usize) -> Result<Address> {
    static USED: AtomicUsize = AtomicUsize::new(0);
    let stride = size
        .checked_add(alignment)
        .filter(|&stride| stride < QUIET_ADDRESSES.len())
        .ok_or(Error::OutOfMemory)?;
    let offset = USED.fetch_add(stride, Ordering::Relaxed) % QUIET_ADDRESSES.len();
    let offset = if offset + stride > QUIET_ADDRESSES.len() { 0 } else { offset };
    Ok((QUIET_ADDRESSES.start + offset).next_multiple_of(alignment))
}
