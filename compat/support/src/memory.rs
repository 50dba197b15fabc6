//! The device memory behind mappings.

use std::sync::{OnceLock, RwLock};

use offload::{Address, Code, Context, Device, MemoryKind};
use offload_process::aside;
use offload_process::sync::unpoisoned;

use crate::backlog::Backlog;
use crate::spares::{Allocation, Spares};
use crate::table::{Entry, Key, Keys, Table};
use crate::{Action, Error, Item, Lane, Operation, Result, Section, Watch};

/// Whether host memory is locked for as long as it is mapped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pinning {
    Off,
    BestEffort,
    Mandatory,
}

/// Written to unlock host memory. It is one for all devices, since a driver locks a range for them all.
static PINS: RwLock<()> = RwLock::new(());

pub(crate) struct Memory {
    pub device: Device,
    pub context: Context,
    pub pinning: Pinning,
    /// A copy of unmapped host memory may use the lock of another thread's mapping, which can end at any time.
    pub shares_pins: bool,
    pub backlog: Backlog,
    /// Gives an item's least alignment, if the memory is guarded. Then none is shared by items, or kept for the next.
    pub guarded: OnceLock<fn(Section) -> usize>,
}

/// What one entry holds, or is about to.
#[derive(Clone, Copy)]
pub(crate) struct Block {
    host: Section,
    alignment: usize,
    /// Zero if there is none.
    device: Address,
    pinned: bool,
}

impl Block {
    pub fn of(entry: &Entry) -> Self {
        Self {
            host: entry.mapping.host,
            alignment: entry.alignment,
            device: entry.mapping.device,
            pinned: entry.pinned,
        }
    }

    #[inline(always)]
    pub fn for_item(item: &Item) -> Self {
        Self { host: item.section, alignment: item.alignment(), device: 0, pinned: false }
    }

    pub fn give_to(&self, entry: &mut Entry) {
        (entry.mapping.device, entry.pinned) = (self.device, self.pinned);
    }

    /// The bytes before the copy that give it the host's place within an aligned unit.
    fn padding(&self) -> usize {
        self.host.start & (self.alignment - 1)
    }

    fn size(&self) -> usize {
        self.padding() + self.host.size
    }

    #[inline(always)]
    pub fn allocation(&self) -> Allocation {
        (self.device - self.padding(), self.size())
    }

    /// Gives the address of the copy in a spare that fits.
    #[inline(always)]
    pub fn take_spare(&self, spares: &mut Spares) -> Option<Address> {
        spares.take(self.size(), self.alignment).map(|start| start + self.padding())
    }

    /// Undoes that.
    pub fn put_back(&self, spares: &mut Spares) {
        if self.device != 0 {
            let _ = spares.keep(self.allocation());
        }
    }
}

impl Memory {
    #[inline]
    pub fn is_guarded(&self) -> bool {
        self.guarded.get().is_some()
    }

    /// Whether spares can come and go under the table's lock: there is nothing to pin, nobody to tell and no stream to wait for.
    #[inline]
    pub fn uses_spares(&self, watch: Watch<'_>) -> bool {
        self.pinning == Pinning::Off && watch.0.is_none() && !self.backlog.has_streams()
    }

    /// Gives the address of the copy in an entry that is made for `item`. Nobody is told.
    #[inline(always)]
    pub fn allocate_for(&self, item: &Item) -> Result<Address> {
        let block = Block::for_item(item);
        let start = self.context.allocate(self.device, MemoryKind::Device, block.size(), block.alignment);
        start.map(|start| start + block.padding()).map_err(Error::on(block.host))
    }

    /// If the device runs short, it tries again without the `spares`, which keep whole slabs from going back.
    #[inline(always)]
    pub fn allocate(
        &self,
        kind: MemoryKind,
        size: usize,
        alignment: usize,
        spares: impl FnOnce() -> Vec<Allocation>,
    ) -> offload::Result<Address> {
        let attempt = move || self.context.allocate(self.device, kind, size, alignment);
        let again = move |error: offload::Error| {
            let spares = if error.code() == Code::OUT_OF_RESOURCES { spares() } else { Vec::new() };
            if spares.is_empty() { Err(error) } else { self.free_all(&spares).and_then(|()| attempt()) }
        };
        attempt().or_else(move |error| aside(move || again(error)))
    }

