//! What one construct says about data, whichever compiler it came from.

use offload_support::{Attach, Direction, Item, Rectangle};
use smallvec::SmallVec;

/// An ordinary construct fits without allocating.
#[derive(Default)]
pub struct Clauses {
    pub items: SmallVec<[Item; 24]>,
    pub attaches: SmallVec<[Attach; 8]>,
    /// The kernel's arguments, in order.
    pub arguments: SmallVec<[Argument; 24]>,
    pub privates: SmallVec<[Item; 4]>,
    pub captures: SmallVec<[Capture; 4]>,
    pub answers: SmallVec<[Answer; 4]>,
    pub strided: SmallVec<[Strided; 1]>,
}

#[derive(Clone, Copy)]
pub enum Argument {
    Value(usize),
    /// The device's address for `host`, by way of one of [`Clauses::items`].
    Mapped {
        item: u32,
        host: usize,
    },
    /// The device's address for the base of one of [`Clauses::privates`].
    Private(u32),
}

/// A pointer inside a firstprivate lambda, which is to point where `item` is on the device.
#[derive(Clone, Copy)]
pub struct Capture {
    pub pointer: usize,
    pub item: u32,
}

/// A device address that `use_device_ptr` or `use_device_addr` wants back.
#[derive(Clone, Copy)]
pub struct Answer {
    pub slot: *mut usize,
    pub item: u32,
    pub host: usize,
    /// Null, rather than the host's address, if it is not mapped.
    pub or_null: bool,
}

/// A section with gaps, to update.
pub struct Strided {
    /// From its first byte to its last.
    pub hull: Item,
    pub rectangle: Rectangle,
    pub direction: Direction,
}
