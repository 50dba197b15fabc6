//! Follows what cannot come back at its old address: an image's code and variables, and a GPU's managed or pinned memory.
//!
//! Nothing tells a pointer from a number, so any aligned word that points into such memory is taken for one.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

const WORD: usize = size_of::<usize>();

/// Where loaders and drivers put things. Executables that are not position-independent have theirs lower.
const LIKELY: Range<usize> = 1 << 32..1 << 47;
const POSSIBLE: Range<usize> = 1 << 22..LIKELY.end;

#[derive(Default)]
pub struct Relocation {
    /// By old start: the size and the new start.
    ranges: BTreeMap<usize, (usize, usize)>,
    words: HashMap<usize, usize>,
    /// Holds every word that changes.
    bounds: Option<(usize, usize)>,
}

impl Relocation {
    pub fn add(&mut self, old: Range<usize>, new_start: usize) {
        self.widen(old.start, old.end);
        self.ranges.insert(old.start, (old.len(), new_start));
    }

    /// Learns from a variable at `address` as two loads of its image left it. An address in which they differ is the loader's
    /// work, and stands for something that has no name here, such as a GPU's function. Those that are `known` need no help.
    pub fn learn(&mut self, address: usize, old: &[u8], new: &[u8], known: impl Fn(usize) -> bool) {
        let words = |bytes: &[u8]| -> Vec<_> {
            let aligned = bytes.get(padding(address)..).unwrap_or_default();
            aligned.as_chunks().0.iter().copied().map(usize::from_ne_bytes).collect()
        };
        for (old, new) in words(old).into_iter().zip(words(new)) {
            if old != new && POSSIBLE.contains(&old) && LIKELY.contains(&new) && !known(old) {
                self.widen(old, old);
                self.words.insert(old, new);
            }
        }
    }

    /// A pointer just past the end of something moves with it.
    pub fn word(&self, word: usize) -> usize {
        if !self.bounds.is_some_and(|(low, high)| (low..=high).contains(&word)) {
            return word;
        }
        match self.ranges.range(..=word).next_back() {
            Some((start, &(size, new_start))) if word - start <= size => new_start + (word - start),
            _ => self.words.get(&word).copied().unwrap_or(word),
        }
    }

    /// A copy of `bytes`, which were at `address`.
    pub fn bytes(&self, address: usize, bytes: &[u8]) -> Vec<u8> {
        let mut copy = bytes.to_vec();
        for word in copy.get_mut(padding(address)..).unwrap_or_default().as_chunks_mut().0 {
            *word = self.word(usize::from_ne_bytes(*word)).to_ne_bytes();
        }
        copy
    }

    fn widen(&mut self, low: usize, high: usize) {
        self.bounds = Some(self.bounds.map_or((low, high), |old| (old.0.min(low), old.1.max(high))));
    }
}

fn padding(address: usize) -> usize {
    address.wrapping_neg() % WORD
}

#[cfg(test)]
mod tests {
    use super::*;

    const OLD: usize = 0x7f00_0000_0000;
    const NEW: usize = 0x7e00_0000_0000;

    fn bytes(words: &[usize]) -> Vec<u8> {
        words.iter().flat_map(|word| word.to_ne_bytes()).collect()
    }

    #[test]
    fn only_pointers_into_a_range_or_just_past_it_move() {
        let mut relocation = Relocation::default();
        relocation.add(OLD..OLD + 16, NEW);
        relocation.add(OLD + 16..OLD + 32, NEW + 64);
        let moved = [OLD - 1, OLD, OLD + 15, OLD + 16, OLD + 32, OLD + 33].map(|word| relocation.word(word));
        assert_eq!(moved, [OLD - 1, NEW, NEW + 15, NEW + 64, NEW + 80, OLD + 33]);
    }

    #[test]
    fn words_are_aligned_as_they_were_on_the_device() {
        let mut relocation = Relocation::default();
        relocation.add(OLD..OLD + 8, NEW);
        let around = |word| [&[1, 2, 3], &bytes(&[word])[..], &[4]].concat();
        assert_eq!(relocation.bytes(0x1005, &around(OLD)), around(NEW));
        assert_eq!(relocation.bytes(0x1000, &around(OLD)), around(OLD));
        assert_eq!(relocation.bytes(0x1001, &[7]), [7]);
    }

    #[test]
    fn two_loads_teach_addresses_but_not_numbers() {
        let mut relocation = Relocation::default();
        relocation.learn(0, &bytes(&[OLD, 5, OLD + 8]), &bytes(&[NEW, 7, NEW + 8]), |word| word == OLD + 8);
        assert_eq!([OLD, 5, OLD + 8].map(|word| relocation.word(word)), [NEW, 5, OLD + 8]);
    }
}
