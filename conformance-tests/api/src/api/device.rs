//! Platforms and devices.

use super::*;
use crate::Outcome;

impl Platform {
    pub fn each(mut visit: impl FnMut(Self) -> bool) -> Result {
        // SAFETY: the callback and its data belong together.
        iterate(|id| visit(Self(id)), |callback, data| unsafe { ol!(olIteratePlatforms(callback, data)) })
    }

    pub fn all() -> Result<Vec<Self>> {
        visited(usize::MAX, |visit| Self::each(visit))
    }

    pub fn host() -> Outcome<Self> {
        Self::of(OL_PLATFORM_BACKEND_HOST)
    }

    pub fn of(backend: ol_platform_backend_t) -> Outcome<Self> {
        let drives = |platform: &Self| platform.backend() == Ok(backend);
        Ok(Self::all()?.into_iter().find(drives).ok_or("the back end has no platform")?)
    }

    pub fn name(self) -> Result<String> {
        self.text(OL_PLATFORM_INFO_NAME)
    }

    pub fn backend(self) -> Result<ol_platform_backend_t> {
        self.info(OL_PLATFORM_INFO_BACKEND)
    }

    pub fn devices(self) -> Result<Vec<Device>> {
        Ok(Device::all()?
            .into_iter()
            .filter(|device| device.info(OL_DEVICE_INFO_PLATFORM) == Ok(self))
            .collect())
    }
}

impl Device {
    pub fn each(mut visit: impl FnMut(Self) -> bool) -> Result {
        // SAFETY: the callback and its data belong together.
        iterate(|id| visit(Self(id)), |callback, data| unsafe { ol!(olIterateDevices(callback, data)) })
    }

    pub fn all() -> Result<Vec<Self>> {
        visited(usize::MAX, |visit| Self::each(visit))
    }

    pub fn backend(self) -> Result<ol_platform_backend_t> {
        self.info(OL_DEVICE_INFO_BACKEND)
    }

    pub fn each_taking(image: &[u8], mut visit: impl FnMut(Self) -> bool) -> Result {
        // SAFETY: the image comes with its own length, and the callback and its data belong together.
        iterate(
            |id| visit(Self(id)),
            |callback, data| unsafe {
                ol!(olIterateCompatibleDevices(image.as_ptr().cast(), image.len(), callback, data))
            },
        )
    }

    pub fn takes(self, image: &[u8]) -> Result<bool> {
        // SAFETY: the image comes with its own length, and the output has room.
        output(|valid| unsafe { ol!(olIsValidBinary(self.raw(), image.as_ptr().cast(), image.len(), valid)) })
    }

    pub fn check_binary(self, image: &[u8]) -> Result {
        // SAFETY: the image comes with its own length.
        unsafe { ol!(olCheckBinary(self.raw(), image.as_ptr().cast(), image.len())) }
    }

    pub fn limit(self, limit: ol_device_limit_t) -> Result<usize> {
        // SAFETY: the output has room.
        output(|value| unsafe { ol!(olGetDeviceLimit(self.raw(), limit, value)) })
    }

    pub fn set_limit(self, limit: ol_device_limit_t, value: usize) -> Result {
        // SAFETY: the arguments are a handle and numbers.
        unsafe { ol!(olSetDeviceLimit(self.raw(), limit, value)) }
    }

    /// Returns the pinned address.
    pub fn register(self, memory: Memory, flags: ol_memory_register_flags_t) -> Result<usize> {
        // SAFETY: plain host memory is never freed, and the output has room.
        output(|pinned| unsafe { ol!(olMemRegister(self.raw(), memory.raw(), memory.size, flags, pinned)) })
    }

    pub fn unregister(self, memory: Memory, flags: ol_memory_register_flags_t) -> Result {
        // SAFETY: the address is only looked up.
        unsafe { ol!(olMemUnregister(self.raw(), memory.raw(), flags)) }
    }

    pub fn can_access(self, context: Context, memory: Memory) -> Result<bool> {
        // SAFETY: the address is only looked up, and the output has room.
        output(|answer| unsafe {
            ol!(olMemIsAccessible(context.raw(), self.raw(), memory.raw(), memory.size, answer))
        })
    }
}
