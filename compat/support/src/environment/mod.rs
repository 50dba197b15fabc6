//! One device's data environment.
//!
//! The table's lock covers only bookkeeping. An entry whose data is being moved in or out is *in transit*, and a
//! directive that touches one waits before it changes anything. A directive claims all its entries in one step, so
//! it only ever waits for earlier ones, and no cycle can form.
//!
//! A region on a GPU does not wait for its copies before its kernel. Its transits end once the copies are queued, and
//! its entries get an event, which a directive that touches one has its own [`Lane`] wait for.

mod attachments;
mod enter;
mod exit;
mod mappings;
mod shared;
mod simple;
mod streams;
mod update;

use offload::{Context, Device};
use offload_process::burst_lock::{BurstLock, Guard};
use offload_process::fork::{Release, Side};
use offload_process::sync::{Condvar, Mutex, unpoisoned};
use smallvec::SmallVec;

use crate::lane::Lanes;
use crate::memory::{Block, Memory, Pinning};
use crate::plan::Direction;
use crate::table::{Key, Table};
use crate::transfer::Mover;
use crate::{Flags, Item, Lane, Section, Transfers, Watch};

pub struct Environment {
    /// `None` where transfers block.
    lanes: Option<Lanes>,
    memory: Memory,
    table: BurstLock<Table>,
    /// Taken before the table is let go, so that no end of a transit is missed.
    waiting: Mutex<()>,
    transit_ended: Condvar,
}

/// Filled in place, since `collect` would copy it whole.
type Blocks = SmallVec<[Block; 8]>;
type Locked<'a> = Guard<'a, Table>;

impl Environment {
    pub fn new(device: Device, pinning: Pinning, transfers: Transfers) -> offload::Result<Self> {
        let context = Context::new(&[device])?;
        let shares_pins = transfers == Transfers::Queued && pinning != Pinning::Off;
        Ok(Self {
            memory: Memory {
                device,
                context,
                pinning,
                shares_pins,
                backlog: Default::default(),
                guarded: Default::default(),
            },
            lanes: (transfers == Transfers::Queued).then(Lanes::default),
            table: BurstLock::default(),
            waiting: Mutex::default(),
            transit_ended: Condvar::new(),
        })
    }

    pub fn context(&self) -> &Context {
        &self.memory.context
    }

    /// Gives each item memory of its own from now on, with [guards](Context::guard_memory) and at least this alignment.
    /// That holds only for directives that are watched.
    pub fn guard(&self, poison: u32, alignment: fn(Section) -> usize) -> offload::Result<()> {
        self.context().guard_memory(poison)?;
        self.memory.guarded.get_or_init(|| alignment);
        Ok(())
    }

    /// Runs a blocking copy of host memory that need not be mapped, while no mapping's end unlocks any.
    #[inline]
    pub fn with_pins_kept<T>(&self, copy: impl FnOnce() -> T) -> T {
        self.memory.with_pins_kept(copy)
    }

    #[inline]
    pub fn lane(&self) -> Lane<'_> {
        Lane::new(&self.memory, self.lanes.as_ref())
    }

    /// Holds the table still during a `fork`. The child forgets what other threads were in the middle of.
    fn hold_across_fork(&'static self) -> Release {
        let (mut table, lanes) = (self.table.lock_for_fork(), self.lanes.as_ref().map(Lanes::lock));
        let (backlog, waiting) = (self.memory.backlog.lock(), self.waiting.lock());
        Box::new(move |side| {
            drop((lanes, backlog, waiting));
            if side == Side::Child {
                table.abandon_transits();
            }
        })
    }

    /// Locks the table so that what goes on `lane` finds the sections' data on the device.
    #[inline(always)]
    fn settled<S: IntoIterator<Item = Section>>(
        &self,
        lane: &Lane<'_>,
        sections: impl Fn() -> S + Copy,
    ) -> Locked<'_> {
        let table = self.without_transits(sections);
        lane.follow_arrivals(&table, sections);
        table
    }

    /// Locks the table at a moment when none of the sections is in transit.
    #[inline(always)]
    fn without_transits<S: IntoIterator<Item = Section>>(&self, sections: impl Fn() -> S) -> Locked<'_> {
        let table = self.lock();
        if table.has_transits() { self.wait_for_transits(table, sections) } else { table }
    }

    #[cold]
    fn wait_for_transits<'a, S: IntoIterator<Item = Section>>(
        &'a self,
        mut table: Locked<'a>,
        sections: impl Fn() -> S,
    ) -> Locked<'a> {
        while sections().into_iter().any(|section| table.is_moving(section)) {
            table.waiters += 1;
            let waiting = self.waiting.lock();
            drop(table);
            drop(unpoisoned(self.transit_ended.wait(waiting)));
            table = self.lock();
            table.waiters -= 1;
        }
        table
    }

    #[inline(always)]
    fn end_transits(&self, table: &mut Table, keys: &[Key]) {
        keys.iter().for_each(|&key| table.end_transit(key));
        if !keys.is_empty() {
            self.wake_waiters(table);
        }
    }

    #[inline(always)]
    fn wake_waiters(&self, table: &Table) {
        if table.waiters > 0 {
            std::hint::cold_path();
            drop(self.waiting.lock());
            self.transit_ended.notify_all();
        }
    }

    #[inline(always)]
    fn lock(&self) -> Locked<'_> {
        self.table.lock()
    }

    fn mover<'a>(&self, direction: Direction, lane: &'a Lane<'a>, watch: Watch<'a>) -> Mover<'a> {
        Mover { device: self.memory.device, direction, lane, watch }
    }
}

#[inline]
fn sections(items: &[Item]) -> impl Iterator<Item = Section> {
    items.iter().map(|item| item.section)
}

/// Whether an item is copied even if it stays mapped.
#[inline(always)]
fn copies_always(items: &[Item]) -> bool {
    items.iter().any(|item| item.flags.contains(Flags::ALWAYS))
}
