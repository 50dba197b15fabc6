//! What entering and leaving do to the table.
//!
//! A directive changes an entry's count once, however many of its items lie in that entry. So members need no
//! link to their parent, and may come before it. On an error the table is left as it was.

use smallvec::SmallVec;

use super::{Entry, Key, Origin, Stamp, Table};
use crate::item::Found;
use crate::{Error, Flags, Item, Result, Section};

pub(crate) type Keys = SmallVec<[Key; 16]>;

impl Table {
    /// Makes entries for what is absent, and counts a reference to everything. The new entries go in `fresh`.
    #[inline(always)]
    pub fn enter(&mut self, items: &mut [Item], fresh: &mut Keys) -> Result<Stamp> {
        let stamp = self.next_stamp();
        let guessed = self.place_by_guessing(items);
        if guessed < items.len() {
            self.place(items, guessed, stamp).inspect_err(|_| self.remove_born_at(stamp))?;
        }
        for item in items {
            let Some(key) = item.found.key() else { continue };
            let entry = &mut self[key];
            item.shift = entry.mapping.shift();
            if item.flags.contains(Flags::UNCOUNTED) {
                continue;
            }
            if entry.born == stamp && entry.mapping.is_unreferenced() {
                fresh.push(key);
            }
            if let Some(count) = entry.count_for(item, stamp) {
                *count += 1;
            }
        }
        Ok(stamp)
    }

    /// Gives the number of leading items that it has found.
    #[inline(always)]
    fn place_by_guessing(&self, items: &mut [Item]) -> usize {
        let guess = |item: &mut Item| self.guess(&item.section).map(|(key, _)| item.found = Found::At(key));
        items.iter_mut().map_while(guess).count()
    }

    #[inline(never)]
    fn place(&mut self, items: &mut [Item], first: usize, stamp: Stamp) -> Result<()> {
        let (mut merged, mut pointers) = (false, false);
        for item in &mut items[first..] {
            if item.section.size == 0 {
                pointers = true;
                continue;
            }
            if let Some((key, _)) = self.guess(&item.section) {
                item.found = Found::At(key);
                continue;
            }
            item.found = match self.search(&item.section) {
                Some(key) if self[key].mapping.host.contains(&item.section) => {
                    self.note(&item.section, key);
                    Found::At(key)
                }
                Some(_) => Found::At(self.place_overlapping(item, stamp, &mut merged)?),
                None if item.must_be_present() => return Err(Error::Absent(item.section).into()),
                None if item.flags.contains(Flags::IN_PLACE) => Found::Absent,
                None => Found::At(self.insert(|| entry_for(item, stamp))),
            };
        }
        if !(merged || pointers) {
            return Ok(());
        }
        // Pointers come last, since they may point into what was just placed.
        for item in items.iter_mut().filter(|item| merged || item.section.size == 0) {
            item.found = self.earlier_overlapping(item, stamp).or_else(|| self.find(&item.section)).into();
            if item.found == Found::Absent && item.must_be_present() {
                return Err(Error::Absent(item.section).into());
            }
        }
        Ok(())
    }

    /// The lowest entry of an earlier directive that a sized item overlaps.
    fn earlier_overlapping(&self, item: &Item, stamp: Stamp) -> Option<Key> {
        if item.section.size == 0 {
            return None;
        }
        self.overlapping(item.section).filter(|&key| self[key].born != stamp).last()
    }

    /// Entries of this same directive have no memory yet, so they can still grow into one.
    #[cold]
    fn place_overlapping(&mut self, item: &Item, stamp: Stamp, merged: &mut bool) -> Result<Key> {
        if let Some(key) = self.earlier_overlapping(item, stamp) {
            return self.partly(item, key).map(|()| key);
        }
        let mut union = entry_for(item, stamp);
        for key in self.overlapping(item.section).collect::<Keys>() {
            let part = &self[key];
            let (whole, piece) = (&mut union.mapping.host, part.mapping.host);
            let start = whole.start.min(piece.start);
            *whole = Section { start, size: whole.end().max(piece.end()) - start, ..*whole };
            union.base = union.base.min(part.base);
            union.alignment = union.alignment.max(part.alignment);
            self.remove(key);
        }
        *merged = true;
        Ok(self.insert(|| union))
    }

