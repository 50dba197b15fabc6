//! The shared libraries that a CPU image needs.
//!
//! In the program's own process the loader has them already, often from paths that only the executable names. So the client says
//! where it has each, and a server that sees the same file uses it.

use std::ffi::{CString, OsStr, c_int};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use offload_image::Elf;
use offload_process::loaded;
use offload_process::maps::Maps;

use crate::installation;
use crate::protocol::Library;

/// On a client.
pub fn needed_by(image: &[u8]) -> Vec<Library> {
    let names = Elf::parse(image).map(|elf| elf.needed_libraries()).unwrap_or_default();
    let describe = |name: &[u8]| {
        let path = loaded_file(name)?;
        Some((path.as_os_str().as_bytes().into(), path.metadata().ok()?.len()))
    };
    names.into_iter().map(|name| Library { name: name.into(), file: describe(name) }).collect()
}

/// It does not take the loader's lock, which the caller may be keeping another thread from letting go.
fn loaded_file(name: &[u8]) -> Option<PathBuf> {
    let (path, address) = loaded::search(|object| {
        let path = Path::new(OsStr::from_bytes(object.name().to_bytes()));
        let is_it = path.file_name() == Path::new(OsStr::from_bytes(name)).file_name();
        is_it.then(|| (path.to_owned(), object.addresses().start))
    })?;
    if path.is_absolute() { Some(path) } else { Maps::read().file_at(address).map(Into::into) }
}

/// On a server: the client's file, or else the one in the server's own tree. What is in neither is left to the loader.
///
/// Libraries stay loaded, since their threads may outlive the image.
pub fn provide(Library { name, file }: &Library) {
    /// Global, as in the program, where one library may look for the symbols of another.
    const FLAGS: c_int = libc::RTLD_LAZY | libc::RTLD_NODELETE | libc::RTLD_GLOBAL;
    let open = |path: &[u8]| {
        // SAFETY: the path is a C string, and running the client's code is what a server is for.
        let open = |path: CString| unsafe { libc::dlopen(path.as_ptr(), FLAGS) };
        CString::new(path).is_ok_and(|path| !open(path).is_null())
    };
    if loaded_file(name).is_some() {
        return;
    }
    let clients =
        file.as_ref().filter(|(path, size)| is_trustworthy(Path::new(OsStr::from_bytes(path)), *size));
    let own = || Some(installation::prefix()?.join("lib").join(OsStr::from_bytes(name)));
    let _ = clients.is_some_and(|(path, _)| open(path))
        || own().is_some_and(|path| open(path.as_os_str().as_bytes()))
        || open(name);
}

/// On another machine, a path such as `/tmp/build/libfoo.so` may be a stranger's.
fn is_trustworthy(path: &Path, size: u64) -> bool {
    let user = rustix::process::geteuid().as_raw();
    let parts = || path.ancestors().map_while(|part| part.symlink_metadata().ok());
    let is_ours = parts().all(|part| part.uid() == 0 || part.uid() == user);
    let is_closed = parts().all(|part| part.is_symlink() || part.mode() & 0o002 == 0);
    path.is_absolute() && path.metadata().is_ok_and(|file| file.len() == size) && (is_ours || is_closed)
}
