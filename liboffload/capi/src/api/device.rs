use std::ffi::c_void;

use offload_hal::{Limit, Platform, Value};
use offload_sys::{
    ol_device_handle_t, ol_device_info_t as Name, ol_device_limit_t, ol_device_type_t, ol_errc_t,
};

use crate::objects::{DEVICES, PLATFORMS};
use crate::{Error, Info, Result, lifecycle};

type Callback = unsafe extern "C" fn(ol_device_handle_t, *mut c_void) -> bool;

pub unsafe fn iterate_devices(callback: Callback, data: *mut c_void) -> Result<()> {
    // SAFETY: the callback is the caller's, and gets the caller's data.
    visit_devices(|_| true, |device| Ok(unsafe { callback(device, data) }))
}

pub unsafe fn iterate_compatible_devices(image: &[u8], callback: Callback, data: *mut c_void) -> Result<()> {
    visit_devices(
        |platform| platform.recognises(image),
        // SAFETY: the callback is the caller's, and gets the caller's data.
        |device| Ok(!super::is_valid_binary(device, image)? || unsafe { callback(device, data) }),
    )
}

/// Starts each wanted platform as it is reached, and stops when `visit` returns false.
fn visit_devices(
    wanted: impl Fn(&dyn Platform) -> bool,
    visit: impl Fn(ol_device_handle_t) -> Result<bool>,
) -> Result<()> {
    for handle in lifecycle::platforms() {
        let object = PLATFORMS.get(handle)?;
        if wanted(&*object.platform) {
            for &device in object.devices(handle)? {
                if !visit(device)? {
                    return Ok(());
                }
            }
        }
    }
    Ok(())
}

pub fn get_device_limit(device: ol_device_handle_t, limit: ol_device_limit_t) -> Result<usize> {
    Ok(DEVICES.get(device)?.device.limit(limit_named(limit)?)?)
}

pub fn set_device_limit(device: ol_device_handle_t, limit: ol_device_limit_t, value: usize) -> Result<()> {
    Ok(DEVICES.get(device)?.device.set_limit(limit_named(limit)?, value)?)
}

fn limit_named(limit: ol_device_limit_t) -> Result<Limit> {
    match limit {
        ol_device_limit_t::STACK_SIZE => Ok(Limit::Stack),
        ol_device_limit_t::HEAP_SIZE => Ok(Limit::Heap),
        unknown => Err(Error::unknown_enumerator("ol_device_limit_t", unknown.0)),
    }
}

pub fn device_info(handle: ol_device_handle_t, name: Name) -> Result<Info> {
    let object = DEVICES.get(handle)?;
    let description = object.device.description();
    if name.name().is_none() {
        return Err(Error::unknown_enumerator("ol_device_info_t", name.0));
    }
    if let Some(value) = object.device.property(name)? {
        return Ok(value.into());
    }
    Ok(match name {
        Name::TYPE if description.is_host => Info::u32(ol_device_type_t::HOST.0),
        Name::TYPE => Info::u32(ol_device_type_t::GPU.0),
        Name::PLATFORM => Info::handle(object.platform),
        Name::BACKEND => Info::u32(PLATFORMS.get(object.platform)?.platform.backend().0),
        Name::PEER => Info::text(""),
        Name::UID => Info::text(&description.uid),
        Name::DRIVER_ID => Info::u32(description.driver_id),
        Name::GLOBAL_MEM_SIZE | Name::MAX_MEM_ALLOC_SIZE => Value::U64(description.memory_size as u64).into(),
        Name::NATIVE_HANDLE | Name::NATIVE_PLATFORM_HANDLE => return Err(super::no_native_handle("device")),
        _ => {
            let message = format!("device {} has no value for {name:?}", description.uid);
            return Err(Error::new(ol_errc_t::UNIMPLEMENTED, message));
        }
    })
}