    /// Checks an item that the entry holds only in part.
    fn partly(&self, item: &Item, key: Key) -> Result<()> {
        if item.flags.contains(Flags::PARTIAL) {
            return Ok(());
        }
        Err(Error::Extends { item: item.section, existing: self[key].mapping.host }.into())
    }

    #[cold]
    fn remove_born_at(&mut self, stamp: Stamp) {
        let born: Keys = self.keys().filter(|&key| self[key].born == stamp).collect();
        born.into_iter().for_each(|key| self.remove(key));
    }

    /// Finds the entries of items that are expected to be there already, if at all.
    #[inline(always)]
    pub fn locate(&mut self, items: &mut [Item]) -> Result<()> {
        for item in items {
            let holder = match item.found {
                Found::At(key) => self.holding(key, &item.section),
                Found::Unknown => self.guess(&item.section),
                Found::Absent => None,
            };
            match holder {
                Some((key, entry)) => (item.found, item.shift) = (Found::At(key), entry.mapping.shift()),
                None => self.locate_by_searching(item)?,
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn locate_by_searching(&mut self, item: &mut Item) -> Result<()> {
        let first_lookup = item.found == Found::Unknown;
        item.found = self.find_again(item).into();
        item.shift = item.found.key().map_or(0, |key| self[key].mapping.shift());
        match item.found {
            Found::At(key) if item.section.size > 0 && !self[key].mapping.host.contains(&item.section) => {
                let moves_data = item.flags.intersects(Flags::TO | Flags::FROM);
                let lowest = self.overlapping(item.section).last().filter(|_| first_lookup).unwrap_or(key);
                // Members that were mapped one by one may leave together; each speaks for itself.
                let is_span = item.flags.contains(Flags::MEMBERS) && !moves_data;
                item.found = (!is_span).then_some(lowest).into();
                item.shift = self[lowest].mapping.shift();
                // Releasing more than was mapped can mean only one thing.
                if moves_data { self.partly(item, lowest) } else { Ok(()) }
            }
            Found::Absent if first_lookup && item.must_be_present() => {
                Err(Error::Absent(item.section).into())
            }
            _ => Ok(()),
        }
    }

    /// Drops a reference to each located item. Entries left with none go in `ended`, and stay in the table.
    #[inline(always)]
    pub fn leave(&mut self, items: &[Item], ended: &mut Keys) {
        let stamp = self.next_stamp();
        for item in items.iter().filter(|item| !item.flags.contains(Flags::UNCOUNTED)) {
            let Some(key) = item.found.key() else { continue };
            let entry = &mut self[key];
            if entry.mapping.is_unreferenced() {
                continue;
            }
            if let Some(count) = entry.count_for(item, stamp) {
                *count = count.saturating_sub(1);
            }
            if item.flags.contains(Flags::DELETE) {
                std::hint::cold_path();
                entry.mapping.counts.dynamic = 0;
            }
            if entry.mapping.is_unreferenced() {
                ended.push(key);
            }
        }
    }
}

#[inline(always)]
fn entry_for(item: &Item, born: Stamp) -> Entry {
    Entry::new(item.section, 0, Origin::Directive).made_for(item, born)
}

impl Entry {
    /// The count that `item` uses, unless this directive has changed it already.
    #[inline(always)]
    fn count_for(&mut self, item: &Item, stamp: Stamp) -> Option<&mut u64> {
        let counts = &mut self.mapping.counts;
        let (count, last) = if item.flags.contains(Flags::STRUCTURED) {
            std::hint::cold_path();
            (&mut counts.structured, &mut self.counted[1])
        } else {
            (&mut counts.dynamic, &mut self.counted[0])
        };
        let is_first = std::mem::replace(last, stamp) != stamp;
        (is_first || item.flags.contains(Flags::SEPARATE)).then_some(count)
    }
}
