//! The end of a mapping: counting, copying out and freeing.

use super::{Blocks, Environment, Locked, sections};
use crate::counting::Keys;
use crate::memory::{Block, keep_spare};
use crate::plan::{Direction, Plan};
use crate::table::{Key, Table};
use crate::{Flags, Item, Lane, Result, Watch};

impl Environment {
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
        if !ended.is_empty() && self.memory.uses_spares(keeper, watch) {
            keep_spares(keeper, &mut table, &mut ended);
        }
        if ended.is_empty() { copied } else { copied.and(self.release_all(keeper, table, &ended, watch)) }
    }

    #[inline(always)]
    pub(super) fn release_all(
        &self,
        lane: &Lane<'_>,
        mut table: Locked<'_>,
        keys: &[Key],
        watch: Watch<'_>,
    ) -> Result<()> {
        let mut blocks = Blocks::new();
        for &key in keys {
            blocks.push(Block::of(&table.remove(key)));
        }
        drop(table);
        blocks.iter().map(|block| self.memory.release(lane, block, watch)).fold(Ok(()), Result::and)
    }
}

/// Removes the entries whose memory the lane has room for, and leaves the others in `ended`.
#[inline(never)]
fn keep_spares(lane: &Lane<'_>, table: &mut Table, ended: &mut Keys) {
    ended.retain(|&mut key| {
        let is_kept = keep_spare(lane, &table[key]);
        if is_kept {
            table.remove(key);
        }
        !is_kept
    });
}
