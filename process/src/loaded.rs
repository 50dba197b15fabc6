//! The executable and the shared libraries of this process, as the dynamic loader lists them.
//!
//! Listing them does not take the lock that `dlopen` holds while constructors run.

use std::ffi::{CStr, c_int, c_void};
use std::ops::Range;

/// It stays loaded for as long as it is lent.
#[derive(Clone, Copy)]
pub struct Object<'a>(&'a libc::dl_phdr_info);

/// Goes through the objects, the executable first, until `answer` gives one. It must not load or unload any.
pub fn search<T>(mut answer: impl FnMut(Object<'_>) -> Option<T>) -> Option<T> {
    type Visit<'a> = &'a mut dyn FnMut(Object<'_>) -> bool;

    extern "C" fn step(object: *mut libc::dl_phdr_info, _: usize, visit: *mut c_void) -> c_int {
        // SAFETY: only the loader calls this, with a valid description and the closure below.
        unsafe { (*visit.cast::<Visit<'_>>())(Object(&*object)) }.into()
    }

    let mut found = None;
    let mut visit: Visit<'_> = &mut |object| {
        found = answer(object);
        found.is_some()
    };
    // SAFETY: `step` gets the closure that it expects, which outlives the call.
    unsafe { libc::dl_iterate_phdr(Some(step), (&raw mut visit).cast()) };
    found
}

/// Collects what `describe` says of each object. It must not load or unload any.
pub fn all<I: IntoIterator>(mut describe: impl FnMut(Object<'_>) -> I) -> Vec<I::Item> {
    let mut found = Vec::new();
    search(|object| {
        found.extend(describe(object));
        None::<()>
    });
    found
}

/// How many objects have ever been loaded.
pub fn loads() -> u64 {
    search(|object| Some(object.0.dlpi_adds)).unwrap_or(0)
}

/// How many have been unloaded.
pub fn unloads() -> u64 {
    search(|object| Some(object.0.dlpi_subs)).unwrap_or(0)
}

impl<'a> Object<'a> {
    /// The path that it was opened by, which may be relative. The executable's is empty.
    pub fn name(self) -> &'a CStr {
        // SAFETY: the loader keeps that C string while the object is loaded.
        unsafe { CStr::from_ptr(self.0.dlpi_name) }
    }

    pub fn is_executable(self) -> bool {
        self.name().is_empty()
    }

    /// What the loader added to the file's addresses.
    pub fn bias(self) -> usize {
        self.0.dlpi_addr as usize
    }

    fn headers(self, kind: u32) -> impl Iterator<Item = &'a libc::Elf64_Phdr> {
        // SAFETY: the description gives the table's length, and the loader keeps it while the object is loaded.
        let table = unsafe { std::slice::from_raw_parts(self.0.dlpi_phdr, self.0.dlpi_phnum.into()) };
        table.iter().filter(move |segment| segment.p_type == kind)
    }

    /// This thread's copy of those of its thread-locals that do not start as zero.
    pub fn thread_data(self) -> Option<*mut [u8]> {
        let (start, segment) = (self.0.dlpi_tls_data, self.headers(libc::PT_TLS).next()?);
        (!start.is_null())
            .then(|| std::ptr::slice_from_raw_parts_mut(start.cast(), segment.p_filesz as usize))
    }

    /// The addresses of its segments of one `PT_*` kind.
    pub fn segments(self, kind: u32) -> impl Iterator<Item = Range<usize>> + 'a {
        self.headers(kind).map(move |segment| {
            let start = self.bias().wrapping_add(segment.p_vaddr as usize);
            start..start + segment.p_memsz as usize
        })
    }

    /// From the start of its lowest loaded segment to the end of its highest.
    pub fn addresses(self) -> Range<usize> {
        let loaded = self.segments(libc::PT_LOAD);
        loaded.reduce(|all, next| all.start.min(next.start)..all.end.max(next.end)).unwrap_or_default()
    }
}
