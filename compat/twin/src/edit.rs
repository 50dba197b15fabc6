//! Turns the file of a loaded object into an image that a CPU device takes.

use std::error::Error;
use std::ffi::CStr;

use object::elf::{self, FileHeader64, SymbolInfo, SymbolSection};
use object::pod::{Pod, bytes_of};
use object::read::elf::{Dyn, FileHeader, ProgramHeader, SectionHeader, Sym};
use object::{LittleEndian as LE, SymbolIndex};

use crate::Object;

/// Regions are local symbols, so an image needs one export that tells where it was loaded. Every object imports this
/// name, for start-up code that the copy never runs.
pub const ANCHOR: &CStr = c"__gmon_start__";

/// The copy must not start the program again, nor answer to the original's name.
const DROPPED: [elf::DynamicTag; 6] = [
    elf::DT_INIT,
    elf::DT_FINI,
    elf::DT_INIT_ARRAY,
    elf::DT_FINI_ARRAY,
    elf::DT_PREINIT_ARRAY,
    elf::DT_SONAME,
];

pub struct Image {
    pub bytes: Vec<u8>,
    /// The original's addresses for the variables that it holds for libraries.
    pub borrowed: Vec<usize>,
}

pub fn as_image(file: &[u8], original: &Object) -> Result<Image, Box<dyn Error>> {
    let mut image = Edited { file, bytes: file.to_vec() };
    let header = FileHeader64::<LE>::parse(file)?;
    for segment in header.program_headers(LE, file)? {
        if segment.p_type(LE) == elf::PT_GNU_RELRO {
            // Its references to other objects are changed once it is loaded.
            image.change(segment, |it| it.p_type.set(LE, elf::PT_NULL));
        }
        for entry in segment.dynamic(LE, file)?.unwrap_or_default() {
            if entry.d_tag(LE) == elf::DT_FLAGS_1 {
                image.change(entry, |it| it.d_val.set(LE, entry.d_val(LE) & !elf::DF_1_PIE.0));
            } else if DROPPED.contains(&entry.d_tag(LE)) {
                // The loader heeds that tag only in the executable.
                image.change(entry, |it| it.d_tag.set(LE, elf::DT_DEBUG));
            }
        }
    }

    let sections = header.sections(LE, file)?;
    let symbols = sections.symbols(LE, file, elf::SHT_DYNSYM)?;
    let anchor = symbols.iter().find(|it| symbols.symbol_name(LE, it) == Ok(ANCHOR.to_bytes()));
    image.change(anchor.ok_or("it was linked without the C library's start files")?, |it| {
        // The hash table does not list it, so the loader still finds no definition.
        it.st_info = SymbolInfo::new(elf::STB_WEAK, elf::STT_FUNC);
        it.st_shndx.set(LE, SymbolSection(original.anchor.0 as u16));
        it.st_value.set(LE, original.anchor.1 as u64);
    });

    // An executable holds the libraries' variables that it names, such as `stderr`. Its copy starts with their values.
    let mut borrowed = Vec::new();
    for section in sections.iter().filter(|it| it.sh_flags(LE).contains(elf::SHF_ALLOC)) {
        let relocations = section.rela(LE, file)?.map_or(&[][..], |(entries, _)| entries);
        for copy in relocations.iter().filter(|it| it.r_type(LE, false) == elf::R_X86_64_COPY) {
            let symbol = symbols.symbol(SymbolIndex(copy.r_sym(LE, false) as usize))?;
            borrowed.push(original.bias + symbol.st_value(LE) as usize);
            image.change(symbol, |it| {
                it.st_shndx.set(LE, elf::SHN_ABS);
                it.st_value.set(LE, original.bias as u64 + symbol.st_value(LE));
                it.st_other = it.st_other.with_visibility(elf::STV_HIDDEN);
            });
        }
    }
    Ok(Image { bytes: image.bytes, borrowed })
}

struct Edited<'a> {
    file: &'a [u8],
    bytes: Vec<u8>,
}

impl Edited<'_> {
    /// `record` lies in the file.
    fn change<T: Pod>(&mut self, record: &T, edit: impl FnOnce(&mut T)) {
        let offset = std::ptr::from_ref(record).addr() - self.file.as_ptr().addr();
        let mut changed = *record;
        edit(&mut changed);
        self.bytes[offset..][..size_of::<T>()].copy_from_slice(bytes_of(&changed));
    }
}
