//! Finds GCC's tables of regions and declared variables in what the process has loaded.

use std::ffi::CString;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use object::elf::{self, FileHeader64};
use object::read::elf::{FileHeader, SectionHeader};
use object::{LittleEndian as LE, ReadCache};
use offload_process::loaded;
use offload_process::maps::Maps;

use crate::handle::Handle;

const WORD: usize = size_of::<usize>();
const LINK_BIT: usize = 1 << (usize::BITS - 1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variable {
    pub address: usize,
    pub size: usize,
    /// Declared with `link`: a device has storage for it only while it is mapped.
    pub is_link: bool,
}

impl Variable {
    pub(crate) fn holds(&self, address: usize) -> bool {
        !self.is_link && address.wrapping_sub(self.address) < self.size
    }
}

/// A loaded executable or shared library.
pub struct Object {
    path: PathBuf,
    /// The loader's, which is empty for the executable.
    pub(crate) name: CString,
    pub(crate) file: File,
    pub(crate) bias: usize,
    span: Range<usize>,
    is_position_independent: bool,
    /// The index and unbiased address of a section.
    pub(crate) anchor: (usize, usize),
    function_table: Range<usize>,
    variable_table: Range<usize>,
    /// For a library with variables, whose table is read in memory.
    _handle: Option<Handle>,
}

impl Object {
    /// Those that have GCC's tables.
    pub fn all() -> Vec<Self> {
        let maps = Maps::read();
        let objects = mappings().into_iter().filter_map(|mapping| Self::open(mapping, &maps));
        objects.filter(Self::has_tables).collect()
    }

    /// `None` if its file cannot be read.
    pub fn containing(address: usize) -> Option<Self> {
        let mapping = mappings().into_iter().find(|mapping| mapping.span.contains(&address))?;
        Self::open(mapping, &Maps::read())
    }

    fn open(Mapping { name, bias, span }: Mapping, maps: &Maps) -> Option<Self> {
        let path = maps.file_at(span.start)?.to_owned();
        // A program that was deleted or rebuilt as it ran still has that link.
        let file = File::open(&path)
            .ok()
            .or_else(|| name.is_empty().then(|| File::open("/proc/self/exe").ok())?)?;
        let data = &ReadCache::new(file.try_clone().ok()?);
        let header = FileHeader64::<LE>::parse(data).ok()?;
        let sections = header.sections(LE, data).ok()?;
        let [code, functions, variables] = [".text", ".gnu.offload_funcs", ".gnu.offload_vars"].map(|name| {
            let (index, section) = sections.section_by_name(LE, name.as_bytes())?;
            let start = section.sh_addr(LE) as usize;
            let end = start.checked_add(section.sh_size(LE) as usize)?;
            (start < end && span.contains(&bias.checked_add(start)?) && end <= span.end - bias)
                .then_some((index.0, start..end))
        });
        let anchor = code.map(|(index, code)| (index, code.start))?;
        let [function_table, variable_table] = [functions, variables].map(|it| it.unwrap_or_default().1);
        let mut handle = None;
        if !variable_table.is_empty() && !name.is_empty() {
            // Another thread may have yet to relocate it, or be closing it.
            handle = Some(Handle::of(&name).filter(|it| it.bias() == bias)?);
        }
        let is_position_independent = header.e_type(LE) == elf::ET_DYN;
        Some(Self {
            path,
            name,
            file,
            bias,
            span,
            is_position_independent,
            anchor,
            function_table,
            variable_table,
            _handle: handle,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The addresses that it occupies.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    /// Only such an object can have a twin.
    pub fn is_position_independent(&self) -> bool {
        self.is_position_independent
    }

    /// They are there if it has a region or a declared variable, unless its GCC was built with no offload targets.
    pub fn has_tables(&self) -> bool {
        !self.function_table.is_empty() || !self.variable_table.is_empty()
    }

    /// How many regions its table lists.
    pub fn function_count(&self) -> usize {
        self.function_table.len() / WORD
    }

    /// As its table lists them, which may be more than once.
    ///
    /// # Safety
    /// The object is still loaded.
    pub unsafe fn variables(&self) -> Vec<Variable> {
        // SAFETY: as promised.
        unsafe { self.variables_at(self.bias) }
    }

    /// # Safety
    /// The object, or a copy of it, is loaded at `bias`.
    pub(crate) unsafe fn variables_at(&self, bias: usize) -> Vec<Variable> {
        let table = std::ptr::with_exposed_provenance::<[usize; 2]>(bias + self.variable_table.start);
        let variable = |index| {
            // SAFETY: as promised, and the entry lies in the table.
            let [address, size] = unsafe { table.add(index).read_unaligned() };
            Variable { address, size: size & !LINK_BIT, is_link: size & LINK_BIT != 0 }
        };
        (0..self.variable_table.len() / (2 * WORD)).map(variable).collect()
    }

    /// Makes `dlclose` leave it where it is.
    pub fn keep_loaded(&self) {
        if !self.name.is_empty() {
            std::mem::forget(Handle::of(&self.name));
        }
    }

    /// The whole file.
    pub fn read(&self) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; self.file.metadata()?.len() as usize];
        self.file.read_exact_at(&mut bytes, 0)?;
        Ok(bytes)
    }
}

struct Mapping {
    name: CString,
    bias: usize,
    span: Range<usize>,
}

fn mappings() -> Vec<Mapping> {
    loaded::all(|it| Some(Mapping { name: it.name().into(), bias: it.bias(), span: it.addresses() }))
}
