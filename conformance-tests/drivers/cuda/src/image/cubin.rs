//! Machine code: an ELF file whose `.nv.info` sections describe its kernels.

use std::collections::HashMap;

use object::read::elf::{ElfFile64, ElfSection64, ElfSymbol64};
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol, RelocationTarget, SymbolKind};

use super::{Image, Kernel, Pointer, Result, Variable, field, runs_on};
use crate::hardware::SHARED_RESERVED;
use crate::status::{INVALID_IMAGE, NO_BINARY_FOR_GPU};

pub const MAGIC: &[u8] = b"\x7fELF";
const HEADER: usize = 64;
const EXECUTABLE: usize = 2;
const CUDA: usize = 190;

const MAX_THREADS: u8 = 0x05;
const REQUIRED_BLOCK: u8 = 0x10;
const PARAMETER: u8 = 0x17;
const REGISTER_COUNT: u8 = 0x2f;
/// Used once a kernel's parameters pass 4 KiB.
const LARGE_PARAMETER: u8 = 0x45;

type File<'a> = ElfFile64<'a, LittleEndian>;
type Section<'a> = ElfSection64<'a, 'a, LittleEndian>;
type Sections<'a> = HashMap<&'a str, Section<'a>>;
type Symbol<'a> = ElfSymbol64<'a, 'a, LittleEndian>;

/// The file's length, if it is an executable for a GPU. Its tables of headers come last.
pub fn size<'a>(prefix: impl Fn(usize) -> &'a [u8]) -> Option<usize> {
    let header = prefix(HEADER);
    let end = |offset, entry| {
        field(header, offset, 8)?.checked_add(field(header, entry, 2)? * field(header, entry + 2, 2)?)
    };
    let size = end(32, 54)?.max(end(40, 58)?);
    (field(header, 16, 2)? == EXECUTABLE && field(header, 18, 2)? == CUDA && size < 1 << 32).then_some(size)
}

pub fn parse(bytes: &[u8], capability: u32) -> Result<Image> {
    let file = File::parse(bytes).map_err(|_| INVALID_IMAGE)?;
    // From ABI version 8 on, the architecture is in the second byte of the flags.
    let architecture = u32::from(if bytes[8] >= 8 { bytes[49] } else { bytes[48] });
    if !runs_on(architecture, capability) {
        return Err(NO_BINARY_FOR_GPU.into());
    }
    Ok(contents(&file, architecture).ok_or(INVALID_IMAGE)?)
}

fn contents(file: &File, architecture: u32) -> Option<Image> {
    const ENTRY: u8 = 0x10;
    let mut image = Image::default();
    let sections: Sections = file.sections().filter_map(|it| Some((it.name().ok()?, it))).collect();
    let counts = attributes(&sections, ".nv.info")?.into_iter().filter(|&(it, _)| it == REGISTER_COUNT);
    let registers: HashMap<_, _> =
        counts.map(|(_, value)| field(value, 0, 4).zip(field(value, 4, 1))).collect::<Option<_>>()?;
    for symbol in file.symbols() {
        let Some(index) = symbol.section_index() else {
            image.uses_heap |= symbol.name() == Ok("malloc");
            continue;
        };
        let section = file.section_by_index(index).ok()?;
        let holds_variables = [".nv.global", ".nv.constant3"]
            .iter()
            .any(|name| section.name().is_ok_and(|it| it.starts_with(name)));
        // The field's type differs between versions of `object`, and its place in the entry does not.
        let other = object::bytes_of(symbol.elf_symbol())[5];
        match symbol.kind() {
            SymbolKind::Text if other & ENTRY != 0 => {
                let registers = registers.get(&symbol.index().0).map(|&count| count as u32);
                let kernel = kernel(&sections, &symbol, architecture)?;
                image.kernels.push(Kernel { registers: registers.unwrap_or(kernel.registers), ..kernel })
            }
            SymbolKind::Data if holds_variables => image.variables.push(variable(file, &symbol, &section)?),
            _ => {}
        }
    }
    Some(image)
}

fn variable(file: &File, symbol: &Symbol, section: &Section) -> Option<Variable> {
    let (start, size) = (symbol.address() as usize, symbol.size() as usize);
    let data = section.data().ok()?;
    let bytes = if data.is_empty() { Vec::new() } else { data.get(start..)?.get(..size)?.to_vec() };
    let mut pointers = Vec::new();
    for (place, relocation) in section.relocations() {
        let offset = (place as usize).wrapping_sub(start);
        if let RelocationTarget::Symbol(target) = relocation.target()
            && offset < size
        {
            let addend = if relocation.has_implicit_addend() {
                field(&bytes, offset, 8)? as i64
            } else {
                relocation.addend()
            };
            pointers.push(Pointer {
                offset,
                target: file.symbol_by_index(target).ok()?.name().ok()?.into(),
                addend,
            });
        }
    }
    Some(Variable { name: symbol.name().ok()?.into(), size, bytes, pointers })
}

fn kernel(sections: &Sections, symbol: &Symbol, architecture: u32) -> Option<Kernel> {
    let name = symbol.name().ok()?;
    let shared = sections.get(&*format!(".nv.shared.{name}")).map_or(0, |section| section.size() as u32);
    // From sm_90 on, the section starts with the part that the driver keeps for itself.
    let shared = if architecture >= 90 { shared.saturating_sub(SHARED_RESERVED) } else { shared };
    let mut kernel = Kernel { name: name.into(), shared, ..Kernel::default() };
    for (attribute, value) in attributes(sections, &format!(".nv.info.{name}"))? {
        let sizes =
            || Some([field(value, 0, 2)? as u32, field(value, 4, 2)? as u32, field(value, 8, 2)? as u32]);
        let parameter = |size| field(value, 6, 2).map(|offset| offset..offset + size);
        match attribute {
            MAX_THREADS => kernel.max_threads = Some(sizes()?.into_iter().fold(1, u32::saturating_mul)),
            REQUIRED_BLOCK => kernel.required_block = Some(sizes()?),
            PARAMETER => kernel.parameters.push(parameter(field(value, 8, 4)? >> 18)?),
            LARGE_PARAMETER => kernel.parameters.push(parameter(field(value, 8, 2)?)?),
            _ => {}
        }
    }
    kernel.parameters.sort_by_key(|parameter| parameter.start);
    Some(kernel)
}

/// The records of a section that carry a value of their own length.
fn attributes<'a>(sections: &Sections<'a>, section: &str) -> Option<Vec<(u8, &'a [u8])>> {
    const SIZED: u8 = 4;
    let mut rest = sections.get(section).map_or(Some(&[][..]), |section| section.data().ok())?;
    let mut attributes = Vec::new();
    while let Some((&[format, attribute, low, high], tail)) = rest.split_first_chunk() {
        let length = if format == SIZED { u16::from_le_bytes([low, high]).into() } else { 0 };
        let value;
        (value, rest) = tail.split_at_checked(length)?;
        attributes.extend((format == SIZED).then_some((attribute, value)));
    }
    Some(attributes)
}
