//! Finds the images that a compiler has packed into a file.

use object::read::elf::SectionHeader;
use object::{LittleEndian as LE, Pod, U32, U64};

use crate::image::Content;
use crate::nvidia::FatBinary;
use crate::{Elf, Error, Image, Vendor, part, record};

/// Starts LLVM's offload container.
pub(crate) const MAGIC: &[u8] = &[0x10, 0xff, 0x10, 0xad];
/// In version 2, marks an entry that has strings but no image.
const METADATA_ONLY: u32 = 1;

#[derive(Clone, Copy)]
#[repr(C)]
struct Header {
    magic: [u8; 4],
    version: U32<LE>,
    size: U64<LE>,
    entries_offset: U64<LE>,
    /// In version 1, which always has one entry, that entry's size.
    entry_count: U64<LE>,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Entry {
    /// Not to be trusted: a linked cubin is labelled as an object.
    kinds: [u8; 4],
    flags: U32<LE>,
    strings: [u8; 16],
    image_offset: U64<LE>,
    image_size: U64<LE>,
}

// SAFETY: it is `repr(C)` and made of byte arrays, so it has no padding and no invalid value.
unsafe impl Pod for Header {}
// SAFETY: as above.
unsafe impl Pod for Entry {}

/// The bare images in a program, a library, an object file or an offload container, in the file's order.
///
/// A bare image is its own only image. So is a shared library with none inside, since a CPU device could load it.
pub fn find_images(file: &[u8]) -> Result<Vec<&[u8]>, Error> {
    if file.starts_with(MAGIC) {
        return in_sequence(file, container);
    }
    let image = Image::parse(file).map_err(|error| match error {
        Error::Empty => Error::NotAProgram("empty"),
        Error::NotAnImage(what) => Error::NotAProgram(what),
        other => other,
    })?;
    match image.0 {
        Content::Elf(elf) if elf.vendor() == Vendor::Cpu => {
            let embedded = embedded(&elf)?;
            Ok(if embedded.is_empty() && elf.is_shared_object() { vec![file] } else { embedded })
        }
        _ => Ok(vec![file]),
    }
}

fn embedded<'a>(elf: &Elf<'a>) -> Result<Vec<&'a [u8]>, Error> {
    let mut images = Vec::new();
    for section in elf.sections.iter() {
        let unpack = match elf.section_name(section)? {
            name if name.starts_with(b".llvm.offloading") => container,
            b".nv_fatbin" | b"__nv_relfatbin" => fat_binary,
            _ => continue,
        };
        images.extend(in_sequence(section.data(LE, elf.bytes)?, unpack)?);
    }
    Ok(images)
}

/// Adds the images of the package at the start of some bytes, and gives its size.
type Unpack = for<'a> fn(&'a [u8], &mut Vec<&'a [u8]>) -> Result<usize, Error>;

/// A linker joins the packages of its inputs, with zeros between them for alignment.
fn in_sequence(mut rest: &[u8], unpack: Unpack) -> Result<Vec<&[u8]>, Error> {
    let mut images = Vec::new();
    while let Some(start) = rest.iter().position(|&byte| byte != 0) {
        let size = unpack(&rest[start..], &mut images)?;
        rest = &rest[start + size..];
    }
    Ok(images)
}

fn container<'a>(bytes: &'a [u8], images: &mut Vec<&'a [u8]>) -> Result<usize, Error> {
    if !bytes.starts_with(MAGIC) {
        return Err(Error::Damaged("something else lies among its offload containers"));
    }
    let header: &Header = record(bytes, "container header", 0)?;
    let bytes = part(bytes, "container", 0, header.size.get(LE).max(size_of::<Header>() as u64))?;
    let (count, without_image) = match header.version.get(LE) {
        1 => (1, 0),
        2 => (header.entry_count.get(LE), METADATA_ONLY),
        other => return Err(Error::ContainerVersion(other)),
    };
    for index in 0..count {
        let offset = header.entries_offset.get(LE).saturating_add(index * size_of::<Entry>() as u64);
        let entry: &Entry = record(bytes, "container entry", offset)?;
        if entry.flags.get(LE) & without_image == 0 {
            images.push(part(bytes, "code", entry.image_offset.get(LE), entry.image_size.get(LE))?);
        }
    }
    Ok(bytes.len())
}

fn fat_binary<'a>(bytes: &'a [u8], images: &mut Vec<&'a [u8]>) -> Result<usize, Error> {
    let Content::FatBinary(FatBinary { bytes, .. }) = Image::parse(bytes)?.0 else {
        return Err(Error::Damaged("something else lies among its fat binaries"));
    };
    images.push(bytes);
    Ok(bytes.len())
}
