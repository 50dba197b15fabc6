//! What a loaded object takes from others.

use std::ffi::CString;

use object::elf::{self, FileHeader64};
use object::read::elf::{FileHeader, SectionHeader, Sym};
use object::{LittleEndian as LE, ReadCache, SymbolIndex};

use crate::handle::Handle;
use crate::{Object, Variable};

/// A word that the loader fills with the address of something outside the object.
pub struct Link {
    pub slot: usize,
    pub target: usize,
}

/// The object's imports, and whatever else leads to one of the `declared` variables.
///
/// An object with none of GCC's tables may be one of the system's, whose calls to `malloc` and the like the program can
/// take over. Those imports have versions, and are left out so that they never make it seem to hold device code.
///
/// # Safety
/// The object is loaded.
pub unsafe fn of(object: &Object, declared: &[Variable]) -> object::Result<Vec<Link>> {
    let data = &ReadCache::new(&object.file);
    let sections = FileHeader64::<LE>::parse(data)?.sections(LE, data)?;
    let (symbols, versions) = (sections.symbols(LE, data, elf::SHT_DYNSYM)?, sections.versions(LE, data)?);
    let has_version = |index| versions.as_ref().is_some_and(|it| it.version_index(LE, index).index().0 > 1);
    let writable = sections.iter().filter(|it| it.sh_flags(LE).contains(elf::SHF_WRITE | elf::SHF_ALLOC));
    let writable: Vec<_> = writable.map(|it| it.sh_addr(LE)..it.sh_addr(LE) + it.sh_size(LE)).collect();
    let scopes = [c"", &object.name].map(Handle::of);
    let find = |name: &[u8]| {
        let name = CString::new(name).ok()?;
        scopes.iter().flatten().find_map(|scope| scope.find(&name))
    };

    let mut links = Vec::new();
    for section in sections.iter().filter(|it| it.sh_flags(LE).contains(elf::SHF_ALLOC)) {
        for relocation in section.rela(LE, data)?.map_or(&[][..], |(entries, _)| entries) {
            let (index, offset) =
                (SymbolIndex(relocation.r_sym(LE, false) as usize), relocation.r_offset.get(LE));
            if index.0 == 0 || !writable.iter().any(|it| it.contains(&offset)) {
                continue;
            }
            let (symbol, slot) = (symbols.symbol(index)?, object.bias + offset as usize);
            let is_import = symbol.is_undefined(LE) && (object.has_tables() || !has_version(index));
            let target = match relocation.r_type(LE, false) {
                // SAFETY: the slot lies in the object, and only the loader writes it.
                elf::R_X86_64_GLOB_DAT => unsafe { std::ptr::with_exposed_provenance::<usize>(slot).read() },
                // The loader may not have filled the first yet, and the program may have changed the second.
                elf::R_X86_64_JUMP_SLOT | elf::R_X86_64_64 if is_import => {
                    let Some(address) = find(symbols.symbol_name(LE, symbol)?) else { continue };
                    address.wrapping_add_signed(relocation.r_addend.get(LE) as isize)
                }
                _ => continue,
            };
            if !object.span().contains(&target) && (is_import || declared.iter().any(|it| it.holds(target))) {
                links.push(Link { slot, target });
            }
        }
    }
    Ok(links)
}
