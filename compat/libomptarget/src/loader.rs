//! Questions for the dynamic loader.

use std::ffi::{c_int, c_void};
use std::ops::Range;

/// An executable or shared library in this process.
#[derive(Clone)]
pub struct Object {
    pub addresses: Range<usize>,
    pub is_executable: bool,
}

pub fn object_at(address: usize) -> Option<Object> {
    struct Search {
        address: usize,
        visited: usize,
        found: Option<Object>,
    }

    unsafe extern "C" fn visit(object: *mut libc::dl_phdr_info, _: usize, search: *mut c_void) -> c_int {
        // SAFETY: the loader passes a valid description, and the search below.
        let (object, search) = unsafe { (&*object, &mut *search.cast::<Search>()) };
        // SAFETY: the description gives the array's length.
        let segments = unsafe { std::slice::from_raw_parts(object.dlpi_phdr, object.dlpi_phnum.into()) };
        let loaded = segments.iter().filter(|segment| segment.p_type == libc::PT_LOAD).map(|segment| {
            let start = object.dlpi_addr.wrapping_add(segment.p_vaddr) as usize;
            start..start + segment.p_memsz as usize
        });
        let addresses = loaded.reduce(|all, next| all.start.min(next.start)..all.end.max(next.end));
        // The executable is always listed first.
        search.found = addresses
            .filter(|addresses| addresses.contains(&search.address))
            .map(|addresses| Object { addresses, is_executable: search.visited == 0 });
        search.visited += 1;
        search.found.is_some().into()
    }

    let mut search = Search { address, visited: 0, found: None };
    // SAFETY: the callback gets the data that it expects.
    unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut search).cast()) };
    search.found
}
