use std::ffi::c_void;
use std::ptr::with_exposed_provenance_mut;

use offload_hal::MemoryKind;
use offload_sys::{ol_memory_register_flags_t as RegisterFlags, *};

use crate::activity::{Activity, Subject};
use crate::objects::{CONTEXTS, DEVICES};
use crate::{Error, Info, Result};

#[inline(always)]
pub fn mem_alloc(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    kind: ol_alloc_type_t,
    size: usize,
) -> Result<*mut c_void> {
    mem_alloc_aligned(context, device, kind, size, 1)
}

#[inline(always)]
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

#[inline(always)]
fn allocate(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    kind: MemoryKind,
    size: usize,
    alignment: usize,
) -> Result<*mut c_void> {
    let object = CONTEXTS.get(context)?;
    let owner = object.device(device)?;
    let context = &*object.context;
    Activity::around(
        move || Ok(Subject::allocation(device, type_of(kind), size)),
        #[inline(always)]
        move || Ok(with_exposed_provenance_mut(context.allocate(owner, kind, size, alignment)?)),
        |record, &address| record.dst = address,
    )
}

pub fn mem_reserve(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    address: *mut c_void,
    size: usize,
) -> Result<*mut c_void> {
    let (object, address) = (CONTEXTS.get(context)?, (!address.is_null()).then_some(address.addr()));
    Ok(with_exposed_provenance_mut(object.context.reserve(object.device(device)?, address, size)?))
}

pub fn mem_alloc_at(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    address: *mut c_void,
    size: usize,
) -> Result<()> {
    let object = CONTEXTS.get(context)?;
    let owner = object.device(device)?;
    let activity = Activity::begin(|| Ok(Subject::allocation(device, ol_alloc_type_t::DEVICE, size)));
    let allocated = object.context.allocate_at(owner, address.addr(), size);
    activity.end_with(None, allocated.map_err(Error::from), |record, ()| record.dst = address)
}

#[inline(always)]
pub fn mem_free(context: ol_context_handle_t, address: *mut c_void) -> Result<()> {
    let object = &*CONTEXTS.get(context)?;
    Activity::around(
        move || Subject::free(object, address),
        #[inline(always)]
        move || Ok(object.context.free(address.addr())?),
        |_, ()| (),
    )
}

pub fn type_of(kind: MemoryKind) -> ol_alloc_type_t {
    match kind {
        MemoryKind::Host => ol_alloc_type_t::HOST,
        MemoryKind::Device => ol_alloc_type_t::DEVICE,
        MemoryKind::Managed => ol_alloc_type_t::MANAGED,
    }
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
            let info = Info::handles(object.handle_of(&allocation.device));
            if allocation.kind == MemoryKind::Host {
                info.refused(Error::new(ol_errc_t::INVALID_ARGUMENT, "a host allocation has no device"))
            } else {
                info
            }
        }
        ol_mem_info_t::BASE => Info::word(allocation.base),
        ol_mem_info_t::SIZE => Info::word(allocation.size),
        ol_mem_info_t::TYPE => Info::u32(type_of(allocation.kind).0),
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
