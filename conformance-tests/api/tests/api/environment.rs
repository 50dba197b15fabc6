use offload_api_tests::process::{remove_variable, set_variable, stderr_of};
use offload_api_tests::*;

const VALIDATION_FAILURE: &str = "validation failure: ";

/// Starts and stops the library with one variable set, and returns the CPU device count and any warnings.
fn start_with(name: &str, value: &str) -> Outcome<(usize, String)> {
    set_variable(name, value);
    let mut count = 0;
    let warnings = stderr_of(|| {
        init_for_test()?;
        count = Platform::host()?.devices()?.len();
        Ok(shut_down()?)
    })?;
    Ok((count, warnings))
}

fn trace_of(work: impl FnOnce(&Fixture) -> Outcome) -> Outcome<String> {
    set_variable("OFFLOAD_TRACE", "1");
    let on = Fixture::start()?;
    stderr_of(|| work(&on))
}

#[apply(case)]
fn the_trace_shows_a_call_with_its_arguments_and_result() -> Outcome {
    let trace = trace_of(|on| Ok(on.alloc_as(OL_ALLOC_TYPE_MANAGED, 4321).map(drop)?))?;
    assert!(trace.starts_with("---> olMemAlloc(.Context = "), "{trace}");
    assert!(trace.contains(", .Type = OL_ALLOC_TYPE_MANAGED, .Size = 4321, .AllocationOut = "), "{trace}");
    assert!(trace.ends_with(")-> OL_SUCCESS\n"), "{trace}");
    Ok(())
}

#[apply(case)]
fn the_trace_decodes_query_results() -> Outcome {
    let trace = trace_of(|on| {
        on.device.info_bytes(OL_DEVICE_INFO_TYPE)?;
        Ok(on.platform.info_bytes(OL_PLATFORM_INFO_VERSION).map(drop)?)
    })?;
    for expected in [".PropName = OL_DEVICE_INFO_TYPE", "OL_DEVICE_TYPE_HOST", "v0.0.1"] {
        assert!(trace.contains(expected), "{expected} is missing from {trace}");
    }
    Ok(())
}

#[apply(case)]
fn the_trace_shows_an_error_with_its_details() -> Outcome {
    let mut details = String::new();
    let trace = trace_of(|on| {
        details = on.alloc(0).refused(OL_ERRC_INVALID_SIZE).details;
        Ok(())
    })?;
    assert!(trace.contains(")-> OL_ERRC_INVALID_SIZE\n "), "{trace}");
    assert!(trace.ends_with(&format!(" *Error Details* {details}\n")), "{trace}");
    Ok(())
}

#[apply(case)]
fn only_the_init_that_starts_the_library_reads_the_trace_variable() -> Outcome {
    let nested_calls = || stderr_of(|| Ok(init().and_then(|()| shut_down())?));
    init()?;
    set_variable("OFFLOAD_TRACE", "1");
    assert_eq!(nested_calls()?, "");
    shut_down()?;

    init()?;
    remove_variable("OFFLOAD_TRACE");
    assert_ne!(nested_calls()?, "");
    shut_down()?;

    init()?;
    assert_eq!(nested_calls()?, "");
    Ok(())
}

#[apply(cpu_case)]
fn disabling_validation_skips_the_generated_checks() -> Outcome {
    let prefetch_with_junk_flags = |on: Fixture| on.queue.prefetch(&[], u32::MAX);
    set_variable("OFFLOAD_DISABLE_VALIDATION", "0");
    prefetch_with_junk_flags(Fixture::start()?)?;
    assert!(Queue::NULL.sync().is_err_and(|error| !error.details.contains(VALIDATION_FAILURE)));
    shut_down()?;

    remove_variable("OFFLOAD_DISABLE_VALIDATION");
    prefetch_with_junk_flags(Fixture::start()?)
        .refused(OL_ERRC_INVALID_ENUMERATION)
        .mentions(&[VALIDATION_FAILURE]);
    Ok(())
}

