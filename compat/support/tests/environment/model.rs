//! OpenMP's mapping rules, done slowly: a list for a table, and copies of one byte at a time.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use offload::Address;
use offload_support::{AttachWhen, Counts, Direction, Flags};

use crate::rig::{POISON, WORD};
use crate::steps::{Clause, Link};

#[derive(Debug, PartialEq, Eq)]
pub enum Fault {
    Absent(Range<usize>),
    Extends(Range<usize>),
    Taken,
    NotAssociated,
    Held,
}

/// A step with several faults may report any of them.
pub type Outcome = Result<(), Vec<Fault>>;

pub struct Model {
    pub origin: usize,
    pub host: Vec<u8>,
    /// In order of address.
    pub entries: Vec<Entry>,
}

pub struct Entry {
    pub bytes: Range<usize>,
    pub address: Address,
    pub contents: Vec<u8>,
    pub counts: Counts,
    pub is_associated: bool,
    pointers: BTreeMap<usize, Address>,
    is_fresh: bool,
}

fn overlap(left: &Range<usize>, right: &Range<usize>) -> bool {
    left.start < right.end && right.start < left.end
}

impl Entry {
    fn new(bytes: Range<usize>, address: Address, is_associated: bool) -> Self {
        let (contents, counts, pointers) = (vec![POISON; bytes.len()], Counts::default(), BTreeMap::new());
        Self { bytes, address, contents, counts, is_associated, pointers, is_fresh: !is_associated }
    }

    pub fn translate(&self, offset: usize) -> Address {
        self.address + offset - self.bytes.start
    }

    pub fn is_in_a_pointer(&self, offset: usize) -> bool {
        self.pointers.keys().any(|&pointer| (pointer..pointer + WORD).contains(&offset))
    }

    fn holds(&self, bytes: &Range<usize>) -> bool {
        self.bytes.start <= bytes.start && bytes.end <= self.bytes.end
    }

    fn has_ended(&self) -> bool {
        !self.is_associated && self.counts == Counts::default()
    }
}

impl Model {
    /// OpenMP leaves open which of several mappings a partly present item joins. Here it is the first.
    pub fn find(&self, bytes: &Range<usize>) -> Option<usize> {
        let touched = bytes.start..bytes.end.max(bytes.start + 1);
        self.entries.iter().position(|entry| overlap(&entry.bytes, &touched))
    }

    /// Gives the entry of each clause. `place` says where the device put a new mapping.
    pub fn enter(
        &mut self,
        clauses: &[Clause],
        links: &[Link],
        place: impl Fn(usize) -> Address,
    ) -> Result<Vec<Option<usize>>, Vec<Fault>> {
        let old = |clause: &Clause| self.find(&clause.bytes).map(|index| self.entries[index].bytes.clone());
        let homes: Vec<_> =
            clauses.iter().map(|clause| old(clause).unwrap_or(clause.bytes.clone())).collect();
        let new = self.new_sections(clauses);
        // A pointer may point into what its own directive maps.
        let is_provided =
            |it: &Clause| it.bytes.is_empty() && new.iter().any(|new| new.contains(&it.bytes.start));
        self.check(clauses.iter().filter(|clause| !is_provided(clause)))?;

        self.entries
            .extend(new.into_iter().map(|bytes| Entry::new(bytes.clone(), place(bytes.start), false)));
        self.entries.sort_by_key(|entry| entry.bytes.start);
        let found: Vec<_> = homes.iter().map(|home| self.find(home)).collect();
        self.count_once(clauses, &found, |count| count + 1);
        for (clause, index) in present(clauses, &found).filter(|(clause, _)| clause.flags.contains(Flags::TO))
        {
            if self.entries[index].is_fresh || clause.flags.contains(Flags::ALWAYS) {
                self.copy(index, clause.bytes.clone(), Direction::ToDevice);
            }
        }
        links.iter().for_each(|link| self.attach(link));
        self.entries.iter_mut().for_each(|entry| entry.is_fresh = false);
        Ok(found)
    }

    /// Absent items that overlap each other become one mapping.
    fn new_sections(&self, clauses: &[Clause]) -> Vec<Range<usize>> {
        let mut sections = Vec::<Range<usize>>::new();
        for Clause { bytes, flags } in clauses {
            if !bytes.is_empty() && !flags.contains(Flags::IN_PLACE) && self.find(bytes).is_none() {
                let parts = sections.extract_if(.., |part| overlap(part, bytes));
                let union = parts.fold(bytes.clone(), |all, it| all.start.min(it.start)..all.end.max(it.end));
                sections.push(union);
            }
        }
        sections
    }

    fn attach(&mut self, link: &Link) {
        let word = link.pointer.start..link.pointer.start + WORD;
        let Some(index) = self.entries.iter().position(|entry| entry.holds(&word)) else { return };
        let target = self.find(&(link.pointee..link.pointee)).map(|index| &self.entries[index]);
        let value = target.map_or(self.origin + link.pointee, |it| it.translate(link.pointee)) - link.lead;
        let holder = &self.entries[index];
        let either_is_fresh = holder.is_fresh || target.is_some_and(|target| target.is_fresh);
        let is_due = match link.when {
            AttachWhen::Fresh => target.is_some() && either_is_fresh,
            AttachWhen::Stale => either_is_fresh || holder.pointers.get(&word.start) != Some(&value),
            AttachWhen::Always => target.is_some(),
        };
        if is_due {
            let holder = &mut self.entries[index];
            holder.pointers.insert(word.start, value);
            holder.contents[word.start - holder.bytes.start..][..WORD].copy_from_slice(&value.to_ne_bytes());
            self.copy(index, link.pointer.clone(), Direction::ToDevice);
        }
    }

