//! The start of a mapping: counting, allocating and copying in.

use super::{Blocks, Environment, Locked, sections};
use crate::counting::Keys;
use crate::memory::{Block, provide_spares};
use crate::plan::{Direction, Plan};
use crate::table::Key;
use crate::{Attach, Error, Flags, Item, Lane, Result, Section, Watch};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Wait {
    ForCopies,
    Later,
}

impl Environment {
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
        let must_unlock = !(moving.is_empty()
            || self.memory.uses_spares(watch) && provide_spares(lane, &mut table, &moving));
        if must_unlock {
            let allocated;
            (table, allocated) = self.allocate_all(lane, table, &moving, watch);
            if let Err(error) = allocated {
                return self.withdraw(table, items, &moving, error, watch);
            }
        }

        let mut plan = Plan::default();
        plan.enter(&mut table, items, attaches, stamp, &mut moving, must_unlock);
        if lane.is_queued() && wait == Wait::Later && !moving.is_empty() {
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
    #[inline]
    fn allocate_all<'a>(
        &'a self,
        lane: &Lane<'_>,
        table: Locked<'a>,
        keys: &[Key],
        watch: Watch<'_>,
    ) -> (Locked<'a>, Result<()>) {
        let mut blocks = Blocks::new();
        for &key in keys {
            blocks.push(Block::of(&table[key]));
        }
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
}
