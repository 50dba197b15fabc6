use offload_hal::Access;
use offload_sys::{ol_context_handle_t, ol_device_handle_t, ol_fault_access_t, ol_fault_info_t as Name};

use crate::objects::{CONTEXTS, DEVICES};
use crate::{Error, Info, Result};

pub fn guard_memory(context: ol_context_handle_t, poison: u32) -> Result<()> {
    Ok(CONTEXTS.get(context)?.context.guard(poison)?)
}

pub fn fault_info(handle: ol_device_handle_t, name: Name) -> Result<Info> {
    let fault = DEVICES.get(handle)?.device.fault().unwrap_or_default();
    let (access, address) = match fault.access {
        None => (ol_fault_access_t::UNKNOWN, 0),
        Some((Access::Read, address)) => (ol_fault_access_t::READ, address),
        Some((Access::Write, address)) => (ol_fault_access_t::WRITE, address),
        Some((Access::Execute, address)) => (ol_fault_access_t::EXECUTE, address),
    };
    Ok(match name {
        Name::CAUSE => Info::text(fault.cause),
        Name::ACCESS => Info::u32(access.0),
        Name::ADDRESS => Info::word(address),
        Name::CALL_STACK => Info::words(fault.call_stack),
        unknown => return Err(Error::unknown_enumerator("ol_fault_info_t", unknown.0)),
    })
}
