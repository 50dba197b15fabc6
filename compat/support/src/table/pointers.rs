//! The attached pointers in one entry.

use offload::Address;

use super::address_map::AddressMap;
use crate::Section;
use crate::plan::{Pointer, WORD};

/// By host address. Most entries have none, and pay a word.
#[derive(Default)]
pub(crate) struct Pointers(Option<Box<AddressMap<Attached>>>);

#[derive(Clone, Copy)]
pub(crate) struct Attached {
    /// The pointer's value on the device.
    pub value: Address,
    /// OpenACC's attachment counter. OpenMP has none, and counts as 1 that stays.
    pub count: u64,
}

impl Pointers {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    #[inline]
    pub fn get_mut(&mut self, host: usize) -> Option<&mut Attached> {
        self.0.as_mut()?.get_mut(host)
    }

    /// Its count starts again.
    #[inline]
    pub fn attach(&mut self, host: usize, value: Address) {
        self.0.get_or_insert_default().insert(host, Attached { value, count: 1 });
    }

    /// The pointer is attached.
    pub fn detach(&mut self, host: usize) {
        self.0.take_if(|map| {
            map.remove(host);
            map.is_empty()
        });
    }

    /// Those with a byte in `section`, in order.
    pub fn touching(&self, section: Section) -> impl Iterator<Item = Pointer> {
        let onward = self.0.iter().flat_map(move |map| map.ascending(section.start.saturating_sub(WORD - 1)));
        onward
            .map_while(move |(host, it)| (host < section.end()).then_some(Pointer { host, value: it.value }))
    }
}
