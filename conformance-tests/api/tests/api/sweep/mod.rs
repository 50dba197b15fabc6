//! Rules that hold for every entry point, tried on each one and on each of its parameters.

mod argument;
mod call;
mod table;
mod world;

use std::collections::BTreeSet;
use std::ptr;

use offload_api_tests::process::{set_variable, stderr_of};
use offload_api_tests::*;

use self::argument::{Kind, Role};
use self::call::Call;
use self::table::CALLS;
use self::world::World;

pub const LOCATION: ol_code_location_t = ol_code_location_t {
    FunctionName: c"caller".as_ptr(),
    SourceFile: c"somewhere/caller.c".as_ptr(),
    LineNumber: 4711,
    ColumnNumber: 9,
};

/// Asserts that a call and its twin fail with `code`, write nothing, and that the twin says where it was.
fn assert_fails(call: &Call, world: &World, forgery: Option<call::Forgery>, code: ol_errc_t) -> Error {
    let mut location = LOCATION;
    let [plain, nowhere, located] = [None, Some(ptr::null_mut()), Some(&raw mut location)].map(|location| {
        let result = (call.invoke)(world, forgery, location);
        assert_eq!(result.code(), Some(code), "{} with {forgery:x?} gave {result:?}", call.name);
        assert!(!world.take_output(), "{} with {forgery:x?} wrote its output", call.name);
        result.refused(code)
    });
    assert_eq!(nowhere, plain);
    located.mentions(&["somewhere/caller.c", "4711"]);
    plain
}

/// Makes the call as it stands in the table, and returns its error code and whether it wrote an output.
fn assert_works(
    call: &Call,
    world: &World,
    location: Option<*mut ol_code_location_t>,
) -> (Option<u32>, bool) {
    let result = (call.invoke)(world, None, location);
    assert!(matches!(result.code(), None | Some(OL_ERRC_UNSUPPORTED)), "{result:?}");
    (result.code(), world.take_output())
}

/// Replaces each argument in turn with what `forgeries` offers for its role, expecting the error beside it.
/// The untouched call must work afterwards, which shows that the forgery was the cause and did no harm.
fn sweep(on: &Fixture, forgeries: impl Fn(&World, Role) -> Vec<(usize, ol_errc_t)>) -> Outcome<Vec<Error>> {
    let mut errors = Vec::new();
    for call in CALLS {
        let world = World::new(on)?;
        for (position, role) in (call.roles)(&world).into_iter().enumerate() {
            for (bits, code) in forgeries(&world, role) {
                errors.push(assert_fails(call, &world, Some((position, bits)), code));
            }
        }
        assert_works(call, &world, None);
    }
    assert!(!errors.is_empty());
    Ok(errors)
}

fn sweep_handles(on: &Fixture, forgeries: impl Fn(&World, Kind) -> Vec<usize>) -> Outcome {
    let with_errors = |world: &World, role| match role {
        Role::Handle(kind) | Role::OptionalHandle(kind) => {
            forgeries(world, kind).into_iter().map(|bits| (bits, kind.invalid())).collect()
        }
        Role::Pointer | Role::Other => vec![],
    };
    sweep(on, with_errors).map(drop)
}

fn of_kind(handles: &[(Kind, usize)], wanted: Kind) -> Vec<usize> {
    handles.iter().filter(|(kind, _)| *kind == wanted).map(|&(_, handle)| handle).collect()
}

#[apply(case)]
fn the_table_has_every_entry_point_in_the_header() -> Outcome {
    let for_subscribers =
        ["olSubscribe", "olUnsubscribe", "olFlushActivities", "olSetCorrelationId", "olGetTimestamp"];
    let apart = ["olInit", "olShutDown", "olServe"].into_iter().chain(for_subscribers);
    let tabled: BTreeSet<_> = CALLS.iter().map(|call| call.name).chain(apart).collect();
    let declared: BTreeSet<_> =
        ENTRY_POINTS.iter().map(|name| name.trim_end_matches("WithCodeLoc")).collect();
    assert_eq!(&tabled ^ &declared, BTreeSet::new());
    Ok(())
}

