//! One device's data environment.
//!
//! The table's lock covers only bookkeeping. An entry whose data is being moved in or out is *in transit*, and a
//! directive that touches one waits before it changes anything. A directive claims all its entries in one step, so
//! it only ever waits for earlier ones, and no cycle can form.
//!
//! A region on a GPU does not wait for its copies before its kernel. Its transits end once the copies are queued, and
//! its entries get an event, which a directive that touches one has its own [`Lane`] wait for.

use offload::{Address, Context, Device};
use offload_process::fork::{Release, Side};
use offload_process::sync::{Condvar, Mutex, MutexGuard, unpoisoned};
use smallvec::SmallVec;

use crate::counting::Keys;
use crate::lane::Lanes;
use crate::memory::{Block, Memory, Pinning};
use crate::plan::{Direction, Plan};
use crate::table::{Entry, Key, Table};
use crate::transfer::Mover;
use crate::{
    Attach, Error, Flags, Item, Label, Lane, Mapping, Origin, Rectangle, Result, Section, Transfers, Watch,
};

pub struct Environment {
    /// `None` where transfers block.
    lanes: Option<Lanes>,
    memory: Memory,
    table: Mutex<Table>,
    transit_ended: Condvar,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Wait {
    ForCopies,
    Later,
}

/// Filled in place, since `collect` would copy it whole.
type Blocks = SmallVec<[Block; 8]>;
type Locked<'a> = MutexGuard<'a, Table>;

impl Environment {
    pub fn new(device: Device, pinning: Pinning, transfers: Transfers) -> offload::Result<Self> {
        let context = Context::new(&[device])?;
        let shares_pins = transfers == Transfers::Queued && pinning != Pinning::Off;
        Ok(Self {
            memory: Memory { device, context, pinning, shares_pins },
            lanes: (transfers == Transfers::Queued).then(Lanes::default),
            table: Mutex::default(),
            transit_ended: Condvar::new(),
        })
    }

    pub fn context(&self) -> &Context {
        &self.memory.context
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

    /// Maps the items, copies in what is new, and attaches the pointers. An error leaves nothing mapped or counted.
    ///
    /// # Safety
    /// Every section that is to be copied is readable.
    pub unsafe fn enter(&self, items: &mut [Item], attaches: &[Attach], watch: Watch<'_>) -> Result<()> {
        let lane = self.lane();
        // SAFETY: as promised, and the lane is finished before this returns.
        unsafe { self.enter_on(&lane, Wait::ForCopies, items, attaches, watch) }?;
        lane.finish().map_err(Error::queue)
    }

    /// The same, for a region whose kernel is going to follow the copies on `lane`. End it with [`end_region`](Self::end_region).
    ///
    /// # Safety
    /// Every section that is to be copied is readable until the lane is finished.
    #[inline]
    pub unsafe fn begin_region(
        &self,
        lane: &Lane<'_>,
        items: &mut [Item],
        attaches: &[Attach],
        watch: Watch<'_>,
    ) -> Result<()> {
        // SAFETY: as promised.
        unsafe { self.enter_on(lane, Wait::Later, items, attaches, watch) }
    }

    unsafe fn enter_on(
        &self,
        lane: &Lane<'_>,
        wait: Wait,
        items: &mut [Item],
        attaches: &[Attach],
        watch: Watch<'_>,
    ) -> Result<()> {
        let ends =
            |attach: &Attach| [attach.pointer, Section { start: attach.pointee, size: 0, ..attach.pointer }];
        let mut table = self.settled(lane, sections(items).chain(attaches.iter().flat_map(ends)));
        let mut moving = Keys::new();
        let stamp = table.enter(items, &mut moving)?;
        moving.iter().for_each(|&key| table.begin_transit(key));
        let must_unlock = !moving.iter().all(|&key| self.memory.provide_spare(lane, &mut table[key], watch));
        if must_unlock {
            let allocated;
            (table, allocated) = self.allocate_all(lane, table, &moving, watch);
            if let Err(error) = allocated {
                return self.withdraw(table, items, &moving, error, watch);
            }
        }

        let mut plan = Plan::default();
        plan.enter(&mut table, items, attaches, stamp, &mut moving, must_unlock);
        if wait == Wait::Later && !moving.is_empty() {
            lane.expect_results(&table, items, stamp);
        }
        if !plan.is_empty() {
            drop(table);
            // SAFETY: as promised.
            let copied =
                unsafe { self.mover(Direction::ToDevice, lane, watch).run(&plan) }.and_then(
                    |()| match wait {
                        Wait::ForCopies => lane.finish().map_err(Error::queue),
                        Wait::Later => lane.mark_arrival(&moving).map_err(Error::queue),
                    },
                );
            if copied.is_ok() && moving.is_empty() {
                return Ok(());
            }
            if let Err(error) = copied {
                // What was queued must not outlive the memory. The first error is the one that explains.
                let _ = lane.finish();
                return self.withdraw(self.table.lock(), items, &moving, error, watch);
            }
            table = self.table.lock();
            lane.announce_arrival(&mut table);
        }
        self.end_transits(&mut table, &moving);
        Ok(())
    }

    /// Gives the entries their memory, with the lock released meanwhile. Stops at the first failure.
    fn allocate_all<'a>(
        &'a self,
        lane: &Lane<'_>,
        table: Locked<'a>,
        keys: &[Key],
        watch: Watch<'_>,
    ) -> (Locked<'a>, Result<()>) {
        let mut blocks = Blocks::new();
        keys.iter().for_each(|&key| blocks.push(Block::of(&table[key])));
        drop(table);
        let outcome = blocks.iter_mut().try_for_each(|block| self.memory.provide(lane, block, watch));
        let mut table = self.table.lock();
        keys.iter().zip(&blocks).for_each(|(&key, block)| block.give_to(&mut table[key]));
        (table, outcome)
    }

