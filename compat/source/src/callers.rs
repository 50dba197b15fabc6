//! Finds the program's own frame on the stack, behind those of the runtimes, and the variables in it.

use std::ops::Range;
use std::sync::Arc;

use offload_names::without_parameters;
use offload_process::loaded;
use offload_process::stack::{self, Frame};
use rustc_hash::FxHashMap;

use crate::debug_info::{Home, Local};
use crate::module::{Module, Symbols};

/// How the file names of libraries start whose frames are not the program's.
const RUNTIMES: [&str; 5] = ["liboffload.", "liboffload-acc.", "libomp.", "libgomp.", "libc."];
const GOMP_PLUGIN: &str = "libgomp-plugin-";

/// What has been read from the files so far.
#[derive(Default)]
pub struct Sources {
    /// By return address.
    sites: FxHashMap<usize, Site>,
    /// By their module's first address.
    symbols: FxHashMap<usize, Symbols>,
    /// The loader's count when those were read. After an unload, an address may mean something else.
    unloads: u64,
}

enum Site {
    /// In the library that this crate is part of, or in the plugin for libgomp.
    Compat,
    Runtime,
    Program(Arc<Call>),
}

struct Call {
    place: String,
    function: Option<String>,
    locals: Vec<Local>,
    module: Module,
}

/// The program's innermost frame.
pub struct Caller {
    call: Arc<Call>,
    frame: Range<usize>,
    registers: [usize; Frame::KEPT_REGISTERS.len()],
    /// It called a compat library, which called another, which has called back.
    pub is_indirect: bool,
}

impl Sources {
    pub fn caller(&mut self) -> Option<Caller> {
        let unloads = loaded::unloads();
        if unloads != self.unloads {
            *self = Self { unloads, ..Self::default() };
        }
        let (mut found, mut has_left, mut is_indirect) = (None::<Caller>, false, false);
        stack::search(|frame| {
            let bottom = frame.stack_pointer();
            if let Some(caller) = &mut found {
                caller.frame.end = bottom;
                return Some(());
            }
            match self.site(frame.resumes_at()) {
                Site::Compat => is_indirect |= has_left,
                Site::Runtime => has_left = true,
                Site::Program(call) => {
                    let (call, registers) = (call.clone(), frame.kept_registers());
                    found = Some(Caller { call, frame: bottom..bottom, registers, is_indirect });
                }
            }
            None
        });
        found
    }

    fn site(&mut self, resumes_at: usize) -> &Site {
        self.sites.entry(resumes_at).or_insert_with(|| {
            let address = resumes_at.wrapping_sub(1);
            let Some(module) = Module::at(address) else { return Site::Runtime };
            let file = module.path.file_name().unwrap_or_default().to_string_lossy();
            if file.starts_with(GOMP_PLUGIN)
                || Module::own().is_some_and(|own| own.addresses == module.addresses)
            {
                return Site::Compat;
            } else if !module.is_executable && RUNTIMES.iter().any(|name| file.starts_with(name)) {
                return Site::Runtime;
            }
            let (place, function, locals) = match module.describe(address) {
                Some(call) if call.is_in_header => return Site::Runtime,
                Some(call) => (call.place, None, call.locals),
                None => {
                    let symbols =
                        self.symbols.entry(module.addresses.start).or_insert_with(|| module.symbols());
                    let function = symbols.at(address).map(|(name, start)| (without_parameters(name), start));
                    if function.as_ref().is_some_and(|(name, _)| name == "_start") {
                        return Site::Runtime;
                    }
                    let (name, start) = function.clone().unwrap_or((file.into(), module.bias));
                    (format!("{name}+{:#x}", address - start), function.map(|(name, _)| name), Vec::new())
                }
            };
            Site::Program(Arc::new(Call { place, function, locals, module }))
        })
    }

    /// The symbol of the static variable that holds an address.
    pub fn static_at(&mut self, address: usize) -> Option<&str> {
        let module = Module::at(address)?;
        Some(self.symbols.entry(module.addresses.start).or_insert_with(|| module.symbols()).at(address)?.0)
    }
}

impl Caller {
    /// `file:line`. Without debug information it is a function, or else a file, and an offset.
    pub fn place(&self) -> &str {
        &self.call.place
    }

    pub fn has_line(&self) -> bool {
        self.place().rsplit(':').next().is_some_and(|line| line.parse::<u64>().is_ok())
    }

    /// The function, where that is all that is known.
    pub fn function_without_lines(&self) -> Option<&str> {
        self.call.function.as_deref()
    }

    /// A variable in scope that starts at an address, or else one that points there.
    ///
    /// # Safety
    /// The call has not returned.
    pub unsafe fn local_at(&self, address: usize) -> Option<&str> {
        let Call { locals, module, .. } = &*self.call;
        let register = |number| match number {
            Frame::STACK_POINTER => Some(self.frame.start),
            _ => Some(self.registers[Frame::KEPT_REGISTERS.iter().position(|&kept| kept == number)?]),
        };
        let place = |home| match home {
            Home::BelowTop(offset) => Some(self.frame.end.wrapping_add_signed(offset)),
            Home::Beside(number, offset) => Some(register(number)?.wrapping_add_signed(offset)),
            Home::Fixed(address) => Some(module.bias.wrapping_add(address as usize)),
            Home::Register(_) => None,
        };
        let value = |home| {
            if let Home::Register(number) = home {
                return register(number);
            }
            let place = place(home).filter(|at| {
                (self.frame.contains(at) || module.addresses.contains(at))
                    && at.is_multiple_of(align_of::<usize>())
            })?;
            // SAFETY: it lies in the live frame or its module. The program may not have set it, hence volatile.
            Some(unsafe { std::ptr::with_exposed_provenance::<usize>(place).read_volatile() })
        };
        let itself = locals.iter().find(|local| place(local.home) == Some(address));
        Some(&itself.or_else(|| locals.iter().find(|local| value(local.home) == Some(address)))?.name)
    }
}
