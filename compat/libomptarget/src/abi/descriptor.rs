//! What a library registers: its device images, and a table of its kernels and variables.

use std::borrow::Cow;
use std::ffi::{CStr, c_char};
use std::ops::Range;

use crate::library::{GlobalEntry, IndirectEntry, KernelEntry, Library};

/// Of the flags of a `requires` directive, `unified_shared_memory`.
pub const REQUIRES_SHARED_MEMORY: u64 = 0x8;

/// The entry is the pointer to a variable of a `link` clause.
pub const LINK: u32 = 0x1;
/// The entry is a function that kernels may call by its host address. It names the device's pointer to that function.
pub const INDIRECT_FUNCTION: u32 = 0x8;
/// The entry's `data` holds the flags of a `requires` directive.
pub const REQUIRES: u32 = 0x10;
/// The entry is a table of virtual functions.
pub const VTABLE: u32 = 0x20;

/// What an executable or library registers.
#[repr(C)]
struct RawDescriptor {
    image_count: i32,
    images: *const RawImage,
    /// The start and the end of its table of entries.
    entries: [*const u8; 2],
}

/// Its code for one kind of device.
#[repr(C)]
struct RawImage {
    /// The start and the end of the image.
    bytes: [*const u8; 2],
    /// Not read.
    _entries: [*const u8; 2],
}

/// An entry up to clang 19.
#[derive(Clone, Copy)]
#[repr(C)]
struct ShortEntry {
    address: usize,
    name: *const c_char,
    size: usize,
    flags: u32,
    data: u32,
}

/// A kernel or variable, as clang lists them from release 20 on.
#[derive(Clone, Copy)]
#[repr(C)]
struct Entry {
    zero: u64,
    /// 1. Others are skipped.
    version: u16,
    /// 1 for OpenMP. Others are skipped.
    language: u16,
    flags: u32,
    /// The host's variable, or for a kernel any unique address, which is its key.
    address: usize,
    /// The symbol in the images.
    name: *const c_char,
    /// 0 for a kernel.
    size: usize,
    data: u64,
    _auxiliary: usize,
}

impl Entry {
    const OPENMP: u16 = 1;
}

