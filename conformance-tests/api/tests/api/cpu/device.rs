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
