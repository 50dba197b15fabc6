use offload_api_tests::*;

const GROUPS: u32 = 1000;
const GROUP_SIZE: u32 = 256;
const WORDS: u32 = GROUPS * GROUP_SIZE;
const BYTES: usize = 4 * WORDS as usize;

fn increment(on: &Fixture) -> Result<Launch> {
    Ok(on.launch(on.load("grid")?, "increment")?.threads(GROUPS, GROUP_SIZE))
}

fn counting_from(first: u32) -> Vec<u32> {
    (first..first + WORDS).collect()
}

/// Stores to memory that the host can reach, without the library.
fn store(memory: Memory, values: &[u32]) {
    assert_eq!(memory.size, size_of_val(values));
    // SAFETY: the memory is live, of this size, and no running work uses it.
    unsafe { memory.raw().cast::<u32>().copy_from(values.as_ptr(), values.len()) };
}

#[apply(gpu_case)]
fn host_and_kernel_take_turns_on_managed_pinned_and_registered_memory(on: &Fixture) -> Outcome {
    let (increment, plain) = (increment(on)?, Memory::zeroed(BYTES + 4).range(4, BYTES));
    let (managed, pinned) =
        (on.alloc_as(OL_ALLOC_TYPE_MANAGED, BYTES)?, on.alloc_as(OL_ALLOC_TYPE_HOST, BYTES)?);
    let registered = on.device.register(plain, OL_MEMORY_REGISTER_FLAG_LOCK_MEMORY)?;
    for (memory, address) in [(managed, managed.address), (pinned, pinned.address), (plain, registered)] {
        for first in [10, 20] {
            store(memory, &counting_from(first));
            increment.clone().value(address).on(on.queue)?;
            on.queue.sync()?;
            on.assert_computed(memory.on_host(), &counting_from(first + 1));
        }
    }
    Ok(())
}

#[apply(gpu_case)]
fn a_kernel_reaches_plain_memory_if_the_device_says_so(on: &Fixture) -> Outcome {
    let plain = Memory::host(&counting_from(0));
    if !on.device.can_access(on.context, plain)? {
        skip("the device cannot reach plain host memory");
    }
    increment(on)?.pointer(plain).on(BLOCKING)?;
    on.assert_computed(plain, &counting_from(1));
    Ok(())
}

#[apply(gpu_case)]
fn prefetching_between_kernels_loses_no_write(on: &Fixture) -> Outcome {
    let managed = on.alloc_as(OL_ALLOC_TYPE_MANAGED, BYTES)?;
    let increment = increment(on)?.pointer(managed);
    store(managed, &counting_from(0));
    for range in [managed, managed.range(4099, 70_001)] {
        on.queue.prefetch(&[range], OL_MEM_MIGRATION_FLAG_HOST_TO_DEVICE)?;
        increment.on(on.queue)?;
        on.queue.prefetch(&[range], OL_MEM_MIGRATION_FLAG_DEVICE_TO_HOST)?;
    }
    on.queue.sync()?;
    on.assert_computed(managed.on_host(), &counting_from(2));
    Ok(())
}

#[apply(gpu_case)]
fn a_blocking_copy_from_plain_memory_has_arrived_when_a_queue_needs_it(on: &Fixture) -> Outcome {
    let (memory, increment) = (on.alloc(BYTES)?, increment(on)?);
    for first in 0..5 {
        memory.write(&counting_from(first))?;
        increment.clone().pointer(memory).on(on.queue)?;
        on.queue.sync()?;
        on.assert_computed(memory, &counting_from(first + 1));
    }
    Ok(())
}

#[apply(gpu_case)]
fn more_than_the_device_has_is_refused_and_does_no_harm(on: &Fixture) -> Outcome {
    let kept = on.upload(&sample(8))?;
    let all = on.device.info::<usize>(OL_DEVICE_INFO_GLOBAL_MEM_SIZE)?;
    on.alloc(all + 1).refused(OL_ERRC_OUT_OF_RESOURCES);
    on.kernel("count")?.on(BLOCKING)?;
    assert_eq!(kept.read::<u8>()?, sample(8));
    Ok(())
}

#[apply(gpu_case)]
fn a_peer_copy_keeps_its_place_between_two_devices_kernels(on: &Fixture) -> Outcome {
    let [first, second] = on.two_devices()?;
    if !second.device.takes(on.image("grid"))? {
        skip("the second device has another architecture");
    }
    let (from, to) = (first.upload(&counting_from(0))?, second.alloc(BYTES)?);
    let (before, after) = (increment(&first)?.pointer(from), increment(&second)?.pointer(to));
    before.on(first.queue)?;
    second.queue.wait_for(&[first.queue.event()?])?;
    second.queue.copy(to, from)?;
    after.on(second.queue)?;
    second.queue.sync()?;
    on.assert_computed(to, &counting_from(2));
    Ok(())
}

#[apply(gpu_case)]
fn a_copy_runs_between_a_gpu_and_a_cpu_device(on: &Fixture) -> Outcome {
    assert_a_copy_runs_to_and_from_a_cpu_device(on)
}

pub fn assert_a_copy_runs_to_and_from_a_cpu_device(on: &Fixture) -> Outcome {
    let cpu = Fixture::on(Platform::host()?)?;
    let (from, between, to) = (cpu.upload(&sample(100))?, on.alloc(100)?, cpu.alloc(100)?);
    BLOCKING.copy(between, from)?;
    BLOCKING.copy(to, between)?;
    assert_eq!(to.read::<u8>()?, sample(100));
    Ok(())
}
