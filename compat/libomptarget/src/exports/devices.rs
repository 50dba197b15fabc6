//! Questions about devices.

use std::ffi::{CStr, CString, c_char, c_int};
use std::io::Write;

use offload_process::sync::Mutex;

use super::{FAILURE, SUCCESS, or_report};
use crate::error::{Error, Result};
use crate::{devices, info};

const HOST_UID: &CStr = c"HOST";
/// `omp_invalid_device`
const INVALID_DEVICE: c_int = -2;

#[unsafe(no_mangle)]
pub extern "C" fn omp_get_num_devices() -> c_int {
    devices::count() as c_int
}

/// libomp looks for this name first, and finds it whatever the link order.
#[unsafe(no_mangle)]
pub extern "C" fn __tgt_get_num_devices() -> c_int {
    devices::count() as c_int
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_get_initial_device() -> c_int {
    devices::count() as c_int
}

/// On the host. A device image gets its own answer when it is loaded.
#[unsafe(no_mangle)]
pub extern "C" fn omp_get_device_num() -> c_int {
    devices::count() as c_int
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_get_uid_from_device(number: c_int) -> *const c_char {
    or_report("omp_get_uid_from_device", number, std::ptr::null(), || {
        match devices::numbered(number.into())? {
            Some(device) => Ok(lasting(&device.handle.uid()?).as_ptr()),
            None => Ok(HOST_UID.as_ptr()),
        }
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn omp_get_device_from_uid(uid: *const c_char) -> c_int {
    let count = devices::count();
    // SAFETY: the caller's string.
    match (!uid.is_null()).then(|| unsafe { CStr::from_ptr(uid) }) {
        Some(uid) if uid == HOST_UID => count as c_int,
        Some(uid) => devices::known()
            .find(|device| device.handle.uid().is_ok_and(|own| own.as_bytes() == uid.to_bytes()))
            .map_or(INVALID_DEVICE, |device| device.number as c_int),
        None => INVALID_DEVICE,
    }
}

/// A copy of `text` that the caller may keep for ever. Only a few facts about devices come this way.
pub fn lasting(text: &str) -> &'static CStr {
    static KEPT: Mutex<Vec<&CStr>> = Mutex::new(Vec::new());
    let mut kept = KEPT.lock();
    if let Some(known) = kept.iter().find(|known| known.to_bytes() == text.as_bytes()) {
        return known;
    }
    let copy = Box::leak(CString::new(text).unwrap_or_default().into_boxed_c_str());
    kept.push(copy);
    copy
}

/// libomp calls this for `omp_pause_resource` and `omp_pause_resource_all`.
#[unsafe(no_mangle)]
pub extern "C" fn tgt_pause_resource(kind: c_int, number: c_int) -> c_int {
    const EVERY_DEVICE: c_int = -11;
    or_report("omp_pause_resource", number, FAILURE, || {
        let hard = match kind {
            1 => false,
            2 => true,
            _ => {
                return Err(Error::routine(format_args!(
                    "{kind} is neither omp_pause_soft nor omp_pause_hard"
                )));
            }
        };
        match number {
            EVERY_DEVICE => devices::known().try_for_each(|device| device.pause(hard))?,
            _ => devices::numbered(number.into())?.map_or(Ok(()), |device| device.pause(hard))?,
        }
        Ok(SUCCESS)
    })
}

/// Returns whether it printed.
#[unsafe(no_mangle)]
pub extern "C" fn __tgt_print_device_info(number: i64) -> c_int {
    let describe = || -> Result<c_int> {
        let device = devices::numbered(number)?.ok_or_else(|| Error::routine("that is the host"))?.handle;
        let text = format!(
            "Device {number}: {}\n  Product: {}\n  UID: {}\n  Architecture: {}\n  Compute units: {}\n  Memory: {} bytes\n",
            device.name()?,
            device.product_name()?,
            device.uid()?,
            device.architecture()?,
            device.compute_units()?,
            device.memory_size()?,
        );
        Ok(std::io::stdout().write_all(text.as_bytes()).is_ok().into())
    };
    or_report("__tgt_print_device_info", number as c_int, 0, describe)
}

#[unsafe(no_mangle)]
pub extern "C" fn ompx_dump_mapping_tables() {
    devices::started().for_each(info::dump_table);
}

/// clang 23's images link against this. Each gets its own device's version when it is loaded.
#[unsafe(no_mangle)]
pub extern "C" fn __llvm_omp_indirect_call_lookup(host: usize) -> usize {
    host
}
