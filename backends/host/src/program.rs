//! Programs: ELF shared objects, handed to the system's loader through an anonymous in-memory file.

use std::any::Any;
use std::collections::HashMap;
use std::ffi::{CStr, CString, c_void};
use std::fs::File;
use std::io::Write;
use std::os::fd::AsRawFd;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use offload_hal::{self as hal, Address, Error, Global, Result, SymbolKind};
use offload_image::{self as image, Elf};
use rustix::fs::MemfdFlags;

use crate::arch::ARCHITECTURE;
use crate::destructors;
use crate::grid::{GridKernel, StackSize};

/// Reads an image and checks that it is one for this processor.
pub fn parse(bytes: &[u8]) -> Result<Elf<'_>> {
    let elf = Elf::parse(bytes).map_err(invalid)?;
    if elf.architecture() != ARCHITECTURE {
        let built_for = elf.architecture();
        return Err(invalid(format!(
            "the image's architecture is {built_for}, but the device's is {ARCHITECTURE}"
        )));
    }
    if !elf.is_shared_object() {
        return Err(invalid("the image is not a shared object; link it with -shared"));
    }
    elf.check_layout().map_err(invalid)?;
    Ok(elf)
}

pub fn check(bytes: &[u8]) -> Result<()> {
    let elf = parse(bytes)?;
    elf.exports().and(elf.portable_kernels()).map(drop).map_err(invalid)
}

fn invalid(why: impl ToString) -> Error {
    Error::InvalidImage(why.to_string())
}

pub struct CpuProgram {
    _library: Library,
    kernels: HashMap<Box<[u8]>, Address>,
    /// Those of `kernels` that are not plain functions.
    grid_kernels: HashMap<Box<[u8]>, GridKernel>,
    globals: HashMap<Box<[u8]>, Global>,
}

impl CpuProgram {
    pub fn load(bytes: &[u8], imports: &[(&[u8], usize)], stack_size: &Arc<StackSize>) -> Result<Self> {
        let elf = parse(bytes)?;
        let (exports, notes) = (elf.exports().map_err(invalid)?, elf.portable_kernels().map_err(invalid)?);
        let imports = [imports, &destructors::imports()].concat();
        let library = Library::open(&elf.isolated_copy(&imports).map_err(invalid)?)?;
        let base = library.base();
        let (mut kernels, mut globals) = (HashMap::new(), HashMap::new());
        for image::Symbol { name, kind, address, size, file_offset, is_writable } in exports {
            let address = base + address;
            match kind {
                image::SymbolKind::Function => drop(kernels.insert(name.into(), address)),
                image::SymbolKind::IndirectFunction => {
                    kernels.extend(library.resolve(name).map(|it| (name.into(), it)))
                }
                image::SymbolKind::Variable => {
                    globals.insert(
                        name.into(),
                        Global { address, size, image_offset: file_offset, is_writable },
                    );
                }
            }
        }
        let declared = elf.static_shared_memory();
        let grid_kernels = notes.into_iter().filter_map(|note| {
            let (name, address) = (note.name.into(), *kernels.get(note.name)?);
            // SAFETY: the note names that function.
            Some((name, unsafe { GridKernel::new(note, address, declared, stack_size.clone()) }))
        });
        Ok(Self { _library: library, grid_kernels: grid_kernels.collect(), kernels, globals })
    }
}

impl hal::Program for CpuProgram {
    fn names(&self, kind: SymbolKind) -> Result<Vec<Box<[u8]>>> {
        Ok(match kind {
            SymbolKind::Kernel => self.kernels.keys().cloned().collect(),
            SymbolKind::Global => self.globals.keys().cloned().collect(),
        })
    }

    fn kernel(&self, name: &[u8]) -> Result<Option<Box<dyn hal::Kernel>>> {
        Ok(match self.grid_kernels.get(name) {
            Some(kernel) => Some(Box::new(kernel.clone())),
            None => self.kernels.get(name).map(|&address| Box::new(CpuKernel { address }) as _),
        })
    }

    fn global(&self, name: &[u8]) -> Result<Option<Global>> {
        Ok(self.globals.get(name).copied())
    }
}

/// A plain function, which a launch calls once.
#[derive(Clone, Copy)]
pub struct CpuKernel {
    pub address: Address,
}

