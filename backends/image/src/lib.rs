//! Reads device images without loading them.

pub mod amd;
mod architecture;
mod container;
mod elf;
mod error;
mod image;
mod isolate;
mod layout;
mod listing;
pub mod nvidia;
mod portable;
mod relocations;
mod sections;
mod symbols;
mod variables;

pub use architecture::Architecture;
pub use container::find_images;
pub use elf::{Elf, Symbol, SymbolKind};
pub use error::Error;
pub use image::{Format, Image, Vendor};
pub use listing::{InitialValue, Listing, Storage};
pub use portable::PortableKernel;
pub use symbols::{Global, Kernel, Parameter, Symbols};
pub use variables::{read_variable, write_global, write_variable};

/// Names a format that is not ELF, for the person who passed it by mistake.
fn other_format(bytes: &[u8]) -> &'static str {
    match (Format::of(bytes), bytes) {
        (Some(format), _) => format.description(),
        _ if bytes.starts_with(container::MAGIC) => "an offload container",
        (_, [b'!', b'<', b'a', b'r', b'c', b'h', ..]) => "a static archive",
        _ => "in an unknown format",
    }
}

/// The bytes that a header claims for `part`, if they are all there.
fn part<'a>(bytes: &'a [u8], part: &'static str, offset: u64, length: u64) -> Result<&'a [u8], Error> {
    let needed = offset.saturating_add(length);
    bytes.get(offset as usize..needed as usize).ok_or(Error::Truncated { part, needed, size: bytes.len() })
}

/// The record at `offset`, which needs no alignment.
fn record<'a, T: object::Pod>(bytes: &'a [u8], name: &'static str, offset: u64) -> Result<&'a T, Error> {
    let bytes = part(bytes, name, offset, size_of::<T>() as u64)?;
    Ok(object::from_bytes(bytes).map_err(|()| Error::Damaged("a header is misaligned"))?.0)
}

/// Where `inner`, a part of `outer`, starts in it.
fn offset_in(outer: &[u8], inner: &[u8]) -> usize {
    inner.as_ptr().addr() - outer.as_ptr().addr()
}
