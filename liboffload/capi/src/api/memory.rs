use std::ffi::c_void;
use std::ptr::with_exposed_provenance_mut;

use offload_hal::MemoryKind;
use offload_sys::{ol_memory_register_flags_t as RegisterFlags, *};

use crate::objects::{CONTEXTS, DEVICES};
use crate::{Error, Info, Result};

#[inline]
pub fn mem_alloc(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    kind: ol_alloc_type_t,
    size: usize,
) -> Result<*mut c_void> {
    mem_alloc_aligned(context, device, kind, size, 1)
}

#[inline]
pub fn mem_alloc_aligned(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    kind: ol_alloc_type_t,
    size: usize,
    alignment: usize,
) -> Result<*mut c_void> {
    let kind = match kind {
        ol_alloc_type_t::DEVICE => MemoryKind::Device,
        ol_alloc_type_t::MANAGED => MemoryKind::Managed,
        ol_alloc_type_t::HOST => {
            return Err(Error::new(ol_errc_t::INVALID_ENUMERATION, "host memory comes from olMemAllocHost"));
        }
        unknown => return Err(Error::unknown_enumerator("ol_alloc_type_t", unknown.0)),
    };
    allocate(context, device, kind, size, alignment)
}

pub fn mem_alloc_host(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    size: usize,
) -> Result<*mut c_void> {
    mem_alloc_aligned_host(context, device, size, 1)
}

pub fn mem_alloc_aligned_host(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    size: usize,
    alignment: usize,
) -> Result<*mut c_void> {
    allocate(context, device, MemoryKind::Host, size, alignment)
}

fn allocate(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    kind: MemoryKind,
    size: usize,
    alignment: usize,
) -> Result<*mut c_void> {
    let object = CONTEXTS.get(context)?;
    Ok(with_exposed_provenance_mut(object.context.allocate(object.device(device)?, kind, size, alignment)?))
}

pub fn mem_free(context: ol_context_handle_t, address: *mut c_void) -> Result<()> {
    Ok(CONTEXTS.get(context)?.context.free(address.addr())?)
}

pub fn mem_trim(context: ol_context_handle_t) -> Result<()> {
    CONTEXTS.get(context)?.context.trim();
    Ok(())
}

pub fn mem_info(context: ol_context_handle_t, pointer: *const c_void, name: ol_mem_info_t) -> Result<Info> {
    let object = CONTEXTS.get(context)?;
    let allocation = object.context.allocation(pointer.addr())?;
    Ok(match name {
        ol_mem_info_t::DEVICE => {
            let owners = object.devices.iter().filter(|(_, device)| *device == allocation.device);
            let info = Info::handles(owners.take(1).map(|&(handle, _)| handle));
            if allocation.kind == MemoryKind::Host {
                info.refused(Error::new(ol_errc_t::INVALID_ARGUMENT, "a host allocation has no device"))
            } else {
                info
            }
        }
        ol_mem_info_t::BASE => Info::word(allocation.base),
        ol_mem_info_t::SIZE => Info::word(allocation.size),
        ol_mem_info_t::TYPE => Info::u32(match allocation.kind {
            MemoryKind::Host => ol_alloc_type_t::HOST.0,
            MemoryKind::Device => ol_alloc_type_t::DEVICE.0,
            MemoryKind::Managed => ol_alloc_type_t::MANAGED.0,
        }),
        unknown => return Err(Error::unknown_enumerator("ol_mem_info_t", unknown.0)),
    })
}

pub fn mem_is_accessible(
    context: Option<ol_context_handle_t>,
    device: ol_device_handle_t,
    pointer: *const c_void,
    size: usize,
) -> Result<bool> {
    let object = DEVICES.get(device)?;
    Ok(match CONTEXTS.get_optional(context)? {
        Some(owner) => owner.context.is_accessible(&object.device, pointer.addr(), size)?,
        None => object.device.can_access(pointer.addr(), size)?,
    })
}

pub fn mem_register(
    device: ol_device_handle_t,
    pointer: *mut c_void,
    size: usize,
    flags: RegisterFlags,
) -> Result<*mut c_void> {
    let lock = flags.contains(RegisterFlags::LOCK_MEMORY);
    let pinned = DEVICES.get(device)?.device.register(pointer.expose_provenance(), size, lock)?;
    Ok(with_exposed_provenance_mut(pinned.unwrap_or(0)))
}

pub fn mem_unregister(device: ol_device_handle_t, pointer: *mut c_void, flags: RegisterFlags) -> Result<()> {
    Ok(DEVICES
        .get(device)?
        .device
        .unregister(pointer.addr(), flags.contains(RegisterFlags::UNLOCK_MEMORY))?)
}
