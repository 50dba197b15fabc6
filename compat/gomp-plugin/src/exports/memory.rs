//! Device memory, and copies that are done when they return.

use std::ffi::c_int;

use offload::{Address, Place};

use crate::error::reported;
use crate::machine::session;
use crate::session::{Code, Session};

#[unsafe(no_mangle)]
extern "C" fn GOMP_OFFLOAD_alloc(device: c_int, size: usize) -> Address {
    let allocate = || {
        let session = session(device)?;
        session.allocate(size).or_else(|error| match &session.code {
            Code::Cuda(cuda) if cuda.give_up_stacks(&session)? => session.allocate(size),
            _ => Err(error),
        })
    };
    reported(format_args!("allocate {size} bytes on device {device}"), allocate).unwrap_or(0)
}

#[unsafe(no_mangle)]
extern "C" fn GOMP_OFFLOAD_free(device: c_int, address: Address) -> bool {
    reported(format_args!("free {address:#x} on device {device}"), || session(device)?.free(address))
        .is_some()
}

/// # Safety
/// Both ranges are valid.
unsafe fn copy(way: &str, device: c_int, size: usize, ends: impl FnOnce(&Session) -> [Place; 2]) -> bool {
    let copy = || {
        let session = session(device)?;
        let [to, from] = ends(&session);
        // SAFETY: as promised.
        unsafe { session.copy(to, from, size) }
    };
    reported(format_args!("copy {size} bytes {way} device {device}"), copy).is_some()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn GOMP_OFFLOAD_host2dev(device: c_int, to: Address, from: usize, size: usize) -> bool {
    // SAFETY: libgomp passes valid ranges.
    unsafe { copy("to", device, size, |session| [session.at(to), Place::host(from)]) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn GOMP_OFFLOAD_dev2host(device: c_int, to: usize, from: Address, size: usize) -> bool {
    // SAFETY: libgomp passes valid ranges.
    unsafe { copy("from", device, size, |session| [Place::host(to), session.at(from)]) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn GOMP_OFFLOAD_dev2dev(device: c_int, to: Address, from: Address, size: usize) -> bool {
    // SAFETY: libgomp passes valid ranges.
    unsafe { copy("within", device, size, |session| [session.at(to), session.at(from)]) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn GOMP_OFFLOAD_memset(device: c_int, address: Address, value: c_int, size: usize) -> bool {
    // SAFETY: libgomp passes a valid range.
    let fill = || unsafe { session(device)?.fill(address, value as u8, size) };
    size == 0 || reported(format_args!("fill {size} bytes on device {device}"), fill).is_some()
}
