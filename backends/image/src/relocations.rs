//! Finds the bytes of an ELF image that its loader fills in.

use std::ops::Range;

use object::LittleEndian as LE;
use object::read::elf::{Rel, Rela, SectionHeader};

use crate::sections::Section;
use crate::{Elf, Error, Vendor};

/// A relocation in data writes an address. A narrower one is counted at this width too, which errs safely.
const WIDTH: usize = 8;

/// Offsets into the file, in order.
pub(crate) struct Relocations(Vec<usize>);

impl Relocations {
    pub fn touch(&self, range: Range<usize>) -> bool {
        let first = self.0.partition_point(|start| start.saturating_add(WIDTH) <= range.start);
        self.0.get(first).is_some_and(|&start| start < range.end)
    }
}

impl Elf<'_> {
    pub(crate) fn relocations(&self) -> Result<Relocations, Error> {
        let mut offsets = Vec::new();
        for section in self.sections.iter() {
            let offset = |place| Some(self.relocated_offset(section, place)? as usize);
            if let Some((entries, _)) = section.rela(LE, self.bytes)? {
                offsets.extend(entries.iter().filter_map(|entry| offset(entry.r_offset(LE))));
            } else if let Some((entries, _)) = section.rel(LE, self.bytes)? {
                offsets.extend(entries.iter().filter_map(|entry| offset(entry.r_offset(LE))));
            } else if let Some(places) = section.relr(LE, self.bytes)? {
                offsets.extend(places.filter_map(offset));
            }
            if offsets.len() > self.bytes.len() {
                return Err(Error::Damaged("it has more relocations than bytes"));
            }
        }
        offsets.sort_unstable();
        Ok(Relocations(offsets))
    }

    fn relocated_offset(&self, relocations: &Section, place: u64) -> Option<u64> {
        if !self.is_relocatable() && self.vendor() != Vendor::Nvidia {
            return self.file_offset(place, 1);
        }
        let (start, _) = self.sections.section(relocations.info_link(LE)).ok()?.file_range(LE)?;
        start.checked_add(place)
    }
}
