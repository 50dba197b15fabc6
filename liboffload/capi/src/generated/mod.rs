// Generated from api-spec/ by `cargo xtask generate`. Do not edit.

//! The exported functions. Their safety contract is the C API's: each pointer is null or as `docs/api.md`
//! describes it.

mod describe;

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_void};
use std::{ptr, slice};

use offload_sys::*;

use crate::entry::{call, validating};
use crate::trace::Fields;
use crate::{Error, api};

/// A check that `OFFLOAD_DISABLE_VALIDATION` turns off.
#[inline(always)]
fn validate(failed: bool, code: ol_errc_t, condition: &'static str) -> Result<(), Error> {
    if failed && validating() { Err(Error::validation(code, condition)) } else { Ok(()) }
}

/// A check that always runs, because Rust references cannot be null.
#[inline(always)]
fn reject_null(failed: bool, condition: &'static str) -> Result<(), Error> {
    if failed { Err(null_pointer(condition)) } else { Ok(()) }
}

fn null_pointer(condition: &'static str) -> Error {
    Error::validation(ol_errc_t::INVALID_NULL_POINTER, condition)
}

/// # Safety
/// Unless `len` is 0 or impossibly large, `start` points to that many elements, which outlive `'a`.
#[inline(always)]
unsafe fn array<'a, T>(start: *const T, len: usize, too_long: &'static str) -> Result<&'a [T], Error> {
    if len == 0 {
        Ok(&[])
    } else if len > isize::MAX as usize / size_of::<T>() {
        Err(Error::validation(ol_errc_t::INVALID_SIZE, too_long))
    } else {
        // SAFETY: the caller's promise.
        Ok(unsafe { slice::from_raw_parts(start, len) })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olInit(init_args: *const ol_init_args_t) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olInitWithCodeLoc(init_args, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olInitWithCodeLoc(
    init_args: *const ol_init_args_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || api::init(init_args);
        let describe = move |_| Fields::default().sized("InitArgs", init_args).finish();
        call("olInit", code_location, false, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olShutDown() -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olShutDownWithCodeLoc(ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olShutDownWithCodeLoc(code_location: *mut ol_code_location_t) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || api::shut_down();
        let describe = move |_| String::new();
        call("olShutDown", code_location, false, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olKeepAliveAtExit() -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olKeepAliveAtExitWithCodeLoc(ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olKeepAliveAtExitWithCodeLoc(code_location: *mut ol_code_location_t) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || api::keep_alive_at_exit();
        let describe = move |_| String::new();
        call("olKeepAliveAtExit", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olIteratePlatforms(
    callback: ol_platform_iterate_cb_t,
    user_data: *mut c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olIteratePlatformsWithCodeLoc(callback, user_data, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olIteratePlatformsWithCodeLoc(
    callback: ol_platform_iterate_cb_t,
    user_data: *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            let callback = callback.ok_or_else(|| null_pointer("Callback == NULL"))?;
            api::iterate_platforms(callback, user_data)
        };
        let describe =
            move |_| Fields::default().value("Callback", callback).value("UserData", user_data).finish();
        call("olIteratePlatforms", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olPlatformRegisterRPCCallback(
    platform: ol_platform_handle_t,
    callback: ol_platform_rpc_cb_t,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olPlatformRegisterRPCCallbackWithCodeLoc(platform, callback, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olPlatformRegisterRPCCallbackWithCodeLoc(
    platform: ol_platform_handle_t,
    callback: ol_platform_rpc_cb_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(platform.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Platform == NULL")?;
            let callback = callback.ok_or_else(|| null_pointer("Callback == NULL"))?;
            api::platform_register_rpc_callback(platform, callback)
        };
        let describe =
            move |_| Fields::default().value("Platform", platform).value("Callback", callback).finish();
        call("olPlatformRegisterRPCCallback", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olServe(transport: ol_transport_t) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olServeWithCodeLoc(transport, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olServeWithCodeLoc(
    transport: ol_transport_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || api::serve(transport);
        let describe = move |_| Fields::default().value("Transport", transport).finish();
        call("olServe", code_location, false, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetPlatformInfo(
    platform: ol_platform_handle_t,
    prop_name: ol_platform_info_t,
    prop_size: usize,
    prop_value: *mut c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olGetPlatformInfoWithCodeLoc(platform, prop_name, prop_size, prop_value, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetPlatformInfoWithCodeLoc(
    platform: ol_platform_handle_t,
    prop_name: ol_platform_info_t,
    prop_size: usize,
    prop_value: *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    let written = &Cell::new(0);
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(prop_size == 0, ol_errc_t::INVALID_SIZE, "PropSize == 0")?;
            validate(platform.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Platform == NULL")?;
            reject_null(prop_value.is_null(), "PropValue == NULL")?;
            let info = api::platform_info(platform, prop_name)?;
            written.set(info.size());
            info.write(prop_size, prop_value)
        };
        let describe = move |succeeded: bool| {
            Fields::default()
                .value("Platform", platform)
                .value("PropName", prop_name)
                .value("PropSize", prop_size)
                .answer("PropValue", prop_value, prop_name, succeeded.then(|| written.get()))
                .finish()
        };
        call("olGetPlatformInfo", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetPlatformInfoSize(
    platform: ol_platform_handle_t,
    prop_name: ol_platform_info_t,
    prop_size_ret: *mut usize,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olGetPlatformInfoSizeWithCodeLoc(platform, prop_name, prop_size_ret, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetPlatformInfoSizeWithCodeLoc(
    platform: ol_platform_handle_t,
    prop_name: ol_platform_info_t,
    prop_size_ret: *mut usize,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(platform.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Platform == NULL")?;
            reject_null(prop_size_ret.is_null(), "PropSizeRet == NULL")?;
            prop_size_ret.write(api::platform_info(platform, prop_name)?.size());
            Ok(())
        };
        let describe = move |succeeded: bool| {
            Fields::default()
                .value("Platform", platform)
                .value("PropName", prop_name)
                .output("PropSizeRet", prop_size_ret, succeeded)
                .finish()
        };
        call("olGetPlatformInfoSize", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olIterateDevices(
    callback: ol_device_iterate_cb_t,
    user_data: *mut c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olIterateDevicesWithCodeLoc(callback, user_data, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olIterateDevicesWithCodeLoc(
    callback: ol_device_iterate_cb_t,
    user_data: *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            let callback = callback.ok_or_else(|| null_pointer("Callback == NULL"))?;
            api::iterate_devices(callback, user_data)
        };
        let describe =
            move |_| Fields::default().value("Callback", callback).value("UserData", user_data).finish();
        call("olIterateDevices", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olSetDeviceLimit(
    device: ol_device_handle_t,
    limit: ol_device_limit_t,
    value: usize,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olSetDeviceLimitWithCodeLoc(device, limit, value, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olSetDeviceLimitWithCodeLoc(
    device: ol_device_handle_t,
    limit: ol_device_limit_t,
    value: usize,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(device.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Device == NULL")?;
            api::set_device_limit(device, limit, value)
        };
        let describe = move |_| {
            Fields::default().value("Device", device).value("Limit", limit).value("Value", value).finish()
        };
        call("olSetDeviceLimit", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetDeviceLimit(
    device: ol_device_handle_t,
    limit: ol_device_limit_t,
    value: *mut usize,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olGetDeviceLimitWithCodeLoc(device, limit, value, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetDeviceLimitWithCodeLoc(
    device: ol_device_handle_t,
    limit: ol_device_limit_t,
    value: *mut usize,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(device.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Device == NULL")?;
            reject_null(value.is_null(), "Value == NULL")?;
            value.write(api::get_device_limit(device, limit)?);
            Ok(())
        };
        let describe = move |succeeded: bool| {
            Fields::default()
                .value("Device", device)
                .value("Limit", limit)
                .output("Value", value, succeeded)
                .finish()
        };
        call("olGetDeviceLimit", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetDeviceInfo(
    device: ol_device_handle_t,
    prop_name: ol_device_info_t,
    prop_size: usize,
    prop_value: *mut c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olGetDeviceInfoWithCodeLoc(device, prop_name, prop_size, prop_value, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetDeviceInfoWithCodeLoc(
    device: ol_device_handle_t,
    prop_name: ol_device_info_t,
    prop_size: usize,
    prop_value: *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    let written = &Cell::new(0);
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(prop_size == 0, ol_errc_t::INVALID_SIZE, "PropSize == 0")?;
            validate(device.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Device == NULL")?;
            reject_null(prop_value.is_null(), "PropValue == NULL")?;
            let info = api::device_info(device, prop_name)?;
            written.set(info.size());
            info.write(prop_size, prop_value)
        };
        let describe = move |succeeded: bool| {
            Fields::default()
                .value("Device", device)
                .value("PropName", prop_name)
                .value("PropSize", prop_size)
                .answer("PropValue", prop_value, prop_name, succeeded.then(|| written.get()))
                .finish()
        };
        call("olGetDeviceInfo", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetDeviceInfoSize(
    device: ol_device_handle_t,
    prop_name: ol_device_info_t,
    prop_size_ret: *mut usize,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olGetDeviceInfoSizeWithCodeLoc(device, prop_name, prop_size_ret, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetDeviceInfoSizeWithCodeLoc(
    device: ol_device_handle_t,
    prop_name: ol_device_info_t,
    prop_size_ret: *mut usize,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(device.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Device == NULL")?;
            reject_null(prop_size_ret.is_null(), "PropSizeRet == NULL")?;
            prop_size_ret.write(api::device_info(device, prop_name)?.size());
            Ok(())
        };
        let describe = move |succeeded: bool| {
            Fields::default()
                .value("Device", device)
                .value("PropName", prop_name)
                .output("PropSizeRet", prop_size_ret, succeeded)
                .finish()
        };
        call("olGetDeviceInfoSize", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olCreateContext(
    devices_count: usize,
    devices: *mut ol_device_handle_t,
    context: *mut ol_context_handle_t,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olCreateContextWithCodeLoc(devices_count, devices, context, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olCreateContextWithCodeLoc(
    devices_count: usize,
    devices: *mut ol_device_handle_t,
    context: *mut ol_context_handle_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(devices_count == 0, ol_errc_t::INVALID_SIZE, "DevicesCount == 0")?;
            reject_null(devices.is_null(), "Devices == NULL")?;
            reject_null(context.is_null(), "Context == NULL")?;
            let devices = array(devices, devices_count, "DevicesCount > PTRDIFF_MAX / sizeof(*Devices)")?;
            context.write(api::create_context(devices)?);
            Ok(())
        };
        let describe = move |succeeded: bool| {
            Fields::default()
                .value("DevicesCount", devices_count)
                .array("Devices", devices, devices_count)
                .output("Context", context, succeeded)
                .finish()
        };
        call("olCreateContext", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olDestroyContext(context: ol_context_handle_t) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olDestroyContextWithCodeLoc(context, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olDestroyContextWithCodeLoc(
    context: ol_context_handle_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(context.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Context == NULL")?;
            api::destroy_context(context)
        };
        let describe = move |_| Fields::default().value("Context", context).finish();
        call("olDestroyContext", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetContextInfo(
    context: ol_context_handle_t,
    prop_name: ol_context_info_t,
    prop_size: usize,
    prop_value: *mut c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olGetContextInfoWithCodeLoc(context, prop_name, prop_size, prop_value, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetContextInfoWithCodeLoc(
    context: ol_context_handle_t,
    prop_name: ol_context_info_t,
    prop_size: usize,
    prop_value: *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    let written = &Cell::new(0);
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(prop_size == 0, ol_errc_t::INVALID_SIZE, "PropSize == 0")?;
            validate(context.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Context == NULL")?;
            reject_null(prop_value.is_null(), "PropValue == NULL")?;
            let info = api::context_info(context, prop_name)?;
            written.set(info.size());
            info.write(prop_size, prop_value)
        };
        let describe = move |succeeded: bool| {
            Fields::default()
                .value("Context", context)
                .value("PropName", prop_name)
                .value("PropSize", prop_size)
                .answer("PropValue", prop_value, prop_name, succeeded.then(|| written.get()))
                .finish()
        };
        call("olGetContextInfo", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetContextInfoSize(
    context: ol_context_handle_t,
    prop_name: ol_context_info_t,
    prop_size_ret: *mut usize,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olGetContextInfoSizeWithCodeLoc(context, prop_name, prop_size_ret, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetContextInfoSizeWithCodeLoc(
    context: ol_context_handle_t,
    prop_name: ol_context_info_t,
    prop_size_ret: *mut usize,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(context.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Context == NULL")?;
            reject_null(prop_size_ret.is_null(), "PropSizeRet == NULL")?;
            prop_size_ret.write(api::context_info(context, prop_name)?.size());
            Ok(())
        };
        let describe = move |succeeded: bool| {
            Fields::default()
                .value("Context", context)
                .value("PropName", prop_name)
                .output("PropSizeRet", prop_size_ret, succeeded)
                .finish()
        };
        call("olGetContextInfoSize", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olMemAlloc(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    r#type: ol_alloc_type_t,
    size: usize,
    allocation_out: *mut *mut c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olMemAllocWithCodeLoc(context, device, r#type, size, allocation_out, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olMemAllocWithCodeLoc(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    r#type: ol_alloc_type_t,
    size: usize,
    allocation_out: *mut *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(size == 0, ol_errc_t::INVALID_SIZE, "Size == 0")?;
            validate(
                r#type == ol_alloc_type_t::HOST,
                ol_errc_t::INVALID_ENUMERATION,
                "Type == OL_ALLOC_TYPE_HOST",
            )?;
            validate(context.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Context == NULL")?;
            validate(device.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Device == NULL")?;
            reject_null(allocation_out.is_null(), "AllocationOut == NULL")?;
            allocation_out.write(api::mem_alloc(context, device, r#type, size)?);
            Ok(())
        };
        let describe = move |succeeded: bool| {
            Fields::default()
                .value("Context", context)
                .value("Device", device)
                .value("Type", r#type)
                .value("Size", size)
                .output("AllocationOut", allocation_out, succeeded)
                .finish()
        };
        call("olMemAlloc", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olMemAllocHost(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    size: usize,
    allocation_out: *mut *mut c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olMemAllocHostWithCodeLoc(context, device, size, allocation_out, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olMemAllocHostWithCodeLoc(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    size: usize,
    allocation_out: *mut *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(size == 0, ol_errc_t::INVALID_SIZE, "Size == 0")?;
            validate(context.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Context == NULL")?;
            validate(device.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Device == NULL")?;
            reject_null(allocation_out.is_null(), "AllocationOut == NULL")?;
            allocation_out.write(api::mem_alloc_host(context, device, size)?);
            Ok(())
        };
        let describe = move |succeeded: bool| {
            Fields::default()
                .value("Context", context)
                .value("Device", device)
                .value("Size", size)
                .output("AllocationOut", allocation_out, succeeded)
                .finish()
        };
        call("olMemAllocHost", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olMemAllocAligned(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    r#type: ol_alloc_type_t,
    size: usize,
    alignment: usize,
    allocation_out: *mut *mut c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe {
        olMemAllocAlignedWithCodeLoc(
            context,
            device,
            r#type,
            size,
            alignment,
            allocation_out,
            ptr::null_mut(),
        )
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olMemAllocAlignedWithCodeLoc(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    r#type: ol_alloc_type_t,
    size: usize,
    alignment: usize,
    allocation_out: *mut *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(size == 0, ol_errc_t::INVALID_SIZE, "Size == 0")?;
            validate(
                !alignment.is_power_of_two(),
                ol_errc_t::INVALID_ARGUMENT,
                "Alignment == 0 || (Alignment & (Alignment - 1)) != 0",
            )?;
            validate(
                r#type == ol_alloc_type_t::HOST,
                ol_errc_t::INVALID_ENUMERATION,
                "Type == OL_ALLOC_TYPE_HOST",
            )?;
            validate(context.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Context == NULL")?;
            validate(device.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Device == NULL")?;
            reject_null(allocation_out.is_null(), "AllocationOut == NULL")?;
            allocation_out.write(api::mem_alloc_aligned(context, device, r#type, size, alignment)?);
            Ok(())
        };
        let describe = move |succeeded: bool| {
            Fields::default()
                .value("Context", context)
                .value("Device", device)
                .value("Type", r#type)
                .value("Size", size)
                .value("Alignment", alignment)
                .output("AllocationOut", allocation_out, succeeded)
                .finish()
        };
        call("olMemAllocAligned", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olMemAllocAlignedHost(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    size: usize,
    alignment: usize,
    allocation_out: *mut *mut c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe {
        olMemAllocAlignedHostWithCodeLoc(context, device, size, alignment, allocation_out, ptr::null_mut())
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olMemAllocAlignedHostWithCodeLoc(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    size: usize,
    alignment: usize,
    allocation_out: *mut *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(size == 0, ol_errc_t::INVALID_SIZE, "Size == 0")?;
            validate(
                !alignment.is_power_of_two(),
                ol_errc_t::INVALID_ARGUMENT,
                "Alignment == 0 || (Alignment & (Alignment - 1)) != 0",
            )?;
            validate(context.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Context == NULL")?;
            validate(device.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Device == NULL")?;
            reject_null(allocation_out.is_null(), "AllocationOut == NULL")?;
            allocation_out.write(api::mem_alloc_aligned_host(context, device, size, alignment)?);
            Ok(())
        };
        let describe = move |succeeded: bool| {
            Fields::default()
                .value("Context", context)
                .value("Device", device)
                .value("Size", size)
                .value("Alignment", alignment)
                .output("AllocationOut", allocation_out, succeeded)
                .finish()
        };
        call("olMemAllocAlignedHost", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olMemFree(context: ol_context_handle_t, address: *mut c_void) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olMemFreeWithCodeLoc(context, address, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olMemFreeWithCodeLoc(
    context: ol_context_handle_t,
    address: *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(context.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Context == NULL")?;
            reject_null(address.is_null(), "Address == NULL")?;
            api::mem_free(context, address)
        };
        let describe =
            move |_| Fields::default().value("Context", context).value("Address", address).finish();
        call("olMemFree", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olMemTrim(context: ol_context_handle_t) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olMemTrimWithCodeLoc(context, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olMemTrimWithCodeLoc(
    context: ol_context_handle_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(context.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Context == NULL")?;
            api::mem_trim(context)
        };
        let describe = move |_| Fields::default().value("Context", context).finish();
        call("olMemTrim", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olMemcpy(
    queue: ol_queue_handle_t,
    dst_ptr: *mut c_void,
    dst_device: ol_device_handle_t,
    src_ptr: *const c_void,
    src_device: ol_device_handle_t,
    size: usize,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olMemcpyWithCodeLoc(queue, dst_ptr, dst_device, src_ptr, src_device, size, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olMemcpyWithCodeLoc(
    queue: ol_queue_handle_t,
    dst_ptr: *mut c_void,
    dst_device: ol_device_handle_t,
    src_ptr: *const c_void,
    src_device: ol_device_handle_t,
    size: usize,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            reject_null(dst_ptr.is_null(), "DstPtr == NULL")?;
            reject_null(src_ptr.is_null(), "SrcPtr == NULL")?;
            api::memcpy(
                queue.non_null(),
                dst_ptr,
                dst_device.non_null(),
                src_ptr,
                src_device.non_null(),
                size,
            )
        };
        let describe = move |_| {
            Fields::default()
                .value("Queue", queue)
                .value("DstPtr", dst_ptr)
                .value("DstDevice", dst_device)
                .value("SrcPtr", src_ptr)
                .value("SrcDevice", src_device)
                .value("Size", size)
                .finish()
        };
        call("olMemcpy", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olMemcpyBatch(
    queue: ol_queue_handle_t,
    dst_device: ol_device_handle_t,
    src_device: ol_device_handle_t,
    num_copies: usize,
    copies: *const ol_copy_t,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olMemcpyBatchWithCodeLoc(queue, dst_device, src_device, num_copies, copies, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olMemcpyBatchWithCodeLoc(
    queue: ol_queue_handle_t,
    dst_device: ol_device_handle_t,
    src_device: ol_device_handle_t,
    num_copies: usize,
    copies: *const ol_copy_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            reject_null(num_copies > 0 && copies.is_null(), "NumCopies > 0 && Copies == NULL")?;
            let copies = array(copies, num_copies, "NumCopies > PTRDIFF_MAX / sizeof(*Copies)")?;
            api::memcpy_batch(queue.non_null(), dst_device.non_null(), src_device.non_null(), copies)
        };
        let describe = move |_| {
            Fields::default()
                .value("Queue", queue)
                .value("DstDevice", dst_device)
                .value("SrcDevice", src_device)
                .value("NumCopies", num_copies)
                .array("Copies", copies, num_copies)
                .finish()
        };
        call("olMemcpyBatch", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olMemcpyStrided(
    queue: ol_queue_handle_t,
    dst_ptr: *mut c_void,
    dst_device: ol_device_handle_t,
    src_ptr: *const c_void,
    src_device: ol_device_handle_t,
    shape: *const ol_strided_copy_t,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe {
        olMemcpyStridedWithCodeLoc(queue, dst_ptr, dst_device, src_ptr, src_device, shape, ptr::null_mut())
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olMemcpyStridedWithCodeLoc(
    queue: ol_queue_handle_t,
    dst_ptr: *mut c_void,
    dst_device: ol_device_handle_t,
    src_ptr: *const c_void,
    src_device: ol_device_handle_t,
    shape: *const ol_strided_copy_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            reject_null(dst_ptr.is_null(), "DstPtr == NULL")?;
            reject_null(src_ptr.is_null(), "SrcPtr == NULL")?;
            reject_null(shape.is_null(), "Shape == NULL")?;
            api::memcpy_strided(
                queue.non_null(),
                dst_ptr,
                dst_device.non_null(),
                src_ptr,
                src_device.non_null(),
                shape,
            )
        };
        let describe = move |_| {
            Fields::default()
                .value("Queue", queue)
                .value("DstPtr", dst_ptr)
                .value("DstDevice", dst_device)
                .value("SrcPtr", src_ptr)
                .value("SrcDevice", src_device)
                .sized("Shape", shape)
                .finish()
        };
        call("olMemcpyStrided", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olMemFill(
    queue: ol_queue_handle_t,
    ptr: *mut c_void,
    pattern_size: usize,
    pattern_ptr: *const c_void,
    fill_size: usize,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olMemFillWithCodeLoc(queue, ptr, pattern_size, pattern_ptr, fill_size, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olMemFillWithCodeLoc(
    queue: ol_queue_handle_t,
    ptr: *mut c_void,
    pattern_size: usize,
    pattern_ptr: *const c_void,
    fill_size: usize,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(pattern_size == 0, ol_errc_t::INVALID_SIZE, "PatternSize == 0")?;
            validate(
                !fill_size.is_multiple_of(pattern_size),
                ol_errc_t::INVALID_SIZE,
                "FillSize % PatternSize != 0",
            )?;
            validate(queue.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Queue == NULL")?;
            reject_null(ptr.is_null(), "Ptr == NULL")?;
            reject_null(pattern_ptr.is_null(), "PatternPtr == NULL")?;
            let pattern_ptr = array(pattern_ptr.cast::<u8>(), pattern_size, "PatternSize > PTRDIFF_MAX")?;
            api::mem_fill(queue, ptr, pattern_ptr, fill_size)
        };
        let describe = move |_| {
            Fields::default()
                .value("Queue", queue)
                .value("Ptr", ptr)
                .value("PatternSize", pattern_size)
                .value("PatternPtr", pattern_ptr)
                .value("FillSize", fill_size)
                .finish()
        };
        call("olMemFill", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olMemPrefetch(
    queue: ol_queue_handle_t,
    count: usize,
    mems: *mut *const c_void,
    sizes: *const usize,
    flags: ol_mem_migration_flags_t,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olMemPrefetchWithCodeLoc(queue, count, mems, sizes, flags, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olMemPrefetchWithCodeLoc(
    queue: ol_queue_handle_t,
    count: usize,
    mems: *mut *const c_void,
    sizes: *const usize,
    flags: ol_mem_migration_flags_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(
                count > 0 && mems.is_null(),
                ol_errc_t::INVALID_NULL_POINTER,
                "Count > 0 && Mems == NULL",
            )?;
            validate(
                count > 0 && sizes.is_null(),
                ol_errc_t::INVALID_NULL_POINTER,
                "Count > 0 && Sizes == NULL",
            )?;
            validate(
                !ol_mem_migration_flags_t::ALL.contains(flags),
                ol_errc_t::INVALID_ENUMERATION,
                "(Flags & ~0x3) != 0",
            )?;
            validate(queue.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Queue == NULL")?;
            reject_null(count > 0 && mems.is_null(), "Count > 0 && Mems == NULL")?;
            reject_null(count > 0 && sizes.is_null(), "Count > 0 && Sizes == NULL")?;
            let mems = array(mems, count, "Count > PTRDIFF_MAX / sizeof(*Mems)")?;
            let sizes = array(sizes, count, "Count > PTRDIFF_MAX / sizeof(*Sizes)")?;
            api::mem_prefetch(queue, mems, sizes, flags)
        };
        let describe = move |_| {
            Fields::default()
                .value("Queue", queue)
                .value("Count", count)
                .array("Mems", mems, count)
                .array("Sizes", sizes, count)
                .value("Flags", flags)
                .finish()
        };
        call("olMemPrefetch", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olMemRegister(
    device: ol_device_handle_t,
    ptr: *mut c_void,
    size: usize,
    flags: ol_memory_register_flags_t,
    pinned_ptr: *mut *mut c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olMemRegisterWithCodeLoc(device, ptr, size, flags, pinned_ptr, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olMemRegisterWithCodeLoc(
    device: ol_device_handle_t,
    ptr: *mut c_void,
    size: usize,
    flags: ol_memory_register_flags_t,
    pinned_ptr: *mut *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(size == 0, ol_errc_t::INVALID_SIZE, "Size == 0")?;
            validate(device.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Device == NULL")?;
            reject_null(ptr.is_null(), "Ptr == NULL")?;
            reject_null(pinned_ptr.is_null(), "PinnedPtr == NULL")?;
            pinned_ptr.write(api::mem_register(device, ptr, size, flags)?);
            Ok(())
        };
        let describe = move |succeeded: bool| {
            Fields::default()
                .value("Device", device)
                .value("Ptr", ptr)
                .value("Size", size)
                .value("Flags", flags)
                .output("PinnedPtr", pinned_ptr, succeeded)
                .finish()
        };
        call("olMemRegister", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olMemUnregister(
    device: ol_device_handle_t,
    ptr: *mut c_void,
    flags: ol_memory_register_flags_t,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olMemUnregisterWithCodeLoc(device, ptr, flags, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olMemUnregisterWithCodeLoc(
    device: ol_device_handle_t,
    ptr: *mut c_void,
    flags: ol_memory_register_flags_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(device.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Device == NULL")?;
            reject_null(ptr.is_null(), "Ptr == NULL")?;
            api::mem_unregister(device, ptr, flags)
        };
        let describe = move |_| {
            Fields::default().value("Device", device).value("Ptr", ptr).value("Flags", flags).finish()
        };
        call("olMemUnregister", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olMemIsAccessible(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    ptr: *const c_void,
    size: usize,
    is_accessible: *mut bool,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olMemIsAccessibleWithCodeLoc(context, device, ptr, size, is_accessible, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olMemIsAccessibleWithCodeLoc(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    ptr: *const c_void,
    size: usize,
    is_accessible: *mut bool,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(device.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Device == NULL")?;
            reject_null(ptr.is_null(), "Ptr == NULL")?;
            reject_null(is_accessible.is_null(), "IsAccessible == NULL")?;
            is_accessible.write(api::mem_is_accessible(context.non_null(), device, ptr, size)?);
            Ok(())
        };
        let describe = move |succeeded: bool| {
            Fields::default()
                .value("Context", context)
                .value("Device", device)
                .value("Ptr", ptr)
                .value("Size", size)
                .output("IsAccessible", is_accessible, succeeded)
                .finish()
        };
        call("olMemIsAccessible", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetMemInfo(
    context: ol_context_handle_t,
    ptr: *const c_void,
    prop_name: ol_mem_info_t,
    prop_size: usize,
    prop_value: *mut c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olGetMemInfoWithCodeLoc(context, ptr, prop_name, prop_size, prop_value, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetMemInfoWithCodeLoc(
    context: ol_context_handle_t,
    ptr: *const c_void,
    prop_name: ol_mem_info_t,
    prop_size: usize,
    prop_value: *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    let written = &Cell::new(0);
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(prop_size == 0, ol_errc_t::INVALID_SIZE, "PropSize == 0")?;
            validate(context.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Context == NULL")?;
            reject_null(ptr.is_null(), "Ptr == NULL")?;
            reject_null(prop_value.is_null(), "PropValue == NULL")?;
            let info = api::mem_info(context, ptr, prop_name)?;
            written.set(info.size());
            info.write(prop_size, prop_value)
        };
        let describe = move |succeeded: bool| {
            Fields::default()
                .value("Context", context)
                .value("Ptr", ptr)
                .value("PropName", prop_name)
                .value("PropSize", prop_size)
                .answer("PropValue", prop_value, prop_name, succeeded.then(|| written.get()))
                .finish()
        };
        call("olGetMemInfo", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetMemInfoSize(
    context: ol_context_handle_t,
    ptr: *const c_void,
    prop_name: ol_mem_info_t,
    prop_size_ret: *mut usize,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olGetMemInfoSizeWithCodeLoc(context, ptr, prop_name, prop_size_ret, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetMemInfoSizeWithCodeLoc(
    context: ol_context_handle_t,
    ptr: *const c_void,
    prop_name: ol_mem_info_t,
    prop_size_ret: *mut usize,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(context.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Context == NULL")?;
            reject_null(ptr.is_null(), "Ptr == NULL")?;
            reject_null(prop_size_ret.is_null(), "PropSizeRet == NULL")?;
            prop_size_ret.write(api::mem_info(context, ptr, prop_name)?.size());
            Ok(())
        };
        let describe = move |succeeded: bool| {
            Fields::default()
                .value("Context", context)
                .value("Ptr", ptr)
                .value("PropName", prop_name)
                .output("PropSizeRet", prop_size_ret, succeeded)
                .finish()
        };
        call("olGetMemInfoSize", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olMemReserve(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    address: *mut c_void,
    size: usize,
    start: *mut *mut c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olMemReserveWithCodeLoc(context, device, address, size, start, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olMemReserveWithCodeLoc(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    address: *mut c_void,
    size: usize,
    start: *mut *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(size == 0, ol_errc_t::INVALID_SIZE, "Size == 0")?;
            validate(context.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Context == NULL")?;
            validate(device.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Device == NULL")?;
            reject_null(start.is_null(), "Start == NULL")?;
            start.write(api::mem_reserve(context, device, address, size)?);
            Ok(())
        };
        let describe = move |succeeded: bool| {
            Fields::default()
                .value("Context", context)
                .value("Device", device)
                .value("Address", address)
                .value("Size", size)
                .output("Start", start, succeeded)
                .finish()
        };
        call("olMemReserve", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olMemAllocAt(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    address: *mut c_void,
    size: usize,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olMemAllocAtWithCodeLoc(context, device, address, size, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olMemAllocAtWithCodeLoc(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    address: *mut c_void,
    size: usize,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(size == 0, ol_errc_t::INVALID_SIZE, "Size == 0")?;
            validate(context.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Context == NULL")?;
            validate(device.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Device == NULL")?;
            reject_null(address.is_null(), "Address == NULL")?;
            api::mem_alloc_at(context, device, address, size)
        };
        let describe = move |_| {
            Fields::default()
                .value("Context", context)
                .value("Device", device)
                .value("Address", address)
                .value("Size", size)
                .finish()
        };
        call("olMemAllocAt", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olCreateQueue(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    queue: *mut ol_queue_handle_t,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olCreateQueueWithCodeLoc(context, device, queue, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olCreateQueueWithCodeLoc(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    queue: *mut ol_queue_handle_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(context.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Context == NULL")?;
            validate(device.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Device == NULL")?;
            reject_null(queue.is_null(), "Queue == NULL")?;
            queue.write(api::create_queue(context, device)?);
            Ok(())
        };
        let describe = move |succeeded: bool| {
            Fields::default()
                .value("Context", context)
                .value("Device", device)
                .output("Queue", queue, succeeded)
                .finish()
        };
        call("olCreateQueue", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olDestroyQueue(queue: ol_queue_handle_t) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olDestroyQueueWithCodeLoc(queue, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olDestroyQueueWithCodeLoc(
    queue: ol_queue_handle_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(queue.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Queue == NULL")?;
            api::destroy_queue(queue)
        };
        let describe = move |_| Fields::default().value("Queue", queue).finish();
        call("olDestroyQueue", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olSyncQueue(queue: ol_queue_handle_t) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olSyncQueueWithCodeLoc(queue, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olSyncQueueWithCodeLoc(
    queue: ol_queue_handle_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(queue.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Queue == NULL")?;
            api::sync_queue(queue)
        };
        let describe = move |_| Fields::default().value("Queue", queue).finish();
        call("olSyncQueue", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olQueryQueue(
    queue: ol_queue_handle_t,
    is_queue_work_completed: *mut bool,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olQueryQueueWithCodeLoc(queue, is_queue_work_completed, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olQueryQueueWithCodeLoc(
    queue: ol_queue_handle_t,
    is_queue_work_completed: *mut bool,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(queue.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Queue == NULL")?;
            let output = api::query_queue(queue)?;
            if !is_queue_work_completed.is_null() {
                is_queue_work_completed.write(output);
            }
            Ok(())
        };
        let describe = move |succeeded: bool| {
            Fields::default()
                .value("Queue", queue)
                .output("IsQueueWorkCompleted", is_queue_work_completed, succeeded)
                .finish()
        };
        call("olQueryQueue", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olWaitEvents(
    queue: ol_queue_handle_t,
    events: *mut ol_event_handle_t,
    num_events: usize,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olWaitEventsWithCodeLoc(queue, events, num_events, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olWaitEventsWithCodeLoc(
    queue: ol_queue_handle_t,
    events: *mut ol_event_handle_t,
    num_events: usize,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(queue.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Queue == NULL")?;
            reject_null(num_events > 0 && events.is_null(), "NumEvents > 0 && Events == NULL")?;
            let events = array(events, num_events, "NumEvents > PTRDIFF_MAX / sizeof(*Events)")?;
            api::wait_events(queue, events)
        };
        let describe = move |_| {
            Fields::default()
                .value("Queue", queue)
                .array("Events", events, num_events)
                .value("NumEvents", num_events)
                .finish()
        };
        call("olWaitEvents", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olLaunchHostFunction(
    queue: ol_queue_handle_t,
    callback: ol_host_function_cb_t,
    user_data: *mut c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olLaunchHostFunctionWithCodeLoc(queue, callback, user_data, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olLaunchHostFunctionWithCodeLoc(
    queue: ol_queue_handle_t,
    callback: ol_host_function_cb_t,
    user_data: *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(queue.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Queue == NULL")?;
            let callback = callback.ok_or_else(|| null_pointer("Callback == NULL"))?;
            api::launch_host_function(queue, callback, user_data)
        };
        let describe = move |_| {
            Fields::default()
                .value("Queue", queue)
                .value("Callback", callback)
                .value("UserData", user_data)
                .finish()
        };
        call("olLaunchHostFunction", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetQueueInfo(
    queue: ol_queue_handle_t,
    prop_name: ol_queue_info_t,
    prop_size: usize,
    prop_value: *mut c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olGetQueueInfoWithCodeLoc(queue, prop_name, prop_size, prop_value, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetQueueInfoWithCodeLoc(
    queue: ol_queue_handle_t,
    prop_name: ol_queue_info_t,
    prop_size: usize,
    prop_value: *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    let written = &Cell::new(0);
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(prop_size == 0, ol_errc_t::INVALID_SIZE, "PropSize == 0")?;
            validate(queue.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Queue == NULL")?;
            reject_null(prop_value.is_null(), "PropValue == NULL")?;
            let info = api::queue_info(queue, prop_name)?;
            written.set(info.size());
            info.write(prop_size, prop_value)
        };
        let describe = move |succeeded: bool| {
            Fields::default()
                .value("Queue", queue)
                .value("PropName", prop_name)
                .value("PropSize", prop_size)
                .answer("PropValue", prop_value, prop_name, succeeded.then(|| written.get()))
                .finish()
        };
        call("olGetQueueInfo", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetQueueInfoSize(
    queue: ol_queue_handle_t,
    prop_name: ol_queue_info_t,
    prop_size_ret: *mut usize,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olGetQueueInfoSizeWithCodeLoc(queue, prop_name, prop_size_ret, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetQueueInfoSizeWithCodeLoc(
    queue: ol_queue_handle_t,
    prop_name: ol_queue_info_t,
    prop_size_ret: *mut usize,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(queue.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Queue == NULL")?;
            reject_null(prop_size_ret.is_null(), "PropSizeRet == NULL")?;
            prop_size_ret.write(api::queue_info(queue, prop_name)?.size());
            Ok(())
        };
        let describe = move |succeeded: bool| {
            Fields::default()
                .value("Queue", queue)
                .value("PropName", prop_name)
                .output("PropSizeRet", prop_size_ret, succeeded)
                .finish()
        };
        call("olGetQueueInfoSize", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olCreateEvent(
    queue: ol_queue_handle_t,
    flags: ol_event_flags_t,
    event: *mut ol_event_handle_t,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olCreateEventWithCodeLoc(queue, flags, event, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olCreateEventWithCodeLoc(
    queue: ol_queue_handle_t,
    flags: ol_event_flags_t,
    event: *mut ol_event_handle_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(queue.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Queue == NULL")?;
            reject_null(event.is_null(), "Event == NULL")?;
            event.write(api::create_event(queue, flags)?);
            Ok(())
        };
        let describe = move |succeeded: bool| {
            Fields::default()
                .value("Queue", queue)
                .value("Flags", flags)
                .output("Event", event, succeeded)
                .finish()
        };
        call("olCreateEvent", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olRecordEvent(event: ol_event_handle_t) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olRecordEventWithCodeLoc(event, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olRecordEventWithCodeLoc(
    event: ol_event_handle_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(event.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Event == NULL")?;
            api::record_event(event)
        };
        let describe = move |_| Fields::default().value("Event", event).finish();
        call("olRecordEvent", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olDestroyEvent(event: ol_event_handle_t) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olDestroyEventWithCodeLoc(event, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olDestroyEventWithCodeLoc(
    event: ol_event_handle_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(event.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Event == NULL")?;
            api::destroy_event(event)
        };
        let describe = move |_| Fields::default().value("Event", event).finish();
        call("olDestroyEvent", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olSyncEvent(event: ol_event_handle_t) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olSyncEventWithCodeLoc(event, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olSyncEventWithCodeLoc(
    event: ol_event_handle_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(event.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Event == NULL")?;
            api::sync_event(event)
        };
        let describe = move |_| Fields::default().value("Event", event).finish();
        call("olSyncEvent", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetEventElapsedTime(
    start_event: ol_event_handle_t,
    end_event: ol_event_handle_t,
    elapsed_time: *mut f32,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olGetEventElapsedTimeWithCodeLoc(start_event, end_event, elapsed_time, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetEventElapsedTimeWithCodeLoc(
    start_event: ol_event_handle_t,
    end_event: ol_event_handle_t,
    elapsed_time: *mut f32,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(start_event.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "StartEvent == NULL")?;
            validate(end_event.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "EndEvent == NULL")?;
            reject_null(elapsed_time.is_null(), "ElapsedTime == NULL")?;
            elapsed_time.write(api::get_event_elapsed_time(start_event, end_event)?);
            Ok(())
        };
        let describe = move |succeeded: bool| {
            Fields::default()
                .value("StartEvent", start_event)
                .value("EndEvent", end_event)
                .output("ElapsedTime", elapsed_time, succeeded)
                .finish()
        };
        call("olGetEventElapsedTime", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetEventInfo(
    event: ol_event_handle_t,
    prop_name: ol_event_info_t,
    prop_size: usize,
    prop_value: *mut c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olGetEventInfoWithCodeLoc(event, prop_name, prop_size, prop_value, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetEventInfoWithCodeLoc(
    event: ol_event_handle_t,
    prop_name: ol_event_info_t,
    prop_size: usize,
    prop_value: *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    let written = &Cell::new(0);
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(prop_size == 0, ol_errc_t::INVALID_SIZE, "PropSize == 0")?;
            validate(event.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Event == NULL")?;
            reject_null(prop_value.is_null(), "PropValue == NULL")?;
            let info = api::event_info(event, prop_name)?;
            written.set(info.size());
            info.write(prop_size, prop_value)
        };
        let describe = move |succeeded: bool| {
            Fields::default()
                .value("Event", event)
                .value("PropName", prop_name)
                .value("PropSize", prop_size)
                .answer("PropValue", prop_value, prop_name, succeeded.then(|| written.get()))
                .finish()
        };
        call("olGetEventInfo", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetEventInfoSize(
    event: ol_event_handle_t,
    prop_name: ol_event_info_t,
    prop_size_ret: *mut usize,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olGetEventInfoSizeWithCodeLoc(event, prop_name, prop_size_ret, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetEventInfoSizeWithCodeLoc(
    event: ol_event_handle_t,
    prop_name: ol_event_info_t,
    prop_size_ret: *mut usize,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(event.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Event == NULL")?;
            reject_null(prop_size_ret.is_null(), "PropSizeRet == NULL")?;
            prop_size_ret.write(api::event_info(event, prop_name)?.size());
            Ok(())
        };
        let describe = move |succeeded: bool| {
            Fields::default()
                .value("Event", event)
                .value("PropName", prop_name)
                .output("PropSizeRet", prop_size_ret, succeeded)
                .finish()
        };
        call("olGetEventInfoSize", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olCreateProgram(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    prog_data: *const c_void,
    prog_data_size: usize,
    program: *mut ol_program_handle_t,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe {
        olCreateProgramWithCodeLoc(context, device, prog_data, prog_data_size, program, ptr::null_mut())
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olCreateProgramWithCodeLoc(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    prog_data: *const c_void,
    prog_data_size: usize,
    program: *mut ol_program_handle_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(context.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Context == NULL")?;
            validate(device.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Device == NULL")?;
            reject_null(prog_data.is_null(), "ProgData == NULL")?;
            reject_null(program.is_null(), "Program == NULL")?;
            let prog_data = array(prog_data.cast::<u8>(), prog_data_size, "ProgDataSize > PTRDIFF_MAX")?;
            program.write(api::create_program(context, device, prog_data)?);
            Ok(())
        };
        let describe = move |succeeded: bool| {
            Fields::default()
                .value("Context", context)
                .value("Device", device)
                .value("ProgData", prog_data)
                .value("ProgDataSize", prog_data_size)
                .output("Program", program, succeeded)
                .finish()
        };
        call("olCreateProgram", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olCreateProgramWithImports(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    prog_data: *const c_void,
    prog_data_size: usize,
    num_imports: usize,
    imports: *const ol_import_t,
    program: *mut ol_program_handle_t,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe {
        olCreateProgramWithImportsWithCodeLoc(
            context,
            device,
            prog_data,
            prog_data_size,
            num_imports,
            imports,
            program,
            ptr::null_mut(),
        )
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olCreateProgramWithImportsWithCodeLoc(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    prog_data: *const c_void,
    prog_data_size: usize,
    num_imports: usize,
    imports: *const ol_import_t,
    program: *mut ol_program_handle_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(context.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Context == NULL")?;
            validate(device.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Device == NULL")?;
            reject_null(prog_data.is_null(), "ProgData == NULL")?;
            reject_null(num_imports > 0 && imports.is_null(), "NumImports > 0 && Imports == NULL")?;
            reject_null(program.is_null(), "Program == NULL")?;
            let prog_data = array(prog_data.cast::<u8>(), prog_data_size, "ProgDataSize > PTRDIFF_MAX")?;
            let imports = array(imports, num_imports, "NumImports > PTRDIFF_MAX / sizeof(*Imports)")?;
            program.write(api::create_program_with_imports(context, device, prog_data, imports)?);
            Ok(())
        };
        let describe = move |succeeded: bool| {
            Fields::default()
                .value("Context", context)
                .value("Device", device)
                .value("ProgData", prog_data)
                .value("ProgDataSize", prog_data_size)
                .value("NumImports", num_imports)
                .array("Imports", imports, num_imports)
                .output("Program", program, succeeded)
                .finish()
        };
        call("olCreateProgramWithImports", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olBuildProgram(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    num_modules: usize,
    modules: *const ol_module_t,
    num_values: usize,
    values: *const ol_initial_value_t,
    program: *mut ol_program_handle_t,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe {
        olBuildProgramWithCodeLoc(
            context,
            device,
            num_modules,
            modules,
            num_values,
            values,
            program,
            ptr::null_mut(),
        )
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olBuildProgramWithCodeLoc(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    num_modules: usize,
    modules: *const ol_module_t,
    num_values: usize,
    values: *const ol_initial_value_t,
    program: *mut ol_program_handle_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(num_modules == 0, ol_errc_t::INVALID_SIZE, "NumModules == 0")?;
            validate(context.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Context == NULL")?;
            validate(device.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Device == NULL")?;
            reject_null(modules.is_null(), "Modules == NULL")?;
            reject_null(num_values > 0 && values.is_null(), "NumValues > 0 && Values == NULL")?;
            reject_null(program.is_null(), "Program == NULL")?;
            let modules = array(modules, num_modules, "NumModules > PTRDIFF_MAX / sizeof(*Modules)")?;
            let values = array(values, num_values, "NumValues > PTRDIFF_MAX / sizeof(*Values)")?;
            program.write(api::build_program(context, device, modules, values)?);
            Ok(())
        };
        let describe = move |succeeded: bool| {
            Fields::default()
                .value("Context", context)
                .value("Device", device)
                .value("NumModules", num_modules)
                .array("Modules", modules, num_modules)
                .value("NumValues", num_values)
                .array("Values", values, num_values)
                .output("Program", program, succeeded)
                .finish()
        };
        call("olBuildProgram", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olRunDestructors(program: ol_program_handle_t) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olRunDestructorsWithCodeLoc(program, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olRunDestructorsWithCodeLoc(
    program: ol_program_handle_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(program.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Program == NULL")?;
            api::run_destructors(program)
        };
        let describe = move |_| Fields::default().value("Program", program).finish();
        call("olRunDestructors", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olDestroyProgram(program: ol_program_handle_t) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olDestroyProgramWithCodeLoc(program, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olDestroyProgramWithCodeLoc(
    program: ol_program_handle_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(program.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Program == NULL")?;
            api::destroy_program(program)
        };
        let describe = move |_| Fields::default().value("Program", program).finish();
        call("olDestroyProgram", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olIsValidBinary(
    device: ol_device_handle_t,
    prog_data: *const c_void,
    prog_data_size: usize,
    valid: *mut bool,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olIsValidBinaryWithCodeLoc(device, prog_data, prog_data_size, valid, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olIsValidBinaryWithCodeLoc(
    device: ol_device_handle_t,
    prog_data: *const c_void,
    prog_data_size: usize,
    valid: *mut bool,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(device.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Device == NULL")?;
            reject_null(prog_data.is_null(), "ProgData == NULL")?;
            reject_null(valid.is_null(), "Valid == NULL")?;
            let prog_data = array(prog_data.cast::<u8>(), prog_data_size, "ProgDataSize > PTRDIFF_MAX")?;
            valid.write(api::is_valid_binary(device, prog_data)?);
            Ok(())
        };
        let describe = move |succeeded: bool| {
            Fields::default()
                .value("Device", device)
                .value("ProgData", prog_data)
                .value("ProgDataSize", prog_data_size)
                .output("Valid", valid, succeeded)
                .finish()
        };
        call("olIsValidBinary", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olCheckBinary(
    device: ol_device_handle_t,
    prog_data: *const c_void,
    prog_data_size: usize,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olCheckBinaryWithCodeLoc(device, prog_data, prog_data_size, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olCheckBinaryWithCodeLoc(
    device: ol_device_handle_t,
    prog_data: *const c_void,
    prog_data_size: usize,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(device.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Device == NULL")?;
            reject_null(prog_data.is_null(), "ProgData == NULL")?;
            let prog_data = array(prog_data.cast::<u8>(), prog_data_size, "ProgDataSize > PTRDIFF_MAX")?;
            api::check_binary(device, prog_data)
        };
        let describe = move |_| {
            Fields::default()
                .value("Device", device)
                .value("ProgData", prog_data)
                .value("ProgDataSize", prog_data_size)
                .finish()
        };
        call("olCheckBinary", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olIterateCompatibleDevices(
    prog_data: *const c_void,
    prog_data_size: usize,
    callback: ol_device_iterate_cb_t,
    user_data: *mut c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe {
        olIterateCompatibleDevicesWithCodeLoc(prog_data, prog_data_size, callback, user_data, ptr::null_mut())
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olIterateCompatibleDevicesWithCodeLoc(
    prog_data: *const c_void,
    prog_data_size: usize,
    callback: ol_device_iterate_cb_t,
    user_data: *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            reject_null(prog_data.is_null(), "ProgData == NULL")?;
            let callback = callback.ok_or_else(|| null_pointer("Callback == NULL"))?;
            let prog_data = array(prog_data.cast::<u8>(), prog_data_size, "ProgDataSize > PTRDIFF_MAX")?;
            api::iterate_compatible_devices(prog_data, callback, user_data)
        };
        let describe = move |_| {
            Fields::default()
                .value("ProgData", prog_data)
                .value("ProgDataSize", prog_data_size)
                .value("Callback", callback)
                .value("UserData", user_data)
                .finish()
        };
        call("olIterateCompatibleDevices", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetProgramInfo(
    program: ol_program_handle_t,
    prop_name: ol_program_info_t,
    prop_size: usize,
    prop_value: *mut c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olGetProgramInfoWithCodeLoc(program, prop_name, prop_size, prop_value, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetProgramInfoWithCodeLoc(
    program: ol_program_handle_t,
    prop_name: ol_program_info_t,
    prop_size: usize,
    prop_value: *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    let written = &Cell::new(0);
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(prop_size == 0, ol_errc_t::INVALID_SIZE, "PropSize == 0")?;
            validate(program.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Program == NULL")?;
            reject_null(prop_value.is_null(), "PropValue == NULL")?;
            let info = api::program_info(program, prop_name)?;
            written.set(info.size());
            info.write(prop_size, prop_value)
        };
        let describe = move |succeeded: bool| {
            Fields::default()
                .value("Program", program)
                .value("PropName", prop_name)
                .value("PropSize", prop_size)
                .answer("PropValue", prop_value, prop_name, succeeded.then(|| written.get()))
                .finish()
        };
        call("olGetProgramInfo", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetProgramInfoSize(
    program: ol_program_handle_t,
    prop_name: ol_program_info_t,
    prop_size_ret: *mut usize,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olGetProgramInfoSizeWithCodeLoc(program, prop_name, prop_size_ret, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetProgramInfoSizeWithCodeLoc(
    program: ol_program_handle_t,
    prop_name: ol_program_info_t,
    prop_size_ret: *mut usize,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(program.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Program == NULL")?;
            reject_null(prop_size_ret.is_null(), "PropSizeRet == NULL")?;
            prop_size_ret.write(api::program_info(program, prop_name)?.size());
            Ok(())
        };
        let describe = move |succeeded: bool| {
            Fields::default()
                .value("Program", program)
                .value("PropName", prop_name)
                .output("PropSizeRet", prop_size_ret, succeeded)
                .finish()
        };
        call("olGetProgramInfoSize", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetSymbol(
    program: ol_program_handle_t,
    name: *const c_char,
    kind: ol_symbol_kind_t,
    symbol: *mut ol_symbol_handle_t,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olGetSymbolWithCodeLoc(program, name, kind, symbol, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetSymbolWithCodeLoc(
    program: ol_program_handle_t,
    name: *const c_char,
    kind: ol_symbol_kind_t,
    symbol: *mut ol_symbol_handle_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(program.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Program == NULL")?;
            reject_null(name.is_null(), "Name == NULL")?;
            reject_null(symbol.is_null(), "Symbol == NULL")?;
            symbol.write(api::get_symbol(program, CStr::from_ptr(name), kind)?);
            Ok(())
        };
        let describe = move |succeeded: bool| {
            Fields::default()
                .value("Program", program)
                .string("Name", name)
                .value("Kind", kind)
                .output("Symbol", symbol, succeeded)
                .finish()
        };
        call("olGetSymbol", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olIterateSymbols(
    program: ol_program_handle_t,
    kind: ol_symbol_kind_t,
    callback: ol_symbol_iterate_cb_t,
    user_data: *mut c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olIterateSymbolsWithCodeLoc(program, kind, callback, user_data, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olIterateSymbolsWithCodeLoc(
    program: ol_program_handle_t,
    kind: ol_symbol_kind_t,
    callback: ol_symbol_iterate_cb_t,
    user_data: *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(program.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Program == NULL")?;
            let callback = callback.ok_or_else(|| null_pointer("Callback == NULL"))?;
            api::iterate_symbols(program, kind, callback, user_data)
        };
        let describe = move |_| {
            Fields::default()
                .value("Program", program)
                .value("Kind", kind)
                .value("Callback", callback)
                .value("UserData", user_data)
                .finish()
        };
        call("olIterateSymbols", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olReadGlobal(
    symbol: ol_symbol_handle_t,
    size: usize,
    value: *mut c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olReadGlobalWithCodeLoc(symbol, size, value, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olReadGlobalWithCodeLoc(
    symbol: ol_symbol_handle_t,
    size: usize,
    value: *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(symbol.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Symbol == NULL")?;
            reject_null(value.is_null(), "Value == NULL")?;
            api::read_global(symbol, size, value)
        };
        let describe = move |_| {
            Fields::default().value("Symbol", symbol).value("Size", size).value("Value", value).finish()
        };
        call("olReadGlobal", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olWriteGlobal(
    symbol: ol_symbol_handle_t,
    size: usize,
    value: *const c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olWriteGlobalWithCodeLoc(symbol, size, value, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olWriteGlobalWithCodeLoc(
    symbol: ol_symbol_handle_t,
    size: usize,
    value: *const c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(symbol.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Symbol == NULL")?;
            reject_null(value.is_null(), "Value == NULL")?;
            let value = array(value.cast::<u8>(), size, "Size > PTRDIFF_MAX")?;
            api::write_global(symbol, value)
        };
        let describe = move |_| {
            Fields::default().value("Symbol", symbol).value("Size", size).value("Value", value).finish()
        };
        call("olWriteGlobal", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetSymbolInfo(
    symbol: ol_symbol_handle_t,
    prop_name: ol_symbol_info_t,
    prop_size: usize,
    prop_value: *mut c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olGetSymbolInfoWithCodeLoc(symbol, prop_name, prop_size, prop_value, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetSymbolInfoWithCodeLoc(
    symbol: ol_symbol_handle_t,
    prop_name: ol_symbol_info_t,
    prop_size: usize,
    prop_value: *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    let written = &Cell::new(0);
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(prop_size == 0, ol_errc_t::INVALID_SIZE, "PropSize == 0")?;
            validate(symbol.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Symbol == NULL")?;
            reject_null(prop_value.is_null(), "PropValue == NULL")?;
            let info = api::symbol_info(symbol, prop_name)?;
            written.set(info.size());
            info.write(prop_size, prop_value)
        };
        let describe = move |succeeded: bool| {
            Fields::default()
                .value("Symbol", symbol)
                .value("PropName", prop_name)
                .value("PropSize", prop_size)
                .answer("PropValue", prop_value, prop_name, succeeded.then(|| written.get()))
                .finish()
        };
        call("olGetSymbolInfo", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetSymbolInfoSize(
    symbol: ol_symbol_handle_t,
    prop_name: ol_symbol_info_t,
    prop_size_ret: *mut usize,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olGetSymbolInfoSizeWithCodeLoc(symbol, prop_name, prop_size_ret, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetSymbolInfoSizeWithCodeLoc(
    symbol: ol_symbol_handle_t,
    prop_name: ol_symbol_info_t,
    prop_size_ret: *mut usize,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(symbol.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Symbol == NULL")?;
            reject_null(prop_size_ret.is_null(), "PropSizeRet == NULL")?;
            prop_size_ret.write(api::symbol_info(symbol, prop_name)?.size());
            Ok(())
        };
        let describe = move |succeeded: bool| {
            Fields::default()
                .value("Symbol", symbol)
                .value("PropName", prop_name)
                .output("PropSizeRet", prop_size_ret, succeeded)
                .finish()
        };
        call("olGetSymbolInfoSize", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olLaunchKernel(
    queue: ol_queue_handle_t,
    device: ol_device_handle_t,
    kernel: ol_symbol_handle_t,
    launch_size_args: *const ol_kernel_launch_size_args_t,
    properties: *const ol_kernel_launch_prop_t,
    num_args: usize,
    arg_ptrs: *mut *mut c_void,
    arg_sizes: *const usize,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe {
        olLaunchKernelWithCodeLoc(
            queue,
            device,
            kernel,
            launch_size_args,
            properties,
            num_args,
            arg_ptrs,
            arg_sizes,
            ptr::null_mut(),
        )
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olLaunchKernelWithCodeLoc(
    queue: ol_queue_handle_t,
    device: ol_device_handle_t,
    kernel: ol_symbol_handle_t,
    launch_size_args: *const ol_kernel_launch_size_args_t,
    properties: *const ol_kernel_launch_prop_t,
    num_args: usize,
    arg_ptrs: *mut *mut c_void,
    arg_sizes: *const usize,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(
                arg_ptrs.is_null() && !arg_sizes.is_null(),
                ol_errc_t::INVALID_ARGUMENT,
                "ArgPtrs == NULL && ArgSizes != NULL",
            )?;
            validate(
                !arg_ptrs.is_null() && arg_sizes.is_null(),
                ol_errc_t::INVALID_ARGUMENT,
                "ArgPtrs != NULL && ArgSizes == NULL",
            )?;
            validate(
                num_args > 0 && arg_ptrs.is_null(),
                ol_errc_t::INVALID_ARGUMENT,
                "NumArgs > 0 && ArgPtrs == NULL",
            )?;
            validate(device.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Device == NULL")?;
            validate(kernel.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Kernel == NULL")?;
            reject_null(launch_size_args.is_null(), "LaunchSizeArgs == NULL")?;
            reject_null(num_args > 0 && arg_ptrs.is_null(), "NumArgs > 0 && ArgPtrs == NULL")?;
            reject_null(num_args > 0 && arg_sizes.is_null(), "NumArgs > 0 && ArgSizes == NULL")?;
            let arg_ptrs = array(arg_ptrs, num_args, "NumArgs > PTRDIFF_MAX / sizeof(*ArgPtrs)")?;
            let arg_sizes = array(arg_sizes, num_args, "NumArgs > PTRDIFF_MAX / sizeof(*ArgSizes)")?;
            api::launch_kernel(
                queue.non_null(),
                device,
                kernel,
                &*launch_size_args,
                properties,
                arg_ptrs,
                arg_sizes,
            )
        };
        let describe = move |_| {
            Fields::default()
                .value("Queue", queue)
                .value("Device", device)
                .value("Kernel", kernel)
                .pointee("LaunchSizeArgs", launch_size_args)
                .list("Properties", properties, |each| each.r#type == OL_KERNEL_LAUNCH_PROP_END.r#type)
                .value("NumArgs", num_args)
                .array("ArgPtrs", arg_ptrs, num_args)
                .array("ArgSizes", arg_sizes, num_args)
                .finish()
        };
        call("olLaunchKernel", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olCalculateOptimalOccupancy(
    device: ol_device_handle_t,
    kernel: ol_symbol_handle_t,
    shared_memory: usize,
    group_size: *mut usize,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe {
        olCalculateOptimalOccupancyWithCodeLoc(device, kernel, shared_memory, group_size, ptr::null_mut())
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olCalculateOptimalOccupancyWithCodeLoc(
    device: ol_device_handle_t,
    kernel: ol_symbol_handle_t,
    shared_memory: usize,
    group_size: *mut usize,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(device.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Device == NULL")?;
            validate(kernel.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Kernel == NULL")?;
            reject_null(group_size.is_null(), "GroupSize == NULL")?;
            group_size.write(api::calculate_optimal_occupancy(device, kernel, shared_memory)?);
            Ok(())
        };
        let describe = move |succeeded: bool| {
            Fields::default()
                .value("Device", device)
                .value("Kernel", kernel)
                .value("SharedMemory", shared_memory)
                .output("GroupSize", group_size, succeeded)
                .finish()
        };
        call("olCalculateOptimalOccupancy", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetKernelMaxCooperativeGroupCount(
    device: ol_device_handle_t,
    kernel: ol_symbol_handle_t,
    launch_size_args: *const ol_kernel_launch_size_args_t,
    max_group_count: *mut u32,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe {
        olGetKernelMaxCooperativeGroupCountWithCodeLoc(
            device,
            kernel,
            launch_size_args,
            max_group_count,
            ptr::null_mut(),
        )
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetKernelMaxCooperativeGroupCountWithCodeLoc(
    device: ol_device_handle_t,
    kernel: ol_symbol_handle_t,
    launch_size_args: *const ol_kernel_launch_size_args_t,
    max_group_count: *mut u32,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(device.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Device == NULL")?;
            validate(kernel.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Kernel == NULL")?;
            reject_null(launch_size_args.is_null(), "LaunchSizeArgs == NULL")?;
            reject_null(max_group_count.is_null(), "MaxGroupCount == NULL")?;
            max_group_count.write(api::get_kernel_max_cooperative_group_count(
                device,
                kernel,
                &*launch_size_args,
            )?);
            Ok(())
        };
        let describe = move |succeeded: bool| {
            Fields::default()
                .value("Device", device)
                .value("Kernel", kernel)
                .pointee("LaunchSizeArgs", launch_size_args)
                .output("MaxGroupCount", max_group_count, succeeded)
                .finish()
        };
        call("olGetKernelMaxCooperativeGroupCount", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olIterateImages(
    file: *const c_void,
    file_size: usize,
    callback: ol_image_iterate_cb_t,
    user_data: *mut c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olIterateImagesWithCodeLoc(file, file_size, callback, user_data, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olIterateImagesWithCodeLoc(
    file: *const c_void,
    file_size: usize,
    callback: ol_image_iterate_cb_t,
    user_data: *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            reject_null(file.is_null(), "File == NULL")?;
            let callback = callback.ok_or_else(|| null_pointer("Callback == NULL"))?;
            let file = array(file.cast::<u8>(), file_size, "FileSize > PTRDIFF_MAX")?;
            api::iterate_images(file, callback, user_data)
        };
        let describe = move |_| {
            Fields::default()
                .value("File", file)
                .value("FileSize", file_size)
                .value("Callback", callback)
                .value("UserData", user_data)
                .finish()
        };
        call("olIterateImages", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olIterateImageSymbols(
    image: *const c_void,
    image_size: usize,
    callback: ol_image_symbol_iterate_cb_t,
    user_data: *mut c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olIterateImageSymbolsWithCodeLoc(image, image_size, callback, user_data, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olIterateImageSymbolsWithCodeLoc(
    image: *const c_void,
    image_size: usize,
    callback: ol_image_symbol_iterate_cb_t,
    user_data: *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            reject_null(image.is_null(), "Image == NULL")?;
            let callback = callback.ok_or_else(|| null_pointer("Callback == NULL"))?;
            let image = array(image.cast::<u8>(), image_size, "ImageSize > PTRDIFF_MAX")?;
            api::iterate_image_symbols(image, callback, user_data)
        };
        let describe = move |_| {
            Fields::default()
                .value("Image", image)
                .value("ImageSize", image_size)
                .value("Callback", callback)
                .value("UserData", user_data)
                .finish()
        };
        call("olIterateImageSymbols", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olReadImageGlobal(
    image: *const c_void,
    image_size: usize,
    name: *const c_char,
    size: usize,
    value: *mut c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olReadImageGlobalWithCodeLoc(image, image_size, name, size, value, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olReadImageGlobalWithCodeLoc(
    image: *const c_void,
    image_size: usize,
    name: *const c_char,
    size: usize,
    value: *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            reject_null(image.is_null(), "Image == NULL")?;
            reject_null(name.is_null(), "Name == NULL")?;
            reject_null(value.is_null(), "Value == NULL")?;
            let image = array(image.cast::<u8>(), image_size, "ImageSize > PTRDIFF_MAX")?;
            api::read_image_global(image, CStr::from_ptr(name), size, value)
        };
        let describe = move |_| {
            Fields::default()
                .value("Image", image)
                .value("ImageSize", image_size)
                .string("Name", name)
                .value("Size", size)
                .value("Value", value)
                .finish()
        };
        call("olReadImageGlobal", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olWriteImageGlobal(
    image: *mut c_void,
    image_size: usize,
    name: *const c_char,
    size: usize,
    value: *const c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olWriteImageGlobalWithCodeLoc(image, image_size, name, size, value, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olWriteImageGlobalWithCodeLoc(
    image: *mut c_void,
    image_size: usize,
    name: *const c_char,
    size: usize,
    value: *const c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            reject_null(image.is_null(), "Image == NULL")?;
            reject_null(name.is_null(), "Name == NULL")?;
            reject_null(value.is_null(), "Value == NULL")?;
            let value = array(value.cast::<u8>(), size, "Size > PTRDIFF_MAX")?;
            api::write_image_global(image, image_size, CStr::from_ptr(name), value)
        };
        let describe = move |_| {
            Fields::default()
                .value("Image", image)
                .value("ImageSize", image_size)
                .string("Name", name)
                .value("Size", size)
                .value("Value", value)
                .finish()
        };
        call("olWriteImageGlobal", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetImageInfo(
    image: *const c_void,
    image_size: usize,
    prop_name: ol_image_info_t,
    prop_size: usize,
    prop_value: *mut c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olGetImageInfoWithCodeLoc(image, image_size, prop_name, prop_size, prop_value, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetImageInfoWithCodeLoc(
    image: *const c_void,
    image_size: usize,
    prop_name: ol_image_info_t,
    prop_size: usize,
    prop_value: *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    let written = &Cell::new(0);
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(prop_size == 0, ol_errc_t::INVALID_SIZE, "PropSize == 0")?;
            reject_null(image.is_null(), "Image == NULL")?;
            reject_null(prop_value.is_null(), "PropValue == NULL")?;
            let image = array(image.cast::<u8>(), image_size, "ImageSize > PTRDIFF_MAX")?;
            let info = api::image_info(image, prop_name)?;
            written.set(info.size());
            info.write(prop_size, prop_value)
        };
        let describe = move |succeeded: bool| {
            Fields::default()
                .value("Image", image)
                .value("ImageSize", image_size)
                .value("PropName", prop_name)
                .value("PropSize", prop_size)
                .answer("PropValue", prop_value, prop_name, succeeded.then(|| written.get()))
                .finish()
        };
        call("olGetImageInfo", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetImageInfoSize(
    image: *const c_void,
    image_size: usize,
    prop_name: ol_image_info_t,
    prop_size_ret: *mut usize,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olGetImageInfoSizeWithCodeLoc(image, image_size, prop_name, prop_size_ret, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetImageInfoSizeWithCodeLoc(
    image: *const c_void,
    image_size: usize,
    prop_name: ol_image_info_t,
    prop_size_ret: *mut usize,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            reject_null(image.is_null(), "Image == NULL")?;
            reject_null(prop_size_ret.is_null(), "PropSizeRet == NULL")?;
            let image = array(image.cast::<u8>(), image_size, "ImageSize > PTRDIFF_MAX")?;
            prop_size_ret.write(api::image_info(image, prop_name)?.size());
            Ok(())
        };
        let describe = move |succeeded: bool| {
            Fields::default()
                .value("Image", image)
                .value("ImageSize", image_size)
                .value("PropName", prop_name)
                .output("PropSizeRet", prop_size_ret, succeeded)
                .finish()
        };
        call("olGetImageInfoSize", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGuardMemory(context: ol_context_handle_t, poison: u32) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olGuardMemoryWithCodeLoc(context, poison, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGuardMemoryWithCodeLoc(
    context: ol_context_handle_t,
    poison: u32,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(context.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Context == NULL")?;
            api::guard_memory(context, poison)
        };
        let describe = move |_| Fields::default().value("Context", context).value("Poison", poison).finish();
        call("olGuardMemory", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetFaultInfo(
    device: ol_device_handle_t,
    prop_name: ol_fault_info_t,
    prop_size: usize,
    prop_value: *mut c_void,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olGetFaultInfoWithCodeLoc(device, prop_name, prop_size, prop_value, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetFaultInfoWithCodeLoc(
    device: ol_device_handle_t,
    prop_name: ol_fault_info_t,
    prop_size: usize,
    prop_value: *mut c_void,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    let written = &Cell::new(0);
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(prop_size == 0, ol_errc_t::INVALID_SIZE, "PropSize == 0")?;
            validate(device.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Device == NULL")?;
            reject_null(prop_value.is_null(), "PropValue == NULL")?;
            let info = api::fault_info(device, prop_name)?;
            written.set(info.size());
            info.write(prop_size, prop_value)
        };
        let describe = move |succeeded: bool| {
            Fields::default()
                .value("Device", device)
                .value("PropName", prop_name)
                .value("PropSize", prop_size)
                .answer("PropValue", prop_value, prop_name, succeeded.then(|| written.get()))
                .finish()
        };
        call("olGetFaultInfo", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetFaultInfoSize(
    device: ol_device_handle_t,
    prop_name: ol_fault_info_t,
    prop_size_ret: *mut usize,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olGetFaultInfoSizeWithCodeLoc(device, prop_name, prop_size_ret, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetFaultInfoSizeWithCodeLoc(
    device: ol_device_handle_t,
    prop_name: ol_fault_info_t,
    prop_size_ret: *mut usize,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(device.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Device == NULL")?;
            reject_null(prop_size_ret.is_null(), "PropSizeRet == NULL")?;
            prop_size_ret.write(api::fault_info(device, prop_name)?.size());
            Ok(())
        };
        let describe = move |succeeded: bool| {
            Fields::default()
                .value("Device", device)
                .value("PropName", prop_name)
                .output("PropSizeRet", prop_size_ret, succeeded)
                .finish()
        };
        call("olGetFaultInfoSize", code_location, true, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olSubscribe(
    callback: ol_activity_cb_t,
    user_data: *mut c_void,
    subscriber: *mut ol_subscriber_handle_t,
) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olSubscribeWithCodeLoc(callback, user_data, subscriber, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olSubscribeWithCodeLoc(
    callback: ol_activity_cb_t,
    user_data: *mut c_void,
    subscriber: *mut ol_subscriber_handle_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            let callback = callback.ok_or_else(|| null_pointer("Callback == NULL"))?;
            reject_null(subscriber.is_null(), "Subscriber == NULL")?;
            subscriber.write(api::subscribe(callback, user_data)?);
            Ok(())
        };
        let describe = move |succeeded: bool| {
            Fields::default()
                .value("Callback", callback)
                .value("UserData", user_data)
                .output("Subscriber", subscriber, succeeded)
                .finish()
        };
        call("olSubscribe", code_location, false, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olUnsubscribe(subscriber: ol_subscriber_handle_t) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olUnsubscribeWithCodeLoc(subscriber, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olUnsubscribeWithCodeLoc(
    subscriber: ol_subscriber_handle_t,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            validate(subscriber.is_null(), ol_errc_t::INVALID_NULL_HANDLE, "Subscriber == NULL")?;
            api::unsubscribe(subscriber)
        };
        let describe = move |_| Fields::default().value("Subscriber", subscriber).finish();
        call("olUnsubscribe", code_location, false, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olFlushActivities(wait: bool) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olFlushActivitiesWithCodeLoc(wait, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olFlushActivitiesWithCodeLoc(
    wait: bool,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || api::flush_activities(wait);
        let describe = move |_| Fields::default().value("Wait", wait).finish();
        call("olFlushActivities", code_location, false, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olSetCorrelationId(id: u64, previous: *mut u64) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olSetCorrelationIdWithCodeLoc(id, previous, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olSetCorrelationIdWithCodeLoc(
    id: u64,
    previous: *mut u64,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            let output = api::set_correlation_id(id)?;
            if !previous.is_null() {
                previous.write(output);
            }
            Ok(())
        };
        let describe = move |succeeded: bool| {
            Fields::default().value("Id", id).output("Previous", previous, succeeded).finish()
        };
        call("olSetCorrelationId", code_location, false, body, describe)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetTimestamp(nanoseconds: *mut u64) -> ol_result_t {
    // SAFETY: the twin has the same contract.
    unsafe { olGetTimestampWithCodeLoc(nanoseconds, ptr::null_mut()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetTimestampWithCodeLoc(
    nanoseconds: *mut u64,
    code_location: *mut ol_code_location_t,
) -> ol_result_t {
    // SAFETY: the caller vouches for each pointer that is not null.
    unsafe {
        let body = || {
            reject_null(nanoseconds.is_null(), "Nanoseconds == NULL")?;
            nanoseconds.write(api::get_timestamp()?);
            Ok(())
        };
        let describe =
            move |succeeded: bool| Fields::default().output("Nanoseconds", nanoseconds, succeeded).finish();
        call("olGetTimestamp", code_location, false, body, describe)
    }
}
