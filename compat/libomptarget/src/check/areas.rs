//! What part of the program's memory an address lies in: a stack, the heap or a variable.

use std::ops::Range;

use offload_names::readable;
use offload_process::maps::{Mapping, Maps};
use offload_source::{Module, Sources};

/// A stretch of the host's memory.
pub struct Area {
    pub addresses: Range<usize>,
    /// Such as "the stack".
    pub title: String,
    pub is_virtual_table: bool,
}

/// Whether an address is in static data or on a stack, rather than from an allocator. In doubt, it may be.
pub fn may_hold_a_variable(address: usize) -> bool {
    // SAFETY: with 0, it only tells where the heap ends.
    let is_above_the_heap = address >= unsafe { libc::sbrk(0) }.addr();
    let is_stack = || {
        let maps = Maps::read();
        let Some(own) = maps.iter().find(|it| it.addresses.contains(&address)) else { return true };
        // A thread's stack starts where its guard ends.
        own.name == b"[stack]"
            || maps.iter().any(|it| !it.is_accessible && it.addresses.end == own.addresses.start)
    };
    Module::at(address).is_some() || (is_above_the_heap && is_stack())
}

pub fn area_at(address: usize) -> Option<Area> {
    let maps = Maps::read();
    let Mapping { addresses, name, .. } = maps.iter().find(|it| it.addresses.contains(&address))?;
    let title = match name {
        b"[stack]" => "the stack",
        b"[heap]" => "the heap",
        [b'/', ..] => "a file's code or data",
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
