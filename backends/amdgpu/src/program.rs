//! Programs: code objects, each loaded into an executable of its own.

use std::collections::HashMap;
use std::ffi::CString;
use std::ptr::{null, null_mut};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use offload_hal::{self as hal, Command, Error, Global, Launch, Result, SymbolKind};
use offload_image::amd::{CodeObject, KernelMetadata};
use offload_image::{self as image, Image};

use crate::api;
use crate::bindings::*;
use crate::device::Gpu;
use crate::kernel::AmdKernel;

/// The kernels with which LLVM walks an image's init and fini arrays.
const INIT: &[u8] = b"amdgcn.device.init";
const FINI: &[u8] = b"amdgcn.device.fini";

/// Reads an image and checks that a GPU can run it.
pub fn parse(bytes: &[u8], target_ids: &[String]) -> Result<CodeObject> {
    Image::parse(bytes)
        .and_then(|image| image.code_object_for(target_ids))
        .map_err(|why| Error::InvalidImage(why.to_string()))
}

pub struct AmdProgram {
    gpu: Arc<Gpu>,
    /// The runtime and its debuggers read the image for as long as the executable lives.
    image: Box<[u8]>,
    reader: Option<hsa_code_object_reader_t>,
    executable: Option<hsa_executable_t>,
    kernels: HashMap<Box<[u8]>, KernelMetadata>,
    globals: HashMap<Box<[u8]>, image::Global>,
    is_constructed: AtomicBool,
}

impl AmdProgram {
    pub fn load(gpu: &Arc<Gpu>, bytes: &[u8]) -> Result<Self> {
        gpu.health.check()?;
        let CodeObject { kernels, globals } = parse(bytes, &gpu.hardware().target_ids)?;
        let mut program = Self {
            gpu: gpu.clone(),
            image: bytes.into(),
            reader: None,
            executable: None,
            kernels: kernels.into_iter().map(|kernel| (kernel.name.as_bytes().into(), kernel)).collect(),
            globals: globals.into_iter().map(|global| (global.name.clone(), global)).collect(),
            is_constructed: AtomicBool::new(false),
        };
        let (api, agent, image) = (gpu.runtime.api, gpu.hardware().agent, &program.image);
        // SAFETY: the program keeps the image, an enumerator has 32 bits, and the other pointers are outputs or optional.
        unsafe {
            let reader = api::output(|reader| {
                hsa!(
                    api,
                    hsa_code_object_reader_create_from_memory(image.as_ptr().cast(), image.len(), reader)
                )
            })?;
            program.reader = Some(reader);
            let (profile, rounding) =
                (hsa_profile_t(agent.info(HSA_AGENT_INFO_PROFILE)?), HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR);
            let executable = api::output(|executable| {
                hsa!(api, hsa_executable_create_alt(profile, rounding, null(), executable))
            })?;
            program.executable = Some(executable);
            hsa!(
                api,
                hsa_executable_load_agent_code_object(executable, agent.raw, reader, null(), null_mut())
            )?;
            hsa!(api, hsa_executable_freeze(executable, null()))?;
        }
        Ok(program)
    }

    /// `attribute` is one of the symbol's addresses.
    fn address_of(&self, name: &[u8], attribute: hsa_executable_symbol_info_t) -> Result<Option<u64>> {
        api::refuse_if_forked()?;
        let (Some(executable), Ok(name)) = (self.executable, CString::new(name)) else { return Ok(None) };
        let (api, agent) = (self.gpu.runtime.api, self.gpu.hardware().agent.raw);
        // SAFETY: the name is a C string, and an address has 64 bits.
        unsafe {
            match api::output(|symbol| {
                hsa!(api, hsa_executable_get_symbol_by_name(executable, name.as_ptr(), &agent, symbol))
            }) {
                Err(error) if api::is(&error, HSA_STATUS_ERROR_INVALID_SYMBOL_NAME) => Ok(None),
                symbol => {
                    let symbol = symbol?;
                    api::output(|address: *mut u64| {
                        hsa!(api, hsa_executable_symbol_get_info(symbol, attribute, address.cast()))
                    })
                    .map(Some)
                }
            }
        }
    }

    fn run_if_there(&self, name: &[u8]) -> Result<()> {
        let Some(kernel) = hal::Program::kernel(self, name)? else { return Ok(()) };
        // SAFETY: it takes no arguments.
        unsafe { self.gpu.execute(Command::Launch(&Launch::single(&*kernel))) }
    }
}

impl hal::Program for AmdProgram {
    fn construct(&mut self) -> Result<()> {
        self.run_if_there(INIT).map(|()| *self.is_constructed.get_mut() = true)
    }

    fn destruct(&self) -> Result<()> {
        // The objects are the parent's, not those of a child of `fork`.
        let is_due = self.is_constructed.swap(false, Ordering::Relaxed) && !api::is_forked();
        if is_due { self.run_if_there(FINI) } else { Ok(()) }
    }

    fn names(&self, kind: SymbolKind) -> Result<Vec<Box<[u8]>>> {
        Ok(match kind {
            SymbolKind::Kernel => self.kernels.keys().cloned().collect(),
            SymbolKind::Global => self.globals.keys().cloned().collect(),
        })
    }

    fn kernel(&self, name: &[u8]) -> Result<Option<Box<dyn hal::Kernel>>> {
        let Some(metadata) = self.kernels.get(name) else { return Ok(None) };
        let object = self.address_of(metadata.symbol.as_bytes(), HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT)?;
        object.map(|object| Ok(Box::new(AmdKernel::new(&self.gpu, object, metadata)?) as _)).transpose()
    }

    fn global(&self, name: &[u8]) -> Result<Option<Global>> {
        let Some(&image::Global { size, image_offset, is_writable, .. }) = self.globals.get(name) else {
            return Ok(None);
        };
        let address = self.address_of(name, HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS)?;
        Ok(address.map(|address| Global { address: address as usize, size, image_offset, is_writable }))
    }
}

impl Drop for AmdProgram {
    /// Nobody is left to hear of a failure.
    fn drop(&mut self) {
        let _ = hal::Program::destruct(self);
        let api = &self.gpu.runtime.api.required;
        // SAFETY: the core drops a program only when none of its code can be running, unless that is stuck behind a fault.
        let is_gone = self.gpu.health.check().is_ok()
            && unsafe {
                self.executable
                    .is_none_or(|executable| api.hsa_executable_destroy(executable) == HSA_STATUS_SUCCESS)
                    && self
                        .reader
                        .is_none_or(|reader| api.hsa_code_object_reader_destroy(reader) == HSA_STATUS_SUCCESS)
            };
        if !is_gone {
            std::mem::forget(std::mem::take(&mut self.image));
        }
    }
}
