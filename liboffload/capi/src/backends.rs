//! The list of back ends. No other file names one.

use offload_amdgpu::AmdPlatform;
use offload_cuda::CudaPlatform;
use offload_hal::Platform;
use offload_host::CpuPlatform;
use offload_remote::RemotePlatform;
use offload_sys::{ol_platform_backend_t as Backend, ol_transport_t};

use crate::settings::Settings;

/// In the order in which their devices are listed. Making one loads nothing.
pub fn all(settings: &Settings) -> Vec<Box<dyn Platform>> {
    let remote = RemotePlatform::new(settings.peers.clone(), settings.peer_timeout, own(0));
    [Box::new(remote) as _].into_iter().chain(own(settings.host_devices)).collect()
}

fn own(host_devices: usize) -> Vec<Box<dyn Platform>> {
    vec![Box::new(CudaPlatform), Box::new(AmdPlatform), Box::new(CpuPlatform::new(host_devices))]
}

/// Returns only if there is nobody to serve.
pub fn serve(transport: ol_transport_t) -> std::io::Error {
    let allowed = match transport {
        ol_transport_t::LOCAL => Some(vec![Backend::HOST]),
        // A list that names the remote back end was meant for the client.
        _ => Settings::read().backends.filter(|backends| !backends.contains(&Backend::REMOTE)),
    };
    let mut platforms = own(1);
    platforms.retain(|platform| allowed.as_ref().is_none_or(|it| it.contains(&platform.backend())));
    offload_remote::serve(transport, platforms)
}
