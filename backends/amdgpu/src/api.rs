//! The runtime's library, loaded once, and the meaning of its statuses.

use std::ffi::{CStr, c_void};
use std::path::PathBuf;
use std::sync::OnceLock;

use libloading::Library;
use offload_hal::{Error, Result};
use offload_process::fork::ForkSensor;
use offload_sys::ol_errc_t;

use crate::bindings::*;

const LIBRARY: &str = "libhsa-runtime64.so.1";

/// Calls a required function that returns a status. It is as unsafe as that function.
macro_rules! hsa {
    ($api:expr, $function:ident($($argument:expr),* $(,)?)) => {
        $api.check(stringify!($function), $api.required.$function($($argument),*))
    };
}

pub struct Api {
    pub required: Required,
    pub optional: Optional,
}

static FORK: ForkSensor = ForkSensor::unarmed();

impl Api {
    pub fn get() -> Result<&'static Self> {
        static API: OnceLock<Api> = OnceLock::new();
        refuse_if_forked()?;
        if let Some(api) = API.get() {
            return Ok(api);
        }
        let api = Self::load()
            .map_err(|cause| Error::Unavailable(format!("cannot load AMD's HSA runtime: {cause}")))?;
        FORK.arm();
        Ok(API.get_or_init(|| api))
    }

    /// ROCm's installer does not always add its folder to the loader's.
    fn load() -> std::result::Result<Self, String> {
        // SAFETY: loading the runtime is what the caller asked for.
        let open =
            |path: PathBuf| unsafe { Library::new(&path) }.map(|library| (library, path)).map_err(cause);
        let (_held, path) = open(LIBRARY.into()).or_else(|first| {
            open(rocm_path().join("lib").join(LIBRARY)).map_err(|second| format!("{first}; {second}"))
        })?;
        // SAFETY: the bindings are made from its headers.
        unsafe {
            Ok(Self {
                required: Required::new(&path).map_err(cause)?,
                optional: Optional::new(&path).map_err(cause)?,
            })
        }
    }

    #[inline]
    pub fn check(&self, call: &'static str, status: hsa_status_t) -> Result<()> {
        if status == HSA_STATUS_SUCCESS { Ok(()) } else { Err(self.explain(call, status)) }
    }

    #[cold]
    fn explain(&self, call: &'static str, status: hsa_status_t) -> Error {
        let kind = match status {
            HSA_STATUS_ERROR_OUT_OF_RESOURCES => ol_errc_t::OUT_OF_RESOURCES,
            HSA_STATUS_ERROR_INVALID_ARGUMENT => ol_errc_t::INVALID_VALUE,
            HSA_STATUS_ERROR_INVALID_CODE_OBJECT
            | HSA_STATUS_ERROR_INVALID_ISA
            | HSA_STATUS_ERROR_INVALID_ISA_NAME
            | HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS
            | HSA_STATUS_ERROR_VARIABLE_UNDEFINED => ol_errc_t::INVALID_BINARY,
            _ => ol_errc_t::BACKEND_FAILURE,
        };
        Error::Vendor { call, code: status.0, text: self.text(status), kind }
    }

    pub fn text(&self, status: hsa_status_t) -> String {
        // SAFETY: the answer is null or a static string.
        unsafe {
            let mut text = std::ptr::null();
            if self.required.hsa_status_string(status, &mut text) != HSA_STATUS_SUCCESS || text.is_null() {
                return format!("HSA status {:#x}", status.0);
            }
            CStr::from_ptr(text).to_string_lossy().trim_end_matches('.').into()
        }
    }
}

fn rocm_path() -> PathBuf {
    // SAFETY: it takes no pointers.
    let is_privileged = unsafe { libc::getauxval(libc::AT_SECURE) } != 0;
    // Whoever starts a setuid program must not choose its code.
    let chosen = std::env::var_os("ROCM_PATH").filter(|path| !path.is_empty() && !is_privileged);
    chosen.map_or_else(|| "/opt/rocm".into(), PathBuf::from)
}

fn cause(error: libloading::Error) -> String {
    std::error::Error::source(&error).map_or_else(|| error.to_string(), ToString::to_string)
}

/// Whether the runtime refused a call with `status`.
pub fn is(error: &Error, status: hsa_status_t) -> bool {
    matches!(error, Error::Vendor { code, .. } if *code == status.0)
}

/// A child of `fork` inherits neither the runtime's threads nor its queues. It must not call the runtime, nor take this
/// back end's locks, which a thread that it lacks may hold.
#[inline]
pub fn is_forked() -> bool {
    FORK.is_tripped()
}

#[inline]
pub fn refuse_if_forked() -> Result<()> {
    if is_forked() { Err(Error::forked("HSA")) } else { Ok(()) }
}

/// Makes a call that has one output.
pub fn output<T: Default>(call: impl FnOnce(*mut T) -> Result<()>) -> Result<T> {
    let mut value = T::default();
    call(&raw mut value).map(|()| value)
}

type Visitor<T> = Option<unsafe extern "C" fn(T, *mut c_void) -> hsa_status_t>;

/// Gathers what an iteration visits, given the callback and its data.
pub fn collect<T>(iterate: impl FnOnce(Visitor<T>, *mut c_void) -> Result<()>) -> Result<Vec<T>> {
    /// # Safety
    /// `found` is a `Vec<T>` that nothing else is using.
    unsafe extern "C" fn push<T>(item: T, found: *mut c_void) -> hsa_status_t {
        // SAFETY: the data is the vector below, which outlives the iteration.
        unsafe { (*found.cast::<Vec<T>>()).push(item) };
        HSA_STATUS_SUCCESS
    }
    let mut found = Vec::new();
    iterate(Some(push::<T>), (&raw mut found).cast()).map(|()| found)
}

pub fn pointer(address: usize) -> *mut c_void {
    std::ptr::with_exposed_provenance_mut(address)
}
