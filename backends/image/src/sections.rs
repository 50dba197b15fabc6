//! Reads an ELF image by its sections, which is all that a cubin or an unlinked object has to go by.

use std::collections::HashMap;

use object::LittleEndian as LE;
use object::elf::{self, SectionHeader64, Sym64};
use object::read::elf::{FileHeader, SectionHeader, Sym};

use crate::{Elf, Error, Global, Kernel, SymbolKind, Symbols, Vendor, nvidia::cubin};

pub(crate) type Section = SectionHeader64<LE>;

/// A symbol of the full table that lies in a section.
pub(crate) struct Definition<'a> {
    pub name: &'a [u8],
    pub symbol: &'a Sym64<LE>,
    pub section: &'a Section,
}

impl<'a> Elf<'a> {
    /// As `parse`, and checks that every section is there too.
    pub(crate) fn parse_whole(bytes: &'a [u8]) -> Result<Self, Error> {
        let elf = Self::parse(bytes)?;
        for section in elf.sections.iter().filter(|section| elf.has_bytes(section)) {
            crate::part(bytes, "section", section.sh_offset(LE), section.sh_size(LE))?;
        }
        Ok(elf)
    }

    pub(crate) fn is_relocatable(&self) -> bool {
        self.header.e_type(LE) == elf::ET_REL
    }

    fn has_bytes(&self, section: &Section) -> bool {
        let kind = section.sh_type(LE);
        kind != elf::SHT_NOBITS && !(self.vendor() == Vendor::Nvidia && cubin::takes_no_room(kind))
    }

    pub(crate) fn section_name(&self, section: &Section) -> Result<&'a [u8], Error> {
        Ok(self.sections.section_name(LE, section)?)
    }

    pub(crate) fn definitions(&self) -> Result<Vec<Definition<'a>>, Error> {
        let table = self.sections.symbols(LE, self.bytes, elf::SHT_SYMTAB)?;
        if table.is_empty() {
            return Err(Error::NoSymbols);
        }
        let mut definitions = Vec::new();
        for (index, symbol) in table.enumerate() {
            if let Some(section) = table.symbol_section(LE, symbol, index)? {
                let (name, section) = (table.symbol_name(LE, symbol)?, self.sections.section(section)?);
                definitions.push(Definition { name, symbol, section });
            }
        }
        Ok(definitions)
    }

    /// For an image whose symbols count from the start of their section.
    pub(crate) fn global(&self, definition: &Definition, is_writable: bool) -> Result<Global, Error> {
        let Definition { name, symbol, section } = *definition;
        let (start, size) = (symbol.st_value(LE), symbol.st_size(LE));
        if start.checked_add(size).is_none_or(|end| end > section.sh_size(LE)) {
            return Err(Error::Damaged("a variable lies outside its section"));
        }
        let image_offset = self.has_bytes(section).then(|| (section.sh_offset(LE) + start) as usize);
        Ok(Global { name: name.into(), size: size as usize, image_offset, is_writable })
    }

    /// What the image exports, or will once it is linked. Every function counts as a kernel.
    pub(crate) fn cpu_symbols(&self) -> Result<Symbols, Error> {
        let mut symbols = Symbols::default();
        let described: HashMap<_, _> =
            self.portable_kernels()?.into_iter().map(|it| (it.name, it.parameters)).collect();
        let kernel = |name: &[u8]| Kernel { name: name.into(), parameters: described.get(name).cloned() };
        if self.is_relocatable() {
            for definition in self.definitions()? {
                let is_writable = definition.section.sh_flags(LE).0 & elf::SHF_WRITE.0 != 0;
                match definition.symbol.st_type() {
                    _ if definition.symbol.is_local() => {}
                    elf::STT_FUNC | elf::STT_GNU_IFUNC => symbols.kernels.push(kernel(definition.name)),
                    elf::STT_OBJECT => symbols.globals.push(self.global(&definition, is_writable)?),
                    _ => {}
                }
            }
            return Ok(symbols);
        }
        for export in self.exports()? {
            match export.kind {
                SymbolKind::Function | SymbolKind::IndirectFunction => {
                    symbols.kernels.push(kernel(export.name))
                }
                SymbolKind::Variable => symbols.globals.push(Global {
                    name: export.name.into(),
                    size: export.size,
                    image_offset: export.file_offset,
                    is_writable: export.is_writable,
                }),
            }
        }
        Ok(symbols)
    }
}
