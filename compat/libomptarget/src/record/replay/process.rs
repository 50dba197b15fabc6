//! Makes this process look to a kernel as its program's did.

use std::env;
use std::ffi::{CStr, CString};

use offload_recording::protocol::Open;
use offload_recording::{Device, Setup};

use crate::error::{Error, Result};
use crate::libomp;
use crate::record::VARIABLES;

/// The most threads that libomp is allowed in a sweep.
const PLENTY: &str = "1024";

/// # Safety
/// The process has one thread.
pub unsafe fn prepare(device: &Device, request: &Open) -> Result<()> {
    let recorded =
        |name: &str| device.variables.get(name).map(String::as_str).filter(|value| !value.contains('\0'));
    let value = |name| match name {
        "OMP_NUM_TEAMS" if request.varies_teams => None,
        "OMP_TEAMS_THREAD_LIMIT" if request.varies_threads => None,
        "OMP_THREAD_LIMIT" if request.varies_teams || request.varies_threads => None,
        // libomp keeps a league within the processors, and each team within what this variable said at the start.
        "KMP_TEAMS_THREAD_LIMIT" if request.varies_teams || request.varies_threads => Some(PLENTY),
        "OMP_NUM_THREADS" if request.varies_threads => Some(PLENTY),
        _ => recorded(name),
    };
    for name in VARIABLES {
        // SAFETY: as promised.
        unsafe { value(name).map_or_else(|| env::remove_var(name), |value| env::set_var(name, value)) };
    }
    match &device.setup {
        Setup::Cpu { libomp: Some(path), .. } => open_libomp(path),
        _ => Ok(()),
    }
}

/// The loader's own choice comes first, since the recording may be from another machine.
fn open_libomp(path: &str) -> Result<()> {
    let name = path.rsplit('/').next().unwrap_or(path);
    if !["libomp.", "libiomp5.", "libgomp."].iter().any(|start| name.starts_with(start)) {
        // It was linked into the program. The image finds what it needs, or does not load.
        return Ok(());
    }
    // SAFETY: the name is a C string, and the library is the one that the image needs.
    let load = |file: CString| unsafe { libc::dlopen(file.as_ptr(), libc::RTLD_NOW | libc::RTLD_GLOBAL) };
    let open = |file: &str| CString::new(file).is_ok_and(|file| !load(file).is_null());
    if !open(name) && !open(path) {
        // SAFETY: it gives null or this thread's C string.
        let cause = unsafe { libc::dlerror().as_ref().map(|text| CStr::from_ptr(text).to_string_lossy()) };
        let cause = cause.unwrap_or_default();
        return Err(Error::routine(format_args!(
            "it needs {name}; put its folder in LD_LIBRARY_PATH ({cause})"
        )));
    }
    libomp::connect();
    Ok(())
}