    pub fn exit(&mut self, clauses: &[Clause]) -> Outcome {
        let found = self.locate(clauses)?;
        self.count_once(clauses, &found, |count| count.saturating_sub(1));
        for (clause, index) in present(clauses, &found) {
            if clause.flags.contains(Flags::DELETE) && !clause.flags.contains(Flags::UNCOUNTED) {
                self.entries[index].counts.dynamic = 0;
            }
        }
        for (clause, index) in
            present(clauses, &found).filter(|(clause, _)| clause.flags.contains(Flags::FROM))
        {
            if self.entries[index].has_ended() || clause.flags.contains(Flags::ALWAYS) {
                self.copy(index, clause.bytes.clone(), Direction::ToHost);
            }
        }
        self.entries.retain(|entry| !entry.has_ended());
        Ok(())
    }

    pub fn update(&mut self, clauses: &[Clause], direction: Direction) -> Outcome {
        let wanted = if direction == Direction::ToDevice { Flags::TO } else { Flags::FROM };
        let found = self.locate(clauses)?;
        for (clause, index) in present(clauses, &found).filter(|(clause, _)| clause.flags.contains(wanted)) {
            self.copy(index, clause.bytes.clone(), direction);
        }
        Ok(())
    }

    pub fn update_rectangle(
        &mut self,
        hull: &Clause,
        element: usize,
        axes: &[(usize, usize)],
        direction: Direction,
    ) -> Outcome {
        self.check([hull].into_iter())?;
        let Some(index) = self.find(&hull.bytes) else { return Ok(()) };
        let mut starts = vec![hull.bytes.start];
        for &(count, stride) in axes {
            starts =
                starts.iter().flat_map(|start| (0..count).map(move |step| start + step * stride)).collect();
        }
        starts.into_iter().for_each(|start| self.copy(index, start..start + element, direction));
        Ok(())
    }

    pub fn associate(&mut self, bytes: &Range<usize>, address: Address) -> Outcome {
        match self.find(bytes).map(|index| &self.entries[index]) {
            None => self.entries.push(Entry::new(bytes.clone(), address, true)),
            Some(old) if old.is_associated && (&old.bytes, old.address) == (bytes, address) => {}
            Some(_) => return Err(vec![Fault::Taken]),
        }
        self.entries.sort_by_key(|entry| entry.bytes.start);
        Ok(())
    }

    pub fn disassociate(&mut self, start: usize) -> Outcome {
        match self.entries.iter().position(|entry| entry.is_associated && entry.bytes.start == start) {
            None => return Err(vec![Fault::NotAssociated]),
            Some(index) if self.entries[index].counts.structured > 0 => return Err(vec![Fault::Held]),
            Some(index) => self.entries.remove(index),
        };
        Ok(())
    }

    fn locate(&self, clauses: &[Clause]) -> Result<Vec<Option<usize>>, Vec<Fault>> {
        // The span over members that were mapped one by one has no mapping to speak for.
        let is_mere_span = |Clause { bytes, flags }: &Clause| {
            *flags & (Flags::MEMBERS | Flags::TO | Flags::FROM) == Flags::MEMBERS
                && self.find(bytes).is_some_and(|index| !self.entries[index].holds(bytes))
        };
        // What copies nothing may reach past its mapping.
        let may_extend =
            |it: &Clause| !it.flags.intersects(Flags::TO | Flags::FROM) && self.find(&it.bytes).is_some();
        self.check(clauses.iter().filter(|clause| !may_extend(clause)))?;
        Ok(clauses.iter().map(|clause| self.find(&clause.bytes).filter(|_| !is_mere_span(clause))).collect())
    }

    fn check<'a>(&self, clauses: impl Iterator<Item = &'a Clause>) -> Outcome {
        let fault = |Clause { bytes, flags }: &Clause| match self.find(bytes) {
            None => (flags.contains(Flags::PRESENT) && !flags.contains(Flags::IN_PLACE))
                .then(|| Fault::Absent(bytes.clone())),
            Some(index) if self.entries[index].holds(bytes) || flags.contains(Flags::PARTIAL) => None,
            Some(_) => Some(Fault::Extends(bytes.clone())),
        };
        let faults: Vec<_> = clauses.filter_map(fault).collect();
        if faults.is_empty() { Ok(()) } else { Err(faults) }
    }

    /// One directive changes a count once, however many of its items share it, unless they count separately.
    fn count_once(&mut self, clauses: &[Clause], found: &[Option<usize>], change: fn(u64) -> u64) {
        let counted = present(clauses, found).filter(|(clause, _)| !clause.flags.contains(Flags::UNCOUNTED));
        let mut seen = BTreeSet::new();
        for (clause, index) in counted {
            let is_structured = clause.flags.contains(Flags::STRUCTURED);
            if !seen.insert((index, is_structured)) && !clause.flags.contains(Flags::SEPARATE) {
                continue;
            }
            let Counts { dynamic, structured } = &mut self.entries[index].counts;
            let count = if is_structured { structured } else { dynamic };
            *count = change(*count);
        }
    }

    fn copy(&mut self, index: usize, bytes: Range<usize>, direction: Direction) {
        let entry = &mut self.entries[index];
        for offset in bytes {
            if entry.bytes.contains(&offset) && !entry.is_in_a_pointer(offset) {
                let (host, device) =
                    (&mut self.host[offset], &mut entry.contents[offset - entry.bytes.start]);
                if direction == Direction::ToDevice { *device = *host } else { *host = *device }
            }
        }
    }
}

fn present<'a>(
    clauses: &'a [Clause],
    found: &'a [Option<usize>],
) -> impl Iterator<Item = (&'a Clause, usize)> {
    clauses.iter().zip(found).filter_map(|(clause, &index)| Some((clause, index?)))
}
