//! Finds the MPI library, and tells its two families of ABI apart.

use std::ffi::{CStr, CString, c_int, c_void};
use std::os::unix::ffi::OsStringExt;
use std::ptr::NonNull;
use std::{env, io};

const VARIABLE: &str = "OFFLOAD_MPI_LIBRARY";
const OPEN_MPI: &[&CStr] = &[c"libmpi.so.40"];
/// Intel MPI and MVAPICH use the first name, and Debian the second.
const MPICH: &[&CStr] = &[c"libmpi.so.12", c"libmpich.so.12", c"libmpi_cray.so.12"];

/// A pointer in Open MPI and an `int` in MPICH. A register holds either, and so does zeroed little-endian memory.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub struct Handle(usize);

const _: () = assert!(cfg!(target_endian = "little"));

/// The values that the standard leaves to each ABI.
pub struct Constants {
    pub world: Handle,
    pub this_process: Handle,
    pub byte: Handle,
    pub errors_return: Handle,
    pub status_ignore: Handle,
    pub any_source: c_int,
}

/// It is never unloaded.
#[derive(Clone, Copy)]
pub struct Library(*mut c_void);

impl Library {
    /// The one that the program brought, if any.
    pub fn present() -> Option<Self> {
        // The global scope comes first: a program that names Open MPI's objects holds their only live copies.
        let global = Self(libc::RTLD_DEFAULT);
        if global.symbol(c"MPI_Initialized").is_some() {
            return Some(global);
        }
        OPEN_MPI.iter().chain(MPICH).find_map(|name| Self::open(name, libc::RTLD_NOLOAD))
    }

    pub fn load() -> io::Result<Self> {
        // Open MPI's plug-ins may look for its symbols in the global scope.
        let open = |name: &CStr| Self::open(name, libc::RTLD_GLOBAL);
        if let Some(name) = env::var_os(VARIABLE).filter(|name| !name.is_empty()) {
            return open(&CString::new(name.into_vec())?)
                .ok_or_else(|| io::Error::other(format!("cannot load {VARIABLE}: {}", loader_error())));
        }
        // A library finds the other ranks only through its own family's launcher.
        let is_pmi = ["PMI_RANK", "PMI_ID"].iter().any(|name| env::var_os(name).is_some());
        let families = if is_pmi { [MPICH, OPEN_MPI] } else { [OPEN_MPI, MPICH] };
        let names = families.concat();
        names.iter().copied().find_map(open).ok_or_else(|| {
            let names: Vec<_> = names.iter().map(|name| name.to_string_lossy()).collect();
            io::Error::other(format!("no MPI library loads ({}); name one in {VARIABLE}", names.join(", ")))
        })
    }

    fn open(name: &CStr, flags: c_int) -> Option<Self> {
        // SAFETY: a C string. The user asked for MPI, and so for its constructors.
        let handle = unsafe { libc::dlopen(name.as_ptr(), libc::RTLD_LAZY | flags) };
        (!handle.is_null()).then_some(Self(handle))
    }

    fn symbol(self, name: &CStr) -> Option<NonNull<c_void>> {
        // SAFETY: a live handle and a C string.
        NonNull::new(unsafe { libc::dlsym(self.0, name.as_ptr()) })
    }

    pub fn require(self, name: &CStr) -> io::Result<NonNull<c_void>> {
        self.symbol(name)
            .ok_or_else(|| io::Error::other(format!("the MPI library has no {}", name.to_string_lossy())))
    }

    pub fn constants(self) -> io::Result<Constants> {
        let object = |name| self.require(name).map(|address| Handle(address.addr().get()));
        if let Ok(world) = object(c"ompi_mpi_comm_world") {
            Ok(Constants {
                world,
                this_process: object(c"ompi_mpi_comm_self")?,
                byte: object(c"ompi_mpi_byte")?,
                errors_return: object(c"ompi_mpi_errors_return")?,
                status_ignore: Handle(0),
                any_source: -1,
            })
        } else if self.symbol(c"MPIR_Dup_fn").is_some() {
            Ok(Constants {
                world: Handle(0x4400_0000),
                this_process: Handle(0x4400_0001),
                byte: Handle(0x4c00_010d),
                errors_return: Handle(0x5400_0001),
                status_ignore: Handle(1),
                any_source: -2,
            })
        } else {
            Err(io::Error::other("the MPI library has neither Open MPI's ABI nor MPICH's"))
        }
    }
}

fn loader_error() -> String {
    // SAFETY: the text, if there is one, lasts until this thread next calls the loader.
    unsafe { NonNull::new(libc::dlerror()).map(|text| CStr::from_ptr(text.as_ptr())) }
        .map_or_else(String::new, |text| text.to_string_lossy().into_owned())
}
