//! A kernel that is a plain function, `void f(void **)`.

use offload_api_tests::*;

#[apply(cpu_case)]
fn it_is_called_once_whatever_the_grid() -> Outcome {
    let on = Fixture::start()?;
    let program = on.load("plain")?;
    let mut count = on.launch(program, "count")?;
    count.geometry.Dimensions = 3;
    count.geometry.NumGroups = ol_dimensions_t { x: 2, y: 3, z: 4 };
    count.geometry.GroupSize = ol_dimensions_t { x: 64, y: 2, z: 2 };
    count.on(BLOCKING)?;
    on.assert_computed(program.global(on.device, "counter")?, &[1u32]);
    Ok(())
}

#[apply(cpu_case)]
fn it_takes_any_number_of_arguments() -> Outcome {
    let on = Fixture::start()?;
    let (gather, out) = (on.launch(on.load("plain")?, "gather")?, on.alloc(8 * 5000)?);
    (0..5000u64).fold(gather.pointer(out).value(5000u64), Launch::value).on(on.queue)?;
    on.queue.sync()?;
    on.assert_computed(out, &Vec::from_iter(0..5000u64));
    Ok(())
}

#[apply(cpu_case)]
fn it_has_no_cooperative_launch_occupancy_or_shared_memory() -> Outcome {
    let on = Fixture::start()?;
    let mut count = on.launch(on.load("plain")?, "count")?;
    count.optimal_group_size().refused(OL_ERRC_UNSUPPORTED);
    count.max_cooperative_groups().refused(OL_ERRC_UNSUPPORTED);
    count
        .clone()
        .property(OL_KERNEL_LAUNCH_PROP_TYPE_IS_COOPERATIVE, true)
        .on(on.queue)
        .refused(OL_ERRC_UNSUPPORTED);
    count.geometry.DynSharedMemory = 1;
    count.on(on.queue).refused(OL_ERRC_INVALID_ARGUMENT).mentions(&["OL_KERNEL"]);
    Ok(())
}

#[apply(cpu_case)]
fn its_parameters_are_unknown() -> Outcome {
    let on = Fixture::start()?;
    on.load("plain")?
        .kernel("store")?
        .info_size(OL_SYMBOL_INFO_KERNEL_PARAMETERS)
        .refused(OL_ERRC_UNSUPPORTED);
    Ok(())
}

#[apply(cpu_case)]
fn float_arguments_change_nothing_without_word_arguments() -> Outcome {
    let on = Fixture::start()?;
    let out = on.upload(&[0u32])?;
    let store = on.launch(on.load("plain")?, "store")?.pointer(out).value(7u32);
    store.property(OL_KERNEL_LAUNCH_PROP_TYPE_FLOAT_ARGUMENTS, u64::MAX).on(on.queue)?;
    on.queue.sync()?;
    on.assert_computed(out, &[7u32]);
    Ok(())
}

#[apply(cpu_case)]
fn another_kernel_calls_it_by_its_address() -> Outcome {
    let on = Fixture::start()?;
    let store = on.load("plain")?.kernel("store")?.info::<usize>(OL_SYMBOL_INFO_KERNEL_ADDRESS)?;
    let out = on.upload(&[0u32])?;
    on.launch(on.load("indirect")?, "store_through")?.value(store).pointer(out).value(7u32).on(BLOCKING)?;
    on.assert_computed(out, &[7u32]);
    Ok(())
}
