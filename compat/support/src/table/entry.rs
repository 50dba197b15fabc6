//! One section of host memory in the table.

use std::sync::Arc;

use offload::{Address, Event};

use super::{Pointers, Stamp};
use crate::{Item, Section};

/// What the table knows about one section.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mapping {
    pub host: Section,
    /// Zero while the copy is being allocated.
    pub device: Address,
    pub counts: Counts,
    pub origin: Origin,
}

/// OpenMP counts dynamically except for `ompx_hold`; OpenACC uses both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub dynamic: u64,
    pub structured: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// Made by a directive. It owns its device memory, and ends with its last reference.
    Directive,
    /// A variable that an image defines.
    Global,
    /// The program supplied the device memory.
    Associated,
}

impl Mapping {
    #[inline]
    pub fn translate(&self, host: usize) -> Address {
        host.wrapping_add(self.shift())
    }

    #[inline]
    pub(crate) fn shift(&self) -> usize {
        self.device.wrapping_sub(self.host.start)
    }

    #[inline]
    pub(crate) fn is_unreferenced(&self) -> bool {
        self.counts.dynamic | self.counts.structured == 0 && self.origin == Origin::Directive
    }
}

/// It fills two cache lines, and must not straddle three.
#[repr(align(64))]
pub(crate) struct Entry {
    pub mapping: Mapping,
    /// A pointer between here and the section also points into the mapping.
    pub base: usize,
    /// The device address equals the host's modulo this.
    pub alignment: usize,
    /// Its host memory was locked for it.
    pub pinned: bool,
    pub born: Stamp,
    /// Who last changed the dynamic and the structured count.
    pub counted: [Stamp; 2],
    /// How many directives are moving its data in or out. Others wait for none.
    pub(super) transits: u32,
    /// Its transit has ended, but its data gets to the device only with this event.
    pub(super) arrival: Option<Arc<Event>>,
    /// A guess at the plan's latest span in this entry.
    pub last_span: u32,
    pub pointers: Pointers,
}

impl Entry {
    #[inline(always)]
    pub fn new(host: Section, device: Address, origin: Origin) -> Self {
        Self {
            mapping: Mapping { host, device, counts: Counts::default(), origin },
            base: host.start,
            alignment: 1,
            pinned: false,
            born: Stamp::default(),
            counted: Default::default(),
            transits: 0,
            arrival: None,
            last_span: 0,
            pointers: Pointers::default(),
        }
    }

    #[inline(always)]
    pub fn made_for(self, item: &Item, born: Stamp) -> Self {
        Self { base: item.base, alignment: item.alignment(), born, ..self }
    }

    /// Leaves an entry that no lookup gives, and no directive made.
    #[inline(always)]
    pub(super) fn vacate(&mut self) {
        (self.mapping.host.start, self.mapping.host.size, self.base) = (0, 0, 0);
        self.born = Stamp::default();
        if !self.pointers.is_empty() {
            self.pointers = Pointers::default();
        }
    }

    /// Whether it has a device copy that is not on its way out.
    pub fn is_usable(&self) -> bool {
        self.mapping.device != 0 && !self.mapping.is_unreferenced()
    }

    /// Whether only the directive that made it has ever counted it.
    pub fn is_only_used_by(&self, maker: Stamp) -> bool {
        self.born == maker && self.counted.iter().all(|&stamp| stamp == maker || stamp == Stamp::default())
    }

    /// Whether a lookup of `section` could give this entry.
    #[inline]
    pub(super) fn matches(&self, section: &Section) -> bool {
        let host = &self.mapping.host;
        match section.size {
            0 => (host.start.min(self.base)..host.end().max(self.base)).contains(&section.start),
            _ => host.overlaps(section),
        }
    }
}
