//! The start of a mapping: counting, allocating and copying in.

use offload_process::aside;

use super::{Blocks, Environment, Locked, copies_always, sections};
use crate::memory::{Block, provide_spares};
use crate::plan::{Direction, Plan};
use crate::table::{Key, Keys, Stamp};
use crate::{Attach, AttachWhen, Error, Flags, Item, Lane, Result, Section, Watch};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Wait {
    ForCopies,
    Later,
}

/// A directive whose references have been counted.
struct Entered<'a, 'b> {
    lane: &'a Lane<'b>,
    wait: Wait,
    stamp: Stamp,
    watch: Watch<'a>,
}

impl Environment {
    /// Maps the items, copies in what is new, and attaches the pointers. An error leaves nothing mapped or counted.
    ///
    /// # Safety
    /// Every section that is to be copied is readable.
    #[inline(always)]
    pub unsafe fn enter(&self, items: &mut [Item], attaches: &[Attach], watch: Watch<'_>) -> Result<()> {
        // SAFETY: as promised.
        unsafe {
            match self.enter_simply(items, attaches, watch) {
                Some(outcome) => outcome,
                None => aside(move || self.enter_and_wait(items, attaches, watch)),
            }
        }
    }

    /// # Safety
    /// As for [`enter`](Self::enter).
    #[inline(never)]
    unsafe fn enter_and_wait(&self, items: &mut [Item], attaches: &[Attach], watch: Watch<'_>) -> Result<()> {
        let lane = self.lane();
        // SAFETY: as promised, and the lane is finished before this returns.
        unsafe { self.enter_on(&lane, Wait::ForCopies, items, attaches, watch) }?;
        lane.finish().map_err(Error::queue)
    }

    /// The same, for a region whose kernel is going to follow the copies on `lane`. End it with [`end_region`](Self::end_region).
    ///
    /// # Safety
    /// Every section that is to be copied is readable until the lane is finished.
    #[inline(always)]
    pub unsafe fn begin_region(
        &self,
        lane: &Lane<'_>,
        items: &mut [Item],
        attaches: &[Attach],
        watch: Watch<'_>,
    ) -> Result<()> {
        // SAFETY: as promised.
        unsafe {
            self.enter_simply(items, attaches, watch).unwrap_or_else(move || {
                aside(move || self.enter_on(lane, Wait::Later, items, attaches, watch))
            })
        }
    }

    /// # Safety
    /// As for [`begin_region`](Self::begin_region).
    #[inline(never)]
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
        let mut table = self.settled(lane, || sections(items).chain(attaches.iter().flat_map(ends)));
        let mut fresh = Keys::new();
        let stamp = table.enter(items, &mut fresh)?;
        if fresh.is_empty() && attaches.iter().all(|it| it.when == AttachWhen::Fresh) && !copies_always(items)
        {
            return Ok(());
        }
        // SAFETY: as promised.
        unsafe { self.bring_in(table, Entered { lane, wait, stamp, watch }, items, attaches, &mut fresh) }
    }

    /// Gives the `moving` entries their memory, and makes the copies.
    ///
    /// # Safety
    /// As for [`begin_region`](Self::begin_region).
    #[inline(never)]
    unsafe fn bring_in<'a>(
        &'a self,
        mut table: Locked<'a>,
        Entered { lane, wait, stamp, watch }: Entered<'_, '_>,
        items: &mut [Item],
        attaches: &[Attach],
        moving: &mut Keys,
    ) -> Result<()> {
        moving.iter().for_each(|&key| table.begin_transit(key));
        let uses_spares = !moving.is_empty() && self.memory.uses_spares(watch);
        let lacking = uses_spares.then(|| provide_spares(lane, &mut table, moving));
        let lacking = lacking.as_ref().unwrap_or(moving);
        let must_unlock = !lacking.is_empty();
        if must_unlock {
            let allocated;
            (table, allocated) = self.allocate_all(lane, table, lacking, watch);
            if let Err(error) = allocated {
                return self.withdraw(table, items, moving, error, watch);
            }
        }

        let mut plan = Plan::default();
        plan.enter(&mut table, items, attaches, stamp, moving, must_unlock);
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
                        Wait::Later => lane.mark_arrival(moving).map_err(Error::queue),
                    },
                );
            if copied.is_ok() && moving.is_empty() {
                return Ok(());
            }
            if let Err(error) = copied {
                // What was queued must not outlive the memory. The first error is the one that explains.
                let _ = lane.finish();
                return self.withdraw(self.lock(), items, moving, error, watch);
            }
            table = self.lock();
            lane.announce_arrival(&mut table);
        }
        self.end_transits(&mut table, moving);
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
        let mut table = self.lock();
        keys.iter().zip(&blocks).for_each(|(&key, block)| block.give_to(&mut table[key]));
        (table, outcome)
    }

    /// Takes back a failed `enter`.
    #[cold]
    pub(super) fn withdraw(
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
