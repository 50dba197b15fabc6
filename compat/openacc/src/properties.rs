//! `acc_get_property` and `acc_get_property_string`.

use std::ffi::{CStr, CString};

use crate::device::Device;
use crate::devices::{HOST, resolve, slot_if_any};
use crate::error::Result;

/// 0 where there is no such device or property.
pub fn number(kind: i32, number: i32, property: i32) -> Result<usize> {
    const MEMORY: i32 = 1;
    const FREE_MEMORY: i32 = 2;
    let Some(slot) = slot_if_any(kind, number)? else { return Ok(0) };
    let size = slot.handle.memory_size()? as usize;
    let used = |device: &Device| {
        let mappings = device.environment.mappings().into_iter();
        let mapped =
            mappings.filter(|it| it.origin != offload_support::Origin::Associated).map(|it| it.host.size);
        mapped.sum::<usize>() + device.heap.lock().values().sum::<usize>()
    };
    Ok(match property {
        MEMORY => size,
        FREE_MEMORY => size.saturating_sub(slot.device.get().map_or(0, used)),
        _ => 0,
    })
}

pub fn text(kind: i32, number: i32, property: i32) -> Result<Option<&'static CStr>> {
    const NAME: i32 = 0x10001;
    let index = property.wrapping_sub(NAME) as usize;
    if (resolve(kind)?, number) == (HOST, 0) {
        return Ok([c"host", c"Host", c"none"].get(index).copied());
    }
    Ok(slot_if_any(kind, number)?.and_then(|slot| slot.texts.get(index)).map(CString::as_c_str))
}
