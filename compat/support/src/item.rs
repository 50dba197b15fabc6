//! What a directive asks for.

use std::fmt;

use offload::Address;

use crate::table::Key;

/// A front end's token for a variable's name. It is stored and handed back, never read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Label(pub usize);

/// Some bytes of the host's memory. They do not wrap around the address space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Section {
    pub start: usize,
    pub size: usize,
    pub label: Label,
}

impl Section {
    #[inline]
    pub fn end(&self) -> usize {
        self.start + self.size
    }

    #[inline]
    pub fn contains(&self, other: &Self) -> bool {
        self.start <= other.start && other.end() <= self.end()
    }

    /// The same, but a section of size 0 must point at one of its bytes.
    #[inline(always)]
    pub(crate) fn holds(&self, other: &Self) -> bool {
        let offset = other.start.wrapping_sub(self.start);
        offset < self.size && other.size <= self.size - offset
    }

    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        self.start < other.end() && other.start < self.end()
    }
}

impl fmt::Display for Section {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} bytes at {:#x}", self.size, self.start)
    }
}

bitflags::bitflags! {
    /// The values are arbitrary, and chosen so that a front end's translation compiles to a mask.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Flags: u16 {
        /// Copy in when the mapping is made.
        const TO = 1;
        /// Copy out when the mapping ends.
        const FROM = 1 << 1;
        /// Copy whatever the counts are.
        const ALWAYS = 1 << 2;
        /// On exit, drop every dynamic reference.
        const DELETE = 1 << 3;
        /// It is an error if the item is absent.
        const PRESENT = 1 << 12;
        /// Use the structured count, which `DELETE` cannot touch.
        const STRUCTURED = 1 << 13;
        /// If only a part is present, that part will do.
        const PARTIAL = 1 << 9;
        /// If it is absent, the device uses the host's memory in place.
        const IN_PLACE = 1 << 10;
        /// Only translate the address, and count no reference. For an item of size 0.
        const UNCOUNTED = 1 << 8;
        /// The item spans some members of the object at `base`, and is not an object itself.
        const MEMBERS = 1 << 4;
        /// Count a reference even if another item of the directive has counted the same entry.
        const SEPARATE = 1 << 5;
    }
}

/// One list item. Size 0 stands for a pointer: it maps nothing, but joins the mapping that it points into.
#[derive(Clone, Copy, Debug)]
pub struct Item {
    pub section: Section,
    /// The address that the program indexes from, which may lie outside the section.
    pub base: usize,
    pub flags: Flags,
    /// What to add to a host address to get the device's. Zero where there is no device copy.
    pub(crate) shift: usize,
    pub(crate) found: Found,
}

/// What the last lookup of an item gave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Found {
    Unknown,
    Absent,
    At(Key),
}

impl Found {
    #[inline]
    pub fn key(self) -> Option<Key> {
        if let Self::At(key) = self { Some(key) } else { None }
    }
}

impl From<Option<Key>> for Found {
    #[inline]
    fn from(key: Option<Key>) -> Self {
        key.map_or(Self::Absent, Self::At)
    }
}

impl Item {
    #[inline]
    pub fn new(section: Section, base: usize, flags: Flags) -> Self {
        Self { section, base, flags, shift: 0, found: Found::Unknown }
    }

    /// Once a directive has used it: whether the item has a device copy.
    pub fn is_mapped(&self) -> bool {
        self.found.key().is_some()
    }

    /// Once a directive has used it: the device's address for `host`, which is in or near the item. Unmapped, it is unchanged.
    #[inline]
    pub fn translate(&self, host: usize) -> Address {
        host.wrapping_add(self.shift)
    }

    /// Data that is used in place is always there.
    #[inline]
    pub(crate) fn must_be_present(&self) -> bool {
        self.flags & (Flags::PRESENT | Flags::IN_PLACE) == Flags::PRESENT
    }

    /// The strictest alignment that the item's type could have, as far as its place and size tell.
    pub fn alignment(&self) -> usize {
        const STRICTEST: usize = 4096;
        let Section { start, size, .. } = self.section;
        let multiples = if self.flags.contains(Flags::MEMBERS) {
            self.base | size.min(STRICTEST).next_power_of_two()
        } else {
            start | size
        };
        1 << (multiples | STRICTEST).trailing_zeros()
    }
}

/// Points the device copy of a pointer at the device copy of what it points to.
#[derive(Clone, Copy, Debug)]
pub struct Attach {
    /// The pointer itself. More than a word means a descriptor, whose other fields are copied along.
    pub pointer: Section,
    /// The pointer's value on the host.
    pub value: usize,
    /// The first mapped byte of what it points to.
    pub pointee: usize,
    pub when: AttachWhen,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttachWhen {
    /// Both ends are present, and this directive mapped one of them.
    Fresh,
    /// The pointer is present, and does not already have the right value. An absent pointee keeps its host address.
    Stale,
    /// Both ends are present.
    Always,
}
