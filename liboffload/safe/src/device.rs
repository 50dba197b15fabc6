use std::ptr::with_exposed_provenance_mut;

use offload_sys::{ol_device_info_t as DeviceInfo, ol_platform_info_t as PlatformInfo, *};
pub use offload_sys::{ol_device_limit_t as Limit, ol_platform_backend_t as Backend};

use crate::error::{check, output};
use crate::{Address, Result, query};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Platform(pub(crate) ol_platform_handle_t);

impl Platform {
    pub fn as_raw(self) -> ol_platform_handle_t {
        self.0
    }

    pub fn name(self) -> Result<String> {
        self.text(PlatformInfo::NAME)
    }

    pub fn vendor(self) -> Result<String> {
        self.text(PlatformInfo::VENDOR_NAME)
    }

    pub fn backend(self) -> Result<Backend> {
        // SAFETY: that is the query's type.
        unsafe { query::value(|size, value| olGetPlatformInfo(self.0, PlatformInfo::BACKEND, size, value)) }
    }

    /// Why the platform has no devices, or `None` if it has some. Starts it.
    pub fn unavailable_reason(self) -> Result<Option<String>> {
        Ok(Some(self.text(PlatformInfo::UNAVAILABLE_REASON)?).filter(|reason| !reason.is_empty()))
    }

    fn text(self, name: PlatformInfo) -> Result<String> {
        // SAFETY: the two forms of one query.
        unsafe {
            query::text(
                |size| olGetPlatformInfoSize(self.0, name, size),
                |size, value| olGetPlatformInfo(self.0, name, size, value),
            )
        }
    }
}

/// What a one-dimensional launch may have, and what suits the device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LaunchLimits {
    pub warp_size: u32,
    pub default_group_size: u32,
    pub max_group_size: u32,
    pub default_groups: u32,
    pub max_groups: u32,
    /// In the whole grid; 0 for no limit.
    pub max_threads: u64,
    /// For each group, what the kernel declares included.
    pub shared_memory: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Device(pub(crate) ol_device_handle_t);

impl Device {
    /// The library checks every handle, so any value is safe.
    pub fn from_raw(handle: ol_device_handle_t) -> Self {
        Self(handle)
    }

    pub fn as_raw(self) -> ol_device_handle_t {
        self.0
    }

    pub fn platform(self) -> Result<Platform> {
        self.value(DeviceInfo::PLATFORM).map(Platform)
    }

    pub fn name(self) -> Result<String> {
        self.text(DeviceInfo::NAME)
    }

    pub fn product_name(self) -> Result<String> {
        self.text(DeviceInfo::PRODUCT_NAME)
    }

    pub fn vendor(self) -> Result<String> {
        self.text(DeviceInfo::VENDOR)
    }

    pub fn driver_version(self) -> Result<String> {
        self.text(DeviceInfo::DRIVER_VERSION)
    }

    pub fn uid(self) -> Result<String> {
        self.text(DeviceInfo::UID)
    }

    /// Such as `sm_90`.
    pub fn architecture(self) -> Result<String> {
        self.text(DeviceInfo::COMPUTE_UNIT_KIND)
    }

    pub fn compute_units(self) -> Result<u32> {
        self.value(DeviceInfo::NUM_COMPUTE_UNITS)
    }

    pub fn clock_megahertz(self) -> Result<u32> {
        self.value(DeviceInfo::MAX_CLOCK_FREQUENCY)
    }

    pub fn memory_size(self) -> Result<u64> {
        self.value(DeviceInfo::GLOBAL_MEM_SIZE)
    }

    /// How many warps can be resident at once.
    pub fn hardware_parallelism(self) -> Result<u64> {
        self.value(DeviceInfo::HARDWARE_PARALLELISM)
    }

    /// The rate of the clock that kernels read, in Hz.
    pub fn timestamp_frequency(self) -> Result<u64> {
        self.value(DeviceInfo::TIMESTAMP_FREQUENCY)
    }