impl From<ShortEntry> for Entry {
    fn from(ShortEntry { address, name, size, flags, data }: ShortEntry) -> Self {
        Self {
            zero: 0,
            version: 1,
            language: Self::OPENMP,
            flags,
            address,
            name,
            size,
            data: data.into(),
            _auxiliary: 0,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Descriptor(*const RawDescriptor);

// SAFETY: it points to constant data.
unsafe impl Send for Descriptor {}

impl Descriptor {
    pub const NONE: Self = Self(std::ptr::null());

    pub fn address(self) -> usize {
        self.0.addr()
    }

    /// # Safety
    /// The descriptor is null or a compiler's, and its library is loaded for as long as the images are used.
    pub unsafe fn images(self) -> impl Iterator<Item = &'static [u8]> {
        // SAFETY: as promised.
        unsafe { self.0.as_ref() }.into_iter().flat_map(|raw| {
            // SAFETY: as promised.
            (0..raw.image_count.max(0) as usize)
                .map(|index| unsafe { bytes_between((*raw.images.add(index)).bytes) })
        })
    }

    /// Borrows the images if they are `permanent`, and copies them otherwise.
    ///
    /// # Safety
    /// The descriptor is null or a compiler's, and its library is loaded.
    pub unsafe fn decode(self, permanent: bool) -> Library {
        let mut library = Library::default();
        // SAFETY: as promised, for each part of the descriptor.
        unsafe {
            let Some(raw) = self.0.as_ref() else { return library };
            for bytes in self.images() {
                library.images.push(if permanent {
                    Cow::Borrowed(bytes)
                } else {
                    Cow::Owned(bytes.to_vec())
                });
            }
            for entry in entries(bytes_between(raw.entries)) {
                add_entry(&mut library, &entry);
            }
        }
        library
    }
}

/// # Safety
/// The two pointers are null, or delimit bytes that stay readable.
unsafe fn bytes_between([start, end]: [*const u8; 2]) -> &'static [u8] {
    let length = Range { start: start.addr(), end: end.addr() }.len();
    // SAFETY: as promised.
    if length == 0 { &[] } else { unsafe { std::slice::from_raw_parts(start, length) } }
}

/// The table does not say which layout it has, but only the long one starts every record with 0.
///
/// Short entries that fill whole long records have a name's address where the fourth of those would start.
fn entries(table: &[u8]) -> Vec<Entry> {
    fn records<T: Copy>(table: &[u8]) -> impl Iterator<Item = T> {
        // SAFETY: each chunk has a record's size, and any bytes make a valid record.
        table
            .chunks_exact(size_of::<T>())
            .map(|record| unsafe { record.as_ptr().cast::<T>().read_unaligned() })
    }
    let long = || records::<Entry>(table);
    let all_start =
        |word| table.len().is_multiple_of(size_of::<Entry>()) && long().all(|entry| entry.zero == word);
    if all_start(0) {
        long().filter(|entry| entry.version == 1).collect()
    } else if all_start(u32::MAX.into()) {
        // LLVM 22's `llvm-omp-kernel-replay` fills in neither the version nor the language.
        long().map(|entry| Entry { language: Entry::OPENMP, ..entry }).collect()
    } else {
        records::<ShortEntry>(table).map(Entry::from).collect()
    }
}

/// # Safety
/// The entry is a compiler's, and its library is loaded.
unsafe fn add_entry(library: &mut Library, entry: &Entry) {
    let Entry { address, size, flags, .. } = *entry;
    if entry.language != Entry::OPENMP {
        return;
    }
    if flags & REQUIRES != 0 {
        library.requires_shared_memory |= entry.data & REQUIRES_SHARED_MEMORY != 0;
        return;
    }
    if address == 0 || entry.name.is_null() || address.checked_add(size).is_none() {
        return;
    }
    // SAFETY: as promised.
    let name = unsafe { CStr::from_ptr(entry.name) }.to_owned();
    if flags & (INDIRECT_FUNCTION | VTABLE) != 0 {
        let length = if flags & VTABLE != 0 { size } else { 1 };
        library.indirect.push(IndirectEntry { host: address..address + length, name });
        return;
    }
    if size == 0 {
        library.kernels.push(KernelEntry { key: address, name, signature: Default::default() });
        return;
    }
    let is_reference =
        size == size_of::<usize>() && (flags & LINK != 0 || name.to_bytes().ends_with(b"_decl_tgt_ref_ptr"));
    // SAFETY: the entry names a host variable of one word.
    let refers_to =
        is_reference.then(|| unsafe { std::ptr::with_exposed_provenance::<usize>(address).read_unaligned() });
    library.globals.push(GlobalEntry { address, size, name, refers_to });
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each entry is a version, flags, an address and a size.
    fn decode(entries: &[[usize; 4]]) -> Library {
        let name = c"name".as_ptr().expose_provenance();
        let long = |&[version, flags, address, size]: &[usize; 4]| {
            [0, version | usize::from(Entry::OPENMP) << 16 | flags << 32, address, name, size, 0, 0]
        };
        let table: Vec<_> = entries.iter().flat_map(long).collect();
        let Range { start, end } = table.as_ptr_range();
        let raw =
            RawDescriptor { image_count: 0, images: std::ptr::null(), entries: [start.cast(), end.cast()] };
        // SAFETY: the table and its names are there, and so is any link's word.
        unsafe { Descriptor(&raw).decode(false) }
    }

    #[test]
    fn an_entry_of_another_version_does_not_make_the_table_pass_for_a_short_one() {
        let library = decode(&[[1, 0, 16, 0], [2, 0, 32, 4], [1, 0, 48, 0], [1, 0, 64, 0]]);
        assert_eq!(Vec::from_iter(library.kernels.iter().map(|it| it.key)), [16, 48, 64]);
        assert!(library.globals.is_empty());
    }

    #[test]
    fn an_entry_that_passes_the_end_of_memory_is_skipped() {
        let library = decode(&[[1, VTABLE as usize, 16, usize::MAX], [1, 0, 16, usize::MAX], [1, 0, 16, 4]]);
        assert_eq!((library.indirect.len(), library.globals.len()), (0, 1));
    }

    #[test]
    fn a_link_is_read_from_any_address() {
        #[repr(C, align(8))]
        struct Odd(u8, [u8; 8]);
        let link = Odd(0, 0x1234_usize.to_ne_bytes());
        let library = decode(&[[1, LINK as usize, link.1.as_ptr().expose_provenance(), 8]]);
        assert_eq!(library.globals[0].refers_to, Some(0x1234));
    }
}
