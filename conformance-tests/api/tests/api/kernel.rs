use std::{array, ptr};

use offload_api_tests::*;

#[apply(case)]
fn a_launch_with_no_queue_is_done_on_return(on: &Fixture) -> Outcome {
    let out = on.upload(&[0u32])?;
    on.kernel("store")?.pointer(out).value(7u32).on(BLOCKING)?;
    on.assert_computed(out, &[7u32]);
    Ok(())
}

#[apply(case)]
fn launches_from_many_threads_on_one_queue_run_one_at_a_time(on: &Fixture) -> Outcome {
    let program = on.load("basic")?;
    let count = on.launch(program, "count")?;
    on_threads(20, |_| {
        (0..100).try_for_each(|_| count.on(on.queue))?;
        Ok(on.queue.sync()?)
    })?;
    on.assert_computed(program.global(on.device, "counter")?, &[2000u32]);
    Ok(())
}

#[apply(case)]
fn arguments_of_mixed_sizes_are_read_at_submission(on: &Fixture) -> Outcome {
    let (mixed, out) = (on.launch(on.load("arguments")?, "mixed")?, on.alloc(24)?);
    let gate = on.queue.gate()?;
    mixed.value(200u8).pointer(out).value(60_000u16).value(1e15f64).on(on.queue)?;
    gate.open();
    on.queue.sync()?;
    on.assert_computed(out, &[200u64, 60_000, 1_000_000_000_000_000]);
    Ok(())
}

#[apply(case)]
fn structs_pass_by_value(on: &Fixture) -> Outcome {
    let (structs, out) = (on.launch(on.load("arguments")?, "structs")?, on.alloc(8 * 103)?);
    let large: [[u64; 10]; 10] =
        array::from_fn(|row| array::from_fn(|column| (3 + 10 * row + column) as u64));
    let gate = on.queue.gate()?;
    structs.value([0u16, 1, 2]).value(large).pointer(out).on(on.queue)?;
    gate.open();
    on.queue.sync()?;
    on.assert_computed(out, &Vec::from_iter(0..103u64));
    Ok(())
}

#[apply(case)]
fn reals_and_padded_structs_keep_their_values(on: &Fixture) -> Outcome {
    let (program, out) = (on.load("arguments")?, on.alloc(40)?);
    let padded = [9, f64::MIN_POSITIVE.to_bits(), (-2.5f32).to_bits().into()];
    on.launch(program, "reals")?.value(0.1f32).value(padded).value(-1e300f64).pointer(out).on(BLOCKING)?;
    on.assert_computed(out, &[0.1f32.into(), 9.0, f64::MIN_POSITIVE, -2.5, -1e300]);

    on.launch(program, "over_aligned")?.value(3u8).value([4, u64::MAX]).pointer(out).on(on.queue)?;
    on.queue.sync()?;
    on.assert_computed(out.range(0, 24), &[3, 4, u64::MAX]);
    Ok(())
}

#[apply(case)]
fn word_arguments_arrive_as_parameters(on: &Fixture) -> Outcome {
    let program = on.load("words")?;
    let seen = program.global(on.device, "seen")?;
    for (count, queue) in
        [6, 7, 8, 9, 300].into_iter().flat_map(|count| [(count, BLOCKING), (count, on.queue)])
    {
        seen.write(&[0u64; 300])?;
        let words: Vec<u64> = (1..=count).map(|index| index << 40 | index).collect();
        let launch =
            words.iter().copied().fold(on.launch(program, &format!("words_{count}"))?, Launch::value);
        launch.property(OL_KERNEL_LAUNCH_PROP_TYPE_WORD_ARGUMENTS, true).on(queue)?;
        on.queue.sync()?;
        on.assert_computed(seen.range(0, 8 * words.len()), &words);
    }
    Ok(())
}

