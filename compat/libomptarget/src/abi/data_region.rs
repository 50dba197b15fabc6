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

thread_local! {
    /// The latest first.
    static BEGUN: RefCell<[Option<(Arrays, i64)>; NOTES]> = const { RefCell::new([None; NOTES]) };
}

impl Maps {
    /// clang passes names only with `-g`. The types will do if they copy, since the two constructs copy opposite ways.
    fn arrays(&self) -> Option<Arrays> {
        // SAFETY: `Maps` are only made from a compiler's arrays.
        let copies = |index| unsafe { self.item(index) }.kind.intersects(MapType::TO | MapType::FROM);
        let types = || (0..self.count).any(copies).then_some(self.types.addr());
        let construct = if self.names.is_null() { types()? } else { self.names.addr() };
        Some(Arrays { construct, bases: self.bases.addr() })
    }

    /// Notes that a construct without a `device` clause begins.
    #[inline]
    pub fn begin_on(&self, default_device: impl FnOnce() -> i64) {
        let Some(arrays) = self.arrays() else { return };
        let note = Some((arrays, default_device()));
        BEGUN.with_borrow_mut(|notes| {
            let replaced = position(notes, arrays).or_else(|| notes.iter().position(Option::is_none));
            notes.copy_within(..replaced.unwrap_or(NOTES - 1), 1);
            notes[0] = note;
        });
    }

    /// The device on which the region that is ending began, if this is the end of one.
    #[inline]
    pub fn began_on(&self) -> Option<i64> {
        let arrays = self.arrays()?;
        BEGUN.with_borrow_mut(|notes| notes[position(notes, arrays)?].take()).map(|(_, device)| device)
    }
}

#[inline]
fn position(notes: &[Option<(Arrays, i64)>], arrays: Arrays) -> Option<usize> {
    notes.iter().position(|note| note.is_some_and(|(noted, _)| noted == arrays))
}
