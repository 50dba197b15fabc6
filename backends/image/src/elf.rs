//! An ELF image whose headers have been checked against its length.

use object::LittleEndian as LE;
use object::elf::{self, FileHeader64, ProgramHeader64, Sym64};
use object::read::elf::{Dyn, FileHeader, ProgramHeader, SectionTable, Sym, SymbolTable};

use crate::{Architecture, Error};

pub(crate) type Header = FileHeader64<LE>;

pub struct Elf<'a> {
    pub(crate) bytes: &'a [u8],
    pub(crate) header: &'a Header,
    pub(crate) sections: SectionTable<'a, Header>,
    pub(crate) segments: &'a [ProgramHeader64<LE>],
    pub(crate) dynamic_symbols: SymbolTable<'a, Header>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Function,
    /// The address is that of a function which picks the real one.
    IndirectFunction,
    Variable,
}

#[derive(Clone, Copy, Debug)]
pub struct Symbol<'a> {
    pub name: &'a [u8],
    pub kind: SymbolKind,
    /// Counted from the address at which the image is loaded.
    pub address: usize,
    pub size: usize,
    /// `None` for a variable that starts as zeros and takes no room in the file.
    pub file_offset: Option<usize>,
    pub is_writable: bool,
}

impl<'a> Elf<'a> {
    /// The bytes need no alignment.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        if bytes.is_empty() {
            return Err(Error::Empty);
        }
        if !bytes.starts_with(&elf::ELFMAG) {
            return Err(Error::OtherFormat(crate::other_format(bytes)));
        }
        let fits = |part, offset, length| crate::part(bytes, part, offset, length);
        let table = |count: u16, each: u16| u64::from(count) * u64::from(each);

        fits("header", 0, size_of::<Header>() as u64)?;
        let header = Header::parse(bytes)?;
        header.endian()?;
        fits("segment table", header.e_phoff(LE), table(header.e_phnum(LE), header.e_phentsize(LE)))?;
        fits("section table", header.e_shoff(LE), table(header.e_shnum(LE), header.e_shentsize(LE)))?;
        let segments = header.program_headers(LE, bytes)?;
        for segment in segments {
            fits("segment", segment.p_offset(LE), segment.p_filesz(LE))?;
        }
        let sections = header.sections(LE, bytes)?;
        let dynamic_symbols = sections.symbols(LE, bytes, elf::SHT_DYNSYM)?;
        Ok(Self { bytes, header, sections, segments, dynamic_symbols })
    }

    pub fn architecture(&self) -> Architecture {
        Architecture(self.header.e_machine(LE))
    }

    pub fn is_shared_object(&self) -> bool {
        let is_executable =
            self.dynamic_value(elf::DT_FLAGS_1).is_some_and(|flags| flags & elf::DF_1_PIE.0 != 0);
        self.header.e_type(LE) == elf::ET_DYN && !is_executable
    }

    /// The names of the shared libraries that the loader must find for it.
    pub fn needed_libraries(&self) -> Vec<&'a [u8]> {
        let entries = self.segments.iter().filter_map(|it| it.dynamic(LE, self.bytes).ok()?).flatten();
        let needed = entries.filter(|entry| entry.d_tag(LE) == elf::DT_NEEDED);
        needed.filter_map(|entry| self.dynamic_symbols.strings().get(entry.d_val(LE) as u32).ok()).collect()
    }

    /// The functions and variables that the image exports.
    pub fn exports(&self) -> Result<Vec<Symbol<'a>>, Error> {
        if self.dynamic_symbols.is_empty() {
            return Err(Error::NoSymbols);
        }
        self.dynamic_symbols.iter().filter_map(|symbol| self.export(symbol).transpose()).collect()
    }

    fn export(&self, symbol: &Sym64<LE>) -> Result<Option<Symbol<'a>>, Error> {
        let kind = match symbol.st_type() {
            _ if !is_definition(symbol) => return Ok(None),
            elf::STT_FUNC => SymbolKind::Function,
            elf::STT_GNU_IFUNC => SymbolKind::IndirectFunction,
            elf::STT_OBJECT => SymbolKind::Variable,
            _ => return Ok(None),
        };
        let (address, size) = (symbol.st_value(LE), symbol.st_size(LE));
        self.segment_holding(address, size).ok_or(Error::Damaged("a symbol lies outside every segment"))?;
        Ok(Some(Symbol {
            name: self.dynamic_symbols.symbol_name(LE, symbol)?,
            kind,
            address: address as usize,
            size: size as usize,
            file_offset: self.file_offset(address, size).map(|offset| offset as usize),
            is_writable: self.is_writable(address, size),
        }))
    }
}

pub(crate) fn is_definition(symbol: &Sym64<LE>) -> bool {
    !symbol.is_undefined(LE) && !symbol.is_absolute(LE) && symbol.st_bind() != elf::STB_LOCAL
}
