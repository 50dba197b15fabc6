//! Finds the bytes of an ELF image that its loader fills in.

use std::ops::Range;

use object::LittleEndian as LE;
use object::read::elf::{Rel, Rela, SectionHeader};

use crate::sections::Section;
use crate::{Elf, Error, Vendor};

/// A relocation in data writes an address. A narrower one is counted at this width too, which errs safely.
const WIDTH: u64 = 8;

impl Elf<'_> {
    /// Whether a relocation writes into this range of the file.
    pub(crate) fn relocates(&self, range: Range<usize>) -> Result<bool, Error> {
        let overlaps =
            |start: u64| start < range.end as u64 && start.saturating_add(WIDTH) > range.start as u64;
        for section in self.sections.iter() {
            let reaches = |place| self.relocated_offset(section, place).is_some_and(overlaps);
            let found = if let Some((entries, _)) = section.rela(LE, self.bytes)? {
                entries.iter().map(|entry| entry.r_offset(LE)).any(reaches)
            } else if let Some((entries, _)) = section.rel(LE, self.bytes)? {
                entries.iter().map(|entry| entry.r_offset(LE)).any(reaches)
            } else {
                section.relr(LE, self.bytes)?.is_some_and(|mut places| places.any(reaches))
            };
            if found {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn relocated_offset(&self, relocations: &Section, place: u64) -> Option<u64> {
        if !self.is_relocatable() && self.vendor() != Vendor::Nvidia {
            return self.file_offset(place, 1);
        }
        let (start, _) = self.sections.section(relocations.info_link(LE)).ok()?.file_range(LE)?;
        start.checked_add(place)
    }
}
