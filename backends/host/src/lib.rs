//! The CPU back end: devices that run on the host's processors, with memory and programs of their own.

mod arch;
mod bulk;
mod crew;
mod destructors;
mod device;
mod execute;
mod grid;
mod machine;
mod memory;
mod program;
mod queue;
mod reservation;
mod task;

use std::sync::Arc;

use offload_hal::{self as hal, Error, Result};
use offload_sys::ol_platform_backend_t;

use device::CpuDevice;

#[used]
#[unsafe(link_section = ".init_array")]
static NOTE_PROCESSORS: extern "C" fn() = offload_process::thread::note_processors;

pub struct CpuPlatform {
    device_count: usize,
}

impl CpuPlatform {
    pub fn new(device_count: usize) -> Self {
        Self { device_count }
    }
}

impl hal::Platform for CpuPlatform {
    fn backend(&self) -> ol_platform_backend_t {
        ol_platform_backend_t::HOST
    }

    fn name(&self) -> &str {
        std::env::consts::ARCH
    }

    fn vendor(&self) -> &str {
        "Host"
    }

    fn recognises(&self, image: &[u8]) -> bool {
        program::parse(image).is_ok()
    }

    fn check_image(&self, _targets: &[String], image: &[u8]) -> Result<()> {
        program::check(image)
    }

    fn start(&self) -> Result<Vec<Arc<dyn hal::Device>>> {
        if self.device_count == 0 {
            return Err(Error::Unavailable("OFFLOAD_HOST_DEVICES is 0".into()));
        }
        let memory_size = machine::memory_size();
        Ok((0..self.device_count).map(|index| Arc::new(CpuDevice::new(index, memory_size)) as _).collect())
    }
}
