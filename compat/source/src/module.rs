//! The executable and the shared libraries of this process, and the files behind them.

use std::ffi::OsStr;
use std::fs::File;
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use object::{Object, ObjectSymbol, SymbolKind};
use offload_process::loaded;

use crate::debug_info::{DebugInfo, Described};

const EXECUTABLE: &str = "/proc/self/exe";

pub struct Module {
    pub path: PathBuf,
    pub(crate) addresses: Range<usize>,
    pub(crate) is_executable: bool,
    /// What the loader added to the file's addresses.
    pub(crate) bias: usize,
}

/// In order of address.
pub(crate) struct Symbols(Vec<(Range<usize>, String)>);

impl Module {
    pub fn at(address: usize) -> Option<Self> {
        let mut module = loaded::search(|object| {
            let addresses = Some(object.addresses()).filter(|addresses| addresses.contains(&address))?;
            let path = OsStr::from_bytes(object.name().to_bytes()).into();
            Some(Self { path, addresses, is_executable: object.is_executable(), bias: object.bias() })
        })?;
        if module.is_executable {
            module.path = std::fs::read_link(EXECUTABLE).unwrap_or_default();
        }
        Some(module)
    }

    pub fn own() -> Option<Self> {
        Self::at(Self::own as *const () as usize)
    }

    /// The file is mapped rather than read, since most of a large one is never looked at.
    pub fn with_file<T>(&self, read: impl FnOnce(&object::File<'_>) -> Option<T>) -> Option<T> {
        let file = File::open(if self.is_executable { EXECUTABLE.as_ref() } else { &*self.path }).ok()?;
        let length = file.metadata().ok()?.len() as usize;
        // SAFETY: a new mapping, which outlives the slice. The file is running code, so nobody shortens it.
        unsafe {
            let start = libc::mmap(
                std::ptr::null_mut(),
                length,
                libc::PROT_READ,
                libc::MAP_PRIVATE,
                file.as_raw_fd(),
                0,
            );
            if start == libc::MAP_FAILED {
                return None;
            }
            let bytes = std::slice::from_raw_parts(start.cast::<u8>(), length);
            let answer = object::File::parse(bytes).ok().and_then(|file| read(&file));
            libc::munmap(start, length);
            answer
        }
    }

    pub(crate) fn describe(&self, address: usize) -> Option<Described> {
        self.with_file(|file| DebugInfo::of(file)?.describe(address.wrapping_sub(self.bias) as u64))
    }

    pub(crate) fn symbols(&self) -> Symbols {
        let read = |symbol: object::Symbol<'_, '_>| {
            let is_placed = symbol.size() > 0 && symbol.kind() != SymbolKind::Tls && !symbol.is_undefined();
            let name = symbol.name().ok().filter(|_| is_placed)?;
            // gfortran's form for what a module holds.
            let name = name.split_once("_MOD_").map_or(name, |(_, name)| name);
            // A static local is `name.1` to GCC, and `function.name` to clang.
            let is_word = |part: &&str| part.starts_with(|first: char| !first.is_ascii_digit());
            let mut parts = name.split('.').filter(is_word);
            let name = if symbol.kind() == SymbolKind::Text { parts.next() } else { parts.next_back() }?;
            let start = self.bias.wrapping_add(symbol.address() as usize);
            Some((start..start.wrapping_add(symbol.size() as usize), name.to_owned()))
        };
        let all = self
            .with_file(|file| Some(file.symbols().chain(file.dynamic_symbols()).filter_map(read).collect()));
        let mut symbols = Symbols(all.unwrap_or_default());
        symbols.0.sort_unstable_by_key(|(addresses, _)| addresses.start);
        symbols
    }
}

impl Symbols {
    /// The name of the one that holds an address, and where it starts.
    pub fn at(&self, address: usize) -> Option<(&str, usize)> {
        let (addresses, name) = self.0[..self.0.partition_point(|(it, _)| it.start <= address)].last()?;
        addresses.contains(&address).then_some((name, addresses.start))
    }
}
