//! A guess at the entry that starts at an address, so that a lookup seldom has to search.
//!
//! A guess is checked against its entry, so one that is stale or another's does no harm, and none is ever removed.

use super::Key;

const FEWEST_PLACES: usize = 1024;
/// With this many places for each entry, about one entry in eight loses its place to another.
const PLACES_PER_ENTRY: usize = 4;

pub(super) struct Hints {
    places: Box<[Key]>,
    shift: u32,
}

impl Default for Hints {
    fn default() -> Self {
        Self::with_room_for(0)
    }
}

impl Hints {
    pub fn with_room_for(entries: usize) -> Self {
        let count = (entries * PLACES_PER_ENTRY).max(FEWEST_PLACES).next_power_of_two();
        Self { places: vec![Key::default(); count].into(), shift: usize::BITS - count.ilog2() }
    }

    pub fn has_room_for(&self, entries: usize) -> bool {
        entries * PLACES_PER_ENTRY <= self.places.len()
    }

    /// Spreads addresses evenly, whatever the distance between a program's arrays.
    #[inline(always)]
    fn place_of(&self, start: usize) -> usize {
        const GOLDEN_RATIO: usize = 0x9e37_79b9_7f4a_7c15;
        start.wrapping_mul(GOLDEN_RATIO) >> self.shift
    }

    #[inline(always)]
    pub fn guess(&self, start: usize) -> Key {
        self.places[self.place_of(start)]
    }

    #[inline(always)]
    pub fn note(&mut self, start: usize, key: Key) {
        self.places[self.place_of(start)] = key;
    }
}
