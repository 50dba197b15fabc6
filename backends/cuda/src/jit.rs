//! Hands images to the driver, which compiles and links what needs it, and keeps its log for the error.

use std::borrow::Cow;
use std::ffi::{CStr, CString};
use std::ptr::null_mut;

use cudarc::driver::sys::CUjit_option::{self, CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
use cudarc::driver::sys::CUjitInputType::CU_JIT_INPUT_PTX;
use offload_hal::{Error, Result};
use offload_image::Format;

use crate::context::Context;
use crate::driver::{self, Driver, RawLinker, RawModule};

const LOG_SIZE: usize = 16 << 10;

pub fn load(context: &Context, image: &[u8], format: Format) -> Result<RawModule> {
    let image = if format == Format::Ptx { terminated(image) } else { Cow::Borrowed(image) };
    let mut log = Log::new();
    // SAFETY: the image was checked to hold all that it describes, and the options are the log's.
    let module = context.within(|driver| unsafe {
        driver::output(|module| {
            driver.cuModuleLoadDataEx(module, image.as_ptr(), 2, log.names(), log.values())
        })
    });
    module.map_err(|error| {
        log.attach_to(error, if format == Format::Elf { Error::InvalidImage } else { Error::Compile })
    })
}

pub fn link(context: &Context, modules: &[&[u8]]) -> Result<RawModule> {
    let mut log = Log::new();
    let mut blame: fn(String) -> Error = Error::Compile;
    // SAFETY: the log outlives the linker, and the linker the cubin that it owns.
    let module = context.within(|driver| unsafe {
        let linker = driver::output(|linker| driver.cuLinkCreate_v2(2, log.names(), log.values(), linker))?;
        let module = add_all(driver, linker, modules).and_then(|()| {
            blame = Error::Link;
            let cubin = driver::output(|cubin| driver.cuLinkComplete(linker, cubin, &mut 0))?;
            driver::output(|module| driver.cuModuleLoadDataEx(module, cubin, 0, null_mut(), null_mut()))
        });
        // A failure could only leak the linker.
        let _ = driver.cuLinkDestroy(linker);
        module
    });
    module.map_err(|error| log.attach_to(error, blame))
}

/// # Safety
/// The linker is alive.
unsafe fn add_all(driver: &Driver, linker: RawLinker, modules: &[&[u8]]) -> driver::Result<()> {
    modules.iter().enumerate().try_for_each(|(index, module)| {
        let (text, name) = (terminated(module), CString::new(format!("module {index}")).unwrap_or_default());
        // SAFETY: as promised, and the text has the length that is passed with it.
        unsafe {
            driver.cuLinkAddData_v2(
                linker,
                CU_JIT_INPUT_PTX,
                text.as_ptr(),
                text.len(),
                name.as_ptr(),
                0,
                null_mut(),
                null_mut(),
            )
        }
    })
}

fn terminated(text: &[u8]) -> Cow<'_, [u8]> {
    if text.ends_with(&[0]) { text.into() } else { [text, &[0]].concat().into() }
}

/// The two options that ask for a log. It must not move while the driver has them.
struct Log {
    text: Vec<u8>,
    names: [CUjit_option; 2],
    values: [usize; 2],
}

impl Log {
    fn new() -> Self {
        let mut text = vec![0; LOG_SIZE + 1];
        let values = [text.as_mut_ptr().expose_provenance(), LOG_SIZE];
        Self { text, names: [CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES], values }
    }

    fn names(&mut self) -> *mut CUjit_option {
        self.names.as_mut_ptr()
    }

    fn values(&mut self) -> *mut usize {
        self.values.as_mut_ptr()
    }

    fn attach_to(&self, error: Error, kind: fn(String) -> Error) -> Error {
        let text = CStr::from_bytes_until_nul(&self.text).unwrap_or_default().to_string_lossy();
        if text.trim().is_empty() || !matches!(error, Error::Vendor { .. }) {
            return error;
        }
        let lines: String =
            text.lines().map(|line| format!("\n  {}", line.replace(char::is_control, " "))).collect();
        kind(format!("{error}{lines}"))
    }
}