    pub fn launch_limits(self) -> Result<LaunchLimits> {
        let widest: ol_dimensions_t = self.value(DeviceInfo::MAX_WORK_GROUP_SIZE_PER_DIMENSION)?;
        Ok(LaunchLimits {
            warp_size: self.value(DeviceInfo::NUM_LANES)?,
            default_group_size: self.value(DeviceInfo::LAUNCH_DEFAULT_WORK_GROUP_SIZE)?,
            max_group_size: widest.x.min(self.value(DeviceInfo::MAX_WORK_GROUP_SIZE)?),
            default_groups: self.value(DeviceInfo::LAUNCH_DEFAULT_NUM_WORK_GROUPS)?,
            max_groups: self.value(DeviceInfo::LAUNCH_MAX_NUM_WORK_GROUPS)?,
            max_threads: self.value(DeviceInfo::LAUNCH_MAX_GRID_SIZE)?,
            shared_memory: self.value(DeviceInfo::WORK_GROUP_LOCAL_MEM_SIZE)?,
        })
    }

    pub fn limit(self, limit: Limit) -> Result<usize> {
        // SAFETY: the only pointer is the output.
        unsafe { output(|bytes| olGetDeviceLimit(self.0, limit, bytes)) }
    }

    pub fn set_limit(self, limit: Limit, bytes: usize) -> Result<()> {
        // SAFETY: it takes no pointers.
        unsafe { check(olSetDeviceLimit(self.0, limit, bytes)) }
    }

    /// The vendor runtime's handle, such as a `CUdevice`.
    pub fn native_handle(self) -> Result<usize> {
        self.value(DeviceInfo::NATIVE_HANDLE)
    }

    /// Whether the device is the host's own processor.
    pub fn is_host(self) -> Result<bool> {
        Ok(self.value::<ol_device_type_t>(DeviceInfo::TYPE)? == ol_device_type_t::HOST)
    }

    /// The family that drives it where it is, which for a remote device is not its platform's.
    pub fn backend(self) -> Result<Backend> {
        self.value(DeviceInfo::BACKEND)
    }

    /// `None` for a device of this process.
    pub fn peer(self) -> Result<Option<String>> {
        Ok(Some(self.text(DeviceInfo::PEER)?).filter(|peer| !peer.is_empty()))
    }

    /// Whether the device would rather use the host's memory in place than a copy.
    pub fn prefers_zero_copy(self) -> Result<bool> {
        Ok(self.value::<u8>(DeviceInfo::PREFERRED_LOCATION_HOST)? != 0)
    }

    /// Fails, saying why, if the device cannot load `image`.
    pub fn check_image(self, image: &[u8]) -> Result<()> {
        // SAFETY: the image has the length passed with it.
        unsafe { check(olCheckBinary(self.0, image.as_ptr().cast(), image.len())) }
    }

    /// Locks host memory for this device, or counts one more use of it. Gives the device's address for it.
    ///
    /// # Safety
    /// The memory stays allocated until the matching [`unpin`](Self::unpin).
    pub unsafe fn pin(self, address: usize, size: usize) -> Result<Address> {
        let (pointer, flags) =
            (with_exposed_provenance_mut(address), ol_memory_register_flags_t::LOCK_MEMORY);
        // SAFETY: as promised.
        Ok(unsafe { output(|pinned| olMemRegister(self.0, pointer, size, flags, pinned)) }?
            .expose_provenance())
    }

    pub fn unpin(self, address: usize) -> Result<()> {
        let (pointer, flags) =
            (with_exposed_provenance_mut(address), ol_memory_register_flags_t::UNLOCK_MEMORY);
        // SAFETY: the pointer is only looked up.
        unsafe { check(olMemUnregister(self.0, pointer, flags)) }
    }

    /// `T` is the query's type, and any bytes make a valid one.
    fn value<T>(self, name: DeviceInfo) -> Result<T> {
        // SAFETY: every caller is above.
        unsafe { query::value(|size, value| olGetDeviceInfo(self.0, name, size, value)) }
    }

    fn text(self, name: DeviceInfo) -> Result<String> {
        // SAFETY: the two forms of one query.
        unsafe {
            query::text(
                |size| olGetDeviceInfoSize(self.0, name, size),
                |size, value| olGetDeviceInfo(self.0, name, size, value),
            )
        }
    }
}
