//! The parallel arrays in which a compiler lists a construct's data.

use offload_support::{Attach, AttachWhen, Flags, Item, Label, Section};

use super::Variable;
use crate::error::{Error, Result};

const WORD: usize = size_of::<usize>();

bitflags::bitflags! {
    /// What a construct does with an item. Most bits are a clause's map type or modifier.
    #[derive(Clone, Copy, PartialEq, Eq)]
    #[repr(transparent)]
    pub struct MapType: u64 {
        const TO = 0x1;
        const FROM = 0x2;
        const ALWAYS = 0x4;
        const DELETE = 0x8;
        /// `base` is the address of a pointer, and the item is what that points to.
        const PTR_AND_OBJ = 0x10;
        /// The kernel takes it as its next argument.
        const TARGET_PARAM = 0x20;
        /// `base` receives its address on the device.
        const RETURN_PARAM = 0x40;
        const PRIVATE = 0x80;
        /// `base` is a value, and nothing is mapped.
        const LITERAL = 0x100;
        const IMPLICIT = 0x200;
        const CLOSE = 0x400;
        const PRESENT = 0x1000;
        const HOLD = 0x2000;
        /// `base` is the address of a pointer to attach, and `begin` is what it points to.
        const ATTACH = 0x4000;
        const NULL_IF_ABSENT = 0x8000;
        const NON_CONTIGUOUS = 0x1000_0000_0000;
        /// The parent's index, plus one.
        const MEMBER_OF = 0xffff_0000_0000_0000;
    }
}

impl MapType {
    const MEMBER_SHIFT: u32 = Self::MEMBER_OF.bits().trailing_zeros();
    pub const MAPS_NOTHING: Self =
        Self::LITERAL.union(Self::PRIVATE).union(Self::ATTACH).union(Self::NON_CONTIGUOUS);
    /// An item with none of these is just a section.
    pub const UNUSUAL: Self =
        Self::MAPS_NOTHING.union(Self::PTR_AND_OBJ).union(Self::RETURN_PARAM).union(Self::CLOSE);

    #[inline]
    pub fn parent(self) -> Option<usize> {
        ((self.bits() >> Self::MEMBER_SHIFT) as usize).checked_sub(1)
    }

    /// `common` is what every item of the construct gets.
    #[inline]
    pub fn flags(self, common: Flags) -> Flags {
        let flag = |bit, flag| if self.contains(bit) { flag } else { Flags::empty() };
        (common - flag(Self::CLOSE, Flags::IN_PLACE))
            | flag(Self::TO, Flags::TO)
            | flag(Self::FROM, Flags::FROM)
            | flag(Self::ALWAYS, Flags::ALWAYS)
            | flag(Self::DELETE, Flags::DELETE)
            | flag(Self::PRESENT, Flags::PRESENT)
            | flag(Self::HOLD, Flags::STRUCTURED)
            | flag(Self::IMPLICIT, Flags::PARTIAL)
    }
}

/// Each array has `count` elements. `names` and `mappers` may be null.
#[derive(Clone, Copy)]
pub struct Maps {
    pub count: usize,
    pub bases: *mut usize,
    pub begins: *const usize,
    pub sizes: *const i64,
    pub types: *const u64,
    pub names: *const usize,
    pub mappers: *const usize,
}

/// One column of the arrays, or one component from a mapper.
#[derive(Clone, Copy)]
pub struct RawItem {
    pub base: usize,
    pub begin: usize,
    pub size: i64,
    pub kind: MapType,
    pub label: Label,
}

impl RawItem {
    #[inline]
    pub fn new(base: usize, begin: usize, size: i64, kind: u64, name: usize) -> Self {
        Self { base, begin, size, kind: MapType::from_bits_retain(kind), label: Label(name) }
    }

    #[inline]
    pub fn section(&self) -> Result<Section> {
        let Self { begin: start, size, label, .. } = *self;
        match usize::try_from(size) {
            Ok(size) if start.checked_add(size).is_some() => Ok(Section { start, size, label }),
            Ok(_) => Err(self.bad("it runs past the end of the address space")),
            Err(_) => Err(Error::NegativeLength { label, size }.into()),
        }
    }

