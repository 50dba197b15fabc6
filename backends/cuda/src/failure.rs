//! A driver call that failed, and what that means.

use std::ffi::{CStr, c_char};

use cudarc::driver::sys::CUresult::{self, *};
use offload_hal::Error;
use offload_sys::ol_errc_t;

use crate::driver::{self, Driver};

pub const INVALID_VALUE: u32 = CUDA_ERROR_INVALID_VALUE as u32;
pub const STUB_LIBRARY: u32 = CUDA_ERROR_STUB_LIBRARY as u32;
pub const NO_DEVICE: u32 = CUDA_ERROR_NO_DEVICE as u32;
pub const INVALID_DEVICE: u32 = CUDA_ERROR_INVALID_DEVICE as u32;
pub const NOT_FOUND: u32 = CUDA_ERROR_NOT_FOUND as u32;
pub const NOT_READY: u32 = CUDA_ERROR_NOT_READY as u32;
pub const PEER_ACCESS_ALREADY_ENABLED: u32 = CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED as u32;
pub const TOO_MANY_PEERS: u32 = CUDA_ERROR_TOO_MANY_PEERS as u32;
/// Not the driver's: the call was never made.
pub const FORKED: u32 = u32::MAX;

/// What a kernel can do wrong. Each ruins the context, and every later call returns it again.
const FAULTS: [CUresult; 9] = [
    CUDA_ERROR_ILLEGAL_ADDRESS,
    CUDA_ERROR_LAUNCH_TIMEOUT,
    CUDA_ERROR_ASSERT,
    CUDA_ERROR_HARDWARE_STACK_ERROR,
    CUDA_ERROR_ILLEGAL_INSTRUCTION,
    CUDA_ERROR_MISALIGNED_ADDRESS,
    CUDA_ERROR_INVALID_ADDRESS_SPACE,
    CUDA_ERROR_INVALID_PC,
    CUDA_ERROR_LAUNCH_FAILED,
];

/// Any other code is a `BACKEND_FAILURE`.
const KINDS: [(ol_errc_t, &[CUresult]); 6] = [
    (ol_errc_t::INVALID_VALUE, &[CUDA_ERROR_INVALID_VALUE]),
    (
        ol_errc_t::INVALID_ARGUMENT,
        &[CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED, CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE],
    ),
    (ol_errc_t::OUT_OF_RESOURCES, &[CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES]),
    (ol_errc_t::UNSUPPORTED, &[CUDA_ERROR_NOT_SUPPORTED, CUDA_ERROR_UNSUPPORTED_LIMIT]),
    (
        ol_errc_t::INVALID_BINARY,
        &[CUDA_ERROR_INVALID_IMAGE, CUDA_ERROR_NO_BINARY_FOR_GPU, CUDA_ERROR_INVALID_SOURCE],
    ),
    (
        ol_errc_t::COMPILE_FAILURE,
        &[
            CUDA_ERROR_INVALID_PTX,
            CUDA_ERROR_UNSUPPORTED_PTX_VERSION,
            CUDA_ERROR_JIT_COMPILER_NOT_FOUND,
            CUDA_ERROR_JIT_COMPILATION_DISABLED,
        ],
    ),
];

#[derive(Clone, Copy)]
pub struct Failure {
    pub call: &'static str,
    pub code: u32,
}

impl Failure {
    pub fn is_fault(self) -> bool {
        self.is_among(&FAULTS)
    }

    /// Whether the call may go through with the right context current.
    pub fn wants_context(self) -> bool {
        self.is_among(&[
            CUDA_ERROR_INVALID_CONTEXT,
            CUDA_ERROR_CONTEXT_IS_DESTROYED,
            CUDA_ERROR_INVALID_HANDLE,
        ])
    }

    fn is_among(self, codes: &[CUresult]) -> bool {
        codes.iter().any(|&code| code as u32 == self.code)
    }

    #[cold]
    pub fn explain(self, driver: &Driver) -> Error {
        if self.is_among(&[CUDA_ERROR_OUT_OF_MEMORY]) {
            return Error::OutOfMemory;
        }
        if self.code == FORKED {
            return Error::forked("CUDA");
        }
        let kind = KINDS.iter().find(|(_, codes)| self.is_among(codes));
        let kind = kind.map_or(ol_errc_t::BACKEND_FAILURE, |&(kind, _)| kind);
        Error::Vendor { call: self.call, code: self.code, text: self.text(driver), kind }
    }

    /// The driver's description and name for the code.
    pub fn text(self, driver: &Driver) -> String {
        let ask = |question: unsafe fn(&Driver, u32, *mut *const c_char) -> driver::Result<()>| {
            // SAFETY: the answer is null or a static string.
            unsafe {
                let answer = driver::output(|answer| question(driver, self.code, answer)).ok()?;
                (!answer.is_null()).then(|| CStr::from_ptr(answer).to_string_lossy())
            }
        };
        match (ask(Driver::cuGetErrorString), ask(Driver::cuGetErrorName)) {
            (Some(text), Some(name)) => format!("{text} ({name})"),
            _ => format!("CUDA error {}", self.code),
        }
    }
}
