//! A context: some devices of one driver, and the memory allocated through them.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use offload_hal::{self as hal, Address, MemoryKind, RESERVATION_UNIT};
use offload_process::sync::Mutex;

use crate::memory::{Allocation, Arena, Block, Directory, Guarded, Owner, Pool, Space, Use};
use crate::work::Work;
use crate::{Device, Error, Result};

/// That of the largest pages.
const STRICTEST_ALIGNMENT: usize = 1 << 30;

pub struct Context {
    pub(crate) id: u64,
    space: Space,
    members: Vec<Member>,
    /// Takes the place of the pools of device memory.
    guarded: OnceLock<Guarded>,
    /// Queues that were dropped with work left, which may still use this context's memory.
    retired: Mutex<Vec<Arc<Work>>>,
}

struct Member {
    device: Arc<Device>,
    /// Indexed by [`MemoryKind`].
    pools: [Arc<Pool>; 3],
}

impl Context {
    pub fn new(devices: &[Arc<Device>]) -> Result<Self> {
        static CREATED: AtomicU64 = AtomicU64::new(0);

        let first = devices.first().ok_or(Error::ZeroSize)?;
        let driver = |device: &Device| (device.backend, device.description().driver_id);
        if let Some(stranger) = devices.iter().find(|device| driver(device) != driver(first)) {
            return Err(Error::MixedDrivers(first.uid(), stranger.uid()).into());
        }
        let id = CREATED.fetch_add(1, Ordering::Relaxed);
        let member = |device: &Arc<Device>| Member {
            device: device.clone(),
            pools: [MemoryKind::Host, MemoryKind::Device, MemoryKind::Managed]
                .map(|kind| Pool::new(Owner { context: id, device: device.clone(), kind })),
        };
        Ok(Self {
            id,
            space: first.space,
            members: devices.iter().map(member).collect(),
            guarded: OnceLock::new(),
            retired: Mutex::default(),
        })
    }

    #[inline(always)]
    fn find_member(&self, device: &Device) -> Option<&Member> {
        self.members.iter().find(|member| *member.device == *device)
    }

    fn member(&self, device: &Device) -> Result<&Member> {
        self.find_member(device).ok_or_else(|| Error::NotInContext(device.uid()).into())
    }

    /// The context's own reference to `device`, if it is one of its devices.
    pub fn device(&self, device: &Device) -> Result<&Arc<Device>> {
        Ok(&self.member(device)?.device)
    }

    #[inline(always)]
    pub fn allocate(
        &self,
        device: &Device,
        kind: MemoryKind,
        size: usize,
        alignment: usize,
    ) -> Result<Address> {
        if size > 0
            && alignment.is_power_of_two()
            && self.guarded.get().is_none()
            && let Some(member) = self.find_member(device)
            && let Some(address) = member.pools[kind as usize].allocate_cached(size, alignment)
        {
            return Ok(address);
        }
        self.allocate_or_explain(device, kind, size, alignment)
    }

    #[cold]
    #[inline(never)]
    fn allocate_or_explain(
        &self,
        device: &Device,
        kind: MemoryKind,
        size: usize,
        alignment: usize,
    ) -> Result<Address> {
        if size == 0 {
            return Err(Error::ZeroSize.into());
        }
        if !alignment.is_power_of_two() {
            return Err(Error::BadAlignment(alignment).into());
        }
        if alignment > STRICTEST_ALIGNMENT {
            return Err(Error::HugeAlignment { alignment, strictest: STRICTEST_ALIGNMENT }.into());
        }
        let member = self.member(device)?;
        let pool = &member.pools[kind as usize];
        let address = match self.guarded.get() {
            Some(guarded) if kind == MemoryKind::Device => guarded.allocate(&member.device, size, alignment),
            _ => pool.allocate(size, alignment),
        };
        let confinement = fmt::from_fn(|out| match pool.arena.get() {
            Some(arena) => write!(out, " in the {} bytes that are reserved", arena.addresses.len()),
            None => Ok(()),
        });
        address.map_err(device.cannot(format_args!("allocate {size} bytes{confinement}")))
    }

    /// Confines the device's allocations to `size` bytes at `address`, or anywhere. Gives where they start.
    pub fn reserve(&self, device: &Device, address: Option<Address>, size: usize) -> Result<Address> {
        let pools = &self.member(device)?.pools;
        if let Some(address) = address.filter(|address| !address.is_multiple_of(RESERVATION_UNIT)) {
            return Err(Error::UnalignedRange(address).into());
        }
        let reserve = || {
            let size = size.checked_next_multiple_of(RESERVATION_UNIT).ok_or(hal::Error::OutOfMemory)?;
            Ok(Arena::new(device.hal.reserve(address, size)?, size))
        };
        let place = address.map(|address| format!(" at {address:#x}")).unwrap_or_default();
        let arena = reserve().map_err(device.cannot(format_args!("reserve {size} bytes{place}")))?;
        let own = &pools[MemoryKind::Device as usize];
        own.arena.set(arena.clone()).map_err(|_| Error::SecondRange(device.uid()))?;
        if device.description().is_host {
            pools.iter().for_each(|pool| drop(pool.arena.set(arena.clone())));
        }
        self.trim();
        Ok(arena.addresses.start)
    }

