//! The copies of one directive: worked out under the table's lock, to be made after it is released.

use std::ops::Range;

use offload::Address;
use smallvec::SmallVec;

use crate::table::{Key, Keys, Stamp, Table};
use crate::{Attach, AttachWhen, Flags, Item, Section};

pub(crate) const WORD: usize = size_of::<usize>();

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    ToDevice,
    ToHost,
}

impl Direction {
    /// The flag of an item that is copied this way.
    pub fn flag(self) -> Flags {
        if self == Self::ToDevice { Flags::TO } else { Flags::FROM }
    }

    /// The destination and the source.
    #[inline(always)]
    pub(crate) fn ends<T>(self, device: T, host: T) -> (T, T) {
        if self == Self::ToDevice { (device, host) } else { (host, device) }
    }
}

/// Bytes that are contiguous on both sides.
pub(crate) struct Span {
    pub host: Section,
    pub device: Address,
    entry: Key,
    pointers: Range<usize>,
}

/// An attached pointer, which has one value on the host and another on the device.
#[derive(Clone, Copy, Debug)]
pub struct Pointer {
    pub host: usize,
    pub value: Address,
}

/// The entries of the last attachment's two ends.
#[derive(Default)]
struct Trail {
    holder: Key,
    target: Key,
}

#[derive(Default)]
pub(crate) struct Plan {
    spans: SmallVec<[Span; 8]>,
    pointers: SmallVec<[Pointer; 4]>,
    /// A span lies in an entry with attached pointers.
    may_touch_pointers: bool,
}

impl Plan {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.spans.is_empty()
    }

    /// Each span, with the attached pointers that it touches, in order.
    pub fn spans(&self) -> impl Iterator<Item = (&Span, &[Pointer])> {
        self.spans.iter().map(|span| (span, &self.pointers[span.pointers.clone()]))
    }

    /// The spans that touch no attached pointer.
    #[inline(always)]
    pub fn plain_spans(&self) -> impl Iterator<Item = &Span> + Clone {
        self.spans.iter().filter(|span| span.pointers.is_empty())
    }

    #[inline]
    pub fn has_pointers(&self) -> bool {
        !self.pointers.is_empty()
    }

    /// Gives each item its device address, and plans the copies in. Entries that get a pointer attached join `moving`.
    #[inline]
    pub fn enter(
        &mut self,
        table: &mut Table,
        items: &mut [Item],
        attaches: &[Attach],
        stamp: Stamp,
        moving: &mut Keys,
        was_unlocked: bool,
    ) {
        for item in items {
            // While the lock was released, another thread may have deleted what this directive did not make.
            if was_unlocked
                && item.found.key().and_then(|key| table.get(key)).is_none_or(|entry| entry.born != stamp)
            {
                item.found = table.find_again(item).filter(|&key| table[key].is_usable()).into();
            }
            let Some(key) = item.found.key() else { continue };
            let entry = &table[key];
            item.shift = entry.mapping.shift();
            if item.flags.contains(Flags::TO) && (entry.born == stamp || item.flags.contains(Flags::ALWAYS)) {
                self.copy(table, key, item.section);
            }
        }
        // It may also have recorded one of these attachments, and not yet written it. Writing it twice does no harm.
        let is_contested = was_unlocked
            && table.has_moves_beyond(moving.len())
            && attaches.iter().any(|attach| table.is_moved_by_another(attach.pointer, stamp));
        let mut trail = Trail::default();
        for attach in attaches {
            let holder = self.attach(table, &mut trail, attach, stamp, is_contested);
            if let Some(holder) = holder.filter(|&holder| table[holder].born != stamp) {
                table.begin_transit(holder);
                moving.push(holder);
            }
        }
        self.seal(table);
    }

    /// Adds the part of `section` that lies in the entry. It joins the entry's latest span if they touch.
    #[inline(always)]
    pub fn copy(&mut self, table: &mut Table, key: Key, section: Section) {
        let entry = &mut table[key];
        self.may_touch_pointers |= !entry.pointers.is_empty();
        let mapping = &entry.mapping;
        let (start, end) = (section.start.max(mapping.host.start), section.end().min(mapping.host.end()));
        if start >= end {
            return;
        }
        match self.spans.get_mut(entry.last_span as usize) {
            Some(span) if span.entry == key && start <= span.host.end() && span.host.start <= end => {
                let (start, end) = (start.min(span.host.start), end.max(span.host.end()));
                span.host = Section { start, size: end - start, ..span.host };
                span.device = mapping.translate(start);
            }
            _ => {
                let host = Section { start, size: end - start, ..section };
                let device = mapping.translate(start);
                entry.last_span = self.spans.len() as u32;
                self.spans.push(Span { host, device, entry: key, pointers: 0..0 });
            }
        }
    }

    /// Records the attachment if it is due, and plans to write it. Returns the entry that it changed.
    fn attach(
        &mut self,
        table: &mut Table,
        trail: &mut Trail,
        attach: &Attach,
        stamp: Stamp,
        is_contested: bool,
    ) -> Option<Key> {
        let word = Section { size: WORD, ..attach.pointer };
        let holder = table
            .find_onward(&mut trail.holder, &word)
            .filter(|&key| table[key].is_usable() && table[key].mapping.host.contains(&word))?;
        let target = table
            .find_onward(&mut trail.target, &Section { start: attach.pointee, size: 0, ..word })
            .filter(|&key| table[key].is_usable());
        let value = target.map_or(attach.value, |key| table[key].mapping.translate(attach.value));
        let fresh = table[holder].born == stamp || target.is_some_and(|key| table[key].born == stamp);
        let due = match attach.when {
            AttachWhen::Fresh => target.is_some() && fresh,
            AttachWhen::Stale => {
                fresh
                    || is_contested
                    || table[holder].pointers.get_mut(word.start).map(|it| it.value) != Some(value)
            }
            AttachWhen::Always => target.is_some(),
        };
        due.then(|| {
            table[holder].pointers.attach(word.start, value);
            self.copy(table, holder, attach.pointer);
            holder
        })
    }

    /// Notes the attached pointers in each span. Call it last.
    #[inline(always)]
    pub fn seal(&mut self, table: &Table) {
        if self.may_touch_pointers {
            self.note_pointers(table);
        }
    }

    #[inline(never)]
    fn note_pointers(&mut self, table: &Table) {
        for span in &mut self.spans {
            let attached = &table[span.entry].pointers;
            if !attached.is_empty() {
                let first = self.pointers.len();
                attached.touching(span.host).for_each(|pointer| self.pointers.push(pointer));
                span.pointers = first..self.pointers.len();
            }
        }
    }
}
