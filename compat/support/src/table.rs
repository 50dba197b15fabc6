//! The present table: disjoint sections of host memory, and their device copies.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use offload::{Address, Event};
use slab::Slab;

use crate::address_map::AddressMap;
use crate::item::Found;
use crate::spares::Spares;
use crate::{Item, Label, Section};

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
        self.origin == Origin::Directive && self.counts == Counts::default()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Key(u32);

/// Tells one directive's visit to the table from every other.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Stamp(u64);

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
    transits: u32,
    /// Its transit has ended, but its data gets to the device only with this event.
    arrival: Option<Arc<Event>>,
    /// A guess at the plan's latest span in this entry.
    pub last_span: u32,
    /// The attached pointers in it, by host address.
    pub pointers: BTreeMap<usize, Attached>,
}

#[derive(Clone, Copy)]
pub(crate) struct Attached {
    /// The pointer's value on the device.
    pub value: Address,
    /// OpenACC's attachment counter. OpenMP has none, and counts as 1 that stays.
    pub count: u64,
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
            pointers: BTreeMap::new(),
        }
    }

    #[inline(always)]
    pub fn made_for(self, item: &Item, born: Stamp) -> Self {
        Self { base: item.base, alignment: item.alignment(), born, ..self }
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
    fn matches(&self, section: &Section) -> bool {
        let host = &self.mapping.host;
        match section.size {
            0 => (host.start.min(self.base)..host.end().max(self.base)).contains(&section.start),
            _ => host.overlaps(section),
        }
    }
}

#[derive(Default)]
pub(crate) struct Table {
    entries: Slab<Entry>,
    by_start: AddressMap<Key>,
    /// Entries that have been found by their first byte, as a loop's arrays will be again.
    hints: [[Key; 8]; 8],
    /// The last one that was found by another byte: a deep copy goes back and forth between an array and what it points to.
    enclosing: Key,
    stamp: Stamp,
    transits: usize,
    arrivals: usize,
    /// Threads waiting for a transit to end.
    pub waiters: usize,
    /// Where transfers block, lanes have no equipment, and share these.
    pub spares: Spares,
}

/// One of 64 places, whatever the distance between a program's arrays.
#[inline]
fn hint_for(address: usize) -> usize {
    const GOLDEN_RATIO: usize = 0x9e37_79b9_7f4a_7c15;
    address.wrapping_mul(GOLDEN_RATIO) >> (usize::BITS - 6)
}

impl Index<Key> for Table {
    type Output = Entry;

    #[inline]
    fn index(&self, key: Key) -> &Entry {
        &self.entries[key.0 as usize]
    }
}

impl IndexMut<Key> for Table {
    #[inline]
    fn index_mut(&mut self, key: Key) -> &mut Entry {
        &mut self.entries[key.0 as usize]
    }
}

impl Table {
    #[inline]
    pub fn next_stamp(&mut self) -> Stamp {
        self.stamp.0 += 1;
        self.stamp
    }

    /// Nothing may overlap the entry.
    #[inline(always)]
    pub fn insert(&mut self, entry: Entry) -> Key {
        let start = entry.mapping.host.start;
        let key = Key(self.entries.insert(entry).try_into().expect("fewer than 2^32 mappings fit in memory"));
        self.by_start.insert(start, key);
        key
    }

    #[inline(always)]
    pub fn remove(&mut self, key: Key) -> Entry {
        let entry = self.entries.remove(key.0 as usize);
        self.by_start.remove(entry.mapping.host.start);
        self.transits -= entry.transits as usize;
        self.arrivals -= usize::from(entry.arrival.is_some());
        entry
    }

    /// The entry that has the key now, which need not be the one that it was made for.
    pub fn get(&self, key: Key) -> Option<&Entry> {
        self.entries.get(key.0 as usize)
    }

    /// In order of address.
    pub fn keys(&self) -> impl Iterator<Item = Key> {
        self.by_start.ascending(0)
    }

    /// From the highest address down.
    pub fn overlapping(&self, section: Section) -> impl Iterator<Item = Key> {
        let below_end =
            section.end().checked_sub(1).into_iter().flat_map(|last| self.by_start.descending(last));
        below_end.take_while(move |&key| self[key].mapping.host.end() > section.start)
    }

    /// An entry that overlaps `section`, or that it points into if its size is 0.
    #[inline(always)]
    pub fn find(&mut self, section: &Section) -> Option<Key> {
        let probe = Section { size: section.size.max(1), ..*section };
        let holds =
            |key: Key| self.entries.get(key.0 as usize).is_some_and(|it| it.mapping.host.contains(&probe));
        let hint = self.hints.as_flattened()[hint_for(section.start)];
        if holds(hint) {
            Some(hint)
        } else if holds(self.enclosing) {
            Some(self.enclosing)
        } else {
            self.search_and_note(section)
        }
    }

