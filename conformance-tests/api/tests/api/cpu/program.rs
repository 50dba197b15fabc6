use std::fs::File;
use std::io::Write;
use std::os::fd::AsRawFd;
use std::sync::Mutex;

use offload_api_tests::process::{mapping_at, set_variable};
use offload_api_tests::*;
use rustix::fs::{MemfdFlags, memfd_create};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

fn address_in(on: &Fixture, program: Program) -> Result<usize> {
    Ok(program.global(on.device, "primes")?.address)
}

#[apply(cpu_case)]
fn loading_needs_no_temporary_file() -> Outcome {
    set_variable("TMPDIR", "/nonexistent");
    let on = Fixture::start()?;
    let process = on.observer()?;
    let mapping =
        process.mapping_at(address_in(&on, on.load("basic")?)?)?.ok_or("the program is not mapped")?;
    assert!(mapping.is_empty() || mapping.starts_with("/memfd:"), "loaded from {mapping}");
    Ok(())
}

#[apply(cpu_case)]
fn a_program_is_unmapped_with_itself_or_its_context() -> Outcome {
    let ends: [fn(&Fixture, Program) -> Result; 2] =
        [|_, program| program.destroy(), |on, _| on.context.destroy()];
    let process = Fixture::start()?.observer()?;
    for end in ends {
        let on = Fixture::on_target()?;
        let program = on.load("basic")?;
        let address = address_in(&on, program)?;
        on.launch(program, "count")?.on(on.queue)?;
        on.queue.sync()?;
        end(&on, program)?;
        assert_eq!(process.mapping_at(address)?, None);
    }
    Ok(())
}

#[apply(cpu_case)]
fn a_program_is_unmapped_with_the_library() -> Outcome {
    skip_if_remote("nothing can look into a server after shutting down");
    let on = Fixture::start()?;
    let program = on.load("basic")?;
    let address = address_in(&on, program)?;
    on.launch(program, "count")?.on(on.queue)?;
    on.queue.sync()?;
    shut_down()?;
    assert_eq!(mapping_at(address)?, None);
    Ok(())
}

#[apply(cpu_case)]
fn a_program_destroyed_under_queued_work_is_unmapped_after_it() -> Outcome {
    let on = Fixture::start()?;
    let process = on.observer()?;
    let (program, gate) = (on.load("basic")?, on.queue.gate()?);
    let address = address_in(&on, program)?;
    on.launch(program, "count")?.on(on.queue)?;
    program.destroy()?;
    assert_ne!(process.mapping_at(address)?, None);
    gate.open();
    on.queue.sync()?;
    assert_eq!(process.mapping_at(address)?, None);
    Ok(())
}

#[apply(cpu_case)]
fn an_inline_static_does_not_pin_its_program() -> Outcome {
    let on = Fixture::start()?;
    let process = on.observer()?;
    let program = on.load("inline_static")?;
    let address = program.global(on.device, "_ZZ5callsvE5count")?.address;
    program.destroy()?;
    assert_eq!(process.mapping_at(address)?, None);
    Ok(())
}

#[apply(cpu_case)]
fn loads_that_end_or_fail_leave_no_file_open() -> Outcome {
    let on = Fixture::start()?;
    let process = on.observer()?;
    let before = process.open_files()?;
    for _ in 0..20 {
        on.load("basic")?.destroy()?;
        on.load("unresolved").refused(OL_ERRC_INVALID_BINARY);
    }
    assert_eq!(process.open_files()?, before);
    Ok(())
}

#[apply(cpu_case)]
fn a_load_is_refused_until_file_descriptors_are_free() -> Outcome {
    const LIMIT: u64 = 64;
    skip_if_remote("the limit would not be the server's");
    let on = Fixture::start()?;
    setrlimit(Resource::Nofile, Rlimit { current: Some(LIMIT), ..getrlimit(Resource::Nofile) })?;
    let programs: Vec<_> = (0..LIMIT).map_while(|_| on.load("basic").ok()).collect();
    let assert_refused =
        || on.load("basic").refused(OL_ERRC_OUT_OF_RESOURCES).mentions(&["image", "Too many open files"]);

    // One is left, but the loader needs another while it reads the image.
    assert_refused();
    let last = File::open("/dev/null")?;
    assert_refused();
    drop(last);

    programs.first().ok_or("no program fits under the limit")?.destroy()?;
    Ok(on.launch(on.load("basic")?, "count")?.on(BLOCKING)?)
}

