//! The driver's functions, resolved once.
//!
//! Only the types are cudarc's. Its calls panic on a missing symbol, prefer a toolkit's stub to the driver, and return a
//! closed enum, which a code from a newer driver would make undefined.

#![expect(non_snake_case, reason = "the names are NVIDIA's")]

use std::ffi::{c_char, c_int, c_uint, c_void};
use std::sync::OnceLock;

use cudarc::driver::sys::{
    CUDA_MEMCPY2D, CUDA_MEMCPY3D, CUDA_MEMCPY3D_PEER, CUdevice, CUdevice_attribute, CUfunction_attribute,
    CUjit_option, CUjitInputType, CUlimit, CUmemAccessDesc, CUmemAllocationGranularity_flags,
    CUmemAllocationProp, CUpointer_attribute,
};
use libloading::Library;
use offload_hal::Address;
use offload_process::fork::ForkSensor;

use crate::failure::{self, Failure};

pub type Result<T> = std::result::Result<T, Failure>;

const LIBRARY: &str = "libcuda.so.1";
const OLDEST: Version = Version(11040);

/// The driver's opaque pointers, as numbers that any thread may hold.
macro_rules! handles {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Default, PartialEq, Eq)]
        #[repr(transparent)]
        pub struct $name(pub usize);
    )*};
}

handles!(RawContext, RawStream, RawEvent, RawModule, RawFunction, RawLinker);

/// A field and a method for each function. The methods ask of their callers what NVIDIA's manual asks.
macro_rules! functions {
    ($($name:ident($($argument:ident: $type:ty),*);)*) => {
        pub struct Driver {
            pub version: Version,
            $($name: unsafe extern "C" fn($($type),*) -> u32,)*
        }

        #[allow(clippy::too_many_arguments)]
        #[allow(clippy::missing_safety_doc, reason = "stated once, above")]
        impl Driver {
            fn resolve(library: &Library, version: Version) -> std::result::Result<Self, String> {
                // SAFETY: each symbol has the type that it is declared with below.
                Ok(Self { version, $($name: unsafe { symbol(library, stringify!($name)) }?,)* })
            }

            $(#[inline]
            pub unsafe fn $name(&self, $($argument: $type),*) -> Result<()> {
                // SAFETY: as promised.
                match if is_forked() { failure::FORKED } else { unsafe { (self.$name)($($argument),*) } } {
                    0 => Ok(()),
                    code => Err(Failure { call: stringify!($name), code }),
                }
            })*
        }
    };
}

