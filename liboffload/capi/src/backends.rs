//! The list of back ends. No other file names one.

use offload_amdgpu::AmdPlatform;
use offload_cuda::CudaPlatform;
use offload_hal::Platform;
use offload_host::CpuPlatform;

use crate::settings::Settings;

/// In the order in which their devices are listed. Making one loads nothing.
pub fn all(settings: &Settings) -> Vec<Box<dyn Platform>> {
    vec![Box::new(CudaPlatform), Box::new(AmdPlatform), Box::new(CpuPlatform::new(settings.host_devices))]
}