#[apply(case)]
fn a_word_kernel_may_have_no_parameters(on: &Fixture) -> Outcome {
    let program = on.load("words")?;
    on.launch(program, "words_0")?.property(OL_KERNEL_LAUNCH_PROP_TYPE_WORD_ARGUMENTS, true).on(BLOCKING)?;
    on.assert_computed(program.global(on.device, "seen")?.range(0, 8), &[1u64]);
    Ok(())
}

#[apply(case)]
fn a_word_argument_may_be_narrower_than_a_word_but_on_a_cpu_not_wider(on: &Fixture) -> Outcome {
    let out = on.alloc(24)?;
    let narrow = on
        .launch(on.load("words")?, "narrow_words")?
        .property(OL_KERNEL_LAUNCH_PROP_TYPE_WORD_ARGUMENTS, true);
    let narrow = narrow.pointer(out).value(200u8).value(60_000u16);
    if on.is_cpu() {
        narrow.clone().value([0u8; 9]).on(BLOCKING).refused(OL_ERRC_INVALID_ARGUMENT);
    }
    narrow.value(4_000_000_000u32).on(BLOCKING)?;
    on.assert_computed(out, &[200u64, 60_000, 4_000_000_000]);
    Ok(())
}

#[apply(cpu_case)]
fn floats_and_doubles_among_words_arrive_in_registers_and_on_the_stack() -> Outcome {
    let on = Fixture::start()?;
    let program = on.load("floats")?;
    for (name, triples) in [("one_of_each", 1u8), ("ten_of_each", 10)] {
        for queue in [on.queue, BLOCKING] {
            let out = on.upload(&vec![[0f64; 3]; triples.into()])?;
            let (mut launch, mut reals, mut expected) =
                (on.launch(program, name)?.pointer(out), 0u64, Vec::new());
            for index in 0..triples {
                let (narrow, whole, wide) =
                    (f32::from(index) + 0.1, -1 - i32::from(index), 1e300 / f64::from(index + 1));
                launch = launch.value(narrow).value(i64::from(whole)).value(wide);
                reals |= 0b101 << (1 + 3 * index);
                expected.extend([narrow.into(), whole.into(), wide]);
            }
            let gate = on.queue.gate()?;
            let launch = launch.property(OL_KERNEL_LAUNCH_PROP_TYPE_FLOAT_ARGUMENTS, reals);
            launch.property(OL_KERNEL_LAUNCH_PROP_TYPE_WORD_ARGUMENTS, true).on(queue)?;
            gate.open();
            on.queue.sync()?;
            on.assert_computed(out, &expected);
        }
    }
    Ok(())
}

#[apply(case)]
fn float_arguments_change_nothing_for_a_kernel_that_tells_its_parameters(on: &Fixture) -> Outcome {
    let out = on.upload(&[0u32])?;
    let store = on.kernel("store")?.pointer(out).value(7u32);
    let store = store.property(OL_KERNEL_LAUNCH_PROP_TYPE_WORD_ARGUMENTS, true);
    store.property(OL_KERNEL_LAUNCH_PROP_TYPE_FLOAT_ARGUMENTS, u64::MAX).on(BLOCKING)?;
    on.assert_computed(out, &[7u32]);
    Ok(())
}

#[apply(case)]
fn properties_set_to_false_change_nothing(on: &Fixture) -> Outcome {
    let out = on.upload(&[0u32])?;
    let store = on.kernel("store")?.pointer(out).value(7u32);
    let store = store.property(OL_KERNEL_LAUNCH_PROP_TYPE_IS_COOPERATIVE, false);
    store.property(OL_KERNEL_LAUNCH_PROP_TYPE_WORD_ARGUMENTS, false).on(BLOCKING)?;
    on.assert_computed(out, &[7u32]);
    Ok(())
}

#[apply(case)]
fn an_unknown_property_is_refused(on: &Fixture) -> Outcome {
    let count = on.kernel("count")?.property(OL_KERNEL_LAUNCH_PROP_TYPE_IS_COOPERATIVE, false);
    count.property(OL_KERNEL_LAUNCH_PROP_TYPE_LAST, true).on(on.queue).refused(OL_ERRC_INVALID_ENUMERATION);
    Ok(())
}

