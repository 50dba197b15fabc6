//! Turns a compiler's list of items into [`Clauses`].

use offload_support::{Attach, AttachWhen, Flags, Item, Label, Section};

use super::maps::{MapType, Maps, RawItem};
use super::{Source, mapper, strided};
use crate::clauses::{Answer, Argument, Capture, Clauses};
use crate::construct::Kind;
use crate::error::Result;

impl Maps {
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

#[allow(clippy::missing_safety_doc, reason = "stated once, on the type")]
impl Decoder<'_> {
    #[inline(always)]
    unsafe fn all(&mut self, maps: Maps, source: Source) -> Result<()> {
        for index in 0..maps.count {
            // SAFETY: see the type.
            unsafe {
                let raw = maps.item(index);
                // The usual items get a copy of the code, with most of its tests folded away. `base` stays out of
                // this test, since flang passes variables by value that have none yet, and memcheck would object.
                if !raw.kind.intersects(MapType::UNUSUAL) && maps.mapper(index) == 0 {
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
