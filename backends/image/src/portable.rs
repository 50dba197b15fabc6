//! The notes by which `<offload/device.h>` describes the kernels of a CPU image. The header states the contract.

use object::LittleEndian as LE;
use object::elf;
use object::read::elf::SectionHeader;

use crate::{Elf, Error, Parameter};

const OWNER: &[u8] = b"offload";
const VERSION: u32 = 1;
const MALFORMED: Error = Error::Damaged("the note that describes a kernel is malformed");

/// A CPU kernel that runs over a grid.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PortableKernel<'a> {
    pub name: &'a [u8],
    pub parameters: Vec<Parameter>,
    /// One for each parameter.
    pub alignments: Vec<usize>,
}

impl<'a> Elf<'a> {
    pub fn portable_kernels(&self) -> Result<Vec<PortableKernel<'a>>, Error> {
        let mut kernels = Vec::new();
        for section in self.sections.iter() {
            // Another tool's notes are not ours to judge.
            if !self.section_name(section).is_ok_and(|name| name == b".note.offload") {
                continue;
            }
            for note in section.notes(LE, self.bytes)?.into_iter().flatten() {
                let note = note?;
                match note.n_type(LE).0 {
                    _ if note.name() != OWNER => {}
                    VERSION => kernels.push(PortableKernel::parse(note.desc()).ok_or(MALFORMED)?),
                    version => return Err(Error::KernelContract(version)),
                }
            }
        }
        Ok(kernels)
    }

    /// The bytes of thread-local variables with no initial value, which is what `OL_SHARED` declares.
    pub fn static_shared_memory(&self) -> usize {
        let sections = self.sections.iter().filter(|section| {
            section.sh_type(LE) == elf::SHT_NOBITS && section.sh_flags(LE).0 & elf::SHF_TLS.0 != 0
        });
        sections.fold(0, |sum, section| sum.saturating_add(section.sh_size(LE) as usize))
    }
}

impl<'a> PortableKernel<'a> {
    fn parse(mut rest: &'a [u8]) -> Option<Self> {
        let mut word = || Some(u32::from_le_bytes(rest.split_off(..4)?.try_into().ok()?) as usize);
        let (mut parameters, mut alignments, mut end) = (Vec::new(), Vec::new(), 0_usize);
        while let (size, alignment @ 1..) = (word()?, word()?) {
            let offset = end.checked_next_multiple_of(alignment)?;
            end = offset.checked_add(size)?;
            parameters.push(Parameter { offset, size });
            alignments.push(alignment);
        }
        Some(Self { name: rest.strip_suffix(b"\0")?, parameters, alignments })
    }
}
