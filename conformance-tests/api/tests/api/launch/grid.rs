use offload_api_tests::*;

/// Every index of a box, with x changing fastest.
fn points([x, y, z]: [u32; 3]) -> impl Iterator<Item = [u32; 3]> {
    (0..x * y * z).map(move |index| [index % x, index / x % y, index / (x * y)])
}

#[apply(case)]
fn every_thread_has_its_own_indices_along_three_axes(on: &Fixture) -> Outcome {
    let indices = on.launch(on.load("grid")?, "indices")?;
    for (groups, size) in [([7, 1, 1], [33, 1, 1]), ([2, 5, 1], [16, 3, 1]), ([3, 2, 4], [5, 4, 3])] {
        let expected =
            Vec::from_iter(points(groups).flat_map(|group| points(size).map(move |thread| [thread, group])));
        let out = on.alloc(size_of_val(&expected[..]))?;
        indices.clone().grid(groups, size).pointer(out).on(on.queue)?;
        on.queue.sync()?;
        on.assert_computed(out, &expected);
    }
    Ok(())
}

#[apply(case)]
fn global_indices_cover_the_grid(on: &Fixture) -> Outcome {
    let out = on.upload(&[[0u32; 4]; 15 * 8 * 6])?;
    on.launch(on.load("grid")?, "sizes")?.grid([3, 2, 2], [5, 4, 3]).pointer(out).on(BLOCKING)?;
    on.assert_computed(out, &[[15u32, 8, 6, 1]; 15 * 8 * 6]);
    Ok(())
}

#[apply(case)]
fn a_bound_holds_within_a_group_and_between_two(on: &Fixture) -> Outcome {
    let increment = on.launch(on.load("grid")?, "increment_some")?.threads(3, 64);
    for count in [0, 1, 63, 64, 65, 191, 192, usize::MAX] {
        let values = on.upload(&[0u32; 192])?;
        increment.clone().pointer(values).value(count).on(BLOCKING)?;
        on.assert_computed(values, &Vec::from_iter((0..192).map(|index| u32::from(index < count))));
    }
    Ok(())
}

#[apply(case)]
fn a_launch_may_reach_the_reported_limits(on: &Fixture) -> Outcome {
    let program = on.load("grid")?;
    let [x, y, z] = on.device.info::<[u32; 3]>(OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE_PER_DIMENSION)?;
    let most = on.device.info::<u32>(OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE)?;
    for (groups, size) in [
        ([2, 1, 1], [x, 1, 1]),
        ([2, 1, 1], [1, y, 1]),
        ([2, 1, 1], [1, 1, z]),
        ([2, 1, 1], [most / 8, 4, 2]),
        ([100_000, 1, 1], [32, 1, 1]),
        ([1, 65_535, 1], [1, 1, 1]),
        ([1, 1, 65_535], [1, 1, 1]),
    ] {
        let total = on.upload(&[0u64])?;
        on.launch(program, "count_threads")?.grid(groups, size).pointer(total).on(BLOCKING)?;
        on.assert_computed(total, &[groups.into_iter().chain(size).map(u64::from).product::<u64>()]);
    }
    let lanes = on.alloc(4)?;
    on.launch(program, "count_lanes")?.pointer(lanes).on(BLOCKING)?;
    on.assert_computed(lanes, &[on.device.info::<u32>(OL_DEVICE_INFO_NUM_LANES)?]);
    Ok(())
}

#[apply(case)]
fn an_empty_or_oversized_geometry_is_refused_and_does_no_harm(on: &Fixture) -> Outcome {
    let total = on.upload(&[0u64])?;
    let count = on.launch(on.load("grid")?, "count_threads")?.pointer(total);
    let [x, y, z] = on.device.info::<[u32; 3]>(OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE_PER_DIMENSION)?;
    let one = [1; 3];
    let sizes = [[0, 1, 1], [1, 0, 1], [1, 1, 0], [x + 1, 1, 1], [1, y + 1, 1], [1, 1, z + 1], [x, y, z]];
    let overflowing = [[1 << 16, 1 << 16, 1], [u32::MAX; 3]];
    let bad_sizes = sizes.into_iter().chain(overflowing).map(|size| (one, size));
    let bad_grids = [[0, 1, 1], [1, 0, 1], [1, 1, 0], [u32::MAX; 3]].map(|groups| (groups, [x, 1, 1]));
    for (groups, size) in bad_sizes.chain(bad_grids) {
        for queue in [on.queue, BLOCKING] {
            let result = count.clone().grid(groups, size).on(queue);
            assert_eq!(result.code(), Some(OL_ERRC_INVALID_ARGUMENT), "{groups:?} of {size:?}: {result:?}");
        }
    }
    count.threads(2, 3).on(on.queue)?;
    on.queue.sync()?;
    on.assert_computed(total, &[6u64]);
    Ok(())
}

#[apply(case)]
fn the_optimal_group_is_whole_warps_and_can_be_launched(on: &Fixture) -> Outcome {
    if on.is_amd() {
        skip("the back end has no occupancy query");
    }
    let count = on.launch(on.load("grid")?, "count_threads")?;
    let lanes = on.device.info::<u32>(OL_DEVICE_INFO_NUM_LANES)?;
    let most = count.kernel.info::<u32>(OL_SYMBOL_INFO_KERNEL_MAX_THREADS)?;
    let all_shared = on.device.info(OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE)?;
    for shared in [0, 20_000, all_shared] {
        let (count, total) = (count.clone().shared_memory(shared), on.upload(&[0u64])?);
        let size = u32::try_from(count.optimal_group_size()?)?;
        assert!((lanes..=most).contains(&size) && size % lanes == 0, "{size} threads with {shared} bytes");
        count.threads(1, size).pointer(total).on(BLOCKING)?;
        on.assert_computed(total, &[u64::from(size)]);
    }
    Ok(())
}

#[apply(case)]
fn as_many_groups_as_reported_meet_at_a_barrier_and_one_more_is_refused(on: &Fixture) -> Outcome {
    if !on.device.info::<bool>(OL_DEVICE_INFO_COOPERATIVE_LAUNCH_SUPPORT)? {
        skip("the device has no cooperative launches");
    }
    let meet = on.launch(on.load("grid")?, "meet")?.property(OL_KERNEL_LAUNCH_PROP_TYPE_IS_COOPERATIVE, true);
    let units = on.device.info::<u32>(OL_DEVICE_INFO_NUM_COMPUTE_UNITS)?;
    let all_shared = on.device.info(OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE)?;
    let mut counts = Vec::new();
    for (size, shared) in [(128, 0), (512, 0), (512, all_shared)] {
        let meet = meet.clone().threads(1, size).shared_memory(shared);
        let groups = meet.max_cooperative_groups()?;
        let (arrivals, out) = (on.upload(&[0u32])?, on.alloc(4 * (groups as usize + 1))?);
        let meet = meet.pointer(arrivals).pointer(out);
        meet.clone().threads(groups + 1, size).on(on.queue).refused(OL_ERRC_INVALID_ARGUMENT);
        meet.threads(groups, size).on(on.queue)?;
        on.queue.sync()?;
        on.assert_computed(out.range(0, out.size - 4), &vec![groups; groups as usize]);
        counts.push(groups);
    }
    assert!(on.is_cpu() || counts.is_sorted_by(|a, b| a > b), "larger groups must be fewer: {counts:?}");
    assert_eq!(counts[2], units, "a group with all the shared memory has a compute unit to itself");
    Ok(())
}
