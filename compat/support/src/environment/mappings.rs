//! What routines do to mappings, outside any directive.

use offload::{Address, MemoryKind};

use super::Environment;
use crate::spares::Allocation;
use crate::table::Entry;
use crate::{Error, Label, Mapping, Origin, Result, Section, Watch};

impl Environment {
    /// Adds a mapping onto device memory that is not the table's own. Adding the same one again does nothing.
    pub fn associate(&self, host: Section, device: Address, origin: Origin) -> Result<()> {
        let mut table = self.without_transits(|| [host]);
        match table.find(&host).map(|key| table[key].mapping) {
            None => drop(table.insert(|| Entry::new(host, device, origin))),
            Some(old)
                if (old.host.start, old.host.size, old.device, old.origin)
                    == (host.start, host.size, device, origin) => {}
            Some(old) => return Err(Error::Taken { item: host, existing: old.host }.into()),
        }
        Ok(())
    }

    pub fn disassociate(&self, start: usize, origin: Origin) -> Result<Mapping> {
        let first_byte = Section { start, size: 1, label: Label::default() };
        let mut table = self.without_transits(|| [first_byte]);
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
        let mut table = self.lock();
        table.find(&byte).filter(|&key| table[key].is_usable()).map(|key| table[key].mapping)
    }

    /// In order of host address.
    pub fn mappings(&self) -> Vec<Mapping> {
        let table = self.lock();
        table.keys().filter(|&key| table[key].is_usable()).map(|key| table[key].mapping).collect()
    }

    /// For labels that are about to lose their meaning.
    pub fn forget_labels(&self, doomed: impl Fn(Label) -> bool) {
        self.lock().forget_labels(doomed);
    }

    /// Ends every mapping that a directive made, and copies nothing back. No directive may be under way.
    pub fn clear(&self, watch: Watch<'_>) -> Result<()> {
        let everything = Section { start: 0, size: usize::MAX, label: Label::default() };
        let table = self.without_transits(|| [everything]);
        let made: Vec<_> =
            table.keys().filter(|&key| table[key].mapping.origin == Origin::Directive).collect();
        self.release_all(&self.lane(), table, &made, watch)?;
        self.free_spares().map_err(Error::on(everything))
    }

    /// Frees what earlier regions have left for the next.
    pub fn free_spares(&self) -> offload::Result<()> {
        self.memory.free_all(&self.take_all_spares())
    }

    /// Memory that is in no mapping. It comes before spares.
    pub fn allocate(&self, kind: MemoryKind, size: usize, alignment: usize) -> offload::Result<Address> {
        self.memory.allocate(kind, size, alignment, || self.take_all_spares())
    }

    fn take_all_spares(&self) -> Vec<Allocation> {
        let shared = self.lock().spares.take_all();
        [shared, self.lane().take_all_spares()].concat()
    }
}
