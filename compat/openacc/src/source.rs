//! Where in the program a call came from. GCC passes no place and no names, so they are read from its files.

use std::ffi::{CStr, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use object::{Object, ObjectKind, ObjectSymbol};
use offload_process::stack;
use offload_support::Section;

use crate::debug_info::DebugInfo;

/// A loaded executable or shared library.
pub struct Module {
    pub path: PathBuf,
    base: usize,
}

impl Module {
    pub fn at(address: usize) -> Option<Self> {
        // SAFETY: `dladdr` fills in the description, whose name is copied at once.
        unsafe {
            let mut found: libc::Dl_info = std::mem::zeroed();
            if libc::dladdr(std::ptr::without_provenance(address), &mut found) == 0 {
                return None;
            }
            let path = OsStr::from_bytes(CStr::from_ptr(found.dli_fname).to_bytes()).into();
            Some(Self { path, base: found.dli_fbase.addr() })
        }
    }

    pub fn own() -> Option<Self> {
        Self::at(Self::own as *const () as usize)
    }

    /// Calls `read` with the file, and what to take from an address to get the file's own.
    fn with_file<T>(&self, read: impl FnOnce(&object::File<'_>, usize) -> Option<T>) -> Option<T> {
        // SAFETY: it takes no pointers.
        let entry = unsafe { libc::getauxval(libc::AT_ENTRY) } as usize;
        // The executable's name is only what the program was started as.
        let is_executable = Self::at(entry).is_some_and(|it| it.base == self.base);
        let bytes =
            std::fs::read(if is_executable { "/proc/self/exe".as_ref() } else { &*self.path }).ok()?;
        let file = object::File::parse(&*bytes).ok()?;
        read(&file, if file.kind() == ObjectKind::Dynamic { self.base } else { 0 })
    }

    fn symbol_at(&self, address: usize) -> Option<String> {
        self.with_file(|file, bias| {
            let offset = address.wrapping_sub(bias) as u64;
            let mut symbols = file.symbols().chain(file.dynamic_symbols());
            let symbol = symbols.find(|it| offset.wrapping_sub(it.address()) < it.size())?;
            let name = symbol.name().ok()?;
            // gfortran's form for what a module holds, and GCC's for a static local.
            let name = name.split_once("_MOD_").map_or(name, |(_, name)| name);
            Some(name.split('.').next()?.into())
        })
    }
}

/// The program's innermost frame. It is valid while the call into this library lasts.
pub struct Caller {
    module: Module,
    /// Within the call instruction.
    address: usize,
    frame: std::ops::Range<usize>,
}

impl Caller {
    pub fn find() -> Option<Self> {
        let own = Module::own()?;
        let is_ours = |module: &Module| {
            let name = module.path.file_name().unwrap_or_default();
            module.base == own.base || name.as_bytes().starts_with(b"liboffload-acc")
        };
        let mut caller = None;
        stack::search(|frame| {
            let bottom = frame.stack_pointer();
            // A frame's end is known only at the next one.
            if let Some((module, address, start)) = caller.take() {
                return Some(Self { module, address, frame: start..bottom });
            }
            let module = Module::at(frame.resumes_at()).filter(|module| !is_ours(module));
            caller = module.map(|module| (module, frame.resumes_at() - 1, bottom));
            None
        })
    }

    /// `file:line`, or without debug information the function, or the file and the offset.
    pub fn place(&self) -> String {
        let Self { module, address, .. } = self;
        let line = module.with_file(|file, bias| DebugInfo::of(file)?.line_at((address - bias) as u64));
        line.or_else(|| Some(format!("in `{}`", module.symbol_at(*address)?)))
            .unwrap_or_else(|| format!("{}+{:#x}", module.path.display(), address - module.base))
    }

    /// A static variable that holds the section's start, or a local one that starts there or points there.
    pub fn name_of(&self, section: &Section) -> Option<String> {
        let local = || {
            let locals = self
                .module
                .with_file(|file, bias| DebugInfo::of(file)?.locals_at((self.address - bias) as u64))?;
            let place = |offset: i64| self.frame.end.wrapping_add_signed(offset as isize);
            let word = |place: usize| {
                // SAFETY: it lies in a frame of this thread's stack. The program may not have set it, hence volatile.
                let read = || unsafe { std::ptr::with_exposed_provenance::<usize>(place).read_volatile() };
                (self.frame.contains(&place) && place.is_multiple_of(align_of::<usize>())).then(read)
            };
            let itself = locals.iter().find(|(_, offset)| place(*offset) == section.start);
            let pointer = || locals.iter().find(|(_, offset)| word(place(*offset)) == Some(section.start));
            Some(itself.or_else(pointer)?.0.clone())
        };
        Module::at(section.start).and_then(|module| module.symbol_at(section.start)).or_else(local)
    }
}
