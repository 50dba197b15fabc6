//! Questions for the dynamic loader.

use std::ffi::{CStr, c_char};
use std::ops::Range;
use std::ptr::{with_exposed_provenance, with_exposed_provenance_mut};
use std::sync::atomic::{AtomicUsize, Ordering};

use object::elf;
use offload_process::loaded;

/// An executable or shared library in this process.
#[derive(Clone)]
pub struct Object {
    pub addresses: Range<usize>,
    pub is_executable: bool,
    /// What the loader added to the file's addresses.
    bias: usize,
    dynamic: Option<Range<usize>>,
    /// What the loader makes read-only once it has relocated it.
    sealed: Range<usize>,
}

pub fn object_at(address: usize) -> Option<Object> {
    loaded::search(|object| {
        let addresses = Some(object.addresses()).filter(|addresses| addresses.contains(&address))?;
        Some(Object {
            addresses,
            is_executable: object.is_executable(),
            bias: object.bias(),
            dynamic: object.segments(libc::PT_DYNAMIC).next(),
            sealed: object.segments(libc::PT_GNU_RELRO).next().unwrap_or_default(),
        })
    })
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
        let is_sealed = (page_of(object.sealed.start)..page_of(object.sealed.end)).contains(&slot);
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
    /// Where the loader puts the address of an imported function.
    ///
    /// # Safety
    /// The object is still loaded.
    unsafe fn slot_of(&self, name: &CStr) -> Option<usize> {
        /// # Safety
        /// The bytes are such a table, of an object that stays loaded.
        unsafe fn table<'a, T>(start: usize, bytes: usize) -> &'a [T] {
            // SAFETY: as promised.
            unsafe { std::slice::from_raw_parts(with_exposed_provenance(start), bytes / size_of::<T>()) }
        }
        // SAFETY: the loader has followed the same tables.
        unsafe {
            let dynamic = self.dynamic.as_ref()?;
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
