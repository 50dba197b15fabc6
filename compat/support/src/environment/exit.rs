//! The end of a mapping: counting, copying out and freeing.

use offload_process::aside;

use super::{Blocks, Environment, Locked, copies_always, sections};
use crate::memory::{Block, keep_spares};
use crate::plan::{Direction, Plan};
use crate::table::{Key, Keys};
use crate::{Error, Flags, Item, Lane, Result, Watch};

/// What becomes of the memory of mappings that end.
#[derive(Clone, Copy)]
enum Ended {
    /// The program may have had its addresses, and a later use of them should be caught.
    Freed,
    Spare,
}

impl Environment {
    /// Drops the items' references, then copies out and frees what has none left.
    ///
    /// # Safety
    /// Every section that is to be copied is writable.
    #[inline(always)]
    pub unsafe fn exit(&self, items: &mut [Item], watch: Watch<'_>) -> Result<()> {
        // SAFETY: as promised.
        unsafe {
            self.exit_simply(items, false, watch)
                .unwrap_or_else(move || aside(move || self.exit_on(&self.lane(), Ended::Freed, items, watch)))
        }
    }

    /// The same, for a region whose lane is finished.
    ///
    /// # Safety
    /// As for [`exit`](Self::exit).
    #[inline(always)]
    pub unsafe fn end_region(&self, lane: &Lane<'_>, items: &mut [Item], watch: Watch<'_>) -> Result<()> {
        // SAFETY: as promised.
        unsafe {
            self.exit_simply(items, true, watch)
                .unwrap_or_else(move || aside(move || self.exit_on(lane, Ended::Spare, items, watch)))
        }
    }

    /// # Safety
    /// As for [`exit`](Self::exit).
    #[inline(never)]
    unsafe fn exit_on(
        &self,
        lane: &Lane<'_>,
        memory: Ended,
        items: &mut [Item],
        watch: Watch<'_>,
    ) -> Result<()> {
        let mut table = self.without_transits(|| sections(items));
        lane.leave(&mut table);
        lane.follow_arrivals(&table, || sections(items));
        table.locate(items)?;
        let mut ended = Keys::new();
        table.leave(items, &mut ended);
        if ended.is_empty() && !copies_always(items) {
            return Ok(());
        }
        // SAFETY: as promised.
        unsafe { self.take_out(table, lane, memory, items, &mut ended, watch) }
    }

    /// Makes the copies, and removes the `ended` entries.
    ///
    /// # Safety
    /// As for [`exit`](Self::exit).
    #[inline(never)]
    unsafe fn take_out<'a>(
        &'a self,
        mut table: Locked<'a>,
        lane: &Lane<'_>,
        memory: Ended,
        items: &[Item],
        ended: &mut Keys,
        watch: Watch<'_>,
    ) -> Result<()> {
        let (mut plan, mut shared) = (Plan::default(), Keys::new());
        for item in items.iter().filter(|item| item.flags.contains(Flags::FROM)) {
            let Some(key) = item.found.key() else { continue };
            if !table[key].mapping.is_unreferenced() {
                if !item.flags.contains(Flags::ALWAYS) {
                    continue;
                }
                // With this directive's reference gone, another could free the entry in mid-copy.
                shared.push(key);
            }
            plan.copy(&mut table, key, item.section);
        }
        let mut copied = Ok(());
        // Another region may have queued a write to memory that is about to be freed.
        if !plan.is_empty() || (!ended.is_empty() && lane.is_following()) {
            plan.seal(&table);
            ended.iter().chain(&shared).for_each(|&key| table.begin_transit(key));
            drop(table);
            // SAFETY: as promised.
            copied = unsafe { self.mover(Direction::ToHost, lane, watch).run_to_end(&plan) };
            table = self.lock();
            self.end_transits(&mut table, ended);
            self.end_transits(&mut table, &shared);
        }
        match memory {
            _ if ended.is_empty() => copied,
            Ended::Freed => copied.and(self.release_all(&self.lane(), table, ended, watch)),
            Ended::Spare => copied.and(self.recycle_all(lane, table, ended, watch)),
        }
    }

    #[inline(always)]
    fn recycle_all(
        &self,
        lane: &Lane<'_>,
        mut table: Locked<'_>,
        keys: &mut Keys,
        watch: Watch<'_>,
    ) -> Result<()> {
        let surplus = if self.memory.uses_spares(watch) { keep_spares(lane, &mut table, keys) } else { None };
        let released = if keys.is_empty() {
            drop(table);
            Ok(())
        } else {
            self.release_all(lane, table, keys, watch)
        };
        released.and(surplus.map_or(Ok(()), |surplus| self.memory.free_all(&surplus).map_err(Error::queue)))
    }

    #[inline]
    pub(super) fn release_all(
        &self,
        lane: &Lane<'_>,
        mut table: Locked<'_>,
        keys: &[Key],
        watch: Watch<'_>,
    ) -> Result<()> {
        let mut blocks = Blocks::new();
        for &key in keys.iter().rev() {
            blocks.push(Block::of(&table[key]));
            table.remove(key);
        }
        drop(table);
        blocks.iter().rev().map(|block| self.memory.release(lane, block, watch)).fold(Ok(()), Result::and)
    }
}