    /// Takes back a failed `enter`.
    #[cold]
    fn withdraw(
        &self,
        mut table: Locked<'_>,
        items: &mut [Item],
        moving: &[Key],
        error: Box<Error>,
        watch: Watch<'_>,
    ) -> Result<()> {
        self.end_transits(&mut table, moving);
        for item in items.iter_mut() {
            item.flags.remove(Flags::DELETE);
            item.found = table.find_again(item).into();
        }
        let mut ended = Keys::new();
        table.leave(items, &mut ended);
        // The first error is the one that explains.
        let _ = self.release_all(&self.lane(), table, &ended, watch);
        Err(error)
    }

    /// Drops the items' references, then copies out and frees what has none left.
    ///
    /// # Safety
    /// Every section that is to be copied is writable.
    pub unsafe fn exit(&self, items: &mut [Item], watch: Watch<'_>) -> Result<()> {
        // The program may have had the device addresses, so the memory gets freed, and a later use of it is caught.
        let keeps_nothing = self.lane();
        // SAFETY: as promised.
        unsafe { self.exit_on(&self.lane(), &keeps_nothing, items, watch) }
    }

    /// The same, for a region whose lane is finished.
    ///
    /// # Safety
    /// As for [`exit`](Self::exit).
    #[inline]
    pub unsafe fn end_region(&self, lane: &Lane<'_>, items: &mut [Item], watch: Watch<'_>) -> Result<()> {
        // SAFETY: as promised.
        unsafe { self.exit_on(lane, lane, items, watch) }
    }