    /// Frees them all, and gives the first error.
    #[inline(always)]
    pub fn free_all(&self, allocations: &[Allocation]) -> offload::Result<()> {
        let mut outcome = Ok(());
        for &(address, size) in allocations {
            outcome = outcome.and(self.backlog.free(&self.context, address, size));
        }
        outcome
    }

    /// Even after an error, the block may hold something to [`release`](Self::release).
    #[inline]
    pub fn provide(&self, lane: &Lane<'_>, block: &mut Block, watch: Watch<'_>) -> Result<()> {
        if block.device == 0 {
            block.device = allocate(lane, block.host, block.padding(), block.alignment, watch)?;
        }
        if self.pinning == Pinning::Off {
            return Ok(());
        }
        // SAFETY: mapped memory stays allocated until its mapping ends, which unpins it.
        let pinned = unsafe { self.device.pin(block.host.start, block.host.size) };
        block.pinned = pinned.is_ok();
        self.excuse_pinning(block, pinned.map(drop))
    }

    #[inline]
    pub fn release(&self, lane: &Lane<'_>, block: &Block, watch: Watch<'_>) -> Result<()> {
        if block.device != 0 {
            free(lane, block.host, block.padding(), block.device, watch)?;
        }
        if !block.pinned {
            return Ok(());
        }
        let _no_copies = self.shares_pins.then(|| unpoisoned(PINS.write()));
        self.excuse_pinning(block, self.device.unpin(block.host.start))
    }

    #[inline]
    pub fn with_pins_kept<T>(&self, copy: impl FnOnce() -> T) -> T {
        let _kept = self.shares_pins.then(|| unpoisoned(PINS.read()));
        copy()
    }

    fn excuse_pinning(&self, block: &Block, outcome: offload::Result<()>) -> Result<()> {
        if self.pinning == Pinning::Mandatory { outcome.map_err(Error::on(block.host)) } else { Ok(()) }
    }
}

/// Gives the entries spares, and returns those for which none fits.
#[inline(never)]
pub(crate) fn provide_spares(lane: &Lane<'_>, table: &mut Table, keys: &[Key]) -> Keys {
    with_spares(lane, table, |spares, table| {
        let mut lacking = Keys::new();
        for &key in keys {
            let entry = &mut table[key];
            match Block::of(entry).take_spare(spares) {
                Some(device) => entry.mapping.device = device,
                None => lacking.push(key),
            }
        }
        lacking
    })
}

/// Removes the entries whose memory can be kept as spares, and leaves the others in `ended`. Returns spares to free.
#[inline(never)]
pub(crate) fn keep_spares(lane: &Lane<'_>, table: &mut Table, ended: &mut Keys) -> Option<Vec<Allocation>> {
    with_spares(lane, table, |spares, table| {
        // Last first, which is cheapest for the table, and the order in which the next region wants them.
        for index in (0..ended.len()).rev() {
            if spares.keep(Block::of(&table[ended[index]]).allocation()) {
                table.remove(ended.swap_remove(index));
            }
        }
        spares.surplus()
    })
}

/// They are the lane's own, or where transfers block the table's.
#[inline(always)]
fn with_spares<T>(lane: &Lane<'_>, table: &mut Table, work: impl FnOnce(&mut Spares, &mut Table) -> T) -> T {
    let (mut own, mut shared) = (lane.spares(), std::mem::take(&mut table.spares));
    let outcome = work(own.as_deref_mut().unwrap_or(&mut shared), table);
    table.spares = shared;
    outcome
}

#[inline]
pub(crate) fn allocate(
    lane: &Lane<'_>,
    host: Section,
    padding: usize,
    alignment: usize,
    watch: Watch<'_>,
) -> Result<Address> {
    watch.around(
        Operation { action: Action::Allocate, host, device: 0 },
        #[inline(always)]
        |device| {
            let alignment = lane.memory.guarded.get().map_or(alignment, |least| alignment.max(least(host)));
            *device = lane.allocate(padding + host.size, alignment).map_err(Error::on(host))? + padding;
            Ok(*device)
        },
    )
}

#[inline]
pub(crate) fn free(
    lane: &Lane<'_>,
    host: Section,
    padding: usize,
    device: Address,
    watch: Watch<'_>,
) -> Result<()> {
    let operation = Operation { action: Action::Free, host, device };
    watch.around(operation, |_| lane.free(device - padding, padding + host.size)).map_err(Error::on(host))
}
