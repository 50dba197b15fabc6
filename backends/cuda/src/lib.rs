//! The back end for NVIDIA GPUs, over the CUDA driver API. The driver is loaded when the platform starts.

mod constructors;
mod context;
mod copy;
mod device;
mod driver;
mod event;
mod failure;
mod fill;
mod jit;
mod kernel;
mod memory;
mod pinning;
mod pool;
mod program;
mod properties;
mod queue;
mod reservation;
mod stream;

use std::sync::Arc;

use offload_hal::{self as hal, Error, Result};
use offload_image::nvidia::Capability;
use offload_image::{Image, Vendor};
use offload_sys::ol_platform_backend_t;

use device::CudaDevice;
use driver::Driver;
use failure::Failure;

pub struct CudaPlatform;

impl hal::Platform for CudaPlatform {
    fn backend(&self) -> ol_platform_backend_t {
        ol_platform_backend_t::CUDA
    }

    fn name(&self) -> &str {
        "CUDA"
    }

    fn vendor(&self) -> &str {
        "NVIDIA"
    }

    fn recognises(&self, image: &[u8]) -> bool {
        Image::parse(image).is_ok_and(|image| image.vendor() == Some(Vendor::Nvidia))
    }

    fn check_image(&self, targets: &[String], image: &[u8]) -> Result<()> {
        let number: u32 = targets.first().and_then(|it| it.strip_prefix("sm_")?.parse().ok()).unwrap_or(0);
        program::parse(image, Capability { major: number / 10, minor: number % 10 }).map(drop)
    }

    /// A driver that does not work must not keep the program from its other devices, so no failure is an error.
    fn start(&self) -> Result<Vec<Arc<dyn hal::Device>>> {
        let driver = Driver::get().map_err(Error::Unavailable)?;
        match list_devices(driver) {
            Ok(devices) if devices.is_empty() => Err(Error::Unavailable(no_device())),
            Ok(devices) => Ok(devices),
            Err(Failure { code: failure::NO_DEVICE, .. }) => Err(Error::Unavailable(no_device())),
            Err(failure) => Err(Error::Unavailable(failure.explain(driver).to_string())),
        }
    }
}

fn list_devices(driver: &'static Driver) -> driver::Result<Vec<Arc<dyn hal::Device>>> {
    // SAFETY: the only pointer is an output.
    let count = unsafe {
        driver.cuInit(0)?;
        driver::output(|count| driver.cuDeviceGetCount(count))?
    };
    (0..count).map(|ordinal| Ok(Arc::new(CudaDevice::new(driver, ordinal)?) as _)).collect()
}

fn no_device() -> String {
    match std::env::var_os("CUDA_VISIBLE_DEVICES") {
        Some(value) => format!("the NVIDIA driver finds no GPU with CUDA_VISIBLE_DEVICES={value:?}"),
        None => "the NVIDIA driver finds no GPU".into(),
    }
}
