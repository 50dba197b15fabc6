use offload_api_tests::*;

#[apply(amdgpu_case)]
fn a_kernel_runs_only_in_the_groups_that_it_was_compiled_for(on: &Fixture) -> Outcome {
    let (program, out) = (on.load("group_sizes")?, on.upload(&[0u32; 2])?);
    let exact = on.launch(program, "exactly_8_4_2")?.pointer(out.word(0));
    let bounded = on.launch(program, "at_most_128")?.pointer(out.word(1));
    for (launch, most, right, wrong) in [
        (exact, 64, [8, 4, 2], [[64, 1, 1], [2, 4, 8], [8, 4, 1], [8, 4, 4]]),
        (bounded, 128, [32, 2, 2], [[129, 1, 1], [1, 129, 1], [1, 1, 129], [8, 8, 4]]),
    ] {
        let name = launch.kernel.text(OL_SYMBOL_INFO_NAME)?;
        assert_eq!(launch.kernel.info::<u32>(OL_SYMBOL_INFO_KERNEL_MAX_THREADS)?, most);
        for size in wrong {
            launch
                .clone()
                .grid([2, 1, 1], size)
                .on(on.queue)
                .refused(OL_ERRC_INVALID_ARGUMENT)
                .mentions(&[&name]);
        }
        launch.grid([2, 1, 1], right).on(on.queue)?;
    }
    on.queue.sync()?;
    on.assert_computed(out, &[1u32, 2]);
    Ok(())
}

/// The hardware counts an axis in threads, with 32 bits. Each of these would wrap to a grid that it takes.
#[apply(amdgpu_case)]
fn an_axis_with_more_threads_than_32_bits_count_is_refused(on: &Fixture) -> Outcome {
    let total = on.upload(&[0u64])?;
    let count = on.launch(on.load("grid")?, "count_threads")?.pointer(total);
    for axis in 0..3 {
        for wrapped_groups in [0, 1] {
            let (mut groups, mut size) = ([1; 3], [1; 3]);
            (groups[axis], size[axis]) = ((1 << 24) + wrapped_groups, 256);
            for queue in [on.queue, BLOCKING] {
                let error = count.clone().grid(groups, size).on(queue).refused(OL_ERRC_INVALID_ARGUMENT);
                error.mentions(&["count_threads"]);
            }
        }
    }
    count.threads(2, 3).on(on.queue)?;
    on.queue.sync()?;
    on.assert_computed(total, &[6u64]);
    Ok(())
}

#[apply(amdgpu_case)]
fn a_larger_stack_holds_a_deep_recursion_and_an_impossible_one_changes_nothing(on: &Fixture) -> Outcome {
    const STACK: usize = 32 << 10;
    const DEPTH: u32 = 80;
    assert!(on.device.limit(OL_DEVICE_LIMIT_STACK_SIZE)? < 256 * DEPTH as usize, "the default would do");
    on.device.set_limit(OL_DEVICE_LIMIT_STACK_SIZE, STACK)?;
    for impossible in [1 << 30, (1 << 32) + 4, usize::MAX] {
        on.device.set_limit(OL_DEVICE_LIMIT_STACK_SIZE, impossible).refused(OL_ERRC_INVALID_VALUE);
    }
    assert_eq!(on.device.limit(OL_DEVICE_LIMIT_STACK_SIZE)?, STACK);
    let (recurse, out) = (on.launch(on.load("stack")?, "recurse")?, on.alloc(4 * 64)?);
    recurse.threads(1, 64).pointer(out).value(DEPTH).on(BLOCKING)?;
    on.assert_computed(out, &[DEPTH * (DEPTH + 1) / 2; 64]);
    Ok(())
}

#[apply(amdgpu_case)]
fn occupancy_queries_and_cooperative_launches_are_unsupported(on: &Fixture) -> Outcome {
    assert!(!on.device.info::<bool>(OL_DEVICE_INFO_COOPERATIVE_LAUNCH_SUPPORT)?);
    let count = on.kernel("count")?.property(OL_KERNEL_LAUNCH_PROP_TYPE_IS_COOPERATIVE, true);
    count.optimal_group_size().refused(OL_ERRC_UNSUPPORTED);
    count.max_cooperative_groups().refused(OL_ERRC_UNSUPPORTED);
    for queue in [on.queue, BLOCKING] {
        count.on(queue).refused(OL_ERRC_UNSUPPORTED);
    }
    Ok(on.queue.sync()?)
}
