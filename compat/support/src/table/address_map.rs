//! An ordered map from addresses, for lookups that tend to fall close together.
//!
//! The address space is cut into stretches, each with a short sorted list. A tree finds the stretch, unless it is the one
//! that was used last. A program with few mappings has only one, and a deep copy works through its stretches in turn.

use std::cell::Cell;
use std::collections::BTreeMap;

use smallvec::SmallVec;

const LONGEST_LIST: usize = 64;

pub(crate) struct AddressMap<V> {
    /// The one that starts at 0 is the first, and the tree leaves it out. So a small map is one allocation.
    stretches: SmallVec<[Stretch<V>; 1]>,
    by_first: BTreeMap<usize, usize>,
    recent: Cell<usize>,
}

/// Only a stretch that covers everything is ever empty.
struct Stretch<V> {
    first: usize,
    last: usize,
    list: Vec<(usize, V)>,
}

impl<V> Default for AddressMap<V> {
    fn default() -> Self {
        let all = Stretch { first: 0, last: usize::MAX, list: Vec::new() };
        Self { stretches: [all].into(), by_first: BTreeMap::new(), recent: 0.into() }
    }
}

impl<V: Copy> AddressMap<V> {
    #[inline(always)]
    fn stretch(&self, address: usize) -> (usize, &Stretch<V>) {
        if !self.stretches.spilled() {
            return (0, &self.stretches[0]);
        }
        let (recent, stretch) = (self.recent.get(), &self.stretches[self.recent.get()]);
        if (stretch.first..=stretch.last).contains(&address) {
            return (recent, stretch);
        }
        let index = self.search(address);
        (index, &self.stretches[index])
    }

    #[inline(always)]
    fn stretch_mut(&mut self, address: usize) -> (usize, &mut Stretch<V>) {
        if !self.stretches.spilled() {
            return (0, &mut self.stretches[0]);
        }
        let (index, _) = self.stretch(address);
        (index, &mut self.stretches[index])
    }

    #[inline(never)]
    fn search(&self, address: usize) -> usize {
        self.recent.set(self.by_first.range(..=address).next_back().map_or(0, |(_, &index)| index));
        self.recent.get()
    }

    pub fn is_empty(&self) -> bool {
        self.stretches[0].list.is_empty()
    }

    #[inline]
    pub fn get_mut(&mut self, address: usize) -> Option<&mut V> {
        let (_, stretch) = self.stretch_mut(address);
        let place = stretch.place_of(address);
        stretch.list.get_mut(place).filter(|(found, _)| *found == address).map(|(_, value)| value)
    }

    /// The value at `address`, or else the nearest below it.
    #[inline(always)]
    pub fn at_or_below(&self, address: usize) -> Option<V> {
        let (_, stretch) = self.stretch(address);
        let below = || self.stretches[self.search(stretch.first.checked_sub(1)?)].list.last();
        stretch.up_to(address).last().or_else(below).map(|&(_, value)| value)
    }

    /// From `address` down.
    pub fn descending(&self, address: usize) -> impl Iterator<Item = V> {
        let at = |address| self.stretch(address).1;
        let stretches = std::iter::successors(Some(at(address)), move |it| it.first.checked_sub(1).map(at));
        stretches.flat_map(move |it| it.up_to(address).iter().rev()).map(|&(_, value)| value)
    }

    /// From `address` up, each with its address.
    pub fn ascending(&self, address: usize) -> impl Iterator<Item = (usize, V)> {
        let at = |address| self.stretch(address).1;
        let stretches = std::iter::successors(Some(at(address)), move |it| it.last.checked_add(1).map(at));
        stretches.flat_map(move |it| &it.list[it.place_of(address)..]).copied()
    }

    /// Replaces any value that the address has.
    #[inline(always)]
    pub fn insert(&mut self, address: usize, value: V) {
        let (index, stretch) = self.stretch_mut(address);
        let place = stretch.place_of(address);
        match stretch.list.get_mut(place) {
            Some(old) if old.0 == address => old.1 = value,
            Some(_) => stretch.list.insert(place, (address, value)),
            None => stretch.list.push((address, value)),
        }
        if stretch.list.len() == LONGEST_LIST {
            self.split(index, place);
        }
    }

    /// The address has a value.
    #[inline(always)]
    pub fn remove(&mut self, address: usize) {
        let (index, stretch) = self.stretch_mut(address);
        if stretch.list.pop_if(|(last, _)| *last == address).is_none() {
            stretch.list.remove(stretch.place_of(address));
        }
        if stretch.list.is_empty() && self.stretches.len() > 1 {
            self.dissolve(index);
        }
    }

    /// Addresses that come in order leave their lists three quarters full.
    #[cold]
    fn split(&mut self, index: usize, newest: usize) {
        let lower = &mut self.stretches[index];
        let mut list = Vec::with_capacity(LONGEST_LIST);
        list.extend(lower.list.drain(newest.clamp(LONGEST_LIST / 4, LONGEST_LIST * 3 / 4)..));
        let first = list[0].0;
        let upper = Stretch { first, last: std::mem::replace(&mut lower.last, first - 1), list };
        self.by_first.insert(first, self.stretches.len());
        self.stretches.push(upper);
    }

    /// Joins an empty stretch to a neighbour.
    #[cold]
    fn dissolve(&mut self, index: usize) {
        let upper = if index == 0 { self.search(self.stretches[0].last + 1) } else { index };
        let Stretch { first, last, list } = self.stretches.swap_remove(upper);
        self.by_first.remove(&first);
        self.stretches.get(upper).map(|moved| self.by_first.insert(moved.first, upper));
        let lower = self.search(first);
        self.stretches[lower].last = last;
        self.stretches[lower].list.extend(list);
    }
}

impl<V> Stretch<V> {
    /// Mappings tend to come in order of address, so the end is worth a look first.
    #[inline(always)]
    fn count_while(&self, is_before: impl Fn(usize) -> bool) -> usize {
        match self.list.last() {
            Some(&(last, _)) if !is_before(last) => self.list.partition_point(|&(other, _)| is_before(other)),
            _ => self.list.len(),
        }
    }

    #[inline(always)]
    fn place_of(&self, address: usize) -> usize {
        self.count_while(|other| other < address)
    }

    #[inline(always)]
    fn up_to(&self, address: usize) -> &[(usize, V)] {
        &self.list[..self.count_while(|other| other <= address)]
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 32, failure_persistence: None, ..Default::default() })]

        /// Whole runs come and go, so that stretches split and dissolve.
        #[test]
        fn it_agrees_with_a_tree(runs in prop::collection::vec((0..400_usize, 1..200_usize, any::<bool>()), 1..20)) {
            let (mut map, mut tree) = (AddressMap::default(), BTreeMap::new());
            for (start, length, adds) in runs {
                for address in (start..start + length).map(|index| 2 * index) {
                    prop_assert_eq!(map.get_mut(address), tree.get_mut(&address));
                    if adds {
                        tree.insert(address, address + start);
                        map.insert(address, address + start);
                    } else if tree.remove(&address).is_some() {
                        map.remove(address);
                    }
                }
                for probe in [0, start, 2 * start, 2 * (start + length) + 1, usize::MAX] {
                    let below: Vec<_> = tree.range(..=probe).rev().map(|(_, &value)| value).collect();
                    prop_assert_eq!(map.at_or_below(probe), below.first().copied());
                    prop_assert!(map.descending(probe).eq(below));
                    prop_assert!(map.ascending(probe).eq(tree.range(probe..).map(|(&address, &value)| (address, value))));
                }
            }
        }
    }
}
