//! Names that can be looked up and must not be called.

use crate::status::breach;

macro_rules! refused {
    ($reason:literal: $($name:ident)*) => {
        entry_points! {$(
            fn $name() {
                Err(breach!(NOT_SUPPORTED, $reason))
            }
        )*}
    };
}

// The driver keeps these for old programs. Most take 32-bit sizes and addresses.
refused! {
    "this is the legacy version, and cuda.h means the name with _v2":
    cuCtxCreate cuCtxDestroy cuCtxPopCurrent cuCtxPushCurrent cuDevicePrimaryCtxRelease cuDevicePrimaryCtxSetFlags
    cuDeviceTotalMem cuLinkAddData cuLinkCreate cuMemAlloc cuMemAllocHost cuMemFree cuMemGetInfo
    cuMemHostGetDevicePointer cuMemHostRegister cuMemcpy2D cuMemcpy2DAsync cuMemcpy3D cuMemcpy3DAsync cuMemcpyDtoD
    cuMemcpyDtoDAsync cuMemcpyDtoH cuMemcpyDtoHAsync cuMemcpyHtoD cuMemcpyHtoDAsync cuMemsetD8 cuMemsetD16
    cuMemsetD32 cuModuleGetGlobal cuStreamDestroy
}

// GCC's plugin looks this up at start, and never calls it.
refused! {
    "the double reads no files":
    cuModuleLoad
}
