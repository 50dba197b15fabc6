//! What a program is made from, and the steps that make it.

use offload_hal as hal;
use offload_image::{Format, Image};

use crate::memory::with_room;
use crate::variable::{Variable, check_size};
use crate::{Device, Error, Result};

#[derive(Default)]
pub struct Recipe<'a> {
    /// More than one are linked.
    pub images: &'a [&'a [u8]],
    /// Host addresses for symbols that a single image lacks.
    pub imports: &'a [(&'a [u8], usize)],
    pub values: &'a [InitialValue<'a>],
}

/// Replaces the value that the image gives a variable.
pub struct InitialValue<'a> {
    pub name: &'a [u8],
    pub bytes: &'a [u8],
    pub is_optional: bool,
}

pub(crate) struct Built {
    /// The library's copy of the first image.
    pub image: Box<[u8]>,
    /// Its constructors have run.
    pub program: Box<dyn hal::Program>,
}

impl Recipe<'_> {
    pub(crate) fn build(&self, device: &Device) -> Result<Built> {
        let first = *self.images.first().ok_or(Error::ZeroSize)?;
        self.images.iter().try_for_each(|image| device.check_image_size(image.len()))?;
        let mut image = Vec::new();
        image
            .try_reserve_exact(first.len())
            .map_err(|_| device.cannot("load the image")(hal::Error::OutOfMemory))?;
        image.extend_from_slice(first);
        let (mut program, late) = if self.images.len() == 1 {
            let late = self.write_into(&mut image)?;
            (
                with_room(|| device.hal.load(&image, self.imports))
                    .map_err(device.cannot("load the image"))?,
                late,
            )
        } else {
            (
                with_room(|| device.hal.link(self.images)).map_err(device.cannot("link the images"))?,
                self.values.iter().collect(),
            )
        };
        late.into_iter().try_for_each(|value| value.copy_to(device, &*program))?;
        program.construct().map_err(device.cannot("run the image's constructors"))?;
        Ok(Built { image: image.into(), program })
    }

    /// Gives back the values that have to wait until the image is loaded.
    fn write_into(&self, image: &mut [u8]) -> Result<Vec<&InitialValue<'_>>> {
        if self.values.is_empty() {
            return Ok(Vec::new());
        }
        // The device says best what is wrong with an image that cannot be read.
        let elf = Image::parse(image).ok().filter(|image| image.format() == Format::Elf);
        let globals = elf.and_then(|elf| elf.symbols().ok()).map_or(Vec::new(), |symbols| symbols.globals);
        let mut late = Vec::new();
        for value in self.values {
            let global = globals.iter().find(|global| *global.name == *value.name);
            global.map_or(Ok(()), |global| check_size(&value.name(), global.size, value.bytes.len()))?;
            if !global.is_some_and(|global| offload_image::write_global(image, global, value.bytes)) {
                late.push(value);
            }
        }
        Ok(late)
    }
}

impl InitialValue<'_> {
    fn name(&self) -> String {
        String::from_utf8_lossy(self.name).into_owned()
    }

    fn copy_to(&self, device: &Device, program: &dyn hal::Program) -> Result<()> {
        let name = self.name();
        match program
            .global(self.name)
            .map_err(device.cannot(format_args!("look up the variable {name:?}")))?
        {
            Some(global) => Variable { device, name: &name, global }.write(self.bytes),
            None if self.is_optional => Ok(()),
            None => Err(Error::NoSuchSymbol { kind: "global variable", name }.into()),
        }
    }
}