#[apply(cpu_case)]
fn what_validation_would_have_refused_does_no_harm_without_it() -> Outcome {
    set_variable("OFFLOAD_DISABLE_VALIDATION", "1");
    let on = Fixture::start()?;
    let (memory, aligned) =
        (on.upload(&[0u8; 8])?, |to| on.context.alloc_aligned(on.device, OL_ALLOC_TYPE_DEVICE, 8, to));
    let codes = [
        Context::over(&[]).code(),
        on.alloc(0).code(),
        aligned(0).code(),
        aligned(3).code(),
        on.queue.fill(memory.range(0, 4), &[]).code(),
        on.queue.fill(memory.range(0, 4), &[1, 2, 3]).code(),
        on.device.register(Memory::zeroed(8).range(0, 0), OL_MEMORY_REGISTER_FLAG_LOCK_MEMORY).code(),
        on.queue.sync().code(),
    ];
    assert!(!codes.contains(&Some(OL_ERRC_UNKNOWN)), "the library panicked: {codes:?}");
    assert_eq!(memory.word(1).read::<u32>()?, [0]);
    Ok(())
}

#[apply(cpu_case)]
fn disabling_validation_keeps_the_checks_that_need_state() -> Outcome {
    set_variable("OFFLOAD_DISABLE_VALIDATION", "1");
    let on = Fixture::start()?;
    on.context.queue(on.second_device()?).refused(OL_ERRC_INVALID_DEVICE);
    on.device.read_info(OL_DEVICE_INFO_TYPE, &mut [0]).refused(OL_ERRC_INVALID_SIZE);
    on.device.info_size(OL_DEVICE_INFO_FORCE_UINT32).refused(OL_ERRC_INVALID_ENUMERATION);
    Launch::new(on.device, on.load("basic")?.variable("counter")?).on(on.queue).refused(OL_ERRC_SYMBOL_KIND);
    Ok(())
}

#[apply(cpu_case)]
fn forced_blocking_drains_the_queue_after_each_operation() -> Outcome {
    set_variable("OFFLOAD_FORCE_BLOCKING", " True ");
    let on = Fixture::start()?;
    let (memory, count) = (on.alloc(1 << 24)?, on.kernel("count")?);
    let operations: [&dyn Fn() -> Result; 4] = [
        &|| on.queue.call(pause),
        &|| on.queue.fill(memory, &[1]),
        &|| on.queue.copy(memory, Memory::zeroed(memory.size)),
        &|| count.on(on.queue),
    ];
    for operation in operations {
        operation()?;
        assert!(on.queue.is_done()?);
    }
    Ok(())
}

#[apply(case)]
fn the_number_of_cpu_devices_can_be_chosen() -> Outcome {
    for (value, count) in [("", 4), ("1", 1), (" 7 ", 7), ("0", 0)] {
        assert_eq!(start_with("OFFLOAD_HOST_DEVICES", value)?, (count, String::new()), "for {value:?}");
    }
    Ok(())
}

#[apply(case)]
fn a_platform_without_devices_is_listed_and_says_why() -> Outcome {
    set_variable("OFFLOAD_HOST_DEVICES", "0");
    init()?;
    let host = Platform::host()?;
    assert!(host.text(OL_PLATFORM_INFO_UNAVAILABLE_REASON)?.contains("OFFLOAD_HOST_DEVICES"));
    assert!(!host.info::<bool>(OL_PLATFORM_INFO_ACTIVE)?);
    Ok(())
}

#[apply(case)]
fn back_ends_can_be_chosen() -> Outcome {
    set_variable("OFFLOAD_BACKENDS", " Host ");
    assert_eq!(stderr_of(|| Ok(init()?))?, "");
    assert_eq!(Device::all()?, Platform::host()?.devices()?);
    let cuda = Platform::of(OL_PLATFORM_BACKEND_CUDA)?;
    assert!(cuda.text(OL_PLATFORM_INFO_UNAVAILABLE_REASON)?.contains("OFFLOAD_BACKENDS"));
    Ok(())
}

#[apply(case)]
fn a_bad_value_gets_a_warning_and_the_default() -> Outcome {
    remove_variable("OFFLOAD_HOST_DEVICES");
    for (name, value) in [
        ("OFFLOAD_HOST_DEVICES", "many"),
        ("OFFLOAD_HOST_DEVICES", "-1"),
        ("OFFLOAD_BACKENDS", "abacus"),
        ("OFFLOAD_FORCE_BLOCKING", "perhaps"),
    ] {
        let (devices, warning) = start_with(name, value)?;
        assert!(warning.contains(name) && warning.contains(value), "for {name}={value}: {warning:?}");
        assert_eq!((devices, warning.lines().count()), (4, 1), "{warning}");
        remove_variable(name);
    }
    Ok(())
}
