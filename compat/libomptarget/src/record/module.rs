//! A loaded image's variables, including those that the program's table does not list.

use std::ops::Range;
use std::sync::Arc;

use object::read::elf::ElfFile64;
use object::{Endianness, Object, ObjectSection, ObjectSegment, ObjectSymbol, SectionKind, SymbolKind};
use offload::{Address, Code, Program};

use crate::device::Started;
use crate::error::{Error, Result};
use crate::library::Library;
use crate::loader;

pub struct Module {
    pub library: Arc<Library>,
    index: usize,
    /// Empty on a GPU, where an image is not one range.
    pub addresses: Range<Address>,
    pub variables: Vec<Variable>,
}

pub struct Variable {
    pub name: String,
    pub address: Address,
    /// What the loader and the constructors left in it.
    pub loaded: Vec<u8>,
}

impl Module {
    pub fn new(device: &Started, library: Arc<Library>, index: usize, program: &Program) -> Result<Self> {
        let image = &library.images[index];
        let (addresses, places) = if device.is_cpu() {
            let kernel = library.kernels.iter().find_map(|entry| program.kernel(&entry.name).ok());
            let addresses = kernel.map(cpu_image_of).transpose()?.unwrap_or_default();
            let places = if addresses.is_empty() { Vec::new() } else { on_cpu(image, addresses.start)? };
            (addresses, places)
        } else {
            (0..0, on_gpu(image, program)?)
        };
        let variables = places.into_iter().filter(|(.., size)| *size > 0).map(|(name, address, size)| {
            Ok(Variable { name, address, loaded: super::read(device, address, size)? })
        });
        let variables = variables.collect::<Result<_>>()?;
        Ok(Self { library, index, addresses, variables })
    }

    pub fn image(&self) -> &[u8] {
        &self.library.images[self.index]
    }
}

/// The addresses of the image that holds a CPU device's kernel.
pub fn cpu_image_of(kernel: offload::Kernel) -> Result<Range<Address>> {
    let object = loader::object_at(kernel.address()?);
    Ok(object.ok_or_else(|| Error::routine("the loader does not know the kernel's image"))?.addresses)
}

/// A name, an address and a size.
type Places = Vec<(String, Address, usize)>;

fn on_gpu(image: &[u8], program: &Program) -> Result<Places> {
    let mut places = Vec::new();
    for symbol in offload::image::Image(image).symbols(0)?.globals {
        match program.global(&symbol.name) {
            Ok(global) => places.push((symbol.name.to_string_lossy().into(), global.address, global.size)),
            // The driver's compiler dropped it.
            Err(error) if error.code() == Code::NOT_FOUND => {}
            Err(error) => return Err(error.into()),
        }
    }
    Ok(places)
}

/// Only the writable ones. A stripped image tells only of those that it exports.
fn on_cpu(image: &[u8], start: Address) -> Result<Places> {
    let elf = ElfFile64::<Endianness>::parse(image).map_err(Error::routine)?;
    let bias = start - elf.segments().map(|segment| segment.address()).min().unwrap_or(0) as usize;
    let is_writable = |index| {
        elf.section_by_index(index).is_ok_and(|section| {
            matches!(section.kind(), SectionKind::Data | SectionKind::UninitializedData)
                && section.name().is_ok_and(|name| !name.starts_with(".data.rel.ro") && name != ".dynamic")
        })
    };
    let symbols = if elf.symbol_table().is_some() { elf.symbols() } else { elf.dynamic_symbols() };
    let places = symbols
        .filter(|symbol| symbol.kind() == SymbolKind::Data && symbol.section_index().is_some_and(is_writable))
        .map(|symbol| {
            let name = String::from_utf8_lossy(symbol.name_bytes().unwrap_or_default()).into_owned();
            (name, bias + symbol.address() as usize, symbol.size() as usize)
        });
    Ok(places.filter(|(name, ..)| !belongs_to_a_runtime(name)).collect())
}

/// libomp's locks and caches, flang's library and the C library's start-up code keep state that means nothing in another process.
fn belongs_to_a_runtime(name: &str) -> bool {
    name.starts_with(['.', '$'])
        || name.ends_with(".cache.")
        || name.contains("gomp_critical_user")
        || name.contains("7Fortran")
        || name.contains("_FortranA")
        || matches!(name, "completed.0" | "__dso_handle")
}
