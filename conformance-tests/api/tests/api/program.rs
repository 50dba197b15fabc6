use offload_api_tests::*;

#[apply(case)]
fn a_program_keeps_its_own_copy_of_the_image(on: &Fixture) -> Outcome {
    let program = on.load("basic")?;
    let (address, size) =
        (program.info(OL_PROGRAM_INFO_IMAGE_BASE)?, program.info(OL_PROGRAM_INFO_IMAGE_SIZE)?);
    assert!(Memory { address, size, device: Device::NULL }.read::<u8>()? == on.image("basic"));
    Ok(())
}

#[apply(case)]
fn each_load_has_its_own_globals(on: &Fixture) -> Outcome {
    let programs = on_threads(8, |launches| {
        let program = on.load("basic")?;
        let count = on.launch(program, "count")?;
        (0..launches).try_for_each(|_| count.on(BLOCKING))?;
        Ok(program)
    })?;
    for (launches, program) in (0u32..).zip(programs) {
        on.assert_computed(program.global(on.device, "counter")?, &[launches]);
    }
    Ok(())
}

#[apply(case)]
fn a_reload_starts_from_the_images_values(on: &Fixture) -> Outcome {
    for _ in 0..3 {
        let program = on.load("basic")?;
        let primes = program.global(on.device, "primes")?;
        assert_eq!(primes.read::<u32>()?, [2, 3, 5, 7]);
        primes.write(&[0u32; 4])?;
        program.destroy()?;
    }
    Ok(())
}

#[apply(case)]
fn inline_statics_belong_to_one_load(on: &Fixture) -> Outcome {
    let out = on.alloc(4)?;
    for _ in 0..3 {
        let count_calls = on.launch(on.load("inline_static")?, "count_calls")?.pointer(out);
        count_calls.on(BLOCKING)?;
        count_calls.on(BLOCKING)?;
        on.assert_computed(out, &[2u32]);
    }
    Ok(())
}

#[apply(case)]
fn a_programs_definitions_win_over_the_c_librarys(on: &Fixture) -> Outcome {
    let (program, out) = (on.load("collisions")?, on.alloc(4)?);
    let optind = program.global(on.device, "optind")?;
    assert_eq!(optind.read::<u32>()?, [40]);
    optind.write(&[70u32])?;
    on.launch(program, "use_own_definitions")?.pointer(out).on(BLOCKING)?;
    on.assert_computed(out, &[72u32]);
    Ok(())
}

#[apply(case)]
fn constructors_run_on_loading_and_destructors_on_unloading(on: &Fixture) -> Outcome {
    let (program, destructions) = (on.load("lifetime")?, on.upload(&[0u32])?);
    on.assert_computed(program.global(on.device, "constructions")?, &[1u32]);
    on.launch(program, "count_destructions_in")?.pointer(destructions).on(BLOCKING)?;
    assert_eq!(destructions.read::<u32>()?, [0]);
    program.destroy()?;
    on.assert_computed(destructions, &[1u32]);
    Ok(())
}

#[apply(case)]
fn a_gpu_runs_destructors_early_on_request_and_only_once(on: &Fixture) -> Outcome {
    let (program, destructions) = (on.load("lifetime")?, on.upload(&[0u32])?);
    let count_in = on.launch(program, "count_destructions_in")?.pointer(destructions);
    count_in.on(BLOCKING)?;
    on_threads(4, |_| Ok(program.run_destructors()?))?;
    on.assert_computed(destructions, &[u32::from(!on.is_cpu())]);
    count_in.on(BLOCKING)?;
    program.destroy()?;
    on.assert_computed(destructions, &[1u32]);
    Ok(())
}

#[apply(case)]
fn queued_work_survives_the_destruction_of_its_program(on: &Fixture) -> Outcome {
    let (program, from_kernel, from_global) = (on.load("basic")?, on.alloc(16)?, on.pinned(16)?);
    let (read, primes) = (on.launch(program, "read_primes")?, program.global(on.device, "primes")?);
    let gate = on.queue.gate()?;
    read.pointer(from_kernel).on(on.queue)?;
    on.queue.copy(from_global, primes)?;
    // A back end may have to wait for the work before it unloads.
    gate.open_soon();
    program.destroy()?;
    on.queue.sync()?;
    on.assert_computed(from_kernel, &[2u32, 3, 5, 7]);
    assert_eq!(from_global.read::<u32>()?, [2, 3, 5, 7]);
    Ok(())
}

pub fn assert_priorities_are_kept(on: &Fixture, program: Program) -> Outcome {
    let destructed = on.upload(&[0u32])?;
    on.assert_computed(program.global(on.device, "constructed")?, &[1234u32]);
    on.launch(program, "record_destructors_in")?.pointer(destructed).on(BLOCKING)?;
    program.destroy()?;
    on.assert_computed(destructed, &[123u32]);
    Ok(())
}

#[apply(case)]
fn constructors_run_by_priority_and_destructors_in_reverse(on: &Fixture) -> Outcome {
    assert_priorities_are_kept(on, on.load("priorities")?)
}