    /// What an item that is not [unusual](MapType::UNUSUAL) stands for, unless something is amiss with it.
    #[inline(always)]
    pub fn plain_item(&self, common: Flags, spans_members: bool) -> Option<Item> {
        let Self { base, begin: start, label, .. } = *self;
        // No program has memory in the upper half of the address space.
        if (start as i64 | self.size) < 0 {
            return None;
        }
        let size = self.size as usize;
        let mut flags = (self.kind - MapType::UNUSUAL).flags(common);
        flags.set(Flags::MEMBERS, spans_members);
        (base != 0 || size == 0).then(|| Item::new(Section { start, size, label }, base, flags))
    }

    /// # Safety
    /// The item is a compiler's, and has [`MapType::ATTACH`].
    #[inline(always)]
    pub unsafe fn attachment(&self) -> Attach {
        let pointer = Section { size: usize::try_from(self.size).unwrap_or(0).max(WORD), ..self.pointer() };
        let when = if self.kind.contains(MapType::ALWAYS) { AttachWhen::Always } else { AttachWhen::Fresh };
        // SAFETY: as promised.
        Attach { pointer, value: unsafe { self.pointer_value() }, pointee: self.begin, when }
    }

    /// Whether `base` is a value for the kernel, and no address to translate.
    pub fn is_literal(&self) -> bool {
        self.kind.contains(MapType::LITERAL | MapType::TARGET_PARAM)
    }

    #[cold]
    pub fn bad(&self, problem: &'static str) -> Box<Error> {
        Box::new(Error::BadItem { label: self.label, problem })
    }

    /// The pointer at `base`.
    pub fn pointer(&self) -> Section {
        Section { start: self.base, size: WORD, label: self.label }
    }

    /// # Safety
    /// `base` is null or the address of a pointer.
    pub unsafe fn pointer_value(&self) -> usize {
        let pointer = std::ptr::with_exposed_provenance::<usize>(self.base);
        // SAFETY: as promised.
        if pointer.is_null() { 0 } else { unsafe { pointer.read_unaligned() } }
    }

    /// The address that the program indexes the item from.
    ///
    /// # Safety
    /// The item is a compiler's.
    #[inline]
    pub unsafe fn origin(&self) -> usize {
        // SAFETY: that bit says that `base` is the address of a pointer.
        if self.kind.contains(MapType::PTR_AND_OBJ) { unsafe { self.pointer_value() } } else { self.base }
    }
}

impl Maps {
    /// # Safety
    /// `index` is below `count`.
    #[inline]
    pub unsafe fn item(&self, index: usize) -> RawItem {
        // SAFETY: as promised.
        unsafe {
            let name = if self.names.is_null() { 0 } else { self.name(index) };
            RawItem::new(
                *self.bases.add(index),
                *self.begins.add(index),
                *self.sizes.add(index),
                *self.types.add(index),
                name,
            )
        }
    }

    /// In a region, clang has no name for the stretch of a struct that holds its mapped members. The first lends its own.
    ///
    /// # Safety
    /// `index` is below `count`, and there are names.
    #[inline(always)]
    unsafe fn name(&self, index: usize) -> usize {
        // SAFETY: as promised, and a member comes next.
        unsafe {
            let own = *self.names.add(index);
            let borrows = self.spans_members(index) && Variable(Label(own)).is_unnamed_by_clang();
            if borrows { *self.names.add(index + 1) } else { own }
        }
    }

    /// The address of an item's mapper, or 0.
    ///
    /// # Safety
    /// `index` is below `count`.
    #[inline(always)]
    pub unsafe fn mapper(&self, index: usize) -> usize {
        // SAFETY: as promised.
        if self.mappers.is_null() { 0 } else { unsafe { *self.mappers.add(index) } }
    }

    /// # Safety
    /// The arrays are a compiler's.
    #[inline(always)]
    pub unsafe fn has_mappers(&self) -> bool {
        // SAFETY: the indices are below the count.
        !self.mappers.is_null() && (0..self.count).any(|index| unsafe { self.mapper(index) } != 0)
    }

    /// Whether the next item is a member of this one.
    ///
    /// # Safety
    /// `index` is below `count`.
    #[inline(always)]
    pub unsafe fn spans_members(&self, index: usize) -> bool {
        // SAFETY: as promised, and just checked.
        index + 1 < self.count
            && unsafe { *self.types.add(index + 1) } >> MapType::MEMBER_SHIFT == index as u64 + 1
    }
}
