//! The driver API, called as a program that mixes it with the library would.

use std::sync::LazyLock;

use libloading::Library;
use offload_api_tests::*;

const NO_DRIVER: &str = "the case calls the driver, which is in the server";

pub static DRIVER: LazyLock<Library> = LazyLock::new(|| {
    skip_if_remote(NO_DRIVER);
    // SAFETY: the driver's initialisers have no preconditions.
    unsafe { Library::new("libcuda.so.1") }.unwrap()
});

/// Calls a function of the driver, whose parameters have the types of the arguments, and returns its code.
macro_rules! try_cu {
    ($name:ident($($argument:expr),*)) => {{
        type Code = std::ffi::c_int;
        let function = $crate::cuda::driver::DRIVER
            .get::<unsafe extern "C" fn($($crate::cuda::driver::inferred!($argument)),*) -> Code>(stringify!($name));
        function.expect(stringify!($name))($($argument),*)
    }};
}

/// Like [`try_cu`], for a call that must succeed.
macro_rules! cu {
    ($name:ident $arguments:tt) => {
        assert_eq!($crate::cuda::driver::try_cu!($name $arguments), 0, "the result of {}", stringify!($name))
    };
}

macro_rules! inferred {
    ($argument:expr) => {
        _
    };
}

pub(super) use {cu, inferred, try_cu};

/// The `CUdevice` behind a device.
pub fn native(device: Device) -> Outcome<i32> {
    skip_if_remote(NO_DRIVER);
    Ok(device.info::<usize>(OL_DEVICE_INFO_NATIVE_HANDLE)?.try_into()?)
}

pub fn current_context() -> usize {
    let mut context = 0usize;
    // SAFETY: the output has room.
    unsafe { cu!(cuCtxGetCurrent(&raw mut context)) };
    context
}

/// The program's own reference to a device's primary context, which is current while this lives.
pub struct Primary {
    pub context: usize,
    device: i32,
}

impl Primary {
    pub fn enter(device: Device) -> Outcome<Self> {
        let (device, mut context) = (native(device)?, 0usize);
        // SAFETY: the output has room, and is a context afterwards.
        unsafe {
            cu!(cuDevicePrimaryCtxRetain(&raw mut context, device));
            cu!(cuCtxPushCurrent_v2(context));
        }
        Ok(Self { context, device })
    }
}

impl Drop for Primary {
    fn drop(&mut self) {
        let mut popped = 0usize;
        // SAFETY: the output has room, and `enter` took the reference.
        unsafe {
            cu!(cuCtxPopCurrent_v2(&raw mut popped));
            cu!(cuDevicePrimaryCtxRelease_v2(self.device));
        }
        assert_eq!(popped, self.context, "the library changed the thread's stack of contexts");
    }
}
