//! AMD code objects.

mod metadata;
mod target;

pub use metadata::{Argument, KernelMetadata};
use object::read::elf::FileHeader;
pub(crate) use target::target_id;

use crate::image::Content;
use crate::{Elf, Error, Global, Image, Kernel, Symbols, Vendor};

/// What a loader needs to know of a code object.
pub struct CodeObject {
    pub kernels: Vec<KernelMetadata>,
    pub globals: Vec<Global>,
}

impl Image<'_> {
    /// For an AMD device with these target ids, its own first: the code object, or why the device cannot run the image.
    pub fn code_object_for(&self, device: &[String]) -> Result<CodeObject, Error> {
        let (image, own) = (self.architecture(), device.first().cloned().unwrap_or_default());
        let elf = match &self.0 {
            Content::Bitcode(_) => return Err(Error::Bitcode),
            Content::Elf(elf)
                if elf.vendor() == Vendor::Amd && device.iter().any(|id| target::runs_on(&image, id)) =>
            {
                elf
            }
            _ => return Err(Error::WrongArchitecture { image, device: own }),
        };
        if elf.is_relocatable() {
            return Err(Error::UnlinkedCodeObject);
        }
        let version = u32::from(elf.header.e_ident().abi_version) + 2;
        if !(5..=6).contains(&version) {
            return Err(Error::CodeObjectVersion(version));
        }
        elf.check_layout()?;
        let globals = symbols(elf)?.without_rpc()?.globals;
        Ok(CodeObject { kernels: metadata::read(elf)?, globals })
    }
}

/// A kernel is known by its descriptor, which is exported as a variable.
pub(crate) fn symbols(elf: &Elf) -> Result<Symbols, Error> {
    let (mut symbols, described) = (Symbols::default(), metadata::read(elf).unwrap_or_default());
    let described: std::collections::HashMap<_, _> =
        described.iter().map(|it| (it.symbol.as_bytes(), it)).collect();
    for global in elf.cpu_symbols()?.globals {
        let parameters = described.get(&*global.name).map(|kernel| kernel.parameters().collect());
        match global.name.strip_suffix(b".kd") {
            Some(name) => symbols.kernels.push(Kernel { name: name.into(), parameters }),
            None => symbols.globals.push(global),
        }
    }
    Ok(symbols)
}
