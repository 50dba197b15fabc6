use std::sync::Arc;

use crate::abi::{Address, Handle, OptionalOut, Out};
use crate::memory::{self, Block, Kind};
use crate::settings::SETTINGS;
use crate::status::{INVALID_VALUE, NOT_FOUND, Result, breach, ensure, require};
use crate::stream::Stream;
use crate::{context, hardware, storage};

const CPU: i32 = -1;

fn allocate(result: Out<Address>, kind: Kind, size: usize) -> Result {
    let context = context::current()?;
    require!(size > 0, INVALID_VALUE, "the size is 0");
    result.set(memory::allocate(context, kind, size)?.address)
}

/// Waits for the owning context, as the driver does. Work in other contexts is the caller's affair.
fn free(address: Address, kinds: &[Kind]) -> Result {
    context::current()?;
    if address == 0 {
        return Ok(());
    }
    let owner = memory::owner(address, kinds)?;
    owner.wait();
    owner.check()?;
    memory::release(address)
}

/// The value of a `CUpointer_attribute`, and its size.
fn pointer_attribute(block: Option<&Arc<Block>>, address: Address, attribute: u32) -> Result<(u64, usize)> {
    let of = |value: &dyn Fn(&Block) -> u64| block.map_or(0, |block| value(block));
    let is_reachable =
        |block: &Block| context::current().is_ok_and(|current| block.is_reachable_from(&current));
    Ok(match attribute {
        1 => (of(&|block| block.context.handle), 8),
        2 => (of(&|block| if block.kind.is_host() { 1 } else { 2 }), 4), // MEMORY_TYPE
        3 => (of(&|block| if is_reachable(block) { address } else { 0 }), 8), // DEVICE_POINTER
        4 => (of(&|block| if block.kind.is_device() { 0 } else { address }), 8),
        8 => (of(&|block| (block.kind == Kind::Managed).into()), 4),
        9 => (block.map_or(-2i64 as u64, |block| block.context.device as u64), 4),
        11 => (of(&|block| block.address), 8),
        12 => (of(&|block| block.size as u64), 8),
        _ => return Err(breach!(INVALID_VALUE, "the double has no pointer attribute {attribute}")),
    })
}

/// # Safety
/// `place` is null or has room for `size` bytes, which are at most 8.
unsafe fn write_attribute(place: *mut u8, (value, size): (u64, usize)) -> Result {
    require!(!place.is_null(), INVALID_VALUE, "there is no room for an attribute");
    // SAFETY: the caller gave room for the attribute's type.
    unsafe { place.copy_from_nonoverlapping(value.to_le_bytes().as_ptr(), size) };
    Ok(())
}

entry_points! {
    fn cuMemAlloc_v2(dptr: Out<Address>, bytesize: usize) {
        allocate(dptr, Kind::Device, bytesize)
    }

    fn cuMemAllocAsync(dptr: Out<Address>, bytesize: usize, hStream: Handle) {
        dptr.set(memory::allocate(Stream::get(hStream)?.context.clone(), Kind::Device, bytesize)?.address)
    }

    fn cuMemAllocManaged(dptr: Out<Address>, bytesize: usize, flags: u32) {
        require!(
            matches!(flags, 1 | 2),
            INVALID_VALUE,
            "the flags must be CU_MEM_ATTACH_GLOBAL or CU_MEM_ATTACH_HOST"
        );
        allocate(dptr, Kind::Managed, bytesize)
    }

    fn cuMemAllocHost_v2(pp: Out<Address>, bytesize: usize) {
        allocate(pp, Kind::Pinned, bytesize)
    }

    fn cuMemHostAlloc(pp: Out<Address>, bytesize: usize, Flags: u32) {
        require!(Flags < 8, INVALID_VALUE, "{Flags:#x} are not an allocation's flags");
        allocate(pp, Kind::Pinned, bytesize)
    }

    fn cuMemFree_v2(dptr: Address) {
        free(dptr, &[Kind::Device, Kind::Managed])
    }

    fn cuMemFreeHost(p: Address) {
        free(p, &[Kind::Pinned])
    }

    fn cuMemFreeAsync(dptr: Address, hStream: Handle) {
        memory::owner(dptr, &[Kind::Device])?;
        Stream::get(hStream)?.submit(move || {
            if let Some(rule) = memory::release(dptr).err().and_then(|failure| failure.breach) {
                SETTINGS.policy.breach("cuMemFreeAsync", &rule);
            }
        });
        Ok(())
    }

    fn cuMemGetInfo_v2(free: OptionalOut<usize>, total: OptionalOut<usize>) {
        free.set(memory::free_bytes(context::current()?.device))?;
        total.set(SETTINGS.memory)
    }

    fn cuMemHostRegister_v2(p: Address, bytesize: usize, Flags: u32) {
        let context = context::current()?;
        require!(p != 0 && bytesize > 0, INVALID_VALUE, "the range is null or empty");
        require!(Flags < 16, INVALID_VALUE, "{Flags:#x} are not a registration's flags");
        memory::register(context, p, bytesize)
    }

    fn cuMemHostUnregister(p: Address) {
        context::current()?;
        let owner = memory::owner(p, &[Kind::Registered])?;
        owner.check()?;
        memory::release(p).map(|()| owner.wait())
    }

    fn cuMemHostGetDevicePointer_v2(pdptr: Out<Address>, p: Address, Flags: u32) {
        context::current()?;
        require!(Flags == 0, INVALID_VALUE, "the flags must be 0");
        ensure!(memory::find(p).is_some_and(|block| block.kind.is_host()), INVALID_VALUE);
        pdptr.set(p)
    }

    fn cuMemGetAddressRange_v2(pbase: OptionalOut<Address>, psize: OptionalOut<usize>, dptr: Address) {
        context::current()?;
        let block = memory::find(dptr).ok_or(NOT_FOUND)?;
        pbase.set(block.address)?;
        psize.set(block.size)
    }

    fn cuPointerGetAttribute(data: *mut u8, attribute: u32, ptr: Address) {
        let block = memory::find(ptr).ok_or(INVALID_VALUE)?;
        // SAFETY: `data` has room for the attribute.
        unsafe { write_attribute(data, pointer_attribute(Some(&block), ptr, attribute)?) }
    }

    fn cuPointerGetAttributes(numAttributes: u32, attributes: *mut u32, data: *mut *mut u8, ptr: Address) {
        require!(!attributes.is_null() && !data.is_null(), INVALID_VALUE, "an array is null");
        let block = memory::find(ptr);
        (0..numAttributes as usize).try_for_each(|index| {
            // SAFETY: both arrays have `numAttributes` entries.
            unsafe {
                write_attribute(
                    *data.add(index),
                    pointer_attribute(block.as_ref(), ptr, *attributes.add(index))?,
                )
            }
        })
    }

    fn cuMemPrefetchAsync(devPtr: Address, count: usize, dstDevice: i32, hStream: Handle) {
        let stream = Stream::with_any_context(hStream)?;
        if dstDevice != CPU {
            hardware::device(dstDevice)?;
        }
        let block = memory::find(devPtr);
        let movable = match &block {
            Some(block) => block.kind == Kind::Managed && count as u64 <= block.end() - devPtr,
            None => SETTINGS.pageable_access && !storage::is_device_address(devPtr),
        };
        ensure!(movable && count > 0, INVALID_VALUE);
        stream.submit(move || drop(block));
        Ok(())
    }
}
