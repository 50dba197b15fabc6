use std::ffi::CStr;

use offload_sys::*;

use crate::error::{check, output};
use crate::{Address, Context, Device, Kernel, Result, query};

/// A loaded image. Dropping it unloads it, once its queued work is done.
pub struct Program {
    handle: ol_program_handle_t,
    device: Device,
}

/// A host function or variable that stands in for what an image imports as `name`.
#[derive(Clone, Copy)]
pub struct Import<'a> {
    pub name: &'a CStr,
    pub address: usize,
}

/// The value with which a variable starts, in place of the image's.
#[derive(Clone, Copy)]
pub struct InitialValue<'a> {
    pub name: &'a CStr,
    pub bytes: &'a [u8],
    /// A program that has no such variable is fine.
    pub is_optional: bool,
}

impl Program {
    /// Only a CPU device takes `imports`.
    ///
    /// # Safety
    /// The image's constructors run now, on a CPU device inside this process, and each import is what it expects.
    pub unsafe fn load(
        context: &Context,
        device: Device,
        image: &[u8],
        imports: &[Import<'_>],
    ) -> Result<Self> {
        let import = |import: &Import<'_>| ol_import_t {
            name: import.name.as_ptr(),
            address: std::ptr::with_exposed_provenance_mut(import.address),
        };
        let imports: Vec<_> = imports.iter().map(import).collect();
        let (bytes, size) = (image.as_ptr().cast(), image.len());
        // SAFETY: as promised, and both arrays have the lengths passed with them.
        let handle = unsafe {
            output(|out| {
                olCreateProgramWithImports(
                    context.0,
                    device.0,
                    bytes,
                    size,
                    imports.len(),
                    imports.as_ptr(),
                    out,
                )
            })
        }?;
        Ok(Self { handle, device })
    }

    /// Several images are linked, if they are PTX.
    ///
    /// # Safety
    /// The constructors run now, on a CPU device inside this process, and each value is one that the code can live with.
    pub unsafe fn build(
        context: &Context,
        device: Device,
        images: &[&[u8]],
        values: &[InitialValue<'_>],
    ) -> Result<Self> {
        let module = |image: &&[u8]| ol_module_t { data: image.as_ptr().cast(), size: image.len() };
        let value = |it: &InitialValue<'_>| ol_initial_value_t {
            name: it.name.as_ptr(),
            value: it.bytes.as_ptr().cast(),
            size: it.bytes.len(),
            optional: it.is_optional,
        };
        let (modules, values): (Vec<_>, Vec<_>) =
            (images.iter().map(module).collect(), values.iter().map(value).collect());
        // SAFETY: as promised, and every array has the length passed with it.
        let handle = unsafe {
            output(|out| {
                olBuildProgram(
                    context.0,
                    device.0,
                    modules.len(),
                    modules.as_ptr(),
                    values.len(),
                    values.as_ptr(),
                    out,
                )
            })
        }?;
        Ok(Self { handle, device })
    }

    /// On a GPU, runs them now and leaves the program loaded.
    pub fn run_destructors(&self) -> Result<()> {
        // SAFETY: it takes only a handle.
        unsafe { check(olRunDestructors(self.handle)) }
    }

    pub fn kernel(&self, name: &CStr) -> Result<Kernel> {
        Ok(Kernel { handle: self.symbol(name, ol_symbol_kind_t::KERNEL)?, device: self.device })
    }

    pub fn global(&self, name: &CStr) -> Result<Global> {
        let symbol = self.symbol(name, ol_symbol_kind_t::GLOBAL_VARIABLE)?;
        // SAFETY: both queries give a word.
        let word = |name| unsafe { query::value(|size, value| olGetSymbolInfo(symbol, name, size, value)) };
        Ok(Global {
            handle: symbol,
            address: word(ol_symbol_info_t::GLOBAL_VARIABLE_ADDRESS)?,
            size: word(ol_symbol_info_t::GLOBAL_VARIABLE_SIZE)?,
        })
    }

    fn symbol(&self, name: &CStr, kind: ol_symbol_kind_t) -> Result<ol_symbol_handle_t> {
        // SAFETY: the name is a C string.
        unsafe { output(|symbol| olGetSymbol(self.handle, name.as_ptr(), kind, symbol)) }
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        // SAFETY: it takes only a handle.
        unsafe { olDestroyProgram(self.handle) };
    }
}

/// Valid while its program is loaded.
#[derive(Clone, Copy, Debug)]
pub struct Global {
    handle: ol_symbol_handle_t,
    pub address: Address,
    pub size: usize,
}

impl Global {
    /// Reads the whole variable, whose size `value` must have.
    pub fn read(self, value: &mut [u8]) -> Result<()> {
        // SAFETY: the buffer has the length passed with it.
        unsafe { check(olReadGlobal(self.handle, value.len(), value.as_mut_ptr().cast())) }
    }

    /// # Safety
    /// The program's code can live with the value.
    pub unsafe fn write(self, value: &[u8]) -> Result<()> {
        // SAFETY: the buffer has the length passed with it.
        unsafe { check(olWriteGlobal(self.handle, value.len(), value.as_ptr().cast())) }
    }
}
