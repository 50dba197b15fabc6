//! What [counting](super::counting) does, in one pass, for the directives that most programs repeat.
//!
//! Each item of a *simple* directive lies in one entry that is at rest, or touches none. At the first sign of anything
//! else, such as an overlap, a modifier or an error, the table is put back as it was, for the general way to have its turn.

use super::{Entry, Key, Origin, Stamp, Table};
use crate::item::Found;
use crate::memory::Block;
use crate::{Attach, Flags, Item, Section};

/// Some of a directive's items, by index.
#[derive(Clone, Copy, Default)]
pub(crate) struct Picks(u64);

impl Picks {
    pub const MOST: usize = u64::BITS as usize;

    #[inline(always)]
    fn add(&mut self, index: usize) {
        self.0 |= 1 << index;
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

impl Iterator for Picks {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let index = std::num::NonZero::new(self.0)?.trailing_zeros();
        self.0 &= self.0 - 1;
        Some(index as usize)
    }
}

impl DoubleEndedIterator for Picks {
    #[inline(always)]
    fn next_back(&mut self) -> Option<usize> {
        let index = self.0.checked_ilog2()?;
        self.0 ^= 1 << index;
        Some(index as usize)
    }
}

/// What is left to do once a simple directive has been counted.
#[derive(Clone, Copy, Default)]
pub(crate) struct Work {
    /// One item for each entry that begins or ends. Those entries are in transit.
    pub owners: Picks,
    pub copies: Picks,
}

/// Flags that change how an item is counted, or when it is copied.
const MODIFIERS: Flags = Flags::ALWAYS
    .union(Flags::DELETE)
    .union(Flags::STRUCTURED)
    .union(Flags::UNCOUNTED)
    .union(Flags::SEPARATE);

impl Table {
    /// A new entry gets a spare if one fits, and otherwise has no device address yet. No attachment is due.
    #[inline(always)]
    pub fn enter_simply(&mut self, items: &mut [Item], attaches: &[Attach]) -> Option<Work> {
        let (stamp, mut work) = (self.next_stamp(), Work::default());
        // It may point into something that is placed after it.
        let mut has_loose_pointer = false;
        for index in 0..items.len() {
            let item = &items[index];
            if item.flags.intersects(MODIFIERS) {
                return self.take_back_entering(&mut items[..index], work);
            }
            let key = match self.guess(&item.section).map(|(key, _)| key) {
                Some(key) => key,
                None if item.section.size == 0
                    && self.search_and_note(&item.section).is_none()
                    && !item.must_be_present() =>
                {
                    has_loose_pointer |= item.section.start != 0;
                    items[index].found = Found::Absent;
                    continue;
                }
                None => {
                    let may_attach =
                        work.owners.is_empty() && !attaches.is_empty() && self.may_attach(items, attaches);
                    match self.find_or_make(item, stamp, may_attach) {
                        Some((key, true)) => {
                            work.owners.add(index);
                            key
                        }
                        Some((key, false)) => key,
                        None => return self.take_back_entering(&mut items[..index], work),
                    }
                }
            };
            let entry = &mut self[key];
            if entry.transits > 0 {
                if entry.born != stamp {
                    return self.take_back_entering(&mut items[..index], work);
                }
                if item.flags.contains(Flags::TO) && item.section.size > 0 {
                    work.copies.add(index);
                }
            }
            entry.count_once(stamp, 1);
            (items[index].found, items[index].shift) = (Found::At(key), entry.mapping.shift());
        }
        // Another directive may be in the middle of one of the attachments.
        let is_contested = !attaches.is_empty() && self.has_transits() && work.owners.is_empty();
        if (has_loose_pointer && !work.owners.is_empty())
            || (is_contested && self.may_attach(items, attaches))
        {
            return self.take_back_entering(items, work);
        }
        Some(work)
    }

    /// Whether one of the pointers is mapped, or is about to be.
    #[inline(never)]
    fn may_attach(&self, items: &[Item], attaches: &[Attach]) -> bool {
        attaches.iter().any(|Attach { pointer, .. }| {
            items.iter().any(|item| item.section.overlaps(pointer)) || self.search(pointer).is_some()
        })
    }

