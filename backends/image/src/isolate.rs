//! Makes a shared object keep to itself, so that the system's loader can serve as a device's loader.

use object::LittleEndian as LE;
use object::elf::{self, Dyn64, Sym64, SymbolInfo};
use object::pod::{Pod, bytes_of};
use object::read::elf::{Dyn, ProgramHeader, Sym};

use crate::elf::is_definition;
use crate::{Elf, Error};

impl Elf<'_> {
    /// A copy that uses its own definitions, whatever else the process has loaded, and that can be unloaded.
    ///
    /// Left alone, a variable named like one of the program's would be the program's, and a C++ inline static
    /// would be shared between loads and pin the first of them for ever. Symbols named in `imports` get the
    /// addresses given there. An [idle libgcc](Self::is_idle_libgcc) is left out.
    pub fn isolated_copy(&self, imports: &[(&[u8], usize)]) -> Result<Vec<u8>, Error> {
        let mut copy = self.bytes.to_vec();
        for symbol in self.dynamic_symbols.iter().skip(1) {
            if is_definition(symbol) {
                self.replace(&mut copy, symbol, bound_locally(*symbol));
            } else if symbol.is_undefined(LE) {
                let name = self.dynamic_symbols.symbol_name(LE, symbol)?;
                if let Some(&(_, address)) = imports.iter().find(|(import, _)| *import == name) {
                    self.replace(&mut copy, symbol, bound_to(address, *symbol));
                }
            }
        }
        for segment in self.segments {
            for entry in segment.dynamic(LE, self.bytes)?.unwrap_or_default() {
                match entry.d_tag(LE) {
                    elf::DT_FLAGS_1 => self.replace(&mut copy, entry, unloadable(*entry)),
                    elf::DT_NEEDED if self.is_idle_libgcc(entry) => {
                        self.replace(&mut copy, entry, ignored(*entry))
                    }
                    _ => {}
                }
            }
        }
        Ok(copy)
    }

    /// clang links every image against GCC's support library, and loading that is a tenth of a short program's time.
    /// All its symbols have versions, so an image that asks it for no version takes nothing from it.
    fn is_idle_libgcc(&self, needed: &Dyn64<LE>) -> bool {
        let is_libgcc = |name: u32| self.dynamic_symbols.strings().get(name) == Ok(b"libgcc_s.so.1");
        let asks_nothing = || {
            let (mut libraries, _) = self.sections.gnu_verneed(LE, self.bytes).ok()??;
            Some(libraries.all(|it| it.is_ok_and(|(library, _)| !is_libgcc(library.vn_file.get(LE)))))
        };
        is_libgcc(needed.d_val(LE) as u32) && asks_nothing() == Some(true)
    }

    /// Writes `new` where `old`, a record inside this image, lies in `copy`.
    fn replace<T: Pod>(&self, copy: &mut [u8], old: &T, new: T) {
        let offset = std::ptr::from_ref(old).addr() - self.bytes.as_ptr().addr();
        copy[offset..][..size_of::<T>()].copy_from_slice(bytes_of(&new));
    }
}

fn bound_locally(mut symbol: Sym64<LE>) -> Sym64<LE> {
    if symbol.st_bind() == elf::STB_GNU_UNIQUE {
        symbol.st_info = SymbolInfo::new(elf::STB_WEAK, symbol.st_type());
    }
    if symbol.st_visibility() == elf::STV_DEFAULT {
        symbol.st_other = symbol.st_other.with_visibility(elf::STV_PROTECTED);
    }
    symbol
}

/// The loader takes a hidden, absolute symbol at its word, and searches nothing.
fn bound_to(address: usize, mut symbol: Sym64<LE>) -> Sym64<LE> {
    symbol.st_shndx.set(LE, elf::SHN_ABS);
    symbol.st_value.set(LE, address as u64);
    symbol.st_other = symbol.st_other.with_visibility(elf::STV_HIDDEN);
    symbol
}

fn unloadable(mut flags: Dyn64<LE>) -> Dyn64<LE> {
    flags.d_val.set(LE, flags.d_val(LE) & !elf::DF_1_NODELETE.0);
    flags
}

/// An entry cannot be taken out, so it gets a tag that the loader passes over.
fn ignored(mut entry: Dyn64<LE>) -> Dyn64<LE> {
    entry.d_tag.set(LE, elf::DT_CHECKSUM);
    entry
}
