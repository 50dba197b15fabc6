//! Keeps the ledger up to date with what routines do to device memory.

use offload::Address;
use offload_process::sync::Mutex;
use offload_source::Sources;
use offload_support::{Label, Section};

use super::ledger::{About, Ledger, Origin, Place};
use super::neighbour::Neighbour;
use super::poison::{self, Arrival};
use super::{drift, findings, host};

/// Where the program called the routine.
fn call_site() -> Place {
    static SOURCES: Mutex<Option<Sources>> = Mutex::new(None);
    Some(SOURCES.lock().get_or_insert_default().caller()?.place().into())
}

impl Ledger {
    #[cold]
    pub fn allocated(&self, address: Address, size: usize) {
        let place = call_site();
        self.lock().add(address, About { origin: Origin::Allocated, name: None, size, place });
    }

    #[cold]
    pub fn freeing(&self, address: Address) {
        if !self.is_inherited() {
            let place = call_site();
            self.lock().remove(address, place);
        }
    }

    /// Call it when a hard pause has ended every mapping.
    #[cold]
    pub fn cleared(&self) {
        let (place, mut books) = (call_site(), self.lock());
        let mapped = books.live.iter().filter(|(_, block)| block.about.origin != Origin::Allocated);
        for address in mapped.map(|(&address, _)| address).collect::<Vec<_>>() {
            books.remove(address, place.clone());
        }
        books.globals.clear();
    }

    /// Call it with one side of a copy or fill: a `pointer` that the program has, and the bytes that it wants from there.
    #[cold]
    pub fn bound(&self, side: &str, pointer: Address, offset: usize, size: usize) {
        let Some(near) =
            Some(self).filter(|it| !it.is_inherited()).and_then(|it| Neighbour::holding(&it.lock(), pointer))
        else {
            return;
        };
        let (start, about) = ((pointer - near.start).saturating_add(offset), &near.about);
        let problem = match near.freed {
            Some(_) => format!("in {about}, which is freed"),
            None if start.saturating_add(size) > about.size => format!("beyond the end of {about}"),
            None => return,
        };
        let details = || vec![format!("it takes {size} bytes from byte {start} on"), near.history()];
        findings::error(call_site().as_deref(), format!("a routine's {side} lies {problem}"), details);
    }

    /// Call it when a routine has written to the device, from the host's address `from` or else from anywhere.
    #[cold]
    pub fn written(&self, address: Address, size: usize, from: Option<usize>) {
        if let Some((start, block)) = self.lock().at(address) {
            let bytes = from.and_then(|from| host::read(from, size));
            block.has_host_poison |= bytes.as_deref().is_some_and(poison::is_in);
            (block.has_host_data, block.digest) = (true, None);
            if let Some(host) = block.original.as_ref().map(|(host, _)| host + (address - start)) {
                drift::refresh(block, Section { start: host, size, label: Label::default() });
            }
        }
    }

    /// Call it when a routine has read the device, to the host's address `to` or else to anywhere.
    #[cold]
    pub fn read(&self, address: Address, size: usize, to: Option<usize>) {
        let mut books = self.lock();
        let (latest, Some((_, block))) = (books.latest.clone(), books.at(address)) else { return };
        let arrival =
            Arrival::of(block, Section { start: to.unwrap_or(0), size, label: Label::default() }, address);
        if to.is_some() {
            drift::refresh(block, arrival.host);
            drop(books);
            poison::inspect(&arrival, &[], call_site().as_deref(), latest.as_deref());
        }
    }
}
