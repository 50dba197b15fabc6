//! Keeps MPI's libraries alive while the program's destructors may still offload.
//!
//! The loader does not know that we depend on what we have opened, and may destroy UCX, say, before our own destructor
//! has finalised MPI. It offers no way to tell it. So from the start of `exit` until then, those libraries' lists of
//! destructors are given a length of zero. Any that the loader passes meanwhile end as they would with `_exit`.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::{ptr, slice};

use object::elf::DT_FINI_ARRAYSZ;
use offload_process::loaded;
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
    loaded::all(|library| {
        let dynamic = library.segments(libc::PT_DYNAMIC).next()?;
        let (first, count) =
            (ptr::with_exposed_provenance(dynamic.start), dynamic.len() / size_of::<[usize; 2]>());
        // SAFETY: the library is mapped, and its dynamic segment holds pairs of words.
        let entries: &[[usize; 2]] = unsafe { slice::from_raw_parts(first, count) };
        let [_, length] = entries.iter().find(|[tag, _]| *tag == DT_FINI_ARRAYSZ.0 as usize)?;
        Some((ptr::from_ref(length).addr(), *length))
    })
}
