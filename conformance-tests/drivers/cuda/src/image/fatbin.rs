//! Fat binaries: cubins and PTX for several architectures, each perhaps compressed.

use std::io::Read;

use super::{Image, Result, cubin, field, read_text, runs_on};
use crate::status::{INVALID_IMAGE, NO_BINARY_FOR_GPU};

pub const MAGIC: &[u8] = &0xba55_ed50_u32.to_le_bytes();
/// What a host object puts in front of one.
pub const WRAPPER_MAGIC: &[u8] = &0x4662_43b1_u32.to_le_bytes();
pub const HEADER: usize = 16;

pub fn size(header: &[u8]) -> Option<usize> {
    field(header, 8, 8)?.checked_add(HEADER).filter(|size| *size < 1 << 32)
}

struct Entry<'a> {
    is_cubin: bool,
    architecture: u32,
    header: &'a [u8],
    payload: &'a [u8],
}

pub fn parse(bytes: &[u8], capability: u32) -> Result<Image> {
    let fits = |entry: &Entry| match entry.is_cubin {
        true => runs_on(entry.architecture, capability),
        false => entry.architecture <= capability,
    };
    let entries = entries(&bytes[HEADER..]).ok_or(INVALID_IMAGE)?.into_iter().filter(fits);
    let best = entries.max_by_key(|entry| (entry.is_cubin, entry.architecture)).ok_or(NO_BINARY_FOR_GPU)?;
    let contents = best.contents().ok_or(INVALID_IMAGE)?;
    match best.is_cubin {
        true => cubin::parse(&contents, capability),
        false => read_text(String::from_utf8_lossy(&contents).trim_end_matches('\0'), capability),
    }
}

fn entries(mut rest: &[u8]) -> Option<Vec<Entry<'_>>> {
    const CUBIN: usize = 2;
    let mut entries = Vec::new();
    while !rest.is_empty() {
        let (header, tail) = rest.split_at_checked(field(rest, 4, 4)?)?;
        let payload;
        (payload, rest) = tail.split_at_checked(field(header, 8, 8)?)?;
        let architecture = field(header, 28, 4)? as u32;
        entries.push(Entry { is_cubin: field(header, 0, 2)? == CUBIN, architecture, header, payload });
    }
    Some(entries)
}

impl Entry<'_> {
    fn contents(&self) -> Option<Vec<u8>> {
        const LZ4: usize = 0x2000;
        const ZSTD: usize = 0x8000;
        let packed = || self.payload.get(..field(self.header, 16, 4)?);
        match field(self.header, 40, 8)? & (LZ4 | ZSTD) {
            0 => Some(self.payload.to_vec()),
            LZ4 => lz4_flex::decompress(packed()?, field(self.header, 56, 4)?).ok(),
            _ => {
                let mut contents = Vec::new();
                ruzstd::decoding::StreamingDecoder::new(packed()?).ok()?.read_to_end(&mut contents).ok()?;
                Some(contents)
            }
        }
    }
}
