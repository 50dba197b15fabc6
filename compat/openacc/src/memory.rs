//! The routines that deal in device addresses. Where the host is the device, those are its own.

use offload::{Address, MemoryKind, Place};
use offload_support::{Direction, Mapping, Origin, Section, Stream};

use crate::acc_prof::{Construct, Details, Event};
use crate::call::{Call, mark_unset};
use crate::clauses::section;
use crate::device::Device;
use crate::error::{Error, Result};
use crate::{devices, profile};

/// As much as any vector type needs.
const ALIGNMENT: usize = 64;

/// 0 if there is not enough memory.
pub fn allocate(size: usize) -> Result<Address> {
    let Some(device) = devices::current()? else {
        // SAFETY: it takes no pointers.
        return Ok(unsafe { libc::malloc(size) }.expose_provenance());
    };
    let _profiled = profile::routine();
    let Ok(address) = device.environment.allocate(MemoryKind::Device, size, ALIGNMENT) else {
        return Ok(0);
    };
    // SAFETY: the memory is new, and a CPU device's.
    unsafe { mark_unset(address, size) };
    device.heap.lock().insert(address, size);
    device.origin().tell(Event::Alloc, Details::Data { size, host: 0, device: address }, 0);
    Ok(address)
}

/// Ends any mapping onto the memory too.
///
/// # Safety
/// Where the host is the device, the address is from [`allocate`].
pub unsafe fn free(address: Address) -> Result<()> {
    let Some(device) = devices::current()? else {
        // SAFETY: as promised.
        unsafe { libc::free(std::ptr::with_exposed_provenance_mut(address)) };
        return Ok(());
    };
    let size = device.heap.lock().remove(&address);
    let size = size.ok_or_else(|| {
        Error::misuse(match mapping_onto(device, address) {
            Some(mapping) => format!("cannot free {address:#x}: it holds the mapping of {}", mapping.host),
            None => format!("cannot free {address:#x}: acc_malloc did not give it, or it is freed already"),
        })
    })?;
    for mapping in device.environment.mappings() {
        if mapping.origin == Origin::Associated && (address..address + size).contains(&mapping.device) {
            unmap(mapping.host.start)?;
        }
    }
    device.origin().tell(Event::Free, Details::Data { size, host: 0, device: address }, 0);
    let _profiled = profile::routine();
    Ok(device.environment.retire(address, size)?)
}

pub fn map(host: Section, address: Address) -> Result<()> {
    let Some(device) = devices::current()? else { return Ok(()) };
    if host.start == 0 || host.size == 0 {
        return Err(Error::misuse(format_args!("there is nothing to map ({host})")));
    }
    check_device_memory(device, address, host.size)?;
    if let Some(Mapping { host: existing, .. }) = device.environment.mapping_at(host.start) {
        return Err(Box::new(offload_support::Error::Taken { item: host, existing }).into());
    }
    device.environment.associate(host, address, Origin::Associated)?;
    device.origin().tell(
        Event::Create,
        Details::Data { size: host.size, host: host.start, device: address },
        0,
    );
    Ok(())
}

pub fn unmap(host: usize) -> Result<()> {
    let Some(device) = devices::current()? else { return Ok(()) };
    let mapping = device.environment.disassociate(host, Origin::Associated)?;
    device.origin().tell(
        Event::Delete,
        Details::Data { size: mapping.host.size, host, device: mapping.device },
        0,
    );
    Ok(())
}

/// 0 if it is absent.
pub fn device_address(host: usize) -> Result<Address> {
    let Some(device) = devices::current()? else { return Ok(host) };
    let address = device.environment.mapping_at(host).map_or(0, |mapping| mapping.translate(host));
    offload_profile::lend(device.handle, address);
    Ok(address)
}

/// 0 if it is no mapping's.
pub fn host_address(address: Address) -> Result<usize> {
    let Some(device) = devices::current()? else { return Ok(address) };
    Ok(mapping_onto(device, address).map_or(0, |mapping| mapping.host.start + (address - mapping.device)))
}

fn mapping_onto(device: &Device, address: Address) -> Option<Mapping> {
    device.environment.mappings().into_iter().find(|it| address.wrapping_sub(it.device) < it.host.size)
}

pub fn is_present(host: Section) -> Result<bool> {
    let Some(device) = devices::current()? else { return Ok(true) };
    Ok(device.environment.mapping_at(host.start).is_some_and(|mapping| mapping.host.contains(&host)))
}

/// A host address would work in its place here, and fail on a GPU.
fn check_device_memory(device: &Device, address: Address, size: usize) -> Result<()> {
    let allocation = device.environment.context().allocation(address).ok().map(|it| it.base + it.size);
    let global = || mapping_onto(device, address).map(|it| it.device + it.host.size);
    match allocation.or_else(global) {
        Some(end) if size <= end - address => Ok(()),
        Some(end) => Err(Error::misuse(format_args!(
            "{size} bytes at {address:#x} go {} bytes past the end of that device memory",
            size - (end - address)
        ))),
        None => Err(Error::misuse(format_args!("{address:#x} is no address on device {}", device.number))),
    }
}

/// With no `direction`, within the device.
///
/// # Safety
/// The host's side is valid until the queue has got to it.
pub unsafe fn copy(
    direction: Option<Direction>,
    to: usize,
    from: usize,
    size: usize,
    queue: i32,
) -> Result<()> {
    let (host, address) = if direction == Some(Direction::ToHost) { (to, from) } else { (from, to) };
    let host = section(host, size)?;
    if to == 0 || from == 0 {
        return Err(Error::misuse("an address is null"));
    }
    let Some(device) = devices::current()? else {
        let pointer = std::ptr::with_exposed_provenance_mut::<u8>;
        // SAFETY: as promised.
        unsafe { pointer(to).copy_from(pointer(from), size) };
        return Ok(());
    };
    check_device_memory(device, address, size)?;
    let call = Call::new(device, Construct::Routine, queue)?;
    let Some(direction) = direction else {
        check_device_memory(device, from, size)?;
        let (to, from) = (Place::on(device.handle, to), Place::on(device.handle, from));
        // SAFETY: both sides are device memory, which outlives queued work.
        return Ok(unsafe { offload::copy(call.stream().map(Stream::queue), to, from, size) }?);
    };
    // SAFETY: as promised.
    Ok(unsafe { device.environment.copy(call.stream(), host, address, direction, call.watch()) }?)
}

/// Copies between the mappings that two devices have. The queue is the source's.
///
/// # Safety
/// Where the host is the device, both sections are valid.
pub unsafe fn copy_between(to: (Section, i32), from: (Section, i32), queue: i32) -> Result<()> {
    let (Some(target), Some(source)) = (devices::numbered(Some(to.1))?, devices::numbered(Some(from.1))?)
    else {
        // SAFETY: as promised.
        return unsafe { copy(None, to.0.start, from.0.start, to.0.size, queue) };
    };
    let place = |device: &Device, host: Section| {
        let mapping = device.environment.mapping_at(host.start).filter(|it| it.host.contains(&host));
        mapping
            .map(|it| Place::on(device.handle, it.translate(host.start)))
            .ok_or_else(|| Error::absent(host))
    };
    let (size, to, from) = (to.0.size, place(target, to.0)?, place(source, from.0)?);
    // The target's memory is not kept for another device's queue, so the copy takes its turn while this thread waits.
    if let Some(stream) = Call::new(source, Construct::Routine, queue)?.stream() {
        stream.queue().synchronize()?;
    }
    // SAFETY: both sides are mapped.
    Ok(unsafe { offload::copy(None, to, from, size) }?)
}
