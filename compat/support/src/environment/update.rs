//! Copies to and from data that is mapped already.

use offload_process::aside;

use super::{Environment, sections};
use crate::plan::{Direction, Plan};
use crate::{Item, Rectangle, Result, Section, Watch};

impl Environment {
    /// Copies the items that are present and have the flag for `direction`.
    ///
    /// # Safety
    /// Those sections are valid.
    #[inline(always)]
    pub unsafe fn update(&self, items: &mut [Item], direction: Direction, watch: Watch<'_>) -> Result<()> {
        // SAFETY: as promised.
        unsafe {
            self.update_simply(items, direction, watch)
                .unwrap_or_else(move || aside(move || self.update_by_plan(items, direction, watch)))
        }
    }

    /// # Safety
    /// As for [`update`](Self::update).
    #[inline(never)]
    unsafe fn update_by_plan(
        &self,
        items: &mut [Item],
        direction: Direction,
        watch: Watch<'_>,
    ) -> Result<()> {
        let (mut plan, lane) = (Plan::default(), self.lane());
        let mut table = self.settled(&lane, || sections(items));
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
        let mut table = self.settled(&lane, || [section]);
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
}
