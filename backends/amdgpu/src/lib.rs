//! The back end for AMD GPUs, over the HSA runtime. That is loaded when the platform starts.

#[macro_use]
mod api;

mod agent;
mod bindings;
mod blocks;
mod copy;
mod device;
mod event;
mod flight;
mod health;
mod kernel;
mod lookout;
mod memory;
mod program;
mod properties;
mod ring;
mod runtime;
mod signal;
mod step;
mod stream;

use std::sync::Arc;

use offload_hal::{self as hal, Error, Result};
use offload_image::{Image, Vendor};
use offload_sys::ol_platform_backend_t;

use device::AmdDevice;
use runtime::Runtime;

pub struct AmdPlatform;

impl hal::Platform for AmdPlatform {
    fn backend(&self) -> ol_platform_backend_t {
        ol_platform_backend_t::AMDGPU
    }

    fn name(&self) -> &str {
        "AMDGPU"
    }

    fn vendor(&self) -> &str {
        "AMD"
    }

    fn recognises(&self, image: &[u8]) -> bool {
        Image::parse(image).is_ok_and(|image| image.vendor() == Some(Vendor::Amd))
    }

    fn check_image(&self, targets: &[String], image: &[u8]) -> Result<()> {
        program::parse(image, targets).map(drop)
    }

    /// A runtime that does not work must not keep the program from its other devices, so no failure is an error.
    fn start(&self) -> Result<Vec<Arc<dyn hal::Device>>> {
        let runtime = Runtime::start().map_err(|error| Error::Unavailable(error.to_string()))?;
        Ok((0..runtime.gpus.len()).map(|index| Arc::new(AmdDevice::new(&runtime, index)) as _).collect())
    }
}
