//! Checks that an image's parts lie where the system's loader, which trusts them, will look.

use object::LittleEndian as LE;
use object::elf::{self, ProgramHeader64};
use object::read::elf::{Dyn, ProgramHeader};

use crate::{Elf, Error};

type Segment = ProgramHeader64<LE>;

/// The dynamic entries that give a table's address, each with the one that gives its size.
const TABLES: [(elf::DynamicTag, Option<elf::DynamicTag>); 14] = [
    (elf::DT_STRTAB, Some(elf::DT_STRSZ)),
    (elf::DT_RELA, Some(elf::DT_RELASZ)),
    (elf::DT_JMPREL, Some(elf::DT_PLTRELSZ)),
    (elf::DT_INIT_ARRAY, Some(elf::DT_INIT_ARRAYSZ)),
    (elf::DT_FINI_ARRAY, Some(elf::DT_FINI_ARRAYSZ)),
    (elf::DT_SYMTAB, None),
    (elf::DT_HASH, None),
    (elf::DT_GNU_HASH, None),
    (elf::DT_VERSYM, None),
    (elf::DT_VERDEF, None),
    (elf::DT_VERNEED, None),
    (elf::DT_PLTGOT, None),
    (elf::DT_INIT, None),
    (elf::DT_FINI, None),
];

impl Elf<'_> {
    /// It does not look inside the tables or the code. Damage there can still crash whoever runs the image.
    pub fn check_layout(&self) -> Result<(), Error> {
        let mut end = 0;
        for segment in self.loaded_segments() {
            let next = segment.p_vaddr(LE).checked_add(segment.p_memsz(LE));
            let is_sound = segment.p_vaddr(LE) >= end && segment.p_filesz(LE) <= segment.p_memsz(LE);
            end = next
                .filter(|_| is_sound)
                .ok_or(Error::Damaged("its segments overlap or are out of order"))?;
        }
        let dynamic = self.segments.iter().find(|segment| segment.p_type(LE) == elf::PT_DYNAMIC);
        let dynamic = dynamic.ok_or(Error::Damaged("it has no dynamic segment"))?;
        if self.file_offset(dynamic.p_vaddr(LE), dynamic.p_filesz(LE)) != Some(dynamic.p_offset(LE)) {
            return Err(Error::Damaged("its dynamic segment lies outside every loaded one"));
        }
        for (table, size) in TABLES {
            let size = size.and_then(|size| self.dynamic_value(size)).unwrap_or(0);
            if self.dynamic_value(table).is_some_and(|address| self.file_offset(address, size).is_none()) {
                return Err(Error::Damaged("one of its dynamic tables lies outside every segment"));
            }
        }
        Ok(())
    }

    pub(crate) fn dynamic_value(&self, tag: elf::DynamicTag) -> Option<u64> {
        let entries =
            self.segments.iter().filter_map(|segment| segment.dynamic(LE, self.bytes).ok()?).flatten();
        entries.into_iter().find(|entry| entry.d_tag(LE) == tag).map(|entry| entry.d_val(LE))
    }

    fn loaded_segments(&self) -> impl Iterator<Item = &Segment> {
        self.segments.iter().filter(|segment| segment.p_type(LE) == elf::PT_LOAD)
    }

    /// The loaded segment that holds the whole range.
    pub(crate) fn segment_holding(&self, address: u64, size: u64) -> Option<&Segment> {
        self.loaded_segments().find(|segment| holds(segment, address, size))
    }

    /// `None` unless the file has bytes for the whole range.
    pub(crate) fn file_offset(&self, address: u64, size: u64) -> Option<u64> {
        let segment = self.segment_holding(address, size)?;
        let start = address - segment.p_vaddr(LE);
        (start.saturating_add(size) <= segment.p_filesz(LE)).then(|| segment.p_offset(LE) + start)
    }

    /// Whether the range can be written once the image is loaded and relocated.
    pub(crate) fn is_writable(&self, address: u64, size: u64) -> bool {
        let seals =
            |segment: &Segment| segment.p_type(LE) == elf::PT_GNU_RELRO && holds(segment, address, size);
        self.segment_holding(address, size).is_some_and(|segment| segment.p_flags(LE).0 & elf::PF_W.0 != 0)
            && !self.segments.iter().any(seals)
    }
}

fn holds(segment: &Segment, address: u64, size: u64) -> bool {
    address
        .checked_sub(segment.p_vaddr(LE))
        .is_some_and(|start| start.saturating_add(size) <= segment.p_memsz(LE))
}