    /// `keeper` may keep the memory of what ends.
    unsafe fn exit_on(
        &self,
        lane: &Lane<'_>,
        keeper: &Lane<'_>,
        items: &mut [Item],
        watch: Watch<'_>,
    ) -> Result<()> {
        let mut table = self.without_transits(sections(items));
        lane.leave(&mut table);
        lane.follow_arrivals(&table, sections(items));
        table.locate(items)?;
        let mut ended = Keys::new();
        table.leave(items, &mut ended);

        let (mut plan, mut shared) = (Plan::default(), Keys::new());
        for item in items.iter().filter(|item| item.flags.contains(Flags::FROM)) {
            if let Some(key) = item.found.key()
                && (item.flags.contains(Flags::ALWAYS) || table[key].mapping.is_unreferenced())
            {
                plan.copy(&mut table, key, item.section);
                // With this directive's reference gone, another could free the entry in mid-copy.
                shared.extend((!table[key].mapping.is_unreferenced()).then_some(key));
            }
        }
        let mut copied = Ok(());
        // Another region may have queued a write to memory that is about to be freed.
        if !plan.is_empty() || (!ended.is_empty() && lane.is_following()) {
            plan.seal(&table);
            ended.iter().chain(&shared).for_each(|&key| table.begin_transit(key));
            drop(table);
            // SAFETY: as promised.
            copied = unsafe { self.mover(Direction::ToHost, lane, watch).run_to_end(&plan) };
            table = self.table.lock();
            self.end_transits(&mut table, &ended);
            self.end_transits(&mut table, &shared);
        }
        ended.retain(|&mut key| {
            let is_kept = self.memory.keep_spare(keeper, &table[key], watch);
            if is_kept {
                table.remove(key);
            }
            !is_kept
        });
        if ended.is_empty() { copied } else { copied.and(self.release_all(keeper, table, &ended, watch)) }
    }

    #[inline]
    fn release_all(
        &self,
        lane: &Lane<'_>,
        mut table: Locked<'_>,
        keys: &[Key],
        watch: Watch<'_>,
    ) -> Result<()> {
        let mut blocks = Blocks::new();
        keys.iter().for_each(|&key| blocks.push(Block::of(&table.remove(key))));
        drop(table);
        blocks.iter().map(|block| self.memory.release(lane, block, watch)).fold(Ok(()), Result::and)
    }

    /// Copies the items that are present and have the flag for `direction`.
    ///
    /// # Safety
    /// Those sections are valid.
    pub unsafe fn update(&self, items: &mut [Item], direction: Direction, watch: Watch<'_>) -> Result<()> {
        let (mut plan, lane) = (Plan::default(), self.lane());
        let mut table = self.settled(&lane, sections(items));
        table.locate(items)?;
        for item in items.iter().filter(|item| item.flags.contains(direction.flag())) {
            if let Some(key) = item.found.key() {
                plan.copy(&mut table, key, item.section);
            }
        }
        plan.seal(&table);
        drop(table);
        // SAFETY: as promised.
        unsafe { self.mover(direction, &lane, watch).run_to_end(&plan) }
    }

    /// Copies a rectangle that has the same strides on both sides, if `hull`, which just covers it, is present.
    ///
    /// # Safety
    /// The rectangle is valid on the host.
    pub unsafe fn update_rectangle(
        &self,
        mut hull: Item,
        rectangle: &Rectangle,
        direction: Direction,
        watch: Watch<'_>,
    ) -> Result<()> {
        let lane = self.lane();
        let (section, mover) = (hull.section, self.mover(direction, &lane, watch));
        let mut table = self.settled(&lane, [section].into_iter());
        hull.flags |= direction.flag();
        table.locate(std::slice::from_mut(&mut hull))?;
        let Some(key) = hull.found.key() else { return Ok(()) };
        if table[key].pointers.is_empty() && table[key].mapping.host.contains(&section) {
            let device = table[key].mapping.translate(section.start);
            drop(table);
            // SAFETY: as promised.
            return unsafe { mover.copy_rectangle(section, device, rectangle) };
        }
        let mut plan = Plan::default();
        for (offset, _) in rectangle.runs() {
            plan.copy(
                &mut table,
                key,
                Section { start: section.start + offset, size: rectangle.width(), ..section },
            );
        }
        plan.seal(&table);
        drop(table);
        // SAFETY: as promised.
        unsafe { mover.run_to_end(&plan) }
    }

    /// Adds a mapping onto device memory that is not the table's own. Adding the same one again does nothing.
    pub fn associate(&self, host: Section, device: Address, origin: Origin) -> Result<()> {
        let mut table = self.without_transits([host].into_iter());
        match table.find(&host).map(|key| table[key].mapping) {
            None => drop(table.insert(Entry::new(host, device, origin))),
            Some(old)
                if (old.host.start, old.host.size, old.device, old.origin)
                    == (host.start, host.size, device, origin) => {}
            Some(old) => return Err(Error::Taken { item: host, existing: old.host }.into()),
        }
        Ok(())
    }

