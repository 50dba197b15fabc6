//! A reserved range of addresses, from which a pool takes its slabs in place of the back end's.

use std::alloc::Layout;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use offload_hal::{self as hal, Address, Reservation};
use offload_process::sync::Mutex;

pub struct Arena {
    pub addresses: Range<Address>,
    hal: Box<dyn Reservation>,
    /// The end of each [`Pages`], by its start.
    taken: Mutex<BTreeMap<Address, Address>>,
}

/// Whole pages of an arena, with memory behind them until this is dropped.
pub struct Pages {
    arena: Arc<Arena>,
    pub addresses: Range<Address>,
}

impl Arena {
    pub fn new(hal: Box<dyn Reservation>, size: usize) -> Arc<Self> {
        Arc::new(Self { addresses: hal.start()..hal.start() + size, hal, taken: Mutex::default() })
    }

    /// The lowest pages that fit.
    pub fn take(self: &Arc<Self>, layout: Layout) -> hal::Result<Pages> {
        let size = layout.size().next_multiple_of(self.hal.page_size());
        let fit = |gap: Range<Address>| {
            let start = gap.start.next_multiple_of(layout.align());
            (size <= gap.end.saturating_sub(start)).then(|| start..start + size)
        };
        self.take_from_gap(fit).unwrap_or(Err(hal::Error::OutOfMemory))
    }

    /// The pages that hold `bytes`, which lie in the arena.
    pub fn take_around(self: &Arc<Self>, bytes: Range<Address>) -> hal::Result<Pages> {
        let page = self.hal.page_size();
        let (start, end) = (bytes.start / page * page, bytes.end.next_multiple_of(page));
        let fit = |gap: Range<Address>| (gap.start <= start && end <= gap.end).then_some(start..end);
        self.take_from_gap(fit).unwrap_or(Err(hal::Error::AddressTaken))
    }

    /// The back end is called with no lock held, as it may be slow.
    fn take_from_gap(
        self: &Arc<Self>,
        fit: impl Fn(Range<Address>) -> Option<Range<Address>>,
    ) -> Option<hal::Result<Pages>> {
        let mut taken = self.taken.lock();
        let starts = [&self.addresses.start].into_iter().chain(taken.values());
        let ends = taken.keys().chain([&self.addresses.end]);
        let addresses = starts.zip(ends).find_map(|(&start, &end)| fit(start..end))?;
        taken.insert(addresses.start, addresses.end);
        drop(taken);
        let mapped = self.hal.map(addresses.clone()).inspect_err(|_| self.vacate(addresses.start));
        Some(mapped.map(|()| Pages { arena: self.clone(), addresses }))
    }

    fn vacate(&self, start: Address) {
        self.taken.lock().remove(&start);
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: they were mapped together, and their slab is gone.
        unsafe { self.arena.hal.unmap(self.addresses.clone()) };
        self.arena.vacate(self.addresses.start);
    }
}
