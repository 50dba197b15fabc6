//! Executables, the code objects loaded into them, and the readers that those came from.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use common::report::Leak;
use common::{lock, storage};

use crate::abi::{Address, Handle, new_handle};
use crate::agent::Agent;
use crate::code_object::{CodeObject, Kernel, Symbol};
use crate::memory::{self, Block, Kind};
use crate::pool::{Grain, Pool};
use crate::settings::SETTINGS;
use crate::status::{Result, breach, ensure, require};

static EXECUTABLES: Mutex<BTreeMap<Handle, Executable>> = Mutex::new(BTreeMap::new());
static SOURCES: Mutex<BTreeMap<Handle, Arc<Source>>> = Mutex::new(BTreeMap::new());

/// A code object reader, or a code object of the older interface.
struct Source {
    bytes: Vec<u8>,
    /// A reader only borrows its caller's buffer, which is here.
    borrowed: Option<Address>,
}

impl Source {
    fn check_buffer(&self) -> Result {
        let is_intact = |address: Address| {
            // SAFETY: the range was just seen to be mapped.
            storage::is_mapped(address, self.bytes.len())
                && unsafe { std::slice::from_raw_parts(address as *const u8, self.bytes.len()) } == self.bytes
        };
        require!(
            self.borrowed.is_none_or(is_intact),
            INVALID_CODE_OBJECT_READER,
            "the reader outlived its buffer"
        );
        Ok(())
    }
}

pub struct Loaded {
    pub block: Arc<Block>,
    /// In order of name.
    pub symbols: Vec<Symbol>,
    /// By the address of their descriptors.
    kernels: BTreeMap<Address, Arc<Kernel>>,
    /// One for each symbol, in rising order.
    handles: Vec<Handle>,
    source: Handle,
}

impl Loaded {
    pub fn address_of(&self, symbol: &Symbol) -> Address {
        self.block.address + symbol.offset
    }

    /// What ROCr's loader knows by name: variables and kernel descriptors that are not local.
    pub fn exported(&self) -> impl Iterator<Item = (Handle, &Symbol)> {
        self.exported_from(0)
    }

    fn exported_from(&self, first: usize) -> impl Iterator<Item = (Handle, &Symbol)> {
        let symbols = self.handles[first..].iter().copied().zip(&self.symbols[first..]);
        symbols.filter(|(_, symbol)| !symbol.is_local && !symbol.is_function)
    }

    fn find(&self, name: &str) -> Option<Handle> {
        let first = self.symbols.partition_point(|symbol| *symbol.name < *name);
        self.exported_from(first).next().filter(|(_, symbol)| symbol.name == name).map(|(handle, _)| handle)
    }
}

#[derive(Clone, Default)]
pub struct Executable {
    pub is_frozen: bool,
    pub loaded: Vec<Arc<Loaded>>,
}

impl Executable {
    pub fn find(&self, name: &str, agent: Agent) -> Option<Handle> {
        self.loaded.iter().filter(|loaded| loaded.block.pool.owner == agent).find_map(|it| it.find(name))
    }
}

pub fn add_source(bytes: Vec<u8>, borrowed: Option<Address>) -> Handle {
    let handle = new_handle();
    lock(&SOURCES).insert(handle, Source { bytes, borrowed }.into());
    handle
}

fn source(handle: Handle) -> Result<Arc<Source>> {
    let source = lock(&SOURCES).get(&handle).cloned();
    let source =
        source.ok_or_else(|| breach!(INVALID_CODE_OBJECT_READER, "{handle:#x} is not a live code object"))?;
    source.check_buffer()?;
    Ok(source)
}

pub fn remove_source(handle: Handle) -> Result {
    let is_reader = source(handle)?.borrowed.is_some();
    let is_used = lock(&EXECUTABLES).values().flat_map(|it| &it.loaded).any(|loaded| loaded.source == handle);
    require!(
        !(is_reader && is_used && SETTINGS.readers_must_last),
        INVALID_CODE_OBJECT_READER,
        "an executable outlives the reader that it was loaded from"
    );
    lock(&SOURCES).remove(&handle);
    Ok(())
}

