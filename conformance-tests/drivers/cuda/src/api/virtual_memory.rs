use std::sync::atomic::Ordering::SeqCst;

use crate::abi::{Address, Handle, In, Out};
use crate::memory::{self, Kind};
use crate::status::{Result, breach, ensure, require};
use crate::virtual_memory::{self, GRANULARITY};
use crate::{context, hardware};

const HOST_PAGE: usize = 4096;
const READ_WRITE: u32 = 3;

/// `CUmemLocation`
#[derive(Clone, Copy)]
#[repr(C)]
struct Location {
    kind: u32,
    id: i32,
}

/// `CUmemAllocationProp`
#[derive(Clone, Copy)]
#[repr(C)]
struct Properties {
    kind: u32,
    handle_types: u32,
    location: Location,
    windows_attributes: usize,
    flags: u64,
}

/// `CUmemAccessDesc`
#[derive(Clone, Copy)]
#[repr(C)]
struct Access {
    location: Location,
    flags: u32,
}

impl Location {
    fn device(self) -> Result<usize> {
        require!(self.kind == 1, INVALID_VALUE, "the location is not CU_MEM_LOCATION_TYPE_DEVICE");
        hardware::device(self.id)
    }
}

impl Properties {
    fn device(self) -> Result<usize> {
        require!(self.kind == 1, INVALID_VALUE, "the type is not CU_MEM_ALLOCATION_TYPE_PINNED");
        let is_plain = self.handle_types == 0 && self.windows_attributes == 0 && self.flags == 0;
        require!(is_plain, NOT_SUPPORTED, "the double has no shareable or special memory");
        self.location.device()
    }
}

fn require_multiples(unit: usize, address: Address, size: usize) -> Result {
    let are_multiples = size > 0 && size.is_multiple_of(unit) && address.is_multiple_of(unit as u64);
    require!(are_multiples, INVALID_VALUE, "{size} bytes at {address:#x} are not whole units of {unit}");
    Ok(())
}

fn mapping(address: Address, size: usize) -> Result<std::sync::Arc<memory::Block>> {
    let block =
        memory::find(address).filter(|it| (it.kind, it.address, it.size) == (Kind::Mapped, address, size));
    block.ok_or_else(|| breach!(INVALID_VALUE, "{size} bytes at {address:#x} are not one whole mapping"))
}

entry_points! {
    fn cuMemGetAllocationGranularity(granularity: Out<usize>, prop: In<Properties>, option: u32) {
        prop.get().device()?;
        require!(option <= 1, INVALID_VALUE, "{option} is not a kind of granularity");
        granularity.set(GRANULARITY)
    }

    fn cuMemAddressReserve(ptr: Out<Address>, size: usize, alignment: usize, addr: Address, flags: u64) {
        require_multiples(HOST_PAGE, addr, size)?;
        require!(alignment == 0 || alignment.is_power_of_two(), INVALID_VALUE, "the alignment is {alignment}");
        require!(flags == 0, INVALID_VALUE, "the flags must be 0");
        ptr.set(virtual_memory::reserve(size, alignment.max(GRANULARITY), addr)?)
    }

    fn cuMemAddressFree(ptr: Address, size: usize) {
        // What a failed `cuMemUnmap` leaves is an error that a correct caller can meet.
        ensure!(!memory::with_blocks(|blocks| blocks.overlap(ptr, size)), INVALID_VALUE);
        virtual_memory::free(ptr, size)
    }

    fn cuMemCreate(handle: Out<Handle>, size: usize, prop: In<Properties>, flags: u64) {
        let device = prop.get().device()?;
        require_multiples(GRANULARITY, 0, size)?;
        require!(flags == 0, INVALID_VALUE, "the flags must be 0");
        ensure!(size <= memory::free_bytes(device), OUT_OF_MEMORY);
        handle.set(virtual_memory::create(device, size))
    }

    fn cuMemRelease(handle: Handle) {
        virtual_memory::release(handle)
    }

    fn cuMemMap(ptr: Address, size: usize, offset: usize, handle: Handle, flags: u64) {
        let context = context::current()?;
        require_multiples(GRANULARITY, ptr, size)?;
        require!(offset == 0 && flags == 0, INVALID_VALUE, "the offset and the flags must be 0");
        require!(virtual_memory::is_reserved(ptr, size), INVALID_VALUE, "{size} bytes at {ptr:#x} are not reserved");
        let is_mapped = memory::with_blocks(|blocks| blocks.overlap(ptr, size));
        require!(!is_mapped, INVALID_VALUE, "some of the {size} bytes at {ptr:#x} are mapped already");
        let physical = virtual_memory::note_mapping(handle)?;
        require!(size <= physical.size, INVALID_VALUE, "the allocation has only {} bytes", physical.size);
        let is_usual = !physical.was_mapped && physical.device == context.device;
        require!(is_usual, NOT_SUPPORTED, "the double maps an allocation once, in a context of its device");
        memory::map(context, ptr, size)
    }

    fn cuMemSetAccess(ptr: Address, size: usize, desc: In<Access>, count: usize) {
        let (block, access) = (mapping(ptr, size)?, desc.get());
        let is_usual = count == 1 && access.location.device()? == block.context.device;
        require!(is_usual, NOT_SUPPORTED, "the double gives access only to the memory's own device");
        block.is_accessible.store(access.flags == READ_WRITE, SeqCst);
        Ok(())
    }

    /// The manual does not promise that it waits for the work that uses the memory.
    fn cuMemUnmap(ptr: Address, size: usize) {
        mapping(ptr, size)?;
        memory::release(ptr)
    }
}
