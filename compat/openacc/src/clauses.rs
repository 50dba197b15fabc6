//! Turns GCC's three arrays into items for the present table.
//!
//! gfortran lists an array's descriptor, and the variable that points to a dummy argument, beside the data. They stay
//! out of the table: most lie on a stack that the data outlives, and each region brings its own.

use offload_support::{Attach, AttachWhen, Flags, Item, Label, Section};

use crate::error::{Error, Result};
use crate::kinds::{Kind, Phase};

pub const WORD: usize = size_of::<usize>();

/// One place in the arrays.
#[derive(Clone, Copy)]
pub struct Entry {
    pub address: usize,
    pub size: usize,
    /// The low byte is the kind, and the high one the logarithm of the alignment.
    pub code: u16,
}

/// What a region gets in an entry's place.
#[derive(Clone, Copy)]
pub enum Argument {
    Value(usize),
    /// The device's address for the `base` of the item with this index.
    Item(usize),
    Private {
        section: Section,
        alignment: usize,
    },
    /// A private pointer, to the device's copy of what the host's points to.
    Pointer(Attach),
    UseDevice {
        host: usize,
        if_present: bool,
    },
}

#[derive(Default)]
pub struct Clauses {
    pub items: Vec<Item>,
    pub attaches: Vec<Attach>,
    /// Each pointer, and whether to drop all its attachments.
    pub detaches: Vec<(Section, bool)>,
    pub arguments: Vec<Argument>,
}

pub fn section(start: usize, size: usize) -> Result<Section> {
    let section = Section { start, size, label: Label::default() };
    match start.checked_add(size) {
        Some(_) if isize::try_from(size).is_ok() => Ok(section),
        _ => Err(Error::NegativeLength(section)),
    }
}

impl Clauses {
    /// # Safety
    /// The entries are a compiler's: each pointer that they name is readable.
    pub unsafe fn decode(entries: &[Entry], phase: Phase) -> Result<Self> {
        let kinds =
            entries.iter().map(|it| Kind::decode(it.code as u8, phase)).collect::<Result<Vec<_>>>()?;
        let list = List { entries, kinds: &kinds, phase };
        let mut clauses = Self::default();
        for index in 0..entries.len() {
            // SAFETY: as promised.
            let argument = unsafe { clauses.add(&list, index) }?;
            clauses.arguments.push(argument);
        }
        Ok(clauses)
    }

    /// # Safety
    /// As for [`decode`](Self::decode).
    unsafe fn add(&mut self, list: &List<'_>, index: usize) -> Result<Argument> {
        let Entry { address, size, code } = list.entries[index];
        // An optional argument that is absent, or an array that is not allocated. Its size means nothing.
        if address == 0 {
            return Ok(Argument::Value(0));
        }
        let private = || {
            Ok(Argument::Private { section: section(address, size)?, alignment: 1 << (code >> 8).min(12) })
        };
        // SAFETY: as promised.
        let pointer = || unsafe { list.pointer(index) };
        match list.kinds[index] {
            Kind::Data(flags) => Ok(self.push(section(address, size)?, address, flags, list.phase)),
            Kind::Descriptor if list.kinds.get(index + 1) == Some(&Kind::Pointer) => private(),
            // A component's descriptor. Some releases list the component as well.
            Kind::Descriptor if list.phase == Phase::Update || list.has_data(address, size) => {
                Ok(self.push(section(address, 0)?, address, Flags::empty(), list.phase))
            }
            Kind::Descriptor => Ok(self.push(section(address, size)?, address, Flags::TO, list.phase)),
            Kind::Structure => {
                let (span, flags) = list.members(index)?;
                Ok(self.push(span, address, flags, list.phase))
            }
            Kind::Private => private(),
            Kind::Value => Ok(Argument::Value(address)),
            Kind::UseDevice { if_present } => Ok(Argument::UseDevice { host: address, if_present }),
            Kind::Pointer => pointer().map(Argument::Pointer),
            Kind::MemberPointer if list.phase == Phase::Update => Ok(Argument::Value(address)),
            Kind::Attach | Kind::MemberPointer => {
                self.attaches.push(pointer()?);
                Ok(self.push(section(address, 0)?, address, Flags::empty(), list.phase))
            }
            Kind::Detach { all } => {
                self.detaches.push((section(address, WORD)?, all));
                Ok(Argument::Value(address))
            }
        }
    }

    fn push(&mut self, section: Section, base: usize, mut flags: Flags, phase: Phase) -> Argument {
        // Dynamic references are counted for each item, since they may be dropped in other company.
        flags |= if phase == Phase::Structured { Flags::STRUCTURED } else { Flags::SEPARATE };
        if section.size == 0 && !flags.contains(Flags::DELETE) {
            flags = Flags::UNCOUNTED;
        }
        self.items.push(Item::new(section, base, flags));
        Argument::Item(self.items.len() - 1)
    }
}

struct List<'a> {
    entries: &'a [Entry],
    kinds: &'a [Kind],
    phase: Phase,
}

impl List<'_> {
    fn all(&self) -> impl Iterator<Item = (&Entry, Kind)> {
        self.entries.iter().zip(self.kinds.iter().copied())
    }

    fn has_data(&self, address: usize, size: usize) -> bool {
        self.all().any(|(it, kind)| matches!(kind, Kind::Data(_)) && (it.address, it.size) == (address, size))
    }

    /// One item for all the members of a structure, which keeps them at their distances. They count the references.
    fn members(&self, index: usize) -> Result<(Section, Flags)> {
        let (mut start, mut end, mut flags) = (usize::MAX, 0, Flags::IN_PLACE);
        for (member, kind) in self.all().skip(index + 1).take(self.entries[index].size) {
            let (size, own) = match kind {
                Kind::Data(own) => (member.size, own),
                Kind::Descriptor => (member.size, Flags::empty()),
                _ => (WORD, Flags::empty()),
            };
            let member = section(member.address, size)?;
            (start, end) = (start.min(member.start), end.max(member.end()));
            flags = ((flags | own) & Flags::PRESENT) | (flags & own & Flags::IN_PLACE);
        }
        let start = start.min(end);
        Ok((section(start, end - start)?, flags | Flags::MEMBERS | Flags::UNCOUNTED))
    }

    /// The pointer, with the descriptor that it starts if there is one.
    ///
    /// # Safety
    /// The entry's address is that of a pointer.
    unsafe fn pointer(&self, index: usize) -> Result<Attach> {
        let Entry { address, size: bias, .. } = self.entries[index];
        let descriptor = self.all().find(|&(it, kind)| kind == Kind::Descriptor && it.address == address);
        let pointer = section(address, descriptor.map_or(WORD, |(it, _)| it.size.max(WORD)))?;
        // SAFETY: as promised.
        let value = unsafe { std::ptr::with_exposed_provenance::<usize>(address).read_unaligned() };
        let pointee = if value == 0 { 0 } else { value.wrapping_add(bias) };
        Ok(Attach { pointer, value, pointee, when: AttachWhen::Always })
    }
}
