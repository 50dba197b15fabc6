use std::ptr;

use offload_api_tests::*;

const SIZE: usize = size_of::<ol_init_args_t>();

fn init_with(size: usize, count: u32, platforms: Option<&[ol_platform_backend_t]>) -> Result {
    let platforms = platforms.map_or(ptr::null(), |list| list[..count as usize].as_ptr());
    // The second element stands for fields that a later version adds.
    let arguments = [ol_init_args_t { Size: size, NumPlatforms: count, Platforms: platforms }; 2];
    // SAFETY: the list is null or has `count` elements, and no case claims more than two structs.
    unsafe { ol!(olInit(arguments.as_ptr())) }
}

/// The back ends that one start of the library offers.
fn backends_after(start: Result) -> Outcome<Vec<ol_platform_backend_t>> {
    start?;
    let backends = Platform::all()?.into_iter().map(Platform::backend).collect::<Result<_>>()?;
    shut_down()?;
    Ok(backends)
}

#[apply(case)]
fn shutting_down_needs_a_reference() -> Outcome {
    shut_down().refused(OL_ERRC_UNINITIALIZED);
    init()?;
    shut_down()?;
    shut_down().refused(OL_ERRC_UNINITIALIZED);
    Ok(())
}

#[apply(cpu_case)]
fn only_the_last_shutdown_stops_the_library() -> Outcome {
    let on = Fixture::start()?;
    (1..5).try_for_each(|_| init())?;
    for _ in 0..5 {
        on.queue.sync()?;
        shut_down()?;
    }
    on.queue.sync().refused(OL_ERRC_UNINITIALIZED);
    Ok(())
}

#[apply(cpu_case)]
fn every_restart_finds_the_same_devices_and_they_work() -> Outcome {
    let mut first = None;
    for round in 0..10u32 {
        let on = Fixture::start()?;
        let count = Device::all()?.len();
        assert_eq!(count, *first.get_or_insert(count));
        let out = on.alloc(4)?;
        on.kernel("store")?.pointer(out).value(round).on(on.queue)?;
        on.queue.sync()?;
        on.assert_computed(out, &[round]);
        shut_down()?;
    }
    Ok(())
}

#[apply(cpu_case)]
fn threads_may_start_and_stop_the_library_at_once() -> Outcome {
    on_threads(16, |_| {
        for _ in 0..20 {
            Fixture::start()?.queue.sync()?;
            shut_down()?;
        }
        Ok(())
    })?;
    shut_down().refused(OL_ERRC_UNINITIALIZED);
    Ok(())
}

#[apply(cpu_case)]
fn shutting_down_waits_for_queued_work() -> Outcome {
    let on = Fixture::start()?;
    let (gate, out) = (on.queue.gate()?, Memory::zeroed(8));
    on.queue.copy(out, on.upload(&sample(8))?)?;
    gate.blocks(shut_down)?;
    assert_eq!(out.read::<u8>()?, sample(8));
    Ok(())
}

#[apply(case)]
fn an_empty_list_selects_every_back_end() -> Outcome {
    let all = backends_after(init())?;
    assert_eq!(backends_after(init_with(SIZE, 0, None))?, all);
    assert_eq!(backends_after(init_with(SIZE, 0, Some(&[OL_PLATFORM_BACKEND_CUDA])))?, all);
    Ok(())
}

#[apply(case)]
fn the_host_is_added_once_whatever_the_list_says() -> Outcome {
    for list in [[OL_PLATFORM_BACKEND_HOST; 2], [OL_PLATFORM_BACKEND_LEVEL_ZERO; 2], [999, 0x7fff_ffff]] {
        assert_eq!(backends_after(init_with(SIZE, 2, Some(&list)))?, [OL_PLATFORM_BACKEND_HOST]);
    }
    Ok(())
}

#[apply(case)]
fn a_larger_struct_is_accepted() -> Outcome {
    assert_eq!(backends_after(init_with(2 * SIZE, 0, None))?, backends_after(init())?);
    Ok(())
}

#[apply(case)]
fn bad_arguments_take_no_reference() -> Outcome {
    init_with(0, 0, None).refused(OL_ERRC_INVALID_SIZE);
    init_with(SIZE - 1, 0, None).refused(OL_ERRC_INVALID_SIZE);
    init_with(SIZE, 1, None).refused(OL_ERRC_INVALID_NULL_POINTER);
    shut_down().refused(OL_ERRC_UNINITIALIZED);
    Ok(())
}

#[apply(case)]
fn nested_calls_ignore_their_arguments() -> Outcome {
    init()?;
    let platforms = Platform::all()?;
    init_with(0, 0, None)?;
    init_with(SIZE, 1, None)?;
    init_with(SIZE, 1, Some(&[OL_PLATFORM_BACKEND_HOST]))?;
    assert_eq!(Platform::all()?, platforms);
    (0..4).try_for_each(|_| shut_down())?;
    shut_down().refused(OL_ERRC_UNINITIALIZED);
    Ok(())
}

#[apply(case)]
fn the_twins_share_the_count() -> Outcome {
    // SAFETY: every argument is optional.
    unsafe { ol!(olInitWithCodeLoc(ptr::null(), ptr::null_mut())) }?;
    shut_down()?;
    init()?;
    // SAFETY: the argument is optional.
    let twin = || unsafe { ol!(olShutDownWithCodeLoc(ptr::null_mut())) };
    twin()?;
    twin().refused(OL_ERRC_UNINITIALIZED);
    Ok(())
}
