use std::ptr;

use offload_api_tests::*;

use super::driver::{Primary, cu, current_context, native};

const LOCK: u32 = OL_MEMORY_REGISTER_FLAG_LOCK_MEMORY;
const UNLOCK: u32 = OL_MEMORY_REGISTER_FLAG_UNLOCK_MEMORY;
/// `CU_MEMHOSTALLOC_DEVICEMAP` and `CU_MEMHOSTREGISTER_DEVICEMAP`.
const DEVICE_MAP: u32 = 2;
const PAGE: usize = 4096;

fn assert_kernel_reaches(on: &Fixture, address: usize, memory: Memory) -> Outcome {
    on.kernel("store")?.value(address).value(7u32).on(BLOCKING)?;
    on.assert_computed(memory.word(0), &[7u32]);
    Ok(())
}

#[apply(cuda_case)]
fn the_programs_own_work_takes_its_turn_on_a_queues_stream(on: &Fixture) -> Outcome {
    let primary = Primary::enter(on.device)?;
    assert_eq!(on.context.info::<usize>(OL_CONTEXT_INFO_NATIVE_HANDLE)?, primary.context);
    let stream = on.queue.info::<usize>(OL_QUEUE_INFO_NATIVE_HANDLE)?;
    assert_ne!(stream, on.new_queue()?.info::<usize>(OL_QUEUE_INFO_NATIVE_HANDLE)?);

    let (memory, out) = (on.upload(&[0u32; 2])?, on.pinned(8)?);
    let gate = on.queue.gate()?;
    on.queue.fill(memory, &[1])?;
    // SAFETY: the address and the stream are live, and of the current context.
    unsafe { cu!(cuMemsetD32Async(memory.word(1).address, 7u32, 1usize, stream)) };
    on.queue.copy(out, memory)?;
    // SAFETY: as above.
    gate.blocks(|| unsafe { cu!(cuStreamSynchronize(stream)) });
    assert_eq!(out.read::<u32>()?, [0x0101_0101, 7]);
    assert!(on.queue.is_done()?);

    // SAFETY: as above, and `out` is pinned.
    unsafe { cu!(cuMemcpyDtoHAsync_v2(out.raw(), memory.word(1).address, 4usize, stream)) };
    on.queue.sync()?;
    assert_eq!(out.read::<u32>()?, [7, 7], "a sync must cover what the program put on the stream");
    Ok(())
}

#[apply(cuda_case)]
fn the_programs_own_device_memory_is_usable_and_outlives_the_library() -> Outcome {
    let on = Fixture::start()?;
    let (primary, mut address) = (Primary::enter(on.device)?, 0usize);
    // SAFETY: the output has room.
    unsafe { cu!(cuMemAlloc_v2(&raw mut address, 100usize)) };
    let memory = Memory { address, size: 100, device: on.device };
    assert!(on.device.can_access(Context::NULL, memory)?);
    on.context.free(memory).refused(OL_ERRC_NOT_FOUND);
    assert_kernel_reaches(&on, address, memory)?;
    memory.write(&sample(100))?;
    shut_down()?;

    assert_eq!(current_context(), primary.context);
    let out = Memory::zeroed(100);
    // SAFETY: both sides have 100 bytes, and nothing uses the memory after it is freed.
    unsafe {
        cu!(cuMemcpyDtoHAsync_v2(out.raw(), address, 100usize, 0usize));
        cu!(cuStreamSynchronize(0usize));
        cu!(cuMemFree_v2(address));
    }
    assert_eq!(out.read::<u8>()?, sample(100));
    Ok(())
}

#[apply(cuda_case)]
fn a_context_of_the_programs_own_stays_current(on: &Fixture) -> Outcome {
    let (ordinal, mut own) = (native(on.device)?, 0usize);
    // SAFETY: the output has room.
    unsafe { cu!(cuCtxCreate_v2(&raw mut own, 0u32, ordinal)) };
    let other = on.other_context()?;
    let memory = other.upload(&sample(8))?;
    assert_eq!(current_context(), own);
    assert_kernel_reaches(&other, memory.address, memory)?;
    other.queue.event()?.sync()?;
    other.context.destroy()?;
    assert_eq!(current_context(), own);
    // SAFETY: the context is this case's own.
    unsafe { cu!(cuCtxDestroy_v2(own)) };
    Ok(())
}

#[apply(cuda_case)]
fn memory_that_the_program_pinned_is_adopted_and_stays_pinned(on: &Fixture) -> Outcome {
    let _primary = Primary::enter(on.device)?;
    let (registered, mut address) = (Memory::pages(2 * PAGE), 0usize);
    // SAFETY: the output has room, and plain host memory is never freed.
    unsafe {
        cu!(cuMemHostAlloc(&raw mut address, 2 * PAGE, DEVICE_MAP));
        cu!(cuMemHostRegister_v2(registered.raw(), registered.size, DEVICE_MAP));
    }
    let allocated = Memory { address, ..registered };
    for (memory, flags) in [(allocated, 0), (allocated, LOCK), (registered, 0), (registered, LOCK)] {
        let part = memory.range(PAGE + 8, 100);
        part.word(0).write(&[0u32])?;
        let pinned = on.device.register(part, flags)?;
        assert_kernel_reaches(on, pinned, part)?;
        on.device.unregister(part, UNLOCK)?;

        let mut mapped = 0usize;
        // SAFETY: the output has room.
        unsafe { cu!(cuMemHostGetDevicePointer_v2(&raw mut mapped, part.raw(), 0u32)) };
        assert_eq!(mapped, pinned);
    }
    // SAFETY: nothing uses either range any more.
    unsafe {
        cu!(cuMemHostUnregister(registered.raw()));
        cu!(cuMemFreeHost(allocated.raw()));
    }
    Ok(())
}

#[apply(cuda_case)]
fn the_driver_sees_each_kind_of_memory_as_what_it_is(on: &Fixture) -> Outcome {
    /// `CU_POINTER_ATTRIBUTE_MEMORY_TYPE` and `CU_POINTER_ATTRIBUTE_IS_MANAGED`.
    const ATTRIBUTES: [u32; 2] = [2, 8];
    const UNKNOWN: [u32; 2] = [0, 0];
    const PINNED: [u32; 2] = [1, 0];
    const ON_DEVICE: [u32; 2] = [2, 0];
    let _primary = Primary::enter(on.device)?;
    let describe = |memory: Memory| {
        let mut values = [0u32; 2];
        let mut outputs = values.each_mut().map(ptr::from_mut);
        // SAFETY: both arrays have two elements, and each output has room.
        unsafe {
            cu!(cuPointerGetAttributes(2u32, ATTRIBUTES.as_ptr(), outputs.as_mut_ptr(), memory.address))
        };
        values
    };
    assert_eq!(describe(on.alloc(8)?), ON_DEVICE);
    assert_eq!(describe(on.alloc_as(OL_ALLOC_TYPE_HOST, 8)?), PINNED);
    assert_eq!(describe(on.alloc_as(OL_ALLOC_TYPE_MANAGED, 8)?)[1], 1);

    let plain = on.pinned(PAGE)?;
    assert_eq!(describe(plain), PINNED);
    on.device.unregister(plain, UNLOCK)?;
    assert_eq!(describe(plain), UNKNOWN);
    Ok(())
}