    pub fn allocate_at(&self, device: &Device, address: Address, size: usize) -> Result<()> {
        let pool = &self.member(device)?.pools[MemoryKind::Device as usize];
        let arena = pool.arena.get().ok_or_else(|| Error::NoRange(device.uid()))?;
        let range = arena.addresses.clone();
        if !range.contains(&address) || size > range.end - address {
            return Err(Error::OutsideRange { address, size, range }.into());
        }
        let allocated = pool.allocate_at(arena, address, size);
        allocated.map_err(device.cannot(format_args!("allocate {size} bytes at {address:#x}")))
    }

    #[inline(always)]
    pub fn free(&self, address: Address) -> Result<()> {
        if let Some(block) = Directory::now().block(self.space, address)
            && block.base == address
            && block.owner().context == self.id
            && let Some(member) = self.find_member(&block.owner().device)
            && member.pools[block.owner().kind as usize].free(block)
        {
            return Ok(());
        }
        self.free_or_explain(address)
    }

    #[cold]
    #[inline(never)]
    fn free_or_explain(&self, address: Address) -> Result<()> {
        if let Some(outcome) = self.guarded.get().and_then(|guarded| guarded.free(address)) {
            return outcome;
        }
        let directory = Directory::now();
        let (block, size) = self.block(&directory, address)?;
        if block.base != address {
            return Err(Error::Interior { address, base: block.base, size }.into());
        }
        let owner = block.owner();
        let freed = self.member(&owner.device)?.pools[owner.kind as usize].free(block);
        if freed { Ok(()) } else { Err(Error::AlreadyFreed(address).into()) }
    }

    /// Guards the device memory that is allocated from now on.
    pub fn guard(&self, poison: u32) -> Result<()> {
        for Member { device, .. } in &self.members {
            device
                .guards()
                .and_then(|guards| guards.start(poison))
                .map_err(device.cannot("guard its memory"))?;
        }
        self.guarded.get_or_init(Guarded::default);
        Ok(())
    }

    fn guarded_at(&self, address: Address) -> Option<Allocation> {
        self.guarded.get()?.find(address)
    }

    pub fn trim(&self) {
        self.members.iter().flat_map(|member| &member.pools).for_each(|pool| pool.trim(0));
    }

    /// The allocation of this context that holds `address`.
    pub fn allocation(&self, address: Address) -> Result<Allocation> {
        if let Some(allocation) = self.guarded_at(address) {
            return Ok(allocation);
        }
        let directory = Directory::now();
        let (block, size) = self.block(&directory, address)?;
        let Owner { device, kind, .. } = block.owner();
        Ok(Allocation { base: block.base, size, kind: *kind, device: device.clone() })
    }

    /// The live block that holds `address`, and the size that was asked for it.
    #[inline]
    fn block<'a>(&self, directory: &'a Directory, address: Address) -> Result<(Block<'a>, usize)> {
        let Some(block) = directory.block_seen_from(self.space, address) else {
            return Err(Error::NotAllocated(address).into());
        };
        let owner = block.owner();
        match block.usage() {
            Use::Live(size) if address - block.base >= size => Err(Error::NotAllocated(address).into()),
            Use::Live(size) if owner.context == self.id => Ok((block, size)),
            Use::Live(_) => Err(Error::AllocatedElsewhere { address, device: owner.device.uid() }.into()),
            Use::Freed => Err(Error::AlreadyFreed(address).into()),
            Use::Never => Err(Error::NotAllocated(address).into()),
        }
    }

    /// Whether `device` can use the whole range. Of memory that no context has, the back end is the judge.
    pub fn is_accessible(&self, device: &Device, address: Address, size: usize) -> Result<bool> {
        self.member(device)?;
        if Directory::now().block_seen_from(self.space, address).is_none()
            && self.guarded_at(address).is_none()
        {
            return device.can_access(address, size);
        }
        Ok(self.allocation(address).is_ok_and(|allocation| {
            size <= allocation.size - (address - allocation.base)
                && (allocation.kind != MemoryKind::Device || *allocation.device == *device)
        }))
    }

    pub(crate) fn retire(&self, work: &Arc<Work>) {
        if !work.is_pending() {
            return work.sweep();
        }
        let mut retired = self.retired.lock();
        // Sweeping only when the list would grow keeps the cost per queue constant.
        let sweep = if retired.len() == retired.capacity() { retired.len() } else { 0 };
        let finished: Vec<_> = retired.extract_if(..sweep, |work| !work.is_pending()).collect();
        retired.push(work.clone());
        // Finished work may unload a program, which runs the user's destructors.
        drop(retired);
        drop(finished);
    }

    /// Waits for the work left on dropped queues.
    pub fn drain(&self) {
        let retired = self.retired.lock().clone();
        for work in retired {
            // A queue that failed has stopped, which is all that matters here.
            let _ = work.synchronize();
        }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        self.drain();
    }
}
