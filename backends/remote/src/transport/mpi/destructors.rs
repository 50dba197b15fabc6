//! Keeps MPI's libraries alive while the program's destructors may still offload.
//!
//! The loader does not know that we depend on what we have opened, and may destroy UCX, say, before our own destructor
//! has finalised MPI. It offers no way to tell it. So from the start of `exit` until then, those libraries' lists of
//! destructors are given a length of zero. Any that the loader passes meanwhile end as they would with `_exit`.

use std::ffi::{c_int, c_void};
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::slice;

use object::elf::DT_FINI_ARRAYSZ;
use offload_process::sync::Mutex;

/// Where a library's dynamic section has the length of that list, and the length.
type Length = (usize, usize);

static OF_MPI: Mutex<Vec<Length>> = Mutex::new(Vec::new());

/// Applies to the libraries that `start` loads.
pub fn hold_back_at_exit<T>(start: impl FnOnce() -> T) -> T {
    extern "C" fn hold_back() {
        let loaded = lengths();
        let mut of_mpi = OF_MPI.lock();
        of_mpi.retain(|length| loaded.contains(length));
        of_mpi.iter().for_each(|&(place, _)| write(place, 0));
    }
    let before = lengths();
    let outcome = start();
    let loaded: Vec<_> = lengths().into_iter().filter(|length| !before.contains(length)).collect();
    *OF_MPI.lock() = loaded;
    // SAFETY: the handler stays mapped, because the library is never unloaded.
    unsafe { libc::atexit(hold_back) };
    outcome
}

/// Call it from a destructor, before MPI unloads anything.
pub fn release() {
    let loaded = lengths();
    let of_mpi = std::mem::take(&mut *OF_MPI.lock());
    let held = of_mpi.into_iter().filter(|&(place, _)| loaded.contains(&(place, 0)));
    held.for_each(|(place, length)| write(place, length));
}

/// The page is read-only. If this is refused, the loader's own order may still do.
fn write(place: usize, length: usize) {
    let memory = File::options().write(true).open("/proc/self/mem");
    let _ = memory.and_then(|memory| memory.write_all_at(&length.to_ne_bytes(), place as u64));
}

fn lengths() -> Vec<Length> {
    unsafe extern "C" fn note(library: *mut libc::dl_phdr_info, _: usize, found: *mut c_void) -> c_int {
        // SAFETY: the loader describes a mapped library, whose dynamic segment holds pairs of words.
        unsafe {
            let (library, found) = (&*library, &mut *found.cast::<Vec<Length>>());
            let segments = slice::from_raw_parts(library.dlpi_phdr, library.dlpi_phnum.into());
            for segment in segments.iter().filter(|segment| segment.p_type == libc::PT_DYNAMIC) {
                let start = library.dlpi_addr.wrapping_add(segment.p_vaddr) as *const [usize; 2];
                let entries =
                    slice::from_raw_parts(start, segment.p_memsz as usize / size_of::<[usize; 2]>());
                let entry = entries.iter().find(|[tag, _]| *tag == DT_FINI_ARRAYSZ.0 as usize);
                found.extend(entry.map(|[_, length]| (std::ptr::from_ref(length).addr(), *length)));
            }
        }
        0
    }
    let mut found = Vec::<Length>::new();
    // SAFETY: the callback gets the vector that it expects.
    unsafe { libc::dl_iterate_phdr(Some(note), (&raw mut found).cast()) };
    found
}