#[apply(cpu_case)]
fn destructors_can_still_use_the_memory_of_a_dying_context() -> Outcome {
    let on = Fixture::start()?;
    let (destructions, large) = (on.other_context()?.upload(&[0u32])?, on.alloc(1 << 30)?);
    for place in [destructions, large] {
        on.launch(on.load("lifetime")?, "count_destructions_in")?.pointer(place).on(BLOCKING)?;
    }
    on.context.destroy()?;
    on.assert_computed(destructions, &[1u32]);
    Ok(())
}

#[apply(cpu_case)]
fn destroyed_programs_are_unloaded_when_only_events_are_synced() -> Outcome {
    let on = Fixture::start()?;
    let process = on.observer()?;
    let before = process.open_files()?;
    for round in 0..20 {
        let program = on.load("basic")?;
        on.queue.copy(program.global(on.device, "counter")?, Memory::zeroed(4))?;
        on.launch(program, "count")?.on(on.queue)?;
        let event = on.queue.event()?;
        if round % 2 == 0 {
            program.destroy().and_then(|()| event.sync())?;
        } else {
            event.sync().and_then(|()| program.destroy())?;
        }
        assert_eq!(process.open_files()?, before, "in round {round}");
    }
    Ok(())
}

#[apply(cpu_case)]
fn shutting_down_waits_for_work_on_another_programs_global() -> Outcome {
    for (owner, user) in [(0, 1), (1, 0)] {
        let on = Fixture::start()?;
        let programs = [on.load("basic")?, on.load("basic")?];
        let (primes, out) = (programs[owner].global(on.device, "primes")?, on.pinned(4)?);
        let (add, gate) = (on.launch(programs[user], "add")?, on.queue.gate()?);
        add.pointer(out).pointer(primes.word(2)).pointer(primes.word(3)).on(on.queue)?;
        gate.blocks(shut_down)?;
        on.assert_computed(out, &[12u32]);
    }
    Ok(())
}

/// `dlclose` holds the loader's lock, so a worker that tried to unload the program would never finish.
#[apply(cpu_case)]
fn a_librarys_destructor_may_destroy_a_program_and_wait_for_its_queue() -> Outcome {
    static LEFT: Mutex<Option<(Program, Gate, Queue)>> = Mutex::new(None);
    extern "C" fn clean_up() {
        let (program, gate, queue) = LEFT.lock().unwrap().take().unwrap();
        program.destroy().unwrap();
        gate.open();
        queue.sync().unwrap();
    }

    let on = Fixture::start()?;
    let (program, gate, out) = (on.load("basic")?, on.queue.gate()?, on.upload(&[0u32])?);
    on.launch(program, "store")?.pointer(out).value(7u32).on(on.queue)?;
    gate.wait_until_reached();
    *LEFT.lock()? = Some((program, gate, on.queue));

    let mut file = File::from(memfd_create("plugin", MemfdFlags::CLOEXEC)?);
    file.write_all(on.image("plugin"))?;
    // SAFETY: the library has no constructor, and `on_close` is a variable of this type.
    unsafe {
        let plugin = libloading::Library::new(format!("/proc/self/fd/{}", file.as_raw_fd()))?;
        plugin.get::<*mut extern "C" fn()>(b"on_close")?.write(clean_up);
        plugin.close()?;
    }
    on.assert_computed(out, &[7u32]);
    Ok(())
}

#[apply(cpu_case)]
fn a_constant_can_be_read_but_not_written() -> Outcome {
    let on = Fixture::start()?;
    let program = on.load("constants")?;
    for name in ["constant", "relocated_constant"] {
        let constant = program.global(on.device, name)?;
        let zeros = Memory::zeroed(constant.size);
        for result in
            [BLOCKING.copy(constant, zeros), on.queue.copy(constant, zeros), on.queue.fill(constant, &[0])]
        {
            result.refused(OL_ERRC_INVALID_ARGUMENT).mentions(&[name]);
        }
    }
    program.variable("constant")?.write(0u32).refused(OL_ERRC_INVALID_ARGUMENT).mentions(&["constant"]);
    on.queue.sync()?;
    assert_eq!(program.global(on.device, "constant")?.read::<u32>()?, [7]);
    Ok(())
}

#[apply(cpu_case)]
fn an_ifunc_is_a_kernel() -> Outcome {
    let on = Fixture::start()?;
    let (picked, out) = (on.launch(on.load("ifunc")?, "picked")?, on.upload(&[0u32])?);
    picked.property(OL_KERNEL_LAUNCH_PROP_TYPE_WORD_ARGUMENTS, true).pointer(out).on(BLOCKING)?;
    on.assert_computed(out, &[7u32]);
    Ok(())
}
