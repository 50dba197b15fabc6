use offload_api_tests::process::{mapping_at, open_files, set_variable};
use offload_api_tests::*;

fn address_in(on: &Fixture, program: Program) -> Result<usize> {
    Ok(program.global(on.device, "primes")?.address)
}

#[apply(case)]
fn loading_needs_no_temporary_file() -> Outcome {
    set_variable("TMPDIR", "/nonexistent");
    let on = Fixture::start()?;
    let mapping = mapping_at(address_in(&on, on.load("basic")?)?)?.ok_or("the program is not mapped")?;
    assert!(mapping.is_empty() || mapping.starts_with("/memfd:"), "loaded from {mapping}");
    Ok(())
}

#[apply(case)]
fn a_program_is_unmapped_with_itself_its_context_or_the_library() -> Outcome {
    let ends: [fn(&Fixture, Program) -> Result; 3] =
        [|_, program| program.destroy(), |on, _| on.context.destroy(), |_, _| shut_down()];
    init()?;
    for end in ends {
        let on = Fixture::on(Platform::host()?)?;
        let program = on.load("basic")?;
        let address = address_in(&on, program)?;
        on.launch(program, "count")?.on(on.queue)?;
        on.queue.sync()?;
        end(&on, program)?;
        assert_eq!(mapping_at(address)?, None);
    }
    Ok(())
}

#[apply(case)]
fn a_program_destroyed_under_queued_work_is_unmapped_after_it() -> Outcome {
    let on = Fixture::start()?;
    let (program, gate) = (on.load("basic")?, on.queue.gate()?);
    let address = address_in(&on, program)?;
    on.launch(program, "count")?.on(on.queue)?;
    program.destroy()?;
    assert_ne!(mapping_at(address)?, None);
    gate.open();
    on.queue.sync()?;
    assert_eq!(mapping_at(address)?, None);
    Ok(())
}

#[apply(case)]
fn an_inline_static_does_not_pin_its_program() -> Outcome {
    let on = Fixture::start()?;
    let program = on.load("inline_static")?;
    let address = program.global(on.device, "_ZZ5callsvE5count")?.address;
    program.destroy()?;
    assert_eq!(mapping_at(address)?, None);
    Ok(())
}

#[apply(case)]
fn loads_that_end_or_fail_leave_no_file_open() -> Outcome {
    let on = Fixture::start()?;
    let before = open_files()?;
    for _ in 0..20 {
        on.load("basic")?.destroy()?;
        on.load("unresolved").refused(OL_ERRC_INVALID_BINARY);
    }
    assert_eq!(open_files()?, before);
    Ok(())
}

#[apply(case)]
fn destructors_can_still_use_the_memory_of_a_dying_context() -> Outcome {
    let on = Fixture::start()?;
    let (destructions, large) = (Memory::host(&[0u32]), on.alloc(1 << 30)?);
    for place in [destructions, large] {
        on.launch(on.load("lifetime")?, "count_destructions_in")?.pointer(place).on(BLOCKING)?;
    }
    on.context.destroy()?;
    on.assert_computed(destructions, &[1u32]);
    Ok(())
}
