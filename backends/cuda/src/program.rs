//! Programs: the driver's modules. It cannot list what is in one, so the names come from the image.

use std::collections::HashMap;
use std::ffi::CString;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use offload_hal::{self as hal, Error, Global, Result, SymbolKind};
use offload_image::nvidia::Capability;
use offload_image::{self as image, Format, Image, Symbols};
use offload_sys::ol_kernel_parameter_t;

use crate::constructors::{self, Phase};
use crate::context::Context;
use crate::driver::{self, RawModule};
use crate::failure::{self, Failure};
use crate::jit;
use crate::kernel::CudaKernel;

/// Reads an image and checks that a device can run it.
pub fn parse(bytes: &[u8], device: Capability) -> Result<Image<'_>> {
    let image = Image::parse(bytes).map_err(invalid)?;
    image.check_for(device).map_err(invalid)?;
    Ok(image)
}

fn invalid(why: impl ToString) -> Error {
    Error::InvalidImage(why.to_string())
}

pub struct CudaProgram {
    pub context: Arc<Context>,
    module: RawModule,
    kernels: HashMap<Box<[u8]>, Option<Vec<image::Parameter>>>,
    /// In the image's order, which is that of constructors with equal priority.
    pub globals: Vec<image::Global>,
    global_indices: HashMap<Box<[u8]>, usize>,
    is_constructed: AtomicBool,
}

impl CudaProgram {
    pub fn load(context: &Arc<Context>, bytes: &[u8]) -> Result<Self> {
        let image = parse(bytes, context.limits.capability)?;
        // PTX that we cannot read gets the better message from the compiler.
        let symbols = image.symbols_for(context.limits.capability).map_err(invalid);
        if image.format() != Format::Ptx {
            symbols.as_ref().map_err(Error::clone)?;
        }
        let mut program = Self::empty(context, jit::load(context, bytes, image.format())?);
        program.add(symbols?);
        Ok(program)
    }

    pub fn link(context: &Arc<Context>, modules: &[&[u8]]) -> Result<Self> {
        let read = |(index, bytes): (usize, &&[u8])| {
            let image = parse(bytes, context.limits.capability)
                .map_err(|why| invalid(format!("module {index}: {why}")))?;
            if image.format() != Format::Ptx {
                return Err(invalid(format!("module {index} is not PTX, and only PTX can be linked")));
            }
            Ok(image.symbols().map_err(invalid))
        };
        let symbols = modules.iter().enumerate().map(read).collect::<Result<Vec<_>>>()?;
        let mut program = Self::empty(context, jit::link(context, modules)?);
        for symbols in symbols {
            program.add(symbols?);
        }
        Ok(program)
    }

    fn empty(context: &Arc<Context>, module: RawModule) -> Self {
        Self {
            context: context.clone(),
            module,
            kernels: HashMap::new(),
            globals: Vec::new(),
            global_indices: HashMap::new(),
            is_constructed: AtomicBool::new(false),
        }
    }

    fn add(&mut self, Symbols { kernels, globals }: Symbols) {
        self.kernels.extend(kernels.into_iter().map(|kernel| (kernel.name, kernel.parameters)));
        for global in globals {
            if !self.global_indices.contains_key(&global.name) {
                self.global_indices.insert(global.name.clone(), self.globals.len());
                self.globals.push(global);
            }
        }
    }

    pub fn find_kernel(&self, name: &[u8]) -> Result<Option<CudaKernel>> {
        let (Some(parameters), Ok(symbol)) = (self.kernels.get(name), CString::new(name)) else {
            return Ok(None);
        };
        // SAFETY: the module is loaded, and the name is a C string.
        let function = self.found(|driver| unsafe {
            driver::output(|out| driver.cuModuleGetFunction(out, self.module, symbol.as_ptr()))
        })?;
        let parameter = |it: &image::Parameter| ol_kernel_parameter_t { offset: it.offset, size: it.size };
        let parameters = parameters.as_ref().map(|list| list.iter().map(parameter).collect());
        function.map(|function| CudaKernel::new(&self.context, function, name, parameters)).transpose()
    }

    /// The compiler may have dropped what the PTX declares.
    fn found<T>(&self, look_up: impl FnOnce(&driver::Driver) -> driver::Result<T>) -> Result<Option<T>> {
        match self.context.pushed(look_up) {
            Ok(symbol) => Ok(Some(symbol)),
            Err(Failure { code: failure::NOT_FOUND, .. }) => Ok(None),
            Err(failure) => Err(self.context.explain(failure)),
        }
    }
}

impl hal::Program for CudaProgram {
    fn construct(&mut self) -> Result<()> {
        constructors::run(self, Phase::INIT)?;
        *self.is_constructed.get_mut() = true;
        Ok(())
    }

    fn destruct(&self) -> Result<()> {
        // The objects are the parent's, not those of a child of `fork`.
        let is_due = self.is_constructed.swap(false, Ordering::Relaxed) && !driver::is_forked();
        if is_due { constructors::run(self, Phase::FINI) } else { Ok(()) }
    }

    fn names(&self, kind: SymbolKind) -> Result<Vec<Box<[u8]>>> {
        match kind {
            SymbolKind::Kernel => Ok(self.kernels.keys().cloned().collect()),
            SymbolKind::Global => {
                let if_loaded = |it: &image::Global| {
                    self.global(&it.name).map(|found| found.map(|_| it.name.clone())).transpose()
                };
                self.globals.iter().filter_map(if_loaded).collect()
            }
        }
    }

    fn kernel(&self, name: &[u8]) -> Result<Option<Box<dyn hal::Kernel>>> {
        Ok(self.find_kernel(name)?.map(|kernel| Box::new(kernel) as _))
    }

    fn global(&self, name: &[u8]) -> Result<Option<Global>> {
        let (Some(&index), Ok(symbol)) = (self.global_indices.get(name), CString::new(name)) else {
            return Ok(None);
        };
        let (mut address, mut size) = (0, 0);
        // SAFETY: the module is loaded, and the name is a C string.
        let found = self.found(|driver| unsafe {
            driver.cuModuleGetGlobal_v2(&mut address, &mut size, self.module, symbol.as_ptr())
        })?;
        let listed = &self.globals[index];
        // Constant memory is read-only for kernels alone.
        Ok(found.map(|()| Global {
            address,
            size,
            image_offset: listed.image_offset.filter(|_| size == listed.size),
            is_writable: true,
        }))
    }
}

impl Drop for CudaProgram {
    /// Nobody is left to hear of a failure.
    fn drop(&mut self) {
        let _ = hal::Program::destruct(self);
        // SAFETY: the core drops a program only when none of its code can be running.
        let _ = self.context.pushed(|driver| unsafe { driver.cuModuleUnload(self.module) });
    }
}
