//! Questions for the dynamic loader.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ops::Range;
use std::ptr::{with_exposed_provenance, with_exposed_provenance_mut};
use std::sync::atomic::{AtomicUsize, Ordering};

use object::elf;

/// An executable or shared library in this process.
#[derive(Clone)]
pub struct Object {
    pub addresses: Range<usize>,
    pub is_executable: bool,
    /// What the loader added to the file's addresses.
    bias: usize,
    /// These last only while it is loaded.
    segments: &'static [libc::Elf64_Phdr],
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
        search.found =
            addresses.filter(|addresses| addresses.contains(&search.address)).map(|addresses| Object {
                addresses,
                is_executable: search.visited == 0,
                bias: object.dlpi_addr as usize,
                segments,
            });
        search.visited += 1;
        search.found.is_some().into()
    }

    let mut search = Search { address, visited: 0, found: None };
    // SAFETY: the callback gets the data that it expects.
    unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut search).cast()) };
    search.found
}

/// Makes the object at `address` call `function` for its import `name`. Returns whether it now does.
///
/// # Safety
/// The object stays loaded, and the function can stand in for the import.
pub unsafe fn rebind(address: usize, name: &CStr, function: *const ()) -> bool {
    let Some(object) = object_at(address) else { return false };
    // SAFETY: as promised. A slot is an aligned word, and its page gets back the protection that it had.
    unsafe {
        let Some(slot) = object.slot_of(name) else { return false };
        let page_size = libc::sysconf(libc::_SC_PAGESIZE) as usize;
        let page_of = |address: usize| address & !(page_size - 1);
        let sealed = object.segment(libc::PT_GNU_RELRO).unwrap_or_default();
        let is_sealed = (page_of(sealed.start)..page_of(sealed.end)).contains(&slot);
        let protect =
            |access| libc::mprotect(with_exposed_provenance_mut(page_of(slot)), page_size, access) == 0;
        if is_sealed && !protect(libc::PROT_READ | libc::PROT_WRITE) {
            return false;
        }
        AtomicUsize::from_ptr(with_exposed_provenance_mut(slot))
            .store(function.expose_provenance(), Ordering::Release);
        if is_sealed {
            protect(libc::PROT_READ);
        }
    }
    true
}

impl Object {
    /// # Safety
    /// The object is still loaded.
    unsafe fn segment(&self, kind: u32) -> Option<Range<usize>> {
        let segment = self.segments.iter().find(|segment| segment.p_type == kind)?;
        let start = self.bias.wrapping_add(segment.p_vaddr as usize);
        Some(start..start + segment.p_memsz as usize)
    }

    /// Where the loader puts the address of an imported function.
    ///
    /// # Safety
    /// The object is still loaded.
    unsafe fn slot_of(&self, name: &CStr) -> Option<usize> {
        unsafe fn table<'a, T>(start: usize, bytes: usize) -> &'a [T] {
            // SAFETY: the caller's table.
            unsafe { std::slice::from_raw_parts(with_exposed_provenance(start), bytes / size_of::<T>()) }
        }
        // SAFETY: the loader has followed the same tables.
        unsafe {
            let dynamic = self.segment(libc::PT_DYNAMIC)?;
            let entries = table::<[usize; 2]>(dynamic.start, dynamic.len());
            let value = |tag: elf::DynamicTag| {
                entries.iter().find(|entry| entry[0] == tag.0 as usize).map(|entry| entry[1])
            };
            // The loader adds the bias in place, unless the segment is read-only.
            let place =
                |tag| value(tag).map(|at| if self.addresses.contains(&at) { at } else { at + self.bias });
            let symbols = with_exposed_provenance::<libc::Elf64_Sym>(place(elf::DT_SYMTAB)?);
            let names = with_exposed_provenance::<c_char>(place(elf::DT_STRTAB)?);
            let name_of = |symbol| CStr::from_ptr(names.add((*symbols.add(symbol)).st_name as usize));
            [(elf::DT_JMPREL, elf::DT_PLTRELSZ), (elf::DT_RELA, elf::DT_RELASZ)]
                .into_iter()
                .filter_map(|(start, bytes)| Some(table::<[usize; 3]>(place(start)?, value(bytes)?)))
                .flatten()
                .find(|[_, info, _]| name_of(info >> 32) == name)
                .map(|[offset, ..]| self.bias + offset)
        }
    }
}