pub fn create() -> Handle {
    let handle = new_handle();
    lock(&EXECUTABLES).insert(handle, Executable::default());
    handle
}

pub fn with<T>(handle: Handle, work: impl FnOnce(&mut Executable) -> Result<T>) -> Result<T> {
    let mut executables = lock(&EXECUTABLES);
    work(
        executables
            .get_mut(&handle)
            .ok_or_else(|| breach!(INVALID_EXECUTABLE, "{handle:#x} is not a live executable"))?,
    )
}

pub fn load(executable: Handle, agent: Agent, from: Handle) -> Result {
    let source = source(from)?;
    with(executable, |executable| {
        require!(!executable.is_frozen, FROZEN_EXECUTABLE, "the executable is frozen");
        let code = CodeObject::read(&source.bytes)?;
        agent.isa().check_takes(code.flags)?;
        let is_taken = |symbol: &Symbol| !symbol.is_local && executable.find(&symbol.name, agent).is_some();
        ensure!(!code.symbols.iter().any(is_taken), VARIABLE_ALREADY_DEFINED);
        let block = memory::allocate(Pool { owner: agent, grain: Grain::Coarse }, Kind::Global, code.size)?;
        // SAFETY: the block is new, and nobody else knows its address.
        code.place(
            unsafe { std::slice::from_raw_parts_mut(block.host as *mut u8, block.size) },
            block.address,
        );
        let handles = code.symbols.iter().map(|_| new_handle()).collect();
        let kernels = code
            .symbols
            .iter()
            .filter_map(|it| Some((block.address + it.offset, it.kernel.clone()?)))
            .collect();
        executable
            .loaded
            .push(Loaded { block, symbols: code.symbols, kernels, handles, source: from }.into());
        Ok(())
    })
}

pub fn destroy(handle: Handle) -> Result {
    with(handle, |executable| {
        executable.loaded.iter().try_for_each(|loaded| memory::release(&loaded.block))
    })?;
    lock(&EXECUTABLES).remove(&handle);
    Ok(())
}

/// A symbol's code object, its index there, and whether its executable is frozen.
pub fn symbol(handle: Handle) -> Result<(Arc<Loaded>, usize, bool)> {
    let find = |executable: &Executable| {
        let has_it =
            |loaded: &Arc<Loaded>| Some((loaded.handles.binary_search(&handle).ok()?, loaded.clone()));
        executable.loaded.iter().find_map(has_it).map(|(index, loaded)| (loaded, index, executable.is_frozen))
    };
    let found = lock(&EXECUTABLES).values().find_map(find);
    found.ok_or_else(|| breach!(INVALID_EXECUTABLE_SYMBOL, "{handle:#x} is not a live symbol"))
}

pub fn kernel_at(object: Address, agent: Agent) -> Result<(Arc<Loaded>, Arc<Kernel>)> {
    let has_it = |loaded: &Arc<Loaded>| Some((loaded.clone(), loaded.kernels.get(&object)?.clone()));
    let executables = lock(&EXECUTABLES);
    let loaded = executables.values().flat_map(|executable| &executable.loaded);
    let found = loaded.filter(|loaded| loaded.block.pool.owner == agent).find_map(has_it);
    found.ok_or_else(|| breach!(INVALID_PACKET_FORMAT, "{object:#x} is not a live kernel object of {agent}"))
}

pub fn leaks() -> Vec<Leak> {
    let leak = |kind, handle: &Handle| Leak { kind, what: format!("{handle:#x}") };
    let mut leaks: Vec<_> = lock(&EXECUTABLES).keys().map(|handle| leak("executable", handle)).collect();
    leaks.extend(lock(&SOURCES).keys().map(|handle| leak("code object", handle)));
    leaks
}

pub fn clear() {
    lock(&EXECUTABLES).clear();
    lock(&SOURCES).clear();
}
