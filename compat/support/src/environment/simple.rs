//! The short way for [simple](crate::table::Table::enter_simply) directives, where transfers block and nobody watches.
//!
//! There is no plan: the items are their own list of copies. Each function gives `None` if it has left the directive alone.

use arrayvec::ArrayVec;
use offload_process::aside;

use super::Environment;
use crate::memory::Block;
use crate::table::{Picks, Work};
use crate::transfer::copy_at_once;
use crate::{Attach, AttachWhen, Direction, Error, Item, Result, Watch};

impl Environment {
    #[inline(always)]
    fn may_be_simple(&self, items: &[Item], watch: Watch<'_>) -> bool {
        self.lanes.is_none() && self.memory.uses_spares(watch) && items.len() <= Picks::MOST
    }

    /// # Safety
    /// As for [`enter`](Self::enter).
    #[inline(always)]
    pub(super) unsafe fn enter_simply(
        &self,
        items: &mut [Item],
        attaches: &[Attach],
        watch: Watch<'_>,
    ) -> Option<Result<()>> {
        if !self.may_be_simple(items, watch) || attaches.iter().any(|it| it.when != AttachWhen::Fresh) {
            return None;
        }
        let work = self.count_entering(items, attaches)?;
        // SAFETY: as promised.
        Some(if work.owners.is_empty() { Ok(()) } else { unsafe { self.fill(items, work) } })
    }

    #[inline(never)]
    fn count_entering(&self, items: &mut [Item], attaches: &[Attach]) -> Option<Work> {
        self.lock().enter_simply(items, attaches)
    }

    /// # Safety
    /// As for [`enter`](Self::enter).
    #[inline(never)]
    unsafe fn fill(&self, items: &mut [Item], Work { owners, copies }: Work) -> Result<()> {
        let allocated = { owners }.try_for_each(|index| self.allocate_for(&mut items[index..]));
        // SAFETY: as promised.
        let filled = allocated.and_then(|()| unsafe { self.copy_picks(items, copies, Direction::ToDevice) });
        let mut table = self.lock();
        for (item, key) in owners.filter_map(|index| Some((&items[index], items[index].found.key()?))) {
            table[key].mapping.device = item.translate(item.section.start);
            table.end_transit(key);
        }
        self.wake_waiters(&table);
        filled.or_else(|error| self.withdraw(table, items, &[], error, Watch::default()))
    }

    /// Gives the first item's new entry memory, if it has none, and tells the items that lie in it.
    #[inline(always)]
    fn allocate_for(&self, items: &mut [Item]) -> Result<()> {
        let owner = &items[0];
        if owner.translate(owner.section.start) == 0 {
            let (entry, device) = (owner.found, self.memory.allocate_for(owner)?);
            let shift = device.wrapping_sub(owner.section.start);
            items.iter_mut().filter(|item| item.found == entry).for_each(|item| item.shift = shift);
        }
        Ok(())
    }

    /// # Safety
    /// As for [`exit`](Self::exit).
    #[inline(always)]
    pub(super) unsafe fn exit_simply(
        &self,
        items: &mut [Item],
        keeps_spares: bool,
        watch: Watch<'_>,
    ) -> Option<Result<()>> {
        if !self.may_be_simple(items, watch) {
            return None;
        }
        let work = self.count_leaving(items)?;
        // SAFETY: as promised.
        Some(if work.owners.is_empty() { Ok(()) } else { unsafe { self.empty(items, work, keeps_spares) } })
    }

    #[inline(never)]
    fn count_leaving(&self, items: &mut [Item]) -> Option<Work> {
        self.lock().leave_simply(items)
    }

    /// # Safety
    /// As for [`exit`](Self::exit).
    #[inline(never)]
    unsafe fn empty(&self, items: &[Item], Work { owners, copies }: Work, keeps_spares: bool) -> Result<()> {
        // SAFETY: as promised.
        let copied = unsafe { self.copy_picks(items, copies, Direction::ToHost) };
        let (mut table, mut doomed) = (self.lock(), ArrayVec::<_, { Picks::MOST }>::new());
        // Last first, which is cheapest for the table, and the order in which the next region wants the spares.
        for key in owners.rev().filter_map(|index| items[index].found.key()) {
            let allocation = Block::of(&table[key]).allocation();
            table.remove(key);
            if !(keeps_spares && table.spares.keep(allocation)) {
                doomed.push(allocation);
            }
        }
        self.wake_waiters(&table);
        let surplus = table.spares.surplus();
        drop(table);
        let mut freed = self.memory.free_all(&doomed);
        if let Some(surplus) = surplus {
            freed = aside(move || freed.and(self.memory.free_all(&surplus)));
        }
        copied.and(freed.map_err(Error::queue))
    }

    /// # Safety
    /// As for [`update`](Self::update).
    #[inline(always)]
    pub(super) unsafe fn update_simply(
        &self,
        items: &mut [Item],
        direction: Direction,
        watch: Watch<'_>,
    ) -> Option<Result<()>> {
        if !self.may_be_simple(items, watch) {
            return None;
        }
        let copies = self.lock().locate_simply(items, direction.flag())?;
        // SAFETY: as promised.
        Some(unsafe { self.copy_picks(items, copies, direction) })
    }

    /// # Safety
    /// The picked sections are valid.
    #[inline(always)]
    unsafe fn copy_picks(&self, items: &[Item], picks: Picks, direction: Direction) -> Result<()> {
        let ends =
            picks.map(|index| (&items[index].section, items[index].translate(items[index].section.start)));
        // SAFETY: as promised.
        unsafe { copy_at_once(self.memory.device, direction, ends) }
    }
}
