//! One thread destroys an object while others use it. Each call succeeds or reports a stale handle.

use offload_api_tests::*;

const USERS: usize = 3;

/// A GPU's driver takes milliseconds to load a program or to release memory, and so may a peer.
fn rounds() -> usize {
    if harness::Target::current() == harness::Target::HOST { 40 } else { 10 }
}

/// Every user works until it meets an error, which must be one of `stale`. One user also destroys the
/// object, after a different number of steps in each round.
fn race<T: Sync>(
    create: impl Fn() -> Outcome<T>,
    work: impl Fn(&T) -> Result + Sync,
    destroy: impl Fn(&T) -> Result + Sync,
    stale: &[ol_errc_t],
) -> Outcome {
    for round in 0..rounds() {
        let object = create()?;
        on_threads(USERS, |user| {
            if user == 0 {
                (0..round).try_for_each(|_| work(&object))?;
                destroy(&object)?;
            }
            let error = loop {
                match work(&object) {
                    Ok(()) => std::thread::yield_now(),
                    Err(error) => break error,
                }
            };
            assert!(stale.contains(&error.code), "{error}");
            Ok(())
        })?;
    }
    Ok(())
}

#[apply(case)]
fn a_queue_against_submission(on: &Fixture) -> Outcome {
    let count = on.kernel("count")?;
    let work = |queue: &Queue| {
        count.on(*queue)?;
        queue.event()?.destroy()?;
        queue.sync()
    };
    race(|| Ok(on.new_queue()?), work, |queue| queue.destroy(), &[OL_ERRC_INVALID_QUEUE])
}

#[apply(case)]
fn an_event_against_waits(on: &Fixture) -> Outcome {
    let other = on.new_queue()?;
    let create = || Ok(on.queue.call(|| ()).and_then(|()| on.queue.event())?);
    let work = |event: &Event| other.wait_for(&[*event]).and_then(|()| event.sync());
    race(create, work, |event| event.destroy(), &[OL_ERRC_INVALID_EVENT])
}

#[apply(case)]
fn a_program_against_look_ups_and_launches(on: &Fixture) -> Outcome {
    let work = |program: &Program| {
        let count = on.launch(*program, "count")?;
        count.on(on.queue)?;
        count.on(BLOCKING)?;
        program.global(on.device, "primes").map(drop)
    };
    race(|| Ok(on.load("basic")?), work, |program| program.destroy(), &[OL_ERRC_INVALID_ARGUMENT])
}

#[apply(case)]
fn a_context_against_everything_in_it(on: &Fixture) -> Outcome {
    let work = |other: &Fixture| {
        let (memory, queue, program) = (other.alloc(4)?, other.new_queue()?, other.load("basic")?);
        other.launch(program, "store")?.pointer(memory).value(7u32).on(queue)?;
        queue.event()?.sync()?;
        program.destroy()?;
        queue.destroy()?;
        other.context.free(memory)
    };
    let stale =
        [OL_ERRC_INVALID_CONTEXT, OL_ERRC_INVALID_QUEUE, OL_ERRC_INVALID_EVENT, OL_ERRC_INVALID_ARGUMENT];
    race(|| on.other_context(), work, |other| other.context.destroy(), &stale)
}

#[apply(case)]
fn exactly_one_of_several_destroys_succeeds(on: &Fixture) -> Outcome {
    for _ in 0..rounds() {
        let other = on.other_context()?;
        let (memory, event, program) = (other.alloc(4)?, other.queue.event()?, other.load("basic")?);
        let destroys: [(&(dyn Fn() -> Result + Sync), _); 5] = [
            (&|| other.context.free(memory), OL_ERRC_NOT_FOUND),
            (&|| event.destroy(), OL_ERRC_INVALID_EVENT),
            (&|| program.destroy(), OL_ERRC_INVALID_ARGUMENT),
            (&|| other.queue.destroy(), OL_ERRC_INVALID_QUEUE),
            (&|| other.context.destroy(), OL_ERRC_INVALID_CONTEXT),
        ];
        for (destroy, stale) in destroys {
            let mut codes = on_threads(USERS, |_| Ok(destroy().code()))?;
            codes.sort();
            assert_eq!(codes, [None, Some(stale), Some(stale)]);
        }
    }
    Ok(())
}
