use std::ffi::{CStr, c_char};

use crate::abi::{Out, write_text};
use crate::settings::SETTINGS;
use crate::status::{self, Code, INVALID_VALUE, require};
use crate::{hardware, process};

#[unsafe(no_mangle)]
extern "C" fn cuGetErrorName(error: Code, name: Option<&mut *const c_char>) -> Code {
    answer(name, status::describe(error).map(|(name, _)| name))
}

#[unsafe(no_mangle)]
extern "C" fn cuGetErrorString(error: Code, text: Option<&mut *const c_char>) -> Code {
    answer(text, status::describe(error).map(|(_, text)| text))
}

fn answer(place: Option<&mut *const c_char>, text: Option<&'static CStr>) -> Code {
    let Some(place) = place else { return INVALID_VALUE };
    *place = text.map_or(std::ptr::null(), CStr::as_ptr);
    if text.is_some() { 0 } else { INVALID_VALUE }
}

fn uuid_of(device: usize) -> [u8; 16] {
    let mut uuid = *b"cuda double uuid";
    uuid[15] = device as u8;
    uuid
}

entry_points! {
    fn cuInit(Flags: u32) {
        require!(Flags == 0, INVALID_VALUE, "the flags must be 0");
        process::initialize()
    }

    fn cuDriverGetVersion(driverVersion: Out<i32>) {
        driverVersion.set(SETTINGS.version)
    }

    fn cuDeviceGetCount(count: Out<i32>) {
        count.set(SETTINGS.devices as i32)
    }

    fn cuDeviceGet(device: Out<i32>, ordinal: i32) {
        device.set(hardware::device(ordinal)? as i32)
    }

    fn cuDeviceGetName(name: *mut u8, len: i32, dev: i32) {
        hardware::device(dev)?;
        require!(!name.is_null() && len > 0, INVALID_VALUE, "there is no room for the name");
        // SAFETY: the caller gave `len` bytes.
        unsafe { write_text(name, len as usize, hardware::NAME) };
        Ok(())
    }

    /// LLVM 22 asks for this version.
    fn cuDeviceGetUuid(uuid: Out<[u8; 16]>, dev: i32) {
        uuid.set(uuid_of(hardware::device(dev)?))
    }

    fn cuDeviceGetUuid_v2(uuid: Out<[u8; 16]>, dev: i32) {
        uuid.set(uuid_of(hardware::device(dev)?))
    }

    fn cuDeviceTotalMem_v2(bytes: Out<usize>, dev: i32) {
        hardware::device(dev)?;
        bytes.set(SETTINGS.memory)
    }

    fn cuDeviceGetAttribute(pi: Out<u32>, attrib: u32, dev: i32) {
        pi.set(hardware::attribute(hardware::device(dev)?, attrib)?)
    }

    fn cuDeviceCanAccessPeer(canAccessPeer: Out<i32>, dev: i32, peerDev: i32) {
        let differ = hardware::device(dev)? != hardware::device(peerDev)?;
        canAccessPeer.set((differ && SETTINGS.peer_access).into())
    }
}
