//! Starting and stopping with a driver in the process.

use std::sync::mpsc;

use offload_api_tests::process::{at_exit, in_fork, tell_doubles};
use offload_api_tests::*;

fn store_and_check(on: &Fixture, value: u32) -> Result {
    let out = on.alloc(4)?;
    on.kernel("store")?.pointer(out).value(value).on(on.queue)?;
    on.queue.sync()?;
    on.assert_computed(out, &[value]);
    Ok(())
}

#[apply(gpu_case)]
fn shutting_down_waits_for_queued_work_and_a_restart_works() -> Outcome {
    let on = Fixture::start()?;
    let (from, out) = (on.upload(&sample(8))?, on.pinned(8)?);
    let gate = on.queue.gate()?;
    on.queue.copy(out, from)?;
    gate.blocks(shut_down)?;
    assert_eq!(out.read::<u8>()?, sample(8));

    let on = Fixture::start()?;
    on.device.register(out, OL_MEMORY_REGISTER_FLAG_LOCK_MEMORY)?;
    store_and_check(&on, 7)?;
    Ok(shut_down()?)
}

/// The driver's own exit handler may have run by then, and nothing can be released after that.
#[apply(gpu_case)]
fn a_library_kept_alive_works_or_fails_cleanly_during_exit() -> Outcome {
    tell_doubles("LEAKS", "log");
    let (send, receive) = mpsc::channel::<Fixture>();
    at_exit(move || {
        for result in [store_and_check(&receive.try_recv()?, 8), shut_down()] {
            assert!(matches!(result.code(), None | Some(OL_ERRC_BACKEND_FAILURE)), "{result:?}");
        }
        Ok(())
    });
    let on = Fixture::start()?;
    store_and_check(&on, 7)?;
    send.send(on)?;
    Ok(keep_alive_at_exit()?)
}

#[apply(gpu_case)]
fn a_forked_child_is_refused_the_gpu_and_leaves_it_to_the_parent(on: &Fixture) -> Outcome {
    assert_a_forked_child_is_refused(on)
}

pub fn assert_a_forked_child_is_refused(on: &Fixture) -> Outcome {
    let (count, memory, cpu) = (on.kernel("count")?, on.upload(&sample(8))?, Fixture::on(Platform::host()?)?);
    in_fork(|| {
        for result in [count.on(on.queue), on.queue.sync(), memory.write(&[0u64]), on.load("basic").map(drop)]
        {
            result.expect_err("neither a driver nor a connection survives a fork").mentions(&["fork"]);
        }
        assert_eq!(cpu.upload(&sample(8))?.read::<u8>()?, sample(8));
        // It may report the lost device, but must not touch it.
        let _ = shut_down();
        Ok(())
    });
    assert_eq!(memory.read::<u8>()?, sample(8));
    Ok(store_and_check(on, 7)?)
}