functions! {
    cuInit(flags: c_uint);
    cuGetErrorName(code: u32, name: *mut *const c_char);
    cuGetErrorString(code: u32, text: *mut *const c_char);

    cuDeviceGetCount(count: *mut c_int);
    cuDeviceGet(device: *mut CUdevice, ordinal: c_int);
    cuDeviceGetName(name: *mut u8, length: c_int, device: CUdevice);
    cuDeviceGetUuid_v2(uuid: *mut [u8; 16], device: CUdevice);
    cuDeviceTotalMem_v2(bytes: *mut usize, device: CUdevice);
    cuDeviceGetAttribute(value: *mut c_int, attribute: CUdevice_attribute, device: CUdevice);
    cuDeviceCanAccessPeer(can: *mut c_int, device: CUdevice, peer: CUdevice);

    cuDevicePrimaryCtxRetain(context: *mut RawContext, device: CUdevice);
    cuDevicePrimaryCtxRelease_v2(device: CUdevice);
    cuCtxGetCurrent(context: *mut RawContext);
    cuCtxSetCurrent(context: RawContext);
    cuCtxPushCurrent_v2(context: RawContext);
    cuCtxPopCurrent_v2(context: *mut RawContext);
    cuCtxSynchronize();
    cuCtxEnablePeerAccess(peer: RawContext, flags: c_uint);
    cuCtxSetLimit(limit: CUlimit, value: usize);
    cuCtxGetLimit(value: *mut usize, limit: CUlimit);

    cuMemAlloc_v2(address: *mut Address, size: usize);
    cuMemAllocManaged(address: *mut Address, size: usize, flags: c_uint);
    cuMemFree_v2(address: Address);
    cuMemHostAlloc(address: *mut usize, size: usize, flags: c_uint);
    cuMemFreeHost(address: usize);
    cuMemHostRegister_v2(address: usize, size: usize, flags: c_uint);
    cuMemHostUnregister(address: usize);
    cuMemHostGetDevicePointer_v2(device: *mut Address, host: usize, flags: c_uint);
    cuPointerGetAttributes(count: c_uint, names: *const CUpointer_attribute, values: *const *mut c_void, address: Address);
    cuMemPrefetchAsync(address: Address, size: usize, to: CUdevice, stream: RawStream);

    cuMemGetAllocationGranularity(size: *mut usize, memory: &CUmemAllocationProp, which: CUmemAllocationGranularity_flags);
    cuMemAddressReserve(start: *mut Address, size: usize, alignment: usize, hint: Address, flags: u64);
    cuMemAddressFree(start: Address, size: usize);
    cuMemCreate(handle: *mut u64, size: usize, memory: &CUmemAllocationProp, flags: u64);
    cuMemRelease(handle: u64);
    cuMemMap(start: Address, size: usize, offset: usize, handle: u64, flags: u64);
    cuMemSetAccess(start: Address, size: usize, access: &CUmemAccessDesc, count: usize);
    cuMemUnmap(start: Address, size: usize);

    cuMemcpyHtoDAsync_v2(to: Address, from: usize, size: usize, stream: RawStream);
    cuMemcpyDtoHAsync_v2(to: usize, from: Address, size: usize, stream: RawStream);
    cuMemcpyDtoDAsync_v2(to: Address, from: Address, size: usize, stream: RawStream);
    cuMemcpyPeerAsync(to: Address, there: RawContext, from: Address, here: RawContext, size: usize, stream: RawStream);
    cuMemcpy2DAsync_v2(copy: &CUDA_MEMCPY2D, stream: RawStream);
    cuMemcpy3DAsync_v2(copy: &CUDA_MEMCPY3D, stream: RawStream);
    cuMemcpy3DPeerAsync(copy: &CUDA_MEMCPY3D_PEER, stream: RawStream);
    cuMemsetD8Async(address: Address, value: u8, count: usize, stream: RawStream);
    cuMemsetD16Async(address: Address, value: u16, count: usize, stream: RawStream);
    cuMemsetD32Async(address: Address, value: u32, count: usize, stream: RawStream);

    cuStreamCreate(stream: *mut RawStream, flags: c_uint);
    cuStreamDestroy_v2(stream: RawStream);
    cuStreamSynchronize(stream: RawStream);
    cuStreamQuery(stream: RawStream);
    cuStreamWaitEvent(stream: RawStream, event: RawEvent, flags: c_uint);
    cuLaunchHostFunc(stream: RawStream, function: unsafe extern "C" fn(*mut c_void), data: usize);

    cuEventCreate(event: *mut RawEvent, flags: c_uint);
    cuEventDestroy_v2(event: RawEvent);
    cuEventRecord(event: RawEvent, stream: RawStream);
    cuEventSynchronize(event: RawEvent);
    cuEventQuery(event: RawEvent);
    cuEventElapsedTime(milliseconds: *mut f32, start: RawEvent, end: RawEvent);

    cuModuleLoadDataEx(
        module: *mut RawModule, image: *const u8, count: c_uint, options: *mut CUjit_option, values: *mut usize
    );
    cuModuleUnload(module: RawModule);
    cuModuleGetFunction(function: *mut RawFunction, module: RawModule, name: *const c_char);
    cuModuleGetGlobal_v2(address: *mut Address, size: *mut usize, module: RawModule, name: *const c_char);
    cuLinkCreate_v2(count: c_uint, options: *mut CUjit_option, values: *mut usize, linker: *mut RawLinker);
    cuLinkAddData_v2(
        linker: RawLinker, kind: CUjitInputType, data: *const u8, size: usize, name: *const c_char,
        count: c_uint, options: *mut CUjit_option, values: *mut usize
    );
    cuLinkComplete(linker: RawLinker, cubin: *mut *const u8, size: *mut usize);
    cuLinkDestroy(linker: RawLinker);

    cuFuncGetAttribute(value: *mut c_int, attribute: CUfunction_attribute, function: RawFunction);
    cuFuncSetAttribute(function: RawFunction, attribute: CUfunction_attribute, value: c_int);
    cuLaunchKernel(
        function: RawFunction, groups_x: c_uint, groups_y: c_uint, groups_z: c_uint, x: c_uint, y: c_uint, z: c_uint,
        shared_memory: c_uint, stream: RawStream, arguments: *const *mut c_void, extra: *const *mut c_void
    );
    cuLaunchCooperativeKernel(
        function: RawFunction, groups_x: c_uint, groups_y: c_uint, groups_z: c_uint, x: c_uint, y: c_uint, z: c_uint,
        shared_memory: c_uint, stream: RawStream, arguments: *const *mut c_void
    );
    cuOccupancyMaxPotentialBlockSize(
        groups: *mut c_int, size: *mut c_int, function: RawFunction, callback: usize, shared_memory: usize, limit: c_int
    );
    cuOccupancyMaxActiveBlocksPerMultiprocessor(groups: *mut c_int, function: RawFunction, size: c_int, shared_memory: usize);
}

