//! The initial values of an image's variables.

use std::ops::Range;

use crate::image::Content;
use crate::{Error, Global, Image};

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
    match Image::parse(image)?.0 {
        Content::Elf(elf) => elf.relocates(range),
        Content::FatBinary(binary) => match binary.member_at(range.start) {
            Some(member) => crate::Elf::parse(member.bytes)?
                .relocates(range.start - member.offset..range.end - member.offset),
            None => Ok(true),
        },
        _ => Ok(true),
    }
}
