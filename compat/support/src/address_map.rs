//! An ordered map from addresses, for lookups that tend to fall close together.
//!
//! The address space is cut into stretches, each with a short sorted list. A tree finds the stretch, unless it is the one
//! that was used last. A program with few mappings has only one, and a deep copy works through its stretches in turn.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use slab::Slab;

const LONGEST_LIST: usize = 64;

pub(crate) struct AddressMap<V> {
    stretches: Slab<Stretch<V>>,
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
        let mut stretches = Slab::new();
        let all = stretches.insert(Stretch { first: 0, last: usize::MAX, list: Vec::new() });
        Self { stretches, by_first: [(0, all)].into(), recent: all.into() }
    }
}

impl<V: Copy> AddressMap<V> {
    #[inline(always)]
    fn stretch_at(&self, address: usize) -> usize {
        let (recent, stretch) = (self.recent.get(), &self.stretches[self.recent.get()]);
        if stretch.addresses().contains(&address) { recent } else { self.search(address) }
    }

    #[inline(never)]
    fn search(&self, address: usize) -> usize {
        let (_, &index) = self.by_first.range(..=address).next_back().expect("a stretch starts at 0");
        self.recent.set(index);
        index
    }

    /// The value at `address`, or else the nearest below it.
    #[inline]
    pub fn at_or_below(&self, address: usize) -> Option<V> {
        let stretch = &self.stretches[self.stretch_at(address)];
        let below = || self.stretches[self.search(stretch.first.checked_sub(1)?)].list.last();
        stretch.up_to(address).last().or_else(below).map(|&(_, value)| value)
    }

    /// From `address` down.
    pub fn descending(&self, address: usize) -> impl Iterator<Item = V> {
        let at = |address| &self.stretches[self.stretch_at(address)];
        let stretches = std::iter::successors(Some(at(address)), move |it| it.first.checked_sub(1).map(at));
        stretches.flat_map(move |it| it.up_to(address).iter().rev()).map(|&(_, value)| value)
    }

    /// From `address` up.
    pub fn ascending(&self, address: usize) -> impl Iterator<Item = V> {
        let at = |address| &self.stretches[self.stretch_at(address)];
        let stretches = std::iter::successors(Some(at(address)), move |it| it.last.checked_add(1).map(at));
        stretches.flat_map(move |it| &it.list[it.place_of(address)..]).map(|&(_, value)| value)
    }

    /// The address has no value yet.
    #[inline]
    pub fn insert(&mut self, address: usize, value: V) {
        let index = self.stretch_at(address);
        let stretch = &mut self.stretches[index];
        stretch.list.insert(stretch.place_of(address), (address, value));
        if stretch.list.len() == LONGEST_LIST {
            self.split(index);
        }
    }

    /// The address has a value.
    #[inline]
    pub fn remove(&mut self, address: usize) {
        let index = self.stretch_at(address);
        let stretch = &mut self.stretches[index];
        stretch.list.remove(stretch.place_of(address));
        if stretch.list.is_empty() && self.stretches.len() > 1 {
            self.dissolve(index);
        }
    }

    #[cold]
    fn split(&mut self, index: usize) {
        let lower = &mut self.stretches[index];
        let mut list = Vec::with_capacity(LONGEST_LIST);
        list.extend(lower.list.drain(LONGEST_LIST / 2..));
        let first = list[0].0;
        let upper = Stretch { first, last: std::mem::replace(&mut lower.last, first - 1), list };
        self.by_first.insert(first, self.stretches.insert(upper));
    }

    /// Gives an empty stretch's addresses to a neighbour.
    #[cold]
    fn dissolve(&mut self, index: usize) {
        let Stretch { first, last, .. } = self.stretches.remove(index);
        if first > 0 {
            self.by_first.remove(&first);
            let lower = self.search(first);
            self.stretches[lower].last = last;
        } else {
            let upper = self.by_first.remove(&(last + 1)).expect("the stretches cover everything");
            self.by_first.insert(0, upper);
            self.stretches[upper].first = 0;
            self.recent.set(upper);
        }
    }
}

impl<V> Stretch<V> {
    #[inline]
    fn addresses(&self) -> RangeInclusive<usize> {
        self.first..=self.last
    }

    #[inline]
    fn place_of(&self, address: usize) -> usize {
        self.list.partition_point(|&(other, _)| other < address)
    }

    #[inline]
    fn up_to(&self, address: usize) -> &[(usize, V)] {
        &self.list[..self.list.partition_point(|&(other, _)| other <= address)]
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
                    if adds && tree.insert(address, address).is_none() {
                        map.insert(address, address);
                    } else if !adds && tree.remove(&address).is_some() {
                        map.remove(address);
                    }
                }
                for probe in [0, start, 2 * start, 2 * (start + length) + 1, usize::MAX] {
                    let below: Vec<_> = tree.range(..=probe).rev().map(|(_, &value)| value).collect();
                    prop_assert_eq!(map.at_or_below(probe), below.first().copied());
                    prop_assert!(map.descending(probe).eq(below));
                    prop_assert!(map.ascending(probe).eq(tree.range(probe..).map(|(_, &value)| value)));
                }
            }
        }
    }
}
