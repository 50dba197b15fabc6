//! Loaded modules, their kernels, and link states.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicU32;
use std::sync::{Arc, Mutex};

use crate::abi::{Address, Handle, write_text};
use crate::context::Context;
use crate::image::{Image, Kernel, Rejection};
use crate::memory::{self, Kind};
use crate::objects::{Leak, Owned, Table, new_handle};
use crate::status::{Failure, Result, require};
use crate::{hardware, storage};

pub static MODULES: Table<Module> = Table::new("module");
pub static FUNCTIONS: Table<Function> = Table::new("function");
pub static LINKS: Table<Link> = Table::new("link state");

pub struct Module {
    pub context: Arc<Context>,
    pub kernels: BTreeMap<String, Handle>,
    /// Shared with the module's kernels.
    pub symbols: Arc<Symbols>,
}

#[derive(Default)]
pub struct Symbols {
    pub variables: BTreeMap<String, (Address, usize)>,
    /// The functions whose addresses variables were initialised with.
    pub functions: BTreeMap<String, Address>,
    pub uses_heap: bool,
    /// Each queued launch holds a reference.
    pub launches: Arc<()>,
}

pub struct Function {
    pub context: Arc<Context>,
    pub symbols: Arc<Symbols>,
    pub kernel: Kernel,
    pub max_dynamic_shared: AtomicU32,
}

pub struct Link {
    pub context: Arc<Context>,
    pub log: JitLog,
    pub sources: Mutex<Vec<String>>,
    pub output: Mutex<Option<storage::Storage>>,
}

macro_rules! owned {
    ($($type:ty),*) => {$(
        impl Owned for $type {
            fn context(&self) -> &Context {
                &self.context
            }
        }
    )*};
}

owned!(Module, Function, Link);

impl Module {
    pub fn load(context: Arc<Context>, image: Image) -> Result<Handle> {
        let mut symbols = Symbols { uses_heap: image.uses_heap, ..Symbols::default() };
        let mut blocks = Vec::new();
        for variable in &image.variables {
            let block = memory::allocate(context.clone(), Kind::Global, variable.size)?;
            symbols.variables.insert(variable.name.clone(), (block.address, block.size));
            blocks.push(block);
        }
        for (mut variable, block) in image.variables.into_iter().zip(blocks) {
            for pointer in variable.pointers {
                let address = symbols.address_of(pointer.target)?.wrapping_add_signed(pointer.addend);
                variable.bytes.resize(variable.bytes.len().max(pointer.offset + 8), 0);
                variable.bytes[pointer.offset..][..8].copy_from_slice(&address.to_le_bytes());
            }
            block.initialize(&variable.bytes);
        }
        let symbols = Arc::new(symbols);
        let add = |kernel: Kernel| {
            let name = kernel.name.clone();
            let max_dynamic_shared = hardware::SHARED_PER_BLOCK.saturating_sub(kernel.shared).into();
            let function =
                Function { context: context.clone(), symbols: symbols.clone(), kernel, max_dynamic_shared };
            (name, FUNCTIONS.insert(new_handle(), function))
        };
        let kernels = image.kernels.into_iter().map(add).collect();
        Ok(MODULES.insert(new_handle(), Self { context, kernels, symbols }))
    }

    pub fn unload(&self) -> Result {
        require!(
            Arc::strong_count(&self.symbols.launches) == 1,
            INVALID_VALUE,
            "a kernel of the module is still queued"
        );
        self.kernels.values().for_each(|kernel| FUNCTIONS.remove(*kernel));
        self.symbols.variables.values().try_for_each(|(address, _)| memory::release(*address))
    }
}

impl Symbols {
    fn address_of(&mut self, name: String) -> Result<Address> {
        match self.variables.get(&name) {
            Some((address, _)) => Ok(*address),
            None => Ok(*self.functions.entry(name).or_insert(storage::new_device_address(1)?)),
        }
    }
}

pub fn sweep(context: &Context) -> Vec<Leak> {
    FUNCTIONS.sweep(context);
    [MODULES.sweep(context), LINKS.sweep(context)].concat()
}

/// Where the compiler's errors go. The driver writes there, and to the array of option values, when it fails.
#[derive(Default)]
pub struct JitLog {
    buffer: usize,
    size: usize,
    size_slot: usize,
}

impl JitLog {
    /// # Safety
    /// Both arrays must have `count` entries. `values` and the buffers that it names must outlive the result.
    pub unsafe fn from_options(count: u32, options: *mut u32, values: *mut usize) -> Result<Self> {
        const ERROR_LOG_BUFFER: u32 = 5;
        const ERROR_LOG_BUFFER_SIZE_BYTES: u32 = 6;
        const LAST_OPTION: u32 = 33;
        require!(
            count == 0 || !(options.is_null() || values.is_null()),
            INVALID_VALUE,
            "the options are null"
        );
        let mut log = Self::default();
        for index in 0..count as usize {
            // SAFETY: the index is below `count`.
            let (option, value, slot) =
                unsafe { (*options.add(index), *values.add(index), values.add(index)) };
            match option {
                ERROR_LOG_BUFFER => log.buffer = value,
                ERROR_LOG_BUFFER_SIZE_BYTES => {
                    (log.size, log.size_slot) = (value as u32 as usize, slot as usize)
                }
                _ => require!(option <= LAST_OPTION, INVALID_VALUE, "{option} is not a JIT option"),
            }
        }
        require!(log.buffer != 0 || log.size == 0, INVALID_VALUE, "the error log has a size and no buffer");
        Ok(log)
    }

    pub fn report(&self, rejection: Rejection) -> Failure {
        if self.size > 0 {
            // SAFETY: `from_options` was promised that the buffer and the array are still there.
            unsafe {
                *(self.size_slot as *mut usize) =
                    write_text(self.buffer as *mut u8, self.size, &rejection.log)
            };
        }
        rejection.code.into()
    }
}
