use std::ffi::{c_uint, c_void};

use offload_sys::*;

use crate::objects::PLATFORMS;
use crate::{Error, Info, Result, backends, lifecycle, tools};

pub unsafe fn init(arguments: *const ol_init_args_t) -> Result<()> {
    lifecycle::acquire(|| {
        if arguments.is_null() {
            return Ok(Vec::new());
        }
        // SAFETY: the caller's struct is as long as it says.
        let arguments = unsafe { super::sized_struct(arguments, "InitArgs") }?;
        match arguments.num_platforms as usize {
            0 => Ok(Vec::new()),
            _ if arguments.platforms.is_null() => Err(Error::validation(
                ol_errc_t::INVALID_NULL_POINTER,
                "InitArgs->NumPlatforms > 0 && InitArgs->Platforms == NULL",
            )),
            // SAFETY: the caller's array is as long as it says.
            count => Ok(unsafe { std::slice::from_raw_parts(arguments.platforms, count) }.to_vec()),
        }
    })?;
    tools::start();
    Ok(())
}

pub fn shut_down() -> Result<()> {
    lifecycle::release()
}

pub fn keep_alive_at_exit() -> Result<()> {
    lifecycle::keep_alive_at_exit();
    Ok(())
}

pub unsafe fn iterate_platforms(
    callback: unsafe extern "C" fn(ol_platform_handle_t, *mut c_void) -> bool,
    data: *mut c_void,
) -> Result<()> {
    // SAFETY: the callback is the caller's, and gets the caller's data.
    lifecycle::platforms().into_iter().all(|platform| unsafe { callback(platform, data) });
    Ok(())
}

pub fn platform_info(handle: ol_platform_handle_t, name: ol_platform_info_t) -> Result<Info> {
    let object = PLATFORMS.get(handle)?;
    Ok(match name {
        ol_platform_info_t::NAME => Info::text(object.platform.name()),
        ol_platform_info_t::VENDOR_NAME => Info::text(object.platform.vendor()),
        ol_platform_info_t::VERSION => {
            Info::text(format!("v{OL_VERSION_MAJOR}.{OL_VERSION_MINOR}.{OL_VERSION_PATCH}"))
        }
        ol_platform_info_t::BACKEND => Info::u32(object.platform.backend().0),
        ol_platform_info_t::ACTIVE => Info::flag(object.is_active()),
        ol_platform_info_t::UNAVAILABLE_REASON => {
            Info::text(object.start(handle).as_ref().err().map(ToString::to_string).unwrap_or_default())
        }
        unknown => return Err(Error::unknown_enumerator("ol_platform_info_t", unknown.0)),
    })
}

pub fn platform_register_rpc_callback(
    handle: ol_platform_handle_t,
    _callback: unsafe extern "C" fn(*mut c_void, c_uint) -> c_uint,
) -> Result<()> {
    let name = PLATFORMS.get(handle)?.platform.name().to_owned();
    Err(Error::new(ol_errc_t::UNSUPPORTED, format_args!("platform {name} has no RPC server")))
}

pub fn serve(transport: ol_transport_t) -> Result<()> {
    if transport.name().is_none() {
        return Err(Error::unknown_enumerator("ol_transport_t", transport.0));
    }
    Err(Error::new(ol_errc_t::BACKEND_FAILURE, format_args!("cannot serve: {}", backends::serve(transport))))
}
