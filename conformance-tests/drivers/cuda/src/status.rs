//! Result codes.

use std::ffi::CStr;

pub use common::status::{Code, Failure, Result};
pub use common::{breach, ensure, require};

macro_rules! codes {
    ($($name:ident = $value:literal, $text:literal;)*) => {
        $(pub const $name: Code = $value;)*

        /// A code's name and description.
        pub fn describe(code: Code) -> Option<(&'static CStr, &'static CStr)> {
            let (name, text) = match code {
                0 => ("CUDA_SUCCESS\0", c"no error"),
                $($name => (concat!("CUDA_ERROR_", stringify!($name), "\0"), $text),)*
                _ => return None,
            };
            Some((CStr::from_bytes_with_nul(name.as_bytes()).ok()?, text))
        }
    };
}

codes! {
    INVALID_VALUE = 1, c"an argument is invalid";
    OUT_OF_MEMORY = 2, c"out of memory";
    NOT_INITIALIZED = 3, c"the driver is not initialized";
    DEINITIALIZED = 4, c"the driver is shutting down";
    STUB_LIBRARY = 34, c"the driver is a stub";
    DEVICE_UNAVAILABLE = 46, c"the device is busy";
    NO_DEVICE = 100, c"there is no CUDA device";
    INVALID_DEVICE = 101, c"there is no such device";
    INVALID_IMAGE = 200, c"the image is invalid";
    INVALID_CONTEXT = 201, c"the context is invalid";
    NO_BINARY_FOR_GPU = 209, c"the image has no code for the device";
    UNSUPPORTED_LIMIT = 215, c"the device has no such limit";
    PEER_ACCESS_UNSUPPORTED = 217, c"the devices cannot reach each other";
    INVALID_PTX = 218, c"the PTX did not compile";
    UNSUPPORTED_PTX_VERSION = 222, c"the PTX is newer than the driver";
    INVALID_HANDLE = 400, c"a handle is invalid";
    NOT_FOUND = 500, c"there is no such symbol";
    NOT_READY = 600, c"the work is not done yet";
    ILLEGAL_ADDRESS = 700, c"a kernel made an illegal memory access";
    LAUNCH_OUT_OF_RESOURCES = 701, c"the launch needs too many resources";
    PEER_ACCESS_ALREADY_ENABLED = 704, c"peer access is already on";
    CONTEXT_IS_DESTROYED = 709, c"the context was destroyed";
    ASSERT = 710, c"an assertion failed on the device";
    HOST_MEMORY_ALREADY_REGISTERED = 712, c"the memory is already registered";
    HOST_MEMORY_NOT_REGISTERED = 713, c"the memory is not registered";
    LAUNCH_FAILED = 719, c"a kernel failed";
    COOPERATIVE_LAUNCH_TOO_LARGE = 720, c"the blocks cannot all be resident";
    NOT_PERMITTED = 800, c"the operation is not permitted";
    NOT_SUPPORTED = 801, c"the operation is not supported";
    SYSTEM_DRIVER_MISMATCH = 803, c"the library does not match the kernel module";
    UNKNOWN = 999, c"unknown error";
}
