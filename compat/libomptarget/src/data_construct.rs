//! The constructs that only move data: mapping, unmapping and `target update`.

use offload_support::{Direction, Flags, Watch};

use crate::abi::Maps;
use crate::clauses::Clauses;
use crate::construct::{Construct, Kind};
use crate::error::Result;
use crate::witness::Witness;

impl Construct {
    /// Carries out a construct that is not a region.
    ///
    /// # Safety
    /// The arrays are a compiler's, for this construct, and the data that they name is valid.
    #[inline(never)]
    pub unsafe fn move_data(&self, maps: &Maps) -> Result<()> {
        let (environment, witness) = (&self.device.environment, Witness::of(self));
        let mut clauses = Clauses::default();
        // SAFETY: as promised.
        unsafe {
            self.decode(maps, &mut clauses)?;
            if let Some(check) = witness.check() {
                check.locate(maps, None);
                check.read(&clauses);
            }
            match self.kind {
                Kind::Region | Kind::EnterData => {
                    environment.enter(&mut clauses.items, &clauses.attaches, witness.watch())?;
                    answer(&clauses);
                }
                Kind::ExitData => environment.exit(&mut clauses.items, witness.watch())?,
                Kind::Update => return self.update(&mut clauses, witness.watch()),
            }
        }
        witness.mapped(&clauses, self.kind.enters());
        Ok(())
    }

    /// # Safety
    /// The data is valid.
    #[inline(never)]
    unsafe fn update(&self, clauses: &mut Clauses, watch: Watch<'_>) -> Result<()> {
        let environment = &self.device.environment;
        let items = &mut clauses.items[..];
        let asked = items.iter().fold(Flags::empty(), |all, item| all | item.flags);
        // SAFETY: as promised.
        unsafe {
            if asked.contains(Flags::TO) {
                environment.update(items, Direction::ToDevice, watch)?;
            }
            if asked.contains(Flags::FROM) {
                environment.update(items, Direction::ToHost, watch)?;
            }
        }
        for strided in &clauses.strided {
            // SAFETY: as promised.
            unsafe {
                environment.update_rectangle(strided.hull, &strided.rectangle, strided.direction, watch)
            }?;
        }
        Ok(())
    }
}

/// # Safety
/// The slots are writable.
unsafe fn answer(clauses: &Clauses) {
    for answer in &clauses.answers {
        let item = &clauses.items[answer.item as usize];
        let address = if answer.or_null && !item.is_mapped() { 0 } else { item.translate(answer.host) };
        // SAFETY: as promised.
        unsafe { answer.slot.write(address) };
    }
}
