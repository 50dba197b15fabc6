use offload_api_tests::*;

/// As in `kernels/shared.c`.
const STATIC_BYTES: usize = 4000;

fn limit(on: &Fixture) -> Result<usize> {
    on.device.info(OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE)
}

fn declared(launch: &Launch) -> Result<usize> {
    Ok(launch.kernel.info::<u32>(OL_SYMBOL_INFO_KERNEL_STATIC_BLOCK_MEM_SIZE)? as usize)
}

fn countdown(bytes: usize) -> Vec<u32> {
    (0..bytes as u32 / 4).rev().collect()
}

#[apply(case)]
fn each_group_has_its_own_dynamic_memory_up_to_the_limit(on: &Fixture) -> Outcome {
    const GROUPS: usize = 3;
    let count_down = on.launch(on.load("shared")?, "count_down_dynamic")?.threads(GROUPS as u32, 256);
    let most = limit(on)? - declared(&count_down)?;
    // A driver may need telling before a launch goes past 48 KiB, so the sizes go both up and down.
    for bytes in [4, 48 << 10, (48 << 10) + 4, 1000, most, 60 << 10, most].map(|bytes| most.min(bytes)) {
        let out = on.alloc(GROUPS * bytes)?;
        count_down.clone().shared_memory(bytes).pointer(out).value(bytes as u32 / 4).on(on.queue)?;
        on.queue.sync()?;
        on.assert_computed(out, &countdown(out.size));
    }
    for bytes in [most + 1, (1 << 32) + 4, usize::MAX] {
        let launch = count_down.clone().shared_memory(bytes).pointer(on.alloc(4)?).value(0u32);
        launch.on(on.queue).refused(OL_ERRC_INVALID_ARGUMENT).mentions(&[&bytes.to_string()]);
    }
    Ok(on.queue.sync()?)
}

#[apply(case)]
fn static_memory_lies_apart_from_dynamic_and_counts_towards_the_limit(on: &Fixture) -> Outcome {
    let count_down = on.launch(on.load("shared")?, "count_down_both")?.threads(1, 128);
    let declared = declared(&count_down)?;
    assert!((STATIC_BYTES..=STATIC_BYTES + 1024).contains(&declared), "{declared} bytes are declared");
    let most = limit(on)? - declared;
    let launch = |bytes, out| count_down.clone().shared_memory(bytes).pointer(out).value(bytes as u32 / 4);
    // 46 KiB passes 48 KiB only together with the static part.
    for bytes in [0, 400, 46 << 10, most] {
        let out = on.alloc(STATIC_BYTES + bytes)?;
        launch(bytes, out).on(BLOCKING)?;
        on.assert_computed(out, &countdown(out.size));
    }
    launch(most + 4, on.alloc(STATIC_BYTES + most + 4)?).on(BLOCKING).refused(OL_ERRC_INVALID_ARGUMENT);
    Ok(())
}

#[apply(case)]
fn dynamic_memory_is_aligned_whatever_lies_before_it(on: &Fixture) -> Outcome {
    let out = on.upload(&[1u32])?;
    on.launch(on.load("shared")?, "misalignment")?.shared_memory(5).pointer(out).on(BLOCKING)?;
    on.assert_computed(out, &[0u32]);
    Ok(())
}

#[apply(case)]
fn threads_launch_one_kernel_with_different_amounts_at_once(on: &Fixture) -> Outcome {
    let count_down = on.launch(on.load("shared")?, "count_down_dynamic")?.threads(1, 64);
    let most = limit(on)? - declared(&count_down)?;
    on_threads(4, |thread| {
        let (queue, bytes) = (on.new_queue()?, most.min(256 << 10) - thread * 4096);
        let out = on.alloc(bytes)?;
        let launch = count_down.clone().shared_memory(bytes).pointer(out).value(bytes as u32 / 4);
        (0..20).try_for_each(|_| launch.on(queue))?;
        queue.sync()?;
        on.assert_computed(out, &countdown(bytes));
        Ok(())
    })?;
    Ok(())
}
