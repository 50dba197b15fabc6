use std::sync::Arc;

use offload_core::Context;
use offload_sys::{ol_context_handle_t, ol_context_info_t as Name, ol_device_handle_t};

use crate::objects::{CONTEXTS, ContextObject, DEVICES, Remains};
use crate::{Error, Info, Result};

pub fn create_context(handles: &[ol_device_handle_t]) -> Result<ol_context_handle_t> {
    let devices =
        handles.iter().map(|&handle| Ok(DEVICES.get(handle)?.device.clone())).collect::<Result<Vec<_>>>()?;
    let context = Arc::new(Context::new(&devices)?);
    let platform = DEVICES.get(handles[0])?.platform;
    CONTEXTS.insert(ContextObject {
        context,
        platform,
        devices: handles.iter().copied().zip(devices).collect(),
    })
}

pub fn destroy_context(handle: ol_context_handle_t) -> Result<()> {
    drop(Remains::of(vec![CONTEXTS.remove(handle)?], |owner| owner == handle));
    Ok(())
}

pub fn context_info(handle: ol_context_handle_t, name: Name) -> Result<Info> {
    let object = CONTEXTS.get(handle)?;
    match name {
        Name::NUM_DEVICES => Ok(Info::word(object.devices.len())),
        Name::DEVICES => Ok(Info::handles(object.devices.iter().map(|&(handle, _)| handle))),
        Name::PLATFORM => Ok(Info::handle(object.platform)),
        Name::NATIVE_HANDLE => Ok(Info::word(object.devices[0].1.native_context()?)),
        unknown => Err(Error::unknown_enumerator("ol_context_info_t", unknown.0)),
    }
}
