//! Reads and writes the initial values of an image's variables.

use std::borrow::Cow;
use std::ops::Range;

use crate::image::Content;
use crate::{Elf, Error, Global, Image, InitialValue, Listing, Storage, offset_in};

/// Makes `value` the initial value of `global`, which must be one of this image's.
///
/// Returns false, writing nothing, if the sizes differ, if the image has no bytes for the variable, or if a
/// relocation would overwrite part of it at load.
pub fn write_global(image: &mut [u8], global: &Global, value: &[u8]) -> bool {
    let Some(start) = global.image_offset else { return false };
    let range = start..start.saturating_add(global.size);
    let lasts = value.len() == global.size
        && range.end <= image.len()
        && matches!(is_relocated(image, range.clone()), Ok(false));
    if lasts {
        image[range].copy_from_slice(value);
    }
    lasts
}

fn is_relocated(image: &[u8], range: Range<usize>) -> Result<bool, Error> {
    let (elf, start) = match Image::parse(image)?.0 {
        Content::Elf(elf) => (elf, 0),
        Content::FatBinary(binary) => match binary.member_at(range.start) {
            Some(member) => (Elf::parse(member.bytes)?, member.offset),
            None => return Ok(true),
        },
        _ => return Ok(true),
    };
    Ok(elf.relocations()?.touch(range.start - start..range.end - start))
}

/// The first bytes of the initial value of a variable of `size` bytes. The rest are zeros.
///
/// Where the loader will put an address, it gives the placeholder that the image has.
pub fn read_variable(image: &[u8], name: &[u8], size: usize) -> Result<Vec<u8>, Error> {
    let listing = Listing::of(image)?;
    let value = find(&listing, name, size)?.ok_or_else(|| Error::NoVariable(text(name)))?;
    if value.storage == Storage::Unknown {
        let why = "has a PTX initializer that only the driver can evaluate; read it after loading";
        return Err(Error::OutOfReach { name: text(name), why });
    }
    Ok(value.bytes.into_owned())
}

/// Sets the initial value of a variable, or fails and changes nothing.
///
/// In a fat binary it does so for every member, since any of them may be the one that is loaded.
pub fn write_variable(image: &mut [u8], name: &[u8], value: &[u8]) -> Result<(), Error> {
    let place = |code| place_of(image, code, name, value.len());
    let places: Vec<usize> = match Image::parse(image)?.0 {
        Content::FatBinary(binary) => {
            let places = binary.members.iter().map(|member| place(member.code()?));
            places.filter_map(Result::transpose).collect::<Result<_, _>>()?
        }
        _ => Vec::from_iter(place(Cow::Borrowed(image))?),
    };
    if places.is_empty() {
        return Err(Error::NoVariable(text(name)));
    }
    places.into_iter().for_each(|start| image[start..][..value.len()].copy_from_slice(value));
    Ok(())
}

/// Where in `image` its part `code` has the variable, if it has one of that name.
fn place_of(image: &[u8], code: Cow<[u8]>, name: &[u8], size: usize) -> Result<Option<usize>, Error> {
    let listing = Listing::of_code(code)?;
    let Some(value) = find(&listing, name, size)? else { return Ok(None) };
    let why = match value.storage {
        Storage::Plain => return Ok(Some(offset_in(image, &value.bytes))),
        Storage::Relocated => "holds an address that the loader fills in; write it after loading",
        Storage::Zero => "starts as zeros and has no bytes in the image; write it after loading",
        Storage::Encoded | Storage::Unknown => "is in PTX text or compressed code; write it after loading",
    };
    Err(Error::OutOfReach { name: text(name), why })
}

fn find<'a>(listing: &'a Listing, name: &[u8], given: usize) -> Result<Option<InitialValue<'a>>, Error> {
    match listing.variables().find(|(other, ..)| *other == name) {
        Some((_, size, _)) if size != given => Err(Error::WrongSize { name: text(name), size, given }),
        found => Ok(found.map(|(.., value)| value)),
    }
}

fn text(name: &[u8]) -> String {
    String::from_utf8_lossy(name).into_owned()
}