    pub fn disassociate(&self, start: usize, origin: Origin) -> Result<Mapping> {
        let first_byte = Section { start, size: 1, label: Label::default() };
        let mut table = self.without_transits([first_byte].into_iter());
        let found = table.find(&first_byte).map(|key| (key, table[key].mapping));
        let (key, mapping) = found
            .filter(|(_, mapping)| mapping.host.start == start && mapping.origin == origin)
            .ok_or(Error::NotAssociated(first_byte))?;
        if origin == Origin::Associated && mapping.counts.structured > 0 {
            return Err(Error::Held(mapping.host).into());
        }
        table.remove(key);
        Ok(mapping)
    }

    /// The mapping that holds the byte at `host`. It waits for no transit, so an [`Observer`](crate::Observer) may ask.
    pub fn mapping_at(&self, host: usize) -> Option<Mapping> {
        let byte = Section { start: host.min(usize::MAX - 1), size: 1, label: Label::default() };
        let mut table = self.table.lock();
        table.find(&byte).filter(|&key| table[key].is_usable()).map(|key| table[key].mapping)
    }

    /// In order of host address.
    pub fn mappings(&self) -> Vec<Mapping> {
        let table = self.table.lock();
        table.keys().filter(|&key| table[key].is_usable()).map(|key| table[key].mapping).collect()
    }

    /// For labels that are about to lose their meaning.
    pub fn forget_labels(&self, doomed: impl Fn(Label) -> bool) {
        self.table.lock().forget_labels(doomed);
    }

    /// Ends every mapping that a directive made, and copies nothing back. No directive may be under way.
    pub fn clear(&self, watch: Watch<'_>) -> Result<()> {
        let everything = Section { start: 0, size: usize::MAX, label: Label::default() };
        let table = self.without_transits([everything].into_iter());
        let made: Vec<_> =
            table.keys().filter(|&key| table[key].mapping.origin == Origin::Directive).collect();
        self.release_all(&self.lane(), table, &made, watch)?;
        let Some(lanes) = &self.lanes else { return Ok(()) };
        let freed = lanes.lock().iter_mut().try_for_each(|lane| lane.spares.free_all(self.context()));
        freed.map_err(Error::on(everything))
    }

    /// Holds the table still during a `fork`. The child forgets what other threads were in the middle of.
    pub fn hold_across_fork(&'static self) -> Release {
        let (mut table, lanes) = (self.table.lock(), self.lanes.as_ref().map(Lanes::lock));
        Box::new(move |side| {
            drop(lanes);
            if side == Side::Child {
                table.abandon_transits();
            }
        })
    }

    /// Locks the table so that what goes on `lane` finds the sections' data on the device.
    #[inline]
    fn settled(&self, lane: &Lane<'_>, sections: impl Iterator<Item = Section> + Clone) -> Locked<'_> {
        let table = self.without_transits(sections.clone());
        lane.follow_arrivals(&table, sections);
        table
    }

    /// Locks the table at a moment when none of the sections is in transit.
    #[inline]
    fn without_transits(&self, sections: impl Iterator<Item = Section> + Clone) -> Locked<'_> {
        let mut table = self.table.lock();
        while table.is_moving(sections.clone()) {
            table.waiters += 1;
            table = unpoisoned(self.transit_ended.wait(table));
            table.waiters -= 1;
        }
        table
    }

    #[inline]
    fn end_transits(&self, table: &mut Table, keys: &[Key]) {
        keys.iter().for_each(|&key| table.end_transit(key));
        if table.waiters > 0 && !keys.is_empty() {
            self.transit_ended.notify_all();
        }
    }

    fn mover<'a>(&self, direction: Direction, lane: &'a Lane<'a>, watch: Watch<'a>) -> Mover<'a> {
        Mover { device: self.memory.device, direction, lane, watch }
    }
}

#[inline]
fn sections(items: &[Item]) -> impl Iterator<Item = Section> + Clone {
    items.iter().map(|item| item.section)
}
