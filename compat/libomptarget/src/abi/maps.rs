//! The parallel arrays in which a compiler lists a construct's data.

use offload_support::{Attach, AttachWhen, Flags, Item, Label, Section};

use super::{Source, mapper, strided};
use crate::clauses::{Answer, Argument, Capture, Clauses};
use crate::construct::Kind;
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
    const MAPS_NOTHING: Self =
        Self::LITERAL.union(Self::PRIVATE).union(Self::ATTACH).union(Self::NON_CONTIGUOUS);
    /// An item with none of these is just a section.
    pub const UNUSUAL: Self =
        Self::MAPS_NOTHING.union(Self::PTR_AND_OBJ).union(Self::RETURN_PARAM).union(Self::CLOSE);

    #[inline]
    pub fn parent(self) -> Option<usize> {
        ((self.bits() >> 48) as usize).checked_sub(1)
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
        let size = usize::try_from(self.size).ok().filter(|&size| start.checked_add(size).is_some())?;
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
    fn pointer(&self) -> Section {
        Section { start: self.base, size: WORD, label: self.label }
    }

    /// # Safety
    /// `base` is null or the address of a pointer.
    unsafe fn pointer_value(&self) -> usize {
        let pointer = std::ptr::with_exposed_provenance::<usize>(self.base);
        // SAFETY: as promised.
        if pointer.is_null() { 0 } else { unsafe { pointer.read_unaligned() } }
    }

    /// The address that the program indexes the item from.
    ///
    /// # Safety
    /// The item is a compiler's.
    #[inline]
    unsafe fn origin(&self) -> usize {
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
            let name = if self.names.is_null() { 0 } else { *self.names.add(index) };
            RawItem::new(
                *self.bases.add(index),
                *self.begins.add(index),
                *self.sizes.add(index),
                *self.types.add(index),
                name,
            )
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

    /// Whether the next item is a member of this one.
    ///
    /// # Safety
    /// `index` is below `count`.
    #[inline(always)]
    pub unsafe fn spans_members(&self, index: usize) -> bool {
        // SAFETY: as promised, and just checked.
        index + 1 < self.count
            && MapType::from_bits_retain(unsafe { *self.types.add(index + 1) }).parent() == Some(index)
    }

    /// Runs the mappers, and adds everything to `clauses`. Every item gets the `common` flags.
    ///
    /// # Safety
    /// The arrays are a compiler's, for a construct of this kind.
    #[inline(always)]
    pub unsafe fn decode(
        &self,
        kind: Kind,
        source: Source,
        common: Flags,
        clauses: &mut Clauses,
    ) -> Result<()> {
        if self.count == 0 {
            return Ok(());
        }
        // SAFETY: as promised.
        unsafe { Decoder { kind, common, clauses }.all(*self, source) }
    }
}

/// Its `unsafe` methods need their arguments to be a compiler's.
pub struct Decoder<'a> {
    pub kind: Kind,
    common: Flags,
    pub clauses: &'a mut Clauses,
}

