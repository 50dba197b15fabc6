//! The program's own memory. It may be freed or inaccessible while it is mapped, so the system reads it for us.

use std::ops::Range;

use offload_source::{Module, Sources, readable};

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

/// A line of `/proc/self/maps`.
struct Mapping {
    addresses: Range<usize>,
    name: String,
    /// It starts where inaccessible memory ends, as a thread's stack does.
    follows_a_guard: bool,
}

fn mapping_at(address: usize) -> Option<Mapping> {
    let (maps, mut guard_end) = (std::fs::read("/proc/self/maps").ok()?, None);
    String::from_utf8_lossy(&maps).lines().find_map(|line| {
        let mut words = line.split_whitespace();
        let ((start, end), rights) = (words.next()?.split_once('-')?, words.next()?);
        let addresses = usize::from_str_radix(start, 16).ok()?..usize::from_str_radix(end, 16).ok()?;
        let follows_a_guard = guard_end == Some(addresses.start);
        guard_end = rights.starts_with("---").then_some(addresses.end);
        let name = words.nth(3).unwrap_or_default();
        addresses.contains(&address).then(|| Mapping { addresses, name: name.into(), follows_a_guard })
    })
}

/// Whether an address is in static data or on a stack, rather than from an allocator. In doubt, it may be.
pub fn may_hold_a_variable(address: usize) -> bool {
    // SAFETY: with 0, it only tells where the heap ends.
    let is_above_the_heap = address >= unsafe { libc::sbrk(0) }.addr();
    let is_stack = || mapping_at(address).is_none_or(|it| it.follows_a_guard || it.name == "[stack]");
    Module::at(address).is_some() || (is_above_the_heap && is_stack())
}

pub fn area_at(address: usize) -> Option<Area> {
    let Mapping { addresses, name, .. } = mapping_at(address)?;
    let title = match &*name {
        "[stack]" => "the stack",
        "[heap]" => "the heap",
        path if path.starts_with('/') => "a file's code or data",
        _ => "a large allocation or a thread's stack",
    };
    let mut sources = Sources::default();
    let symbol = sources.static_at(address);
    Some(Area {
        addresses,
        title: symbol.map_or(title.into(), |name| format!("`{}`", readable(name))),
        is_virtual_table: symbol.is_some_and(|name| name.starts_with("_ZTV")),
    })
}
