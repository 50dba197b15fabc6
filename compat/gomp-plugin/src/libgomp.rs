//! The libgomp that loaded the plugin.
//!
//! It asks for the plugin's interface version without telling its own, and ignores a plugin that differs. So its release
//! is read from the versions of its symbols.

use std::ffi::{CStr, OsStr, c_char, c_int, c_void};
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::sync::OnceLock;

use object::read::elf::FileHeader;
use object::{NativeEndian, ReadCache, elf};

use crate::abi::ImageVersion;
use crate::error::{Error, Result, refuse, reported};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interface {
    /// GCC 12.
    One = 1,
    /// GCC 14 to 16.
    Three = 3,
}

pub type Region = unsafe extern "C" fn(arguments: usize);

type Register = unsafe extern "C" fn(ImageVersion, host_table: *const [usize; 4], kind: c_int, image: usize);
type Target = unsafe extern "C" fn(
    device: c_int,
    region: Region,
    count: usize,
    addresses: usize,
    sizes: *const usize,
    kinds: *const u16,
    flags: u32,
    depend: *const usize,
    arguments: *const isize,
);

pub struct Libgomp {
    pub interface: Interface,
    pub register_image: Register,
    pub target: Target,
    /// What `openacc_create_thread_data` gave for the calling thread.
    pub thread_data: unsafe extern "C" fn() -> usize,
    /// From `GOMP_OPENACC_DIM`.
    pub default_dimension: unsafe extern "C" fn(axis: u32) -> c_int,
}

/// `None`, once a message has said why, if it is not one that the plugin serves.
pub fn libgomp() -> Option<&'static Libgomp> {
    static FOUND: OnceLock<Option<Libgomp>> = OnceLock::new();
    FOUND.get_or_init(|| reported("serve this libgomp", find)).as_ref()
}

/// For calls that libgomp makes only once it has accepted the plugin.
pub fn accepted() -> Result<&'static Libgomp> {
    libgomp().map_or_else(|| refuse("the plugin does not serve this libgomp"), Ok)
}

fn find() -> Result<Libgomp> {
    // SAFETY: the name is a C string, and nothing is loaded.
    let handle = unsafe { libc::dlopen(c"libgomp.so.1".as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD) };
    if handle.is_null() {
        return refuse("libgomp.so.1 is not loaded; link the program with the shared libgomp");
    }
    // The name is the second field of the loader's `link_map`.
    let mut link_map: *const [*const c_char; 2] = std::ptr::null();
    // SAFETY: the handle is open, and this request cannot fail for an open handle.
    let path = unsafe {
        libc::dlinfo(handle, libc::RTLD_DI_LINKMAP, (&raw mut link_map).cast());
        OsStr::from_bytes(CStr::from_ptr((*link_map)[1]).to_bytes())
    };
    let interface = symbol_versions(path).ok_or("has symbol versions that cannot be read");
    let interface = interface.and_then(|versions| interface_of(&versions)).map_err(|why| {
        Error::Refused(format!(
            "{path:?} {why}; the plugin serves version 1 (GCC 12) and version 3 (GCC 14 to 16)"
        ))
    })?;
    // SAFETY: those are the functions' types in every release that has either interface.
    unsafe {
        Ok(Libgomp {
            interface,
            register_image: function(handle, c"GOMP_offload_register_ver")?,
            target: function(handle, c"GOMP_target_ext")?,
            thread_data: function(handle, c"GOMP_PLUGIN_acc_thread")?,
            default_dimension: function(handle, c"GOMP_PLUGIN_acc_default_dim")?,
        })
    }
}

/// # Safety
/// The handle is open, and `F` is the function's type.
unsafe fn function<F>(handle: *mut c_void, name: &CStr) -> Result<F> {
    // SAFETY: as promised.
    unsafe {
        let address = libc::dlsym(handle, name.as_ptr());
        if address.is_null() {
            refuse(format!("it lacks {name:?}"))
        } else {
            Ok(std::mem::transmute_copy(&address))
        }
    }
}

fn symbol_versions(path: &OsStr) -> Option<Vec<String>> {
    let data = &ReadCache::new(File::open(path).ok()?);
    let header = elf::FileHeader64::<NativeEndian>::parse(data).ok()?;
    let endian = header.endian().ok()?;
    let sections = header.sections(endian, data).ok()?;
    let (mut definitions, strings) = sections.gnu_verdef(endian, data).ok()??;
    let strings = sections.strings(endian, data, strings).ok()?;
    let mut names = Vec::new();
    while let Some((_, mut parts)) = definitions.next().ok()? {
        names.push(String::from_utf8_lossy(parts.next().ok()??.name(endian, strings).ok()?).into_owned());
    }
    Some(names)
}

fn interface_of(versions: &[String]) -> std::result::Result<Interface, &'static str> {
    let newest = |family: &str| {
        let number =
            |name: &String| name.strip_prefix(family)?.split('.').map(|it| it.parse().ok()).collect();
        versions.iter().filter_map(number).max().unwrap_or_else(Vec::<u32>::new)
    };
    let (gomp, plugin) = (newest("GOMP_"), newest("GOMP_PLUGIN_"));
    // The calls have changed before while the number stayed, so a release that is not known is not guessed at.
    if gomp > vec![6, 0, 1] || plugin > vec![1, 4] {
        return Err("is newer than GCC 16, and its plugin interface is not known");
    }
    match gomp[..] {
        [5, 1] => Ok(Interface::One),
        [5, 1, 1] => Err("is from GCC 13, and has version 2 of the plugin interface"),
        _ if gomp > vec![5, 1, 1] => Ok(Interface::Three),
        _ => Err("is older than GCC 12"),
    }
}
