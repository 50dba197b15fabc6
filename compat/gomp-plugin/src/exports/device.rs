//! The plugin, its devices and their images.

use std::ffi::{c_char, c_int, c_uint};

use crate::abi::{self, Entry, ImageVersion};
use crate::error::{refuse, reported, warn};
use crate::libgomp::{Interface, libgomp};
use crate::machine::{machine, session, slot};
use crate::session::Session;

/// No libgomp has version 0, so one that is not served goes on without the plugin.
#[unsafe(no_mangle)]
extern "C" fn GOMP_OFFLOAD_version() -> c_uint {
    libgomp().map_or(0, |libgomp| libgomp.interface as c_uint)
}

#[unsafe(no_mangle)]
extern "C" fn GOMP_OFFLOAD_get_name() -> *const c_char {
    c"nvptx".as_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn GOMP_OFFLOAD_get_type() -> c_int {
    abi::NVPTX
}

#[unsafe(no_mangle)]
extern "C" fn GOMP_OFFLOAD_get_caps() -> c_uint {
    abi::CAN_OPENMP | abi::CAN_OPENACC | if machine().is_cpu { abi::CAN_RUN_HOST_CODE } else { 0 }
}

/// Version 1 passes no argument.
#[unsafe(no_mangle)]
extern "C" fn GOMP_OFFLOAD_get_num_devices(requires: c_uint) -> c_int {
    let count = machine().slots.len() as c_int;
    let is_passed = libgomp().is_some_and(|libgomp| libgomp.interface == Interface::Three);
    if count > 0 && is_passed && requires & !abi::REQUIRES_UNIFIED_ADDRESS != 0 {
        warn(
            "offering no device: of the clauses of `omp requires` about devices, only unified_address is met",
        );
        return -1;
    }
    count
}

#[unsafe(no_mangle)]
extern "C" fn GOMP_OFFLOAD_get_uid(device: c_int) -> *const c_char {
    slot(device).map_or(std::ptr::null(), |slot| slot.uid.as_ptr())
}

#[unsafe(no_mangle)]
extern "C" fn GOMP_OFFLOAD_init_device(device: c_int) -> bool {
    let open = || {
        let slot = slot(device)?;
        Ok(slot.replace(Some(Session::open(slot.device, device as usize, machine().is_cpu)?)))
    };
    reported(format_args!("start device {device}"), open).is_some()
}

#[unsafe(no_mangle)]
extern "C" fn GOMP_OFFLOAD_fini_device(device: c_int) -> bool {
    let close = || slot(device)?.replace(None).map_or(Ok(()), |session| session.close());
    reported(format_args!("shut device {device} down"), close).is_some()
}

/// Version 3 passes two more pointers, for reverse offload and indirect functions, which the plugin has no use for.
#[unsafe(no_mangle)]
unsafe extern "C" fn GOMP_OFFLOAD_load_image(
    device: c_int,
    version: ImageVersion,
    image: usize,
    table: *mut *mut Entry,
) -> c_int {
    // SAFETY: libgomp passes a registered image and a place for the table, which it gives to `free`.
    let load = || unsafe {
        let entries = session(device)?.load(version, image)?;
        let copy = libc::malloc(size_of_val(&*entries)).cast::<Entry>();
        if copy.is_null() {
            return refuse("the host is out of memory");
        }
        copy.copy_from_nonoverlapping(entries.as_ptr(), entries.len());
        table.write(copy);
        Ok(entries.len() as c_int)
    };
    reported(format_args!("load an image on device {device}"), load).unwrap_or(-1)
}

#[unsafe(no_mangle)]
extern "C" fn GOMP_OFFLOAD_unload_image(device: c_int, _version: ImageVersion, image: usize) -> bool {
    let unload = || slot(device)?.session().map_or(Ok(()), |session| session.unload(image));
    reported(format_args!("unload an image from device {device}"), unload).is_some()
}
