//! An image's symbols together with what its variables start as.

use std::borrow::Cow;

use crate::image::Content;
use crate::relocations::Relocations;
use crate::{Error, Global, Image, Kernel, Symbols};

/// How an image holds a variable's initial value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// As it will be in memory. Only such a value can be changed in the image.
    Plain,
    /// It has addresses, which the loader fills in.
    Relocated,
    /// It is all zeros, and takes no room.
    Zero,
    /// As PTX text, or in compressed code.
    Encoded,
    /// As a PTX expression that only the driver evaluates.
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InitialValue<'a> {
    pub storage: Storage,
    /// Zeros follow, up to the variable's size.
    pub bytes: Cow<'a, [u8]>,
}

impl InitialValue<'_> {
    pub(crate) fn without_bytes(storage: Storage) -> Self {
        Self { storage, bytes: Cow::Borrowed(&[]) }
    }
}

pub struct Listing<'a> {
    /// Their offsets count from the start of `code`.
    symbols: Symbols,
    /// Owned if it had to be inflated.
    code: Cow<'a, [u8]>,
    values: Values,
}

enum Values {
    InCode(Relocations),
    Evaluated(Vec<InitialValue<'static>>),
}

impl<'a> Listing<'a> {
    /// Of a fat binary, it lists the same member as [`Image::symbols`].
    pub fn of(image: &'a [u8]) -> Result<Self, Error> {
        match Image::parse(image)?.0 {
            Content::FatBinary(binary) => Self::of_code(binary.newest()?.code()?),
            _ => Self::of_code(Cow::Borrowed(image)),
        }
    }

    pub(crate) fn of_code(code: Cow<'a, [u8]>) -> Result<Self, Error> {
        let image = Image::parse(&code)?;
        let (symbols, values) = match image.0 {
            Content::Elf(elf) => (elf.symbols()?, Values::InCode(elf.relocations()?)),
            Content::Ptx(ptx) => {
                let (symbols, values) = ptx.symbols_and_values()?;
                (symbols, Values::Evaluated(values))
            }
            Content::FatBinary(_) => return Err(Error::Damaged("one fat binary holds another")),
            Content::Bitcode(_) | Content::SpirV => {
                return Err(Error::Uncompiled(image.format().description()));
            }
        };
        Ok(Self { symbols, code, values })
    }

    pub fn kernels(&self) -> &[Kernel] {
        &self.symbols.kernels
    }

    /// Each variable's name, size and initial value.
    pub fn variables(&self) -> impl Iterator<Item = (&[u8], usize, InitialValue<'_>)> {
        let globals = self.symbols.globals.iter().enumerate();
        globals.map(|(index, global)| (&*global.name, global.size, self.value(index, global)))
    }

    fn value(&self, index: usize, global: &Global) -> InitialValue<'_> {
        match (&self.values, global.image_offset) {
            (Values::Evaluated(values), _) => {
                InitialValue { storage: values[index].storage, bytes: Cow::Borrowed(&values[index].bytes) }
            }
            (Values::InCode(_), None) => InitialValue::without_bytes(Storage::Zero),
            (Values::InCode(relocations), Some(start)) => {
                let range = start..start + global.size;
                let storage = match self.code {
                    _ if relocations.touch(range.clone()) => Storage::Relocated,
                    Cow::Owned(_) => Storage::Encoded,
                    Cow::Borrowed(_) => Storage::Plain,
                };
                InitialValue { storage, bytes: Cow::Borrowed(&self.code[range]) }
            }
        }
    }
}
