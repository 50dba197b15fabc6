//! NVIDIA's machine code: ELF, with a section of attributes for each kernel.

use std::collections::HashMap;

use object::LittleEndian as LE;
use object::elf::{self, SectionType};
use object::read::elf::{FileHeader, SectionHeader, Sym};

use super::target::{Reach, Target};
use crate::{Elf, Error, Kernel, Parameter, Symbols};

/// In `st_other`.
const IS_ENTRY: u8 = 0x10;
/// The symbol type of a variable before linking.
const UNLINKED_OBJECT: u8 = 13;
/// The constant bank that holds the program's variables. The others are the compiler's.
const USER_CONSTANTS: &[u8] = b".nv.constant3";

/// The format of an attribute that has a length and a body. The others have their value in the length's place.
const HAS_BODY: u8 = 4;
const EXACT_ARCHITECTURE: u8 = 0x09;
const PARAMETER: u8 = 0x17;
/// Used instead by a kernel whose arguments pass 4 KiB.
const WIDE_PARAMETER: u8 = 0x45;

pub fn target(elf: &Elf) -> Target {
    let flags = elf.header.e_flags(LE).0;
    let (number, is_exact) = match elf.header.e_ident().abi_version {
        ..8 => (flags & 0xff, flags & 0x800 != 0),
        _ => ((flags >> 8) & 0xff, flags & 0x8 != 0 || is_marked_exact(elf)),
    };
    Target::new(number, if is_exact { Reach::Exact } else { Reach::Portable })
}

/// CUDA 13 says it here, and no longer in `e_flags`.
fn is_marked_exact(elf: &Elf) -> bool {
    let section = elf.sections.section_by_name(LE, b".nv.compat");
    let list = section.and_then(|(_, section)| section.data(LE, elf.bytes).ok()).unwrap_or_default();
    attributes(list).flatten().any(|attribute| matches!(attribute, (EXACT_ARCHITECTURE, [1, ..])))
}

/// Zeroed, local, shared and reserved shared memory have types of their own where `SHT_NOBITS` would do.
pub fn takes_no_room(kind: SectionType) -> bool {
    matches!(kind.0, 0x7000_0007 | 0x7000_0009 | 0x7000_000a | 0x7000_0015)
}

pub fn symbols(elf: &Elf) -> Result<Symbols, Error> {
    let mut kernel_attributes = HashMap::new();
    for section in elf.sections.iter() {
        if let Some(kernel) = elf.section_name(section)?.strip_prefix(b".nv.info.") {
            kernel_attributes.insert(kernel, section.data(LE, elf.bytes)?);
        }
    }
    let mut symbols = Symbols::default();
    for definition in elf.definitions()? {
        let kind = definition.symbol.st_type();
        if kind == elf::STT_FUNC && definition.symbol.st_other().0 & IS_ENTRY != 0 {
            let parameters = kernel_attributes.remove(definition.name).map(parameters).transpose()?;
            symbols.kernels.push(Kernel { name: definition.name.into(), parameters });
        } else if kind == elf::STT_OBJECT || kind.0 == UNLINKED_OBJECT {
            let section = elf.section_name(definition.section)?;
            if section.starts_with(b".nv.global") || section == USER_CONSTANTS {
                symbols.globals.push(elf.global(&definition, true)?);
            }
        }
    }
    Ok(symbols)
}

/// The kind and the value of each attribute. One that is cut short is `None`, and the last.
fn attributes(mut list: &[u8]) -> impl Iterator<Item = Option<(u8, &[u8])>> {
    std::iter::from_fn(move || {
        let (head @ &[format, kind, low, high], rest) = std::mem::take(&mut list).split_first_chunk()?;
        let parts = match format {
            HAS_BODY => rest.split_at_checked(u16::from_le_bytes([low, high]).into()),
            _ => Some((&head[2..], rest)),
        };
        Some(parts.map(|(value, rest)| {
            list = rest;
            (kind, value)
        }))
    })
}

fn parameters(list: &[u8]) -> Result<Vec<Parameter>, Error> {
    const DAMAGED: Error = Error::Damaged("a kernel's list of parameters does not add up");
    let mut found = Vec::new();
    for attribute in attributes(list) {
        let (attribute, body) = attribute.ok_or(DAMAGED)?;
        if matches!(attribute, PARAMETER | WIDE_PARAMETER) {
            let [_, _, ordinal, offset, wide_size, size] =
                *body.as_chunks().0.first_chunk::<6>().ok_or(DAMAGED)?;
            let number = |bytes| usize::from(u16::from_le_bytes(bytes));
            let size = if attribute == PARAMETER { number(size) >> 2 } else { number(wide_size) };
            found.push((number(ordinal), Parameter { offset: number(offset), size }));
        }
    }
    found.sort_by_key(|&(ordinal, _)| ordinal);
    let in_order = found.into_iter().enumerate();
    in_order
        .map(|(index, (ordinal, parameter))| (index == ordinal).then_some(parameter).ok_or(DAMAGED))
        .collect()
}
