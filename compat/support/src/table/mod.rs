//! The present table: disjoint sections of host memory, and their device copies.

mod address_map;
mod counting;
mod entry;
mod hints;
mod pointers;
mod simple;

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use address_map::AddressMap;
pub(crate) use counting::Keys;
pub(crate) use entry::Entry;
pub use entry::{Counts, Mapping, Origin};
use hints::Hints;
use offload::Event;
use pointers::Pointers;
pub(crate) use simple::{Picks, Work};

use crate::item::Found;
use crate::spares::Spares;
use crate::{Item, Label, Section};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Key(u32);

/// Tells one directive's visit to the table from every other.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Stamp(u64);

#[derive(Default)]
pub(crate) struct Table {
    entries: Vec<Entry>,
    vacant: Vec<Key>,
    by_start: AddressMap<Key>,
    hints: Hints,
    /// The last entry that was found by a byte other than its first: a deep copy goes back and forth between an array and what it points to.
    enclosing: Key,
    stamp: Stamp,
    transits: usize,
    arrivals: usize,
    /// Threads waiting for a transit to end.
    pub waiters: usize,
    /// Where transfers block, lanes have no equipment, and share these.
    pub spares: Spares,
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

    /// Nothing may overlap the entry. It is made in place, since a copy would stall on what had just been written.
    #[inline(always)]
    pub fn insert(&mut self, make: impl FnOnce() -> Entry) -> Key {
        let key = self.vacant.pop().unwrap_or_else(|| self.grow());
        let entry = &mut self[key];
        // A vacant entry holds nothing to drop.
        std::mem::forget(std::mem::replace(entry, make()));
        let start = entry.mapping.host.start;
        self.by_start.insert(start, key);
        self.hints.note(start, key);
        key
    }

    /// Adds a vacant entry, when there is none.
    #[cold]
    fn grow(&mut self) -> Key {
        let key = Key(self.entries.len().try_into().expect("fewer than 2^32 mappings fit in memory"));
        if !self.hints.has_room_for(self.entries.len() + 1) {
            self.hints = Hints::with_room_for(self.entries.len() + 1);
            (0..).zip(&self.entries).for_each(|(key, it)| self.hints.note(it.mapping.host.start, Key(key)));
        }
        self.entries.push(Entry::new(
            Section { start: 0, size: 0, label: Label::default() },
            0,
            Origin::Directive,
        ));
        key
    }

    #[inline(always)]
    pub fn remove(&mut self, key: Key) {
        let entry = &mut self.entries[key.0 as usize];
        self.by_start.remove(entry.mapping.host.start);
        self.transits -= std::mem::take(&mut entry.transits) as usize;
        if entry.arrival.is_some() {
            (entry.arrival, self.arrivals) = (None, self.arrivals - 1);
        }
        entry.vacate();
        self.vacant.push(key);
    }

    /// The entry that has the key now, which need not be the one that it was made for.
    pub fn get(&self, key: Key) -> Option<&Entry> {
        self.entries.get(key.0 as usize)
    }

    /// In order of address.
    pub fn keys(&self) -> impl Iterator<Item = Key> {
        self.by_start.ascending(0).map(|(_, key)| key)
    }

    /// From the highest address down.
    pub fn overlapping(&self, section: Section) -> impl Iterator<Item = Key> {
        let below_end =
            section.end().checked_sub(1).into_iter().flat_map(|last| self.by_start.descending(last));
        below_end.take_while(move |&key| self[key].mapping.host.end() > section.start)
    }

    /// The entry with that key, if it holds the whole section.
    #[inline(always)]
    fn holding(&self, key: Key, section: &Section) -> Option<(Key, &Entry)> {
        self.get(key).filter(|entry| entry.mapping.host.holds(section)).map(|entry| (key, entry))
    }

    /// An entry that holds the whole section, if one can be found with no search.
    #[inline(always)]
    fn guess(&self, section: &Section) -> Option<(Key, &Entry)> {
        self.holding(self.hints.guess(section.start), section)
            .or_else(|| self.holding(self.enclosing, section))
    }

    /// An entry that overlaps `section`, or that it points into if its size is 0.
    #[inline(always)]
    pub fn find(&mut self, section: &Section) -> Option<Key> {
        self.guess(section).map(|(key, _)| key).or_else(|| self.search_and_note(section))
    }

    /// The same, for a series of lookups that stay in one entry, or visit entries in the order that they were made.
    #[inline(always)]
    pub fn find_onward(&mut self, last: &mut Key, section: &Section) -> Option<Key> {
        let near = [*last, Key(last.0.wrapping_add(1))]
            .into_iter()
            .find(|&key| self.holding(key, section).is_some());
        near.or_else(|| self.find(section)).inspect(|&key| *last = key)
    }

    #[inline(never)]
    fn search_and_note(&mut self, section: &Section) -> Option<Key> {
        self.search(section).inspect(|&key| self.note(section, key))
    }

    #[inline(always)]
    fn note(&mut self, section: &Section, key: Key) {
        if self[key].mapping.host.start == section.start {
            self.hints.note(section.start, key);
        } else {
            self.enclosing = key;
        }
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
        self.by_start.ascending(address).next().map(|(_, key)| key)
    }

    /// The entry in which the item was last found, if that still fits; otherwise a new lookup.
    #[inline(always)]
    pub fn find_again(&mut self, item: &Item) -> Option<Key> {
        match item.found {
            Found::At(key) if self.get(key).is_some_and(|it| it.matches(&item.section)) => Some(key),
            Found::Absent => None,
            _ => self.find(&item.section),
        }
    }

    #[inline]
    pub fn begin_transit(&mut self, key: Key) {
        self[key].transits += 1;
        self.transits += 1;
    }

    #[inline]
    pub fn end_transit(&mut self, key: Key) {
        self[key].transits -= 1;
        self.transits -= 1;
    }

    pub fn abandon_transits(&mut self) {
        if self.transits > 0 {
            let half_done: Vec<_> = self.keys().filter(|&key| !self[key].is_usable()).collect();
            half_done.into_iter().for_each(|key| self.remove(key));
            self.entries.iter_mut().for_each(|entry| entry.transits = 0);
        }
        (self.transits, self.waiters) = (0, 0);
    }

    #[inline]
    pub fn has_transits(&self) -> bool {
        self.transits > 0
    }

    /// Whether another directive is still moving data that the section touches.
    pub fn is_moving(&self, section: Section) -> bool {
        self.touched_by(section).any(|entry| entry.transits > 0)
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
        let labels = self.entries.iter_mut().map(|entry| &mut entry.mapping.host.label);
        labels.filter(|label| doomed(**label)).for_each(|label| *label = Label::default());
    }
}