    #[inline(never)]
    fn search_and_note(&mut self, section: &Section) -> Option<Key> {
        let key = self.search(section)?;
        if self[key].mapping.host.start == section.start {
            self.hints.as_flattened_mut()[hint_for(section.start)] = key;
        } else {
            self.enclosing = key;
        }
        Some(key)
    }

    #[inline(always)]
    fn search(&self, section: &Section) -> Option<Key> {
        let matching = |key: Key| self[key].matches(section).then_some(key);
        let last = section.start + section.size.saturating_sub(1);
        let below = self.by_start.at_or_below(last).and_then(matching);
        if below.is_some() || section.size > 0 { below } else { self.first_from(last).and_then(matching) }
    }

    #[inline(never)]
    fn first_from(&self, address: usize) -> Option<Key> {
        self.by_start.ascending(address).next()
    }

    /// The entry in which the item was last found, if that still fits; otherwise a new lookup.
    #[inline(always)]
    pub fn find_again(&mut self, item: &Item) -> Option<Key> {
        match item.found {
            Found::At(key)
                if self.entries.get(key.0 as usize).is_some_and(|it| it.matches(&item.section)) =>
            {
                Some(key)
            }
            Found::Absent => None,
            _ => self.find(&item.section),
        }
    }

    pub fn begin_transit(&mut self, key: Key) {
        self[key].transits += 1;
        self.transits += 1;
    }

    pub fn end_transit(&mut self, key: Key) {
        self[key].transits -= 1;
        self.transits -= 1;
    }

    pub fn abandon_transits(&mut self) {
        if self.transits > 0 {
            let half_done: Vec<_> = self.keys().filter(|&key| !self[key].is_usable()).collect();
            half_done.into_iter().for_each(|key| drop(self.remove(key)));
            self.entries.iter_mut().for_each(|(_, entry)| entry.transits = 0);
        }
        (self.transits, self.waiters) = (0, 0);
    }

    /// Whether another directive is still moving data that one of the sections touches.
    #[inline]
    pub fn is_moving(&self, mut sections: impl Iterator<Item = Section>) -> bool {
        self.transits > 0 && sections.any(|section| self.touched_by(section).any(|entry| entry.transits > 0))
    }

    /// Whether any data is on its way, apart from the caller's `own` transits.
    #[inline]
    pub fn has_moves_beyond(&self, own: usize) -> bool {
        self.transits > own || self.has_arrivals()
    }

    /// Whether data is on its way to an entry that `section` touches and that `maker` did not make.
    pub fn is_moved_by_another(&self, section: Section, maker: Stamp) -> bool {
        self.touched_by(section)
            .any(|entry| entry.born != maker && (entry.transits > 0 || entry.arrival.is_some()))
    }

    fn touched_by(&self, section: Section) -> impl Iterator<Item = &Entry> {
        let pointee = (section.size == 0).then(|| self.search(&section)).flatten();
        let overlapped = (section.size > 0).then(|| self.overlapping(section)).into_iter().flatten();
        pointee.into_iter().chain(overlapped).map(|key| &self[key])
    }

    pub fn begin_arrival(&mut self, key: Key, event: &Arc<Event>) {
        self.arrivals += usize::from(self[key].arrival.replace(event.clone()).is_none());
    }

    /// The entry may have gone since, or wait for a later event.
    pub fn end_arrival(&mut self, key: Key, event: &Arc<Event>) {
        let entry = self.entries.get_mut(key.0 as usize);
        self.arrivals -=
            usize::from(entry.and_then(|it| it.arrival.take_if(|own| Arc::ptr_eq(own, event))).is_some());
    }

    #[inline]
    pub fn has_arrivals(&self) -> bool {
        self.arrivals > 0
    }

    /// The events with which the data that `section` touches gets to the device.
    pub fn arrivals_in(&self, section: Section) -> impl Iterator<Item = &Arc<Event>> {
        self.touched_by(section).filter_map(|entry| entry.arrival.as_ref())
    }

    pub fn forget_labels(&mut self, doomed: impl Fn(Label) -> bool) {
        let labels = self.entries.iter_mut().map(|(_, entry)| &mut entry.mapping.host.label);
        labels.filter(|label| doomed(**label)).for_each(|label| *label = Label::default());
    }
}
