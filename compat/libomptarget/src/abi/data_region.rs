//! Ends a `target data` region on the device where it began.
//!
//! Without a `device` clause, compilers ask for "the default device" at both ends, though the program may change it
//! in between. They make the same calls for `enter data` and `exit data`, which do follow the default. But only the
//! two ends of one region pass the same arrays.

use std::cell::RefCell;

use super::Maps;
use super::maps::MapType;

/// `enter data` is noted too and never ends, so the oldest notes have to make way.
const NOTES: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Arrays {
    /// A constant array that an `enter data` and an `exit data` construct cannot have in common.
    construct: usize,
    /// Tells the call, as it is on the stack.
    bases: usize,
}

/// The regions that have begun, and their devices. The latest is last.
struct Notes {
    count: usize,
    notes: [(Arrays, i64); NOTES],
}

thread_local! {
    static BEGUN: RefCell<Notes> =
        const { RefCell::new(Notes { count: 0, notes: [(Arrays { construct: 0, bases: 0 }, 0); NOTES] }) };
}

impl Notes {
    #[inline(always)]
    fn take(&mut self, arrays: Arrays) -> Option<i64> {
        let index = self.notes[..self.count].iter().rposition(|&(noted, _)| noted == arrays)?;
        Some(self.remove(index))
    }

    #[inline(always)]
    fn remove(&mut self, index: usize) -> i64 {
        let (_, device) = self.notes[index];
        self.count -= 1;
        if index < self.count {
            self.notes.copy_within(index + 1..=self.count, index);
        }
        device
    }

    #[inline(always)]
    fn add(&mut self, arrays: Arrays, device: i64) {
        if self.take(arrays).is_none() && self.count == NOTES {
            self.remove(0);
        }
        self.notes[self.count] = (arrays, device);
        self.count += 1;
    }
}

impl Maps {
    /// clang passes names only with `-g`. The types will do if they copy, since the two constructs copy opposite ways.
    #[inline(always)]
    fn arrays(&self) -> Option<Arrays> {
        // SAFETY: `Maps` are only made from a compiler's arrays.
        let copies = |index| unsafe { self.item(index) }.kind.intersects(MapType::TO | MapType::FROM);
        let types = || (0..self.count).any(copies).then_some(self.types.addr());
        let construct = if self.names.is_null() { types()? } else { self.names.addr() };
        Some(Arrays { construct, bases: self.bases.addr() })
    }

    /// Notes that a construct without a `device` clause begins.
    #[inline(always)]
    pub fn begin_on(&self, default_device: i64) {
        if let Some(arrays) = self.arrays() {
            BEGUN.with_borrow_mut(move |notes| notes.add(arrays, default_device));
        }
    }

    /// The device on which the region that is ending began, if this is the end of one.
    #[inline(always)]
    pub fn began_on(&self) -> Option<i64> {
        let arrays = self.arrays()?;
        BEGUN.with_borrow_mut(|notes| notes.take(arrays))
    }
}
