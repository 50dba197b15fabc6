//! The program's own memory. It may be freed or inaccessible while it is mapped, so the system reads it for us.

use std::ops::Range;

use offload_source::Sources;

use super::drift::readable;

/// No copy is kept of more than this.
const LARGEST: usize = 1 << 30;
const PIECE: usize = 1 << 16;

pub fn read_into(address: usize, bytes: &mut [u8]) -> Option<()> {
    let span = |start: usize| libc::iovec {
        iov_base: std::ptr::with_exposed_provenance_mut(start),
        iov_len: bytes.len(),
    };
    let (from, length) = (span(address), bytes.len());
    let to = libc::iovec { iov_base: bytes.as_mut_ptr().cast(), iov_len: length };
    // SAFETY: the destination is the slice, and the system checks the source.
    let count = unsafe { libc::process_vm_readv(libc::gettid(), &to, 1, &from, 1, 0) };
    (count as usize == length).then_some(())
}

pub fn read(address: usize, size: usize) -> Option<Vec<u8>> {
    let mut bytes = (size <= LARGEST).then(|| vec![0; size])?;
    read_into(address, &mut bytes).map(|()| bytes)
}

/// Brings a copy of the bytes at `address` up to date. Gives the offset of the first that had changed.
pub fn update(address: usize, known: &mut [u8]) -> Option<usize> {
    let (mut buffer, mut first) = (vec![0; known.len().min(PIECE)], None);
    for (index, known) in known.chunks_mut(PIECE).enumerate() {
        let (offset, now) = (index * PIECE, &mut buffer[..known.len()]);
        if read_into(address + offset, now).is_some() && now != known {
            first = first
                .or_else(|| Some(offset + now.iter().zip(&*known).position(|(now, known)| now != known)?));
            known.copy_from_slice(now);
        }
    }
    first
}

/// A stretch of the host's memory.
pub struct Area {
    pub addresses: Range<usize>,
    /// Such as "the stack".
    pub title: String,
    pub is_virtual_table: bool,
}

pub fn area_at(address: usize) -> Option<Area> {
    let maps = std::fs::read("/proc/self/maps").ok()?;
    let area = |line: &str| {
        let (start, end) = line.split(' ').next()?.split_once('-')?;
        let addresses = usize::from_str_radix(start, 16).ok()?..usize::from_str_radix(end, 16).ok()?;
        let title = match line.split_whitespace().nth(5) {
            Some("[stack]") => "the stack",
            Some("[heap]") => "the heap",
            Some(path) if path.starts_with('/') => "a file's code or data",
            _ => "a large allocation or a thread's stack",
        };
        addresses.contains(&address).then_some((addresses, title))
    };
    let (addresses, title) = String::from_utf8_lossy(&maps).lines().find_map(area)?;
    let mut sources = Sources::default();
    let symbol = sources.static_at(address);
    Some(Area {
        addresses,
        title: symbol.map_or(title.into(), |name| format!("`{}`", readable(name))),
        is_virtual_table: symbol.is_some_and(|name| name.starts_with("_ZTV")),
    })
}