#[apply(case)]
fn a_null_handle_or_pointer_fails_validation(on: &Fixture) -> Outcome {
    let errors = sweep(on, |_, role| match role {
        Role::Handle(_) => vec![(0, OL_ERRC_INVALID_NULL_HANDLE)],
        Role::Pointer => vec![(0, OL_ERRC_INVALID_NULL_POINTER)],
        Role::OptionalHandle(_) | Role::Other => vec![],
    })?;
    for error in errors {
        assert!(error.details.starts_with("validation failure: "), "{error}");
    }
    Ok(())
}

#[apply(case)]
fn a_handle_of_another_kind_is_refused(on: &Fixture) -> Outcome {
    sweep_handles(on, |world, wanted| {
        world.handles().into_iter().filter(|&(kind, _)| kind != wanted).map(|(_, handle)| handle).collect()
    })
}

#[apply(case)]
fn an_invented_handle_is_refused(on: &Fixture) -> Outcome {
    sweep_handles(on, |world, _| vec![1, 0xdead_beef, world.host.address, usize::MAX / 3, usize::MAX])
}

#[apply(case)]
fn a_destroyed_handle_is_refused_while_new_objects_take_its_place(on: &Fixture) -> Outcome {
    let old = World::new(on)?;
    old.program.destroy()?;
    old.event.destroy()?;
    old.untimed_event.destroy()?;
    old.queue.destroy()?;
    old.context.destroy()?;
    let mut destroyed = old.handles().to_vec();
    destroyed.retain(|(kind, _)| !matches!(kind, Kind::Platform | Kind::Device));
    sweep_handles(on, |_, kind| of_kind(&destroyed, kind))
}

#[apply(case)]
fn a_handle_from_before_a_shutdown_is_refused(on: &Fixture) -> Outcome {
    let old = World::new(on)?.handles();
    shut_down()?;
    sweep_handles(&Fixture::start()?, |_, kind| of_kind(&old, kind))
}

#[apply(case)]
fn nothing_works_before_init() -> Outcome {
    Platform::all().refused(OL_ERRC_UNINITIALIZED);
    Queue::NULL.sync().refused(OL_ERRC_UNINITIALIZED);
    Context::over(&[]).refused(OL_ERRC_UNINITIALIZED);
    Ok(())
}

#[apply(cpu_case)]
fn nothing_works_after_shutdown() -> Outcome {
    let world = World::new(&Fixture::start()?)?;
    shut_down()?;
    for call in CALLS {
        assert_fails(call, &world, None, OL_ERRC_UNINITIALIZED);
    }
    Ok(())
}

#[apply(case)]
fn a_twin_does_what_its_entry_point_does(on: &Fixture) -> Outcome {
    let mut location = LOCATION;
    for call in CALLS {
        let plain = assert_works(call, &World::new(on)?, None);
        assert_eq!(assert_works(call, &World::new(on)?, Some(&raw mut location)), plain, "{}", call.name);
    }
    Ok(())
}

#[apply(cpu_case)]
fn every_call_is_traced_even_with_null_arguments() -> Outcome {
    set_variable("OFFLOAD_TRACE", "1");
    let on = Fixture::start()?;
    for call in CALLS {
        let world = World::new(&on)?;
        let roles = (call.roles)(&world).into_iter().enumerate();
        let nulls =
            roles.filter(|(_, role)| matches!(role, Role::Pointer)).map(|(position, _)| Some((position, 0)));
        for forgery in nulls.chain([None]) {
            let mut ending = String::new();
            let trace = stderr_of(|| {
                let code = (call.invoke)(&world, forgery, None).code();
                ending = format!(")-> {}\n", code.map_or("OL_SUCCESS", |code| name_of(code, "ol_errc_t")));
                Ok(())
            })?;
            assert!(trace.starts_with(&format!("---> {}(", call.name)) && trace.contains(&ending), "{trace}");
        }
    }
    Ok(())
}