impl Decoder<'_> {
    /// # Safety
    /// See the type.
    #[inline(always)]
    unsafe fn all(&mut self, maps: Maps, source: Source) -> Result<()> {
        for index in 0..maps.count {
            // SAFETY: see the type.
            unsafe {
                let raw = maps.item(index);
                // The usual items get a copy of the code, with most of its tests folded away.
                if !raw.kind.intersects(MapType::UNUSUAL) && raw.base != 0 && maps.mapper(index) == 0 {
                    self.mapped(&maps, index, &raw)?;
                } else if raw.kind & (MapType::UNUSUAL | MapType::TARGET_PARAM)
                    == MapType::LITERAL | MapType::TARGET_PARAM
                {
                    self.clauses.arguments.push(Argument::Value(raw.base));
                } else {
                    self.any(&{ maps }, index, source)?;
                }
            }
        }
        Ok(())
    }

    /// # Safety
    /// See the type.
    #[inline(never)]
    unsafe fn any(&mut self, maps: &Maps, index: usize, source: Source) -> Result<()> {
        // SAFETY: see the type.
        unsafe {
            let mut raw = maps.item(index);
            raw.label = maps.label_of(index, &raw);
            if raw.kind.intersects(MapType::MAPS_NOTHING) {
                self.special(maps, &raw, source)
            } else {
                self.mapped(maps, index, &raw)
            }
        }
    }

    #[inline(always)]
    unsafe fn mapped(&mut self, maps: &Maps, index: usize, raw: &RawItem) -> Result<()> {
        // SAFETY: see the type; the indices are below the count.
        let (host, item) = unsafe {
            let host = raw.origin();
            if raw.kind.contains(MapType::PTR_AND_OBJ)
                && raw.kind.parent().is_none()
                && self.kind != Kind::Update
            {
                // No parent maps this pointer.
                let flags = (raw.kind & (MapType::HOLD | MapType::CLOSE)).flags(self.common);
                self.push(Item::new(raw.pointer(), raw.base, flags));
            }
            let mapper = maps.mapper(index);
            if mapper != 0 {
                (host, mapper::expand(self, mapper, raw)?)
            } else {
                (host, self.storage(raw, maps.spans_members(index))?)
            }
        };
        if raw.kind.contains(MapType::TARGET_PARAM) {
            self.clauses.arguments.push(Argument::Mapped { item, host });
        }
        if raw.kind.contains(MapType::RETURN_PARAM) {
            let or_null = raw.kind.contains(MapType::NULL_IF_ABSENT);
            self.clauses.answers.push(Answer { slot: maps.bases.wrapping_add(index), item, host, or_null });
        }
        Ok(())
    }

    /// Adds an item that takes part in mapping, and gives its index.
    #[inline(always)]
    pub unsafe fn storage(&mut self, raw: &RawItem, spans_members: bool) -> Result<u32> {
        // SAFETY: see the type.
        unsafe { self.item_for(raw, spans_members) }.map(|item| self.push(item))
    }

    /// The same, but the item is yet to be added.
    #[inline(always)]
    pub unsafe fn item_for(&mut self, raw: &RawItem, spans_members: bool) -> Result<Item> {
        // SAFETY: see the type.
        let (mut section, base) = (raw.section()?, unsafe { raw.origin() });
        let mut flags = raw.kind.flags(self.common);
        flags.set(Flags::MEMBERS, spans_members);
        flags.set(Flags::UNCOUNTED, section.size == 0 && raw.kind.contains(MapType::RETURN_PARAM));
        if base == 0 && section.size > 0 {
            if self.kind.enters()
                && flags.intersects(Flags::TO | Flags::FROM)
                && !flags.contains(Flags::IN_PLACE)
            {
                return Err(raw.bad("its pointer is null"));
            }
            section.size = 0;
        }
        if raw.kind.contains(MapType::PTR_AND_OBJ) {
            self.attach(Attach {
                pointer: raw.pointer(),
                value: base,
                pointee: raw.begin,
                when: AttachWhen::Stale,
            });
        }
        Ok(Item::new(section, base, flags))
    }

    /// Adds an item that only translates `address`, and gives its index.
    pub fn lookup(&mut self, address: usize, label: Label) -> u32 {
        self.push(Item::new(Section { start: address, size: 0, label }, address, Flags::UNCOUNTED))
    }

    #[inline(always)]
    pub fn push(&mut self, item: Item) -> u32 {
        let index = self.clauses.items.len();
        self.clauses.items.push(item);
        index as u32
    }

    fn attach(&mut self, attach: Attach) {
        if self.kind.enters() && attach.pointer.start != 0 {
            self.clauses.attaches.push(attach);
        }
    }

    pub unsafe fn attachment(&mut self, raw: &RawItem) {
        // SAFETY: see the type.
        self.attach(unsafe { raw.attachment() });
    }

    /// Handles an item that maps nothing.
    #[inline]
    unsafe fn special(&mut self, maps: &Maps, raw: &RawItem, source: Source) -> Result<()> {
        let argument = if raw.kind.contains(MapType::LITERAL) {
            if raw.kind.contains(MapType::PTR_AND_OBJ) {
                // SAFETY: see the type.
                unsafe { self.capture(raw) };
            }
            Argument::Value(raw.base)
        } else if raw.kind.contains(MapType::PRIVATE) {
            self.private(raw)?
        } else if raw.kind.contains(MapType::ATTACH) {
            // SAFETY: see the type.
            unsafe { self.attachment(raw) };
            return Ok(());
        } else {
            // SAFETY: see the type.
            self.clauses.strided.extend(unsafe { strided::decode(maps, raw, source) }?);
            return Ok(());
        };
        if raw.kind.contains(MapType::TARGET_PARAM) {
            self.clauses.arguments.push(argument);
        }
        Ok(())
    }

    fn private(&mut self, raw: &RawItem) -> Result<Argument> {
        let section = raw.section()?;
        if section.size == 0 {
            return Ok(Argument::Value(raw.base));
        }
        self.clauses.privates.push(Item::new(section, raw.base, raw.kind.flags(Flags::empty())));
        Ok(Argument::Private((self.clauses.privates.len() - 1) as u32))
    }

    /// A lambda's field at `base` refers to `begin`. The lambda itself may be mapped or firstprivate.
    unsafe fn capture(&mut self, raw: &RawItem) {
        let pointer = raw.pointer();
        // SAFETY: see the type. For `this`, clang gives the field's address twice instead of its value.
        let value = if raw.begin == raw.base { unsafe { raw.pointer_value() } } else { raw.begin };
        if self.clauses.privates.iter().any(|private| private.section.contains(&pointer)) {
            let item = self.lookup(value, raw.label);
            self.clauses.captures.push(Capture { pointer: raw.base, item });
        } else {
            self.attach(Attach { pointer, value, pointee: value, when: AttachWhen::Always });
        }
    }
}