    /// Gives the entry that holds the item, and whether it is new.
    #[inline(never)]
    fn find_or_make(&mut self, item: &Item, born: Stamp, must_not_make: bool) -> Option<(Key, bool)> {
        if let Some(key) = self.search(&item.section) {
            self.note(&item.section, key);
            return self[key].mapping.host.holds(&item.section).then_some((key, false));
        }
        if must_not_make || item.flags.intersects(Flags::PRESENT | Flags::IN_PLACE) {
            return None;
        }
        let device = Block::for_item(item).take_spare(&mut self.spares).unwrap_or(0);
        let key = self.insert(|| Entry::new(item.section, device, Origin::Directive).made_for(item, born));
        self.begin_transit(key);
        Some((key, true))
    }

    #[cold]
    fn take_back_entering(&mut self, items: &mut [Item], work: Work) -> Option<Work> {
        self.recount(items, -1);
        for key in work.owners.filter_map(|index| items[index].found.key()) {
            Block::of(&self[key]).put_back(&mut self.spares);
            self.remove(key);
        }
        items.iter_mut().for_each(|item| *item = Item::new(item.section, item.base, item.flags));
        None
    }

    /// The entries that end stay in the table.
    #[inline(always)]
    pub fn leave_simply(&mut self, items: &mut [Item]) -> Option<Work> {
        let (stamp, mut work) = (self.next_stamp(), Work::default());
        for index in 0..items.len() {
            let item = &mut items[index];
            let holder = match item.found {
                Found::At(key) => self.holding(key, &item.section).map(|(key, _)| key),
                Found::Unknown => self.find_holder(&item.section),
                Found::Absent => continue,
            };
            let Some(key) = holder.filter(|_| !item.flags.intersects(MODIFIERS)) else {
                return self.take_back_leaving(&items[..index], work);
            };
            let entry = &mut self.entries[key.0 as usize];
            if entry.counted[0] != stamp {
                let counts = &entry.mapping.counts;
                let ends = counts.dynamic == 1
                    && counts.structured == 0
                    && entry.mapping.origin == Origin::Directive;
                if entry.transits > 0 || counts.dynamic == 0 || (ends && !entry.pointers.is_empty()) {
                    return self.take_back_leaving(&items[..index], work);
                }
                entry.count_once(stamp, -1);
                if ends {
                    work.owners.add(index);
                    entry.transits = 1;
                    self.transits += 1;
                }
            }
            if entry.transits > 0 && item.flags.contains(Flags::FROM) && item.section.size > 0 {
                work.copies.add(index);
            }
            (item.found, item.shift) = (Found::At(key), entry.mapping.shift());
        }
        Some(work)
    }

    #[cold]
    fn take_back_leaving(&mut self, items: &[Item], work: Work) -> Option<Work> {
        self.recount(items, 1);
        work.owners.filter_map(|index| items[index].found.key()).for_each(|key| self.end_transit(key));
        None
    }

    fn recount(&mut self, items: &[Item], change: i64) {
        let stamp = self.next_stamp();
        items.iter().filter_map(|item| item.found.key()).for_each(|key| self[key].count_once(stamp, change));
    }

    /// Finds the items of an update, and picks those that have `flag`. It changes nothing.
    #[inline(always)]
    pub fn locate_simply(&mut self, items: &mut [Item], flag: Flags) -> Option<Picks> {
        let mut copies = Picks::default();
        for (index, item) in items.iter_mut().enumerate() {
            let (key, entry) = match self.guess(&item.section) {
                Some(found) => found,
                None => self.search_for_holder(&item.section).map(|key| (key, &self[key]))?,
            };
            if entry.transits > 0 || !entry.pointers.is_empty() {
                std::hint::cold_path();
                return None;
            }
            (item.found, item.shift) = (Found::At(key), entry.mapping.shift());
            if item.flags.contains(flag) && item.section.size > 0 {
                copies.add(index);
            }
        }
        Some(copies)
    }

    #[inline(always)]
    fn find_holder(&mut self, section: &Section) -> Option<Key> {
        self.guess(section).map(|(key, _)| key).or_else(|| self.search_for_holder(section))
    }

    #[cold]
    fn search_for_holder(&mut self, section: &Section) -> Option<Key> {
        self.search_and_note(section).filter(|&key| self[key].mapping.host.holds(section))
    }
}

impl Entry {
    /// Changes the dynamic count, unless this directive has already.
    #[inline(always)]
    fn count_once(&mut self, stamp: Stamp, change: i64) {
        if self.counted[0] != stamp {
            self.counted[0] = stamp;
            self.mapping.counts.dynamic = self.mapping.counts.dynamic.wrapping_add_signed(change);
        }
    }
}
