//! A region's small results, fetched right behind its kernel so that one wait serves for all.
//!
//! Only the region's end can tell whether they are due, since another thread may map the same data meanwhile. So they go
//! to a pinned buffer, and from there to the program if their entry turns out to have had no other user.

use offload::{Address, MemoryKind, Place, Queue};

use crate::memory::Memory;
use crate::table::{Key, Stamp, Table};
use crate::{Flags, Item};

/// Beyond this, the second copy on the host costs about as much as the wait that it saves.
const BUFFER_SIZE: usize = 64 << 10;
const MOST_ENTRIES: usize = 16;

#[derive(Default)]
pub(crate) struct Results {
    /// Zero until it is first needed. It goes with the context.
    buffer: usize,
    entries: Vec<Fetch>,
    maker: Stamp,
    are_fetched: bool,
}

/// The whole of one entry.
struct Fetch {
    key: Key,
    device: Address,
    size: usize,
    offset: usize,
}

impl Results {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn expect(&mut self, table: &Table, items: &[Item], maker: Stamp) {
        self.maker = maker;
        for key in
            items.iter().filter(|item| item.flags.contains(Flags::FROM)).filter_map(|item| item.found.key())
        {
            let (entry, offset) =
                (&table[key], self.entries.last().map_or(0, |last| last.offset + last.size));
            let size = entry.mapping.host.size;
            let fits = size <= BUFFER_SIZE - offset && self.entries.len() < MOST_ENTRIES;
            if fits && entry.born == maker && self.entries.iter().all(|known| known.key != key) {
                self.entries.push(Fetch { key, device: entry.mapping.device, size, offset });
            }
        }
    }

    pub fn fetch(&mut self, memory: &Memory, queue: &Queue) -> offload::Result<()> {
        if self.buffer == 0 {
            // With no pinned memory to be had, the results take the usual way.
            let Ok(buffer) = memory.context.allocate(memory.device, MemoryKind::Host, BUFFER_SIZE, 1) else {
                return Ok(());
            };
            self.buffer = buffer;
        }
        for &Fetch { device, size, offset, .. } in &self.entries {
            // SAFETY: the library allocated both sides, and checks them.
            unsafe {
                offload::copy(
                    Some(queue),
                    Place::host(self.buffer + offset),
                    Place::on(memory.device, device),
                    size,
                )
            }?;
        }
        self.are_fetched = true;
        Ok(())
    }

    pub fn keep_current(&mut self, table: &Table) {
        self.entries
            .retain(|fetch| table.get(fetch.key).is_some_and(|entry| entry.is_only_used_by(self.maker)));
    }

    /// Copies from the buffer in place of the device, if the buffer has those bytes.
    ///
    /// # Safety
    /// The fetches are done, and the host's range is writable.
    pub unsafe fn deliver(&self, host: usize, device: Address, size: usize) -> bool {
        let holds = |fetch: &&Fetch| fetch.device <= device && device + size <= fetch.device + fetch.size;
        let Some(fetch) = self.entries.iter().find(holds).filter(|_| self.are_fetched) else { return false };
        let source =
            std::ptr::with_exposed_provenance::<u8>(self.buffer + fetch.offset + (device - fetch.device));
        // SAFETY: as promised, and the range lies within the fetch.
        unsafe { source.copy_to_nonoverlapping(std::ptr::with_exposed_provenance_mut(host), size) };
        true
    }

    pub fn clear(&mut self) {
        self.entries.clear();
        self.are_fetched = false;
    }
}
