use offload_api_tests::process::in_fork;
use offload_api_tests::*;

#[apply(case)]
fn an_idle_queue_works_in_the_child_by_polling_alone() -> Outcome {
    let on = Fixture::start()?;
    let memory = on.alloc(4)?;
    // A wait may do the work itself, so some forks come while a worker is still on its way.
    for _ in 0..20 {
        on.queue.fill(memory, &[1])?;
        on.queue.sync()?;
        in_fork(|| {
            on.queue.fill(memory, &[2])?;
            eventually(|| on.queue.is_done())?;
            assert_eq!(memory.read::<u8>()?, [2; 4]);
            Ok(())
        });
    }
    Ok(())
}

#[apply(case)]
fn a_queue_that_was_at_work_fails_in_the_child_alone() -> Outcome {
    let on = Fixture::start()?;
    let (gate, event) = (on.queue.gate()?, on.queue.event()?);
    gate.wait_until_reached();
    in_fork(|| {
        for result in [on.queue.sync(), on.queue.is_done().map(drop), event.sync()] {
            result.refused(OL_ERRC_BACKEND_FAILURE).mentions(&["fork"]);
        }
        // It may report the lost work, but must not wait for it.
        let _ = shut_down();
        Ok(())
    });
    Ok(gate.blocks(|| on.queue.sync())?)
}