impl Driver {
    /// Loads the driver for good, or says why there is none.
    pub fn get() -> std::result::Result<&'static Self, String> {
        static DRIVER: OnceLock<Driver> = OnceLock::new();
        if let Some(driver) = DRIVER.get() {
            return Ok(driver);
        }
        let driver = Self::load()?;
        FORK.arm();
        Ok(DRIVER.get_or_init(|| driver))
    }

    fn load() -> std::result::Result<Self, String> {
        // SAFETY: loading the driver is what the caller asked for.
        let library = unsafe { Library::new(LIBRARY) }.map_err(|error| {
            let cause =
                std::error::Error::source(&error).map_or_else(|| error.to_string(), ToString::to_string);
            format!("cannot load the NVIDIA driver: {cause}")
        })?;
        // It starts threads and installs exit handlers, so it is never unloaded.
        let library = std::mem::ManuallyDrop::new(library);
        let mut version = Version(0);
        // SAFETY: every driver has this function, with this type.
        let code = unsafe {
            symbol::<unsafe extern "C" fn(*mut c_int) -> u32>(&library, "cuDriverGetVersion")?(
                &raw mut version.0,
            )
        };
        match code {
            0 if version < OLDEST => Err(format!(
                "the NVIDIA driver is too old: it supports CUDA {version}, and {OLDEST} is needed"
            )),
            0 => Self::resolve(&library, version),
            failure::STUB_LIBRARY => {
                Err(format!("{LIBRARY} is a CUDA toolkit's stub; take its folder off LD_LIBRARY_PATH"))
            }
            _ => Err(format!("cuDriverGetVersion failed with error {code}")),
        }
    }
}

/// # Safety
/// `T` is the symbol's type.
unsafe fn symbol<T: Copy>(library: &Library, name: &str) -> std::result::Result<T, String> {
    // SAFETY: as promised.
    unsafe { library.get::<T>(name) }
        .map(|symbol| *symbol)
        .map_err(|_| format!("{LIBRARY} has no function {name}"))
}

/// Makes a call that has one output.
#[inline]
pub fn output<T: Default>(call: impl FnOnce(*mut T) -> Result<()>) -> Result<T> {
    let mut value = T::default();
    call(&raw mut value).map(|()| value)
}

/// The newest CUDA release that a driver supports.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Version(c_int);

impl std::fmt::Display for Version {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}.{}", self.0 / 1000, self.0 % 1000 / 10)
    }
}

static FORK: ForkSensor = ForkSensor::unarmed();

/// A child of `fork` inherits neither the driver's threads nor its mappings. It must not call the driver, nor take this
/// back end's locks, which a thread that it lacks may hold.
#[inline]
pub fn is_forked() -> bool {
    FORK.is_tripped()
}
