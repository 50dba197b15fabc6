use offload_api_tests::process::remove_variable;
use offload_api_tests::*;

#[apply(case)]
fn there_are_four_on_a_platform_named_for_the_processor() -> Outcome {
    remove_variable("OFFLOAD_HOST_DEVICES");
    let on = Fixture::start()?;
    assert_eq!(on.platform.devices()?.len(), 4);
    assert_eq!(on.platform.name()?, std::env::consts::ARCH);
    Ok(())
}

#[apply(cpu_case)]
fn memory_and_compute_units_are_the_machines() -> Outcome {
    let on = Fixture::start()?;
    let device = on.device;
    let memory = device.info::<usize>(OL_DEVICE_INFO_GLOBAL_MEM_SIZE)?;
    assert_eq!(memory, on.observer()?.statistic("/proc/meminfo", "MemTotal")?);
    assert!((memory / 4..=memory).contains(&device.info(OL_DEVICE_INFO_MAX_MEM_ALLOC_SIZE)?));
    let units = device.info::<u32>(OL_DEVICE_INFO_NUM_COMPUTE_UNITS)?;
    // A launcher may give a server any processors.
    assert!(units as usize == std::thread::available_parallelism()?.get() || on.is_remote() && units > 0);
    Ok(())
}

#[apply(cpu_case)]
fn far_more_queues_than_cores_are_all_running_at_once() -> Outcome {
    let on = Fixture::start()?;
    let count = 4 * std::thread::available_parallelism()?.get() + 32;
    let queues = (0..count).map(|_| on.new_queue()).collect::<Result<Vec<_>>>()?;
    let mut gates = queues.iter().map(|queue| queue.gate()).collect::<Result<Vec<_>>>()?;
    gates.iter().for_each(Gate::wait_until_reached);
    for queue in queues.iter().rev() {
        assert!(!queue.is_done()?);
        drop(gates.pop());
        queue.sync()?;
    }
    Ok(())
}

#[apply(cpu_case)]
fn a_kernel_is_called_once_whatever_the_grid() -> Outcome {
    let on = Fixture::start()?;
    let program = on.load("basic")?;
    let mut count = on.launch(program, "count")?;
    count.geometry.Dimensions = 3;
    count.geometry.NumGroups = ol_dimensions_t { x: 2, y: 3, z: 4 };
    count.geometry.GroupSize = ol_dimensions_t { x: 64, y: 2, z: 2 };
    count.on(BLOCKING)?;
    on.assert_computed(program.global(on.device, "counter")?, &[1u32]);
    Ok(())
}

#[apply(cpu_case)]
fn a_kernel_takes_any_number_of_arguments() -> Outcome {
    let on = Fixture::start()?;
    let (gather, out) = (on.launch(on.load("variadic")?, "gather")?, on.alloc(8 * 5000)?);
    (0..5000u64).fold(gather.pointer(out).value(5000u64), Launch::value).on(on.queue)?;
    on.queue.sync()?;
    on.assert_computed(out, &Vec::from_iter(0..5000u64));
    Ok(())
}

#[apply(cpu_case)]
fn there_is_no_cooperative_launch_and_no_shared_memory() -> Outcome {
    let on = Fixture::start()?;
    let mut count = on.kernel("count")?;
    assert!(!on.device.info::<bool>(OL_DEVICE_INFO_COOPERATIVE_LAUNCH_SUPPORT)?);
    count.max_cooperative_groups().refused(OL_ERRC_UNSUPPORTED);
    count
        .clone()
        .property(OL_KERNEL_LAUNCH_PROP_TYPE_IS_COOPERATIVE, true)
        .on(on.queue)
        .refused(OL_ERRC_UNSUPPORTED);
    count.geometry.DynSharedMemory = 1;
    count.on(on.queue).refused(OL_ERRC_INVALID_ARGUMENT);
    Ok(())
}
