//! Every environment variable that liboffload reads. The `olInit` that starts the library reads them.

use std::path::PathBuf;
use std::time::Duration;

use offload_process::env::{self, Environment};
use offload_remote::Entry;
use offload_sys::ol_platform_backend_t as Backend;

pub const ENVIRONMENT: Environment = Environment::of("liboffload");

const BACKENDS: [(&str, Backend); 5] = [
    ("remote", Backend::REMOTE),
    ("host", Backend::HOST),
    ("cpu", Backend::HOST),
    ("cuda", Backend::CUDA),
    ("amdgpu", Backend::AMDGPU),
];

#[derive(Clone)]
pub struct Settings {
    pub trace: bool,
    pub validate: bool,
    pub force_blocking: bool,
    /// `None` allows them all.
    pub backends: Option<Vec<Backend>>,
    pub host_devices: usize,
    pub peers: Vec<Entry>,
    /// `None` waits for a silent peer for ever.
    pub peer_timeout: Option<Duration>,
}

impl Settings {
    pub fn read() -> Self {
        let env = ENVIRONMENT;
        Self {
            trace: env.is_set("OFFLOAD_TRACE"),
            validate: !env.is_set("OFFLOAD_DISABLE_VALIDATION"),
            force_blocking: env.switch("OFFLOAD_FORCE_BLOCKING").unwrap_or(false),
            backends: env.list("OFFLOAD_BACKENDS", &BACKENDS),
            host_devices: env.number("OFFLOAD_HOST_DEVICES", 0..=64).unwrap_or(4) as usize,
            peers: env.parsed("OFFLOAD_REMOTE", Entry::parse_list).unwrap_or_default(),
            peer_timeout: Some(env.number("OFFLOAD_REMOTE_TIMEOUT", 0..=86_400_000).unwrap_or(1500))
                .filter(|&milliseconds| milliseconds > 0)
                .map(|milliseconds| Duration::from_millis(milliseconds.max(500) as u64)),
        }
    }
}

/// A program that runs with more rights than its user takes no code from the user.
pub fn tool_libraries() -> Vec<PathBuf> {
    // SAFETY: it only reads what the kernel gave the process.
    let is_privileged = unsafe { libc::getauxval(libc::AT_SECURE) } != 0;
    let paths =
        |list: &str| Ok(list.split(':').map(env::trim).filter(|it| !it.is_empty()).map(Into::into).collect());
    ENVIRONMENT.parsed("OFFLOAD_TOOL_LIBRARIES", paths).filter(|_| !is_privileged).unwrap_or_default()
}