#[apply(case)]
fn the_argument_arrays_come_together_or_not_at_all(on: &Fixture) -> Outcome {
    let Launch { device, kernel, geometry, .. } = on.kernel("count")?;
    let (mut value, size) = (Memory::zeroed(8).raw(), 8);
    for (count, values, sizes) in [
        (0, &raw mut value, ptr::null()),
        (1, &raw mut value, ptr::null()),
        (0, ptr::null_mut(), &raw const size),
        (1, ptr::null_mut(), &raw const size),
        (1, ptr::null_mut(), ptr::null()),
    ] {
        let (queue, properties) = (on.queue.raw(), ptr::null());
        // SAFETY: each array is null or has one element, and the kernel reads no argument.
        unsafe {
            ol!(olLaunchKernel(
                queue,
                device.raw(),
                kernel.raw(),
                &geometry,
                properties,
                count,
                values,
                sizes
            ))
        }
        .refused(OL_ERRC_INVALID_ARGUMENT);
    }
    Ok(())
}

#[apply(case)]
fn a_variable_is_not_a_kernel(on: &Fixture) -> Outcome {
    let launch = Launch::new(on.device, on.load("basic")?.variable("counter")?);
    launch.on(on.queue).refused(OL_ERRC_SYMBOL_KIND);
    launch.optimal_group_size().refused(OL_ERRC_SYMBOL_KIND);
    launch.max_cooperative_groups().refused(OL_ERRC_SYMBOL_KIND);
    Ok(())
}

#[apply(case)]
fn queue_device_and_kernel_must_agree(on: &Fixture) -> Outcome {
    let [first, second] = on.two_devices()?;
    let count = first.kernel("count")?;
    count.on(second.queue).refused(OL_ERRC_INVALID_DEVICE);
    for queue in [second.queue, BLOCKING] {
        Launch::new(second.device, count.kernel).on(queue).refused(OL_ERRC_INVALID_DEVICE);
    }
    Ok(())
}

#[apply(case)]
fn more_shared_memory_than_the_device_has_is_refused(on: &Fixture) -> Outcome {
    let mut count = on.kernel("count")?;
    count.geometry.DynSharedMemory = 1 << 30;
    count.on(on.queue).refused(OL_ERRC_INVALID_ARGUMENT);
    Ok(())
}

#[apply(case)]
fn the_optimal_group_size_is_positive_or_unsupported(on: &Fixture) -> Outcome {
    let mut count = on.kernel("count")?;
    for shared in [0, 1024] {
        count.geometry.DynSharedMemory = shared;
        match count.optimal_group_size() {
            Ok(size) => assert_ne!(size, 0),
            other => drop(other.refused(OL_ERRC_UNSUPPORTED)),
        }
    }
    Ok(())
}

#[apply(case)]
fn a_cooperative_launch_is_limited_to_the_reported_groups(on: &Fixture) -> Outcome {
    if !on.device.info::<bool>(OL_DEVICE_INFO_COOPERATIVE_LAUNCH_SUPPORT)? {
        skip("the device has no cooperative launches");
    }
    let mut count = on.kernel("count")?.property(OL_KERNEL_LAUNCH_PROP_TYPE_IS_COOPERATIVE, true);
    count.geometry.NumGroups.x = count.max_cooperative_groups()?;
    assert_ne!(count.geometry.NumGroups.x, 0);
    count.on(BLOCKING)?;
    count.geometry.NumGroups.x *= 2;
    assert!(count.on(BLOCKING).is_err());
    Ok(())
}

#[apply(case)]
fn an_argument_over_a_mebibyte_is_refused(on: &Fixture) -> Outcome {
    let launch = on.kernel("count")?.bytes(&sample((1 << 20) + 1));
    for queue in [on.queue, BLOCKING] {
        launch.on(queue).refused(OL_ERRC_INVALID_SIZE);
    }
    Ok(())
}