impl CpuKernel {
    #[inline]
    pub fn of(kernel: &dyn hal::Kernel) -> Option<&Self> {
        (kernel as &dyn Any).downcast_ref()
    }
}

impl hal::Kernel for CpuKernel {
    fn static_shared_memory(&self) -> u32 {
        0
    }

    fn max_group_size(&self) -> u32 {
        1
    }

    fn address(&self) -> Option<Address> {
        Some(self.address)
    }
}

/// One load of a shared object.
struct Library {
    handle: *mut c_void,
    /// Kept open so that a debugger that attaches later can read the image.
    _file: File,
}

// SAFETY: the loader's handles may be used and closed from any thread.
unsafe impl Send for Library {}
// SAFETY: as above.
unsafe impl Sync for Library {}

impl Library {
    fn open(bytes: &[u8]) -> Result<Self> {
        const ACTION: &str = "put the image in an in-memory file";
        let descriptor = rustix::fs::memfd_create("offload-image", MemfdFlags::CLOEXEC);
        let mut file = File::from(descriptor.map_err(|cause| Error::system(ACTION, cause))?);
        file.write_all(bytes).map_err(|cause| Error::system(ACTION, cause))?;

        let path = unique_path(&file)?;
        // The loader would blame the image for a lack of descriptors.
        drop(file.try_clone().map_err(|cause| Error::system(ACTION, cause))?);
        // SAFETY: the path is a C string; running the image's constructors is what the caller asked for.
        let handle = unsafe { libc::dlopen(path.as_ptr(), libc::RTLD_NOW | libc::RTLD_LOCAL) };
        if handle.is_null() {
            // SAFETY: after a failed `dlopen`, `dlerror` gives this thread a C string.
            let message = unsafe { CStr::from_ptr(libc::dlerror()) }.to_string_lossy();
            let prefix = format!("{}: ", path.to_string_lossy());
            return Err(invalid(format!(
                "the loader refuses the image: {}",
                message.trim_start_matches(&prefix)
            )));
        }
        Ok(Self { handle, _file: file })
    }

    fn resolve(&self, name: &[u8]) -> Option<Address> {
        let name = CString::new(name).ok()?;
        // SAFETY: the handle is open, and the name is a C string.
        Some(unsafe { libc::dlsym(self.handle, name.as_ptr()) }.expose_provenance())
            .filter(|&address| address != 0)
    }

    fn base(&self) -> Address {
        // The load address is the first field of the loader's `link_map`.
        let mut link_map: *const Address = std::ptr::null();
        // SAFETY: the handle is open, and this request cannot fail for an open handle.
        unsafe {
            libc::dlinfo(self.handle, libc::RTLD_DI_LINKMAP, (&raw mut link_map).cast());
            *link_map
        }
    }
}

impl Drop for Library {
    fn drop(&mut self) {
        // SAFETY: the core drops a program only when none of its code can be running.
        destructors::while_unloading(|| unsafe { libc::dlclose(self.handle) });
    }
}

/// A path to `file` that the loader has never seen.
///
/// The loader answers a path that it knows with the object that it loaded then, which may linger after its
/// descriptor's number was used again. So each load spells its serial number in steps that lead nowhere.
fn unique_path(file: &File) -> Result<CString> {
    static LOADS: AtomicU64 = AtomicU64::new(0);
    let serial = format!("{:b}", LOADS.fetch_add(1, Ordering::Relaxed));
    let detour: String = serial.chars().map(|bit| if bit == '1' { "./" } else { "/" }).collect();
    // A debugger opens the same path, and would take `self` to mean itself. Once the main thread has ended, only the
    // other threads' folders list the descriptors.
    let lists_it =
        |owner: &&str| std::fs::exists(format!("/proc/{owner}/fd/{}", file.as_raw_fd())).unwrap_or(false);
    let owner = Some("self").filter(lists_it).unwrap_or("thread-self");
    let process =
        std::fs::read_link(format!("/proc/{owner}")).map_err(|cause| Error::system("read /proc", cause))?;
    let path = format!("/proc/{}/fd/{detour}{}", process.display(), file.as_raw_fd());
    Ok(CString::new(path).expect("the path is made of digits and slashes"))
}
