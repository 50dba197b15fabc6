//! These cases return with the library running, and make their assertions during `exit`.

use std::sync::mpsc;
use std::thread;

use offload_api_tests::process::at_exit;
use offload_api_tests::*;

#[apply(cpu_case)]
fn the_exit_handler_stops_the_library_for_good() -> Outcome {
    at_exit(|| {
        Device::all().refused(OL_ERRC_UNINITIALIZED);
        init().refused(OL_ERRC_UNINITIALIZED);
        shut_down()?;
        Ok(shut_down()?)
    });
    Fixture::start().map(drop)
}

#[apply(cpu_case)]
fn work_that_never_ends_does_not_hold_up_exit() -> Outcome {
    at_exit(|| {
        Device::all().refused(OL_ERRC_UNINITIALIZED);
        Ok(())
    });
    let gate = Fixture::start()?.queue.gate()?;
    gate.wait_until_reached();
    std::mem::forget(gate);
    Ok(())
}

#[apply(cpu_case)]
fn static_objects_are_not_destroyed_under_a_running_kernel() -> Outcome {
    let on = Fixture::start()?;
    let endless = on.launch(on.load("endless")?, "use_object_for_ever")?;
    let started = on.upload(&[0u32])?;
    endless.pointer(started).on(on.queue)?;
    Ok(eventually(|| Ok(started.read::<u32>()? == [1]))?)
}

#[apply(cpu_case)]
fn a_library_kept_alive_still_works_during_exit() -> Outcome {
    let (send, receive) = mpsc::channel::<Fixture>();
    at_exit(move || {
        let on = receive.try_recv()?;
        let out = on.alloc(4)?;
        on.kernel("store")?.pointer(out).value(7u32).on(on.queue)?;
        on.queue.sync()?;
        on.assert_computed(out, &[7u32]);
        Ok(shut_down()?)
    });
    send.send(Fixture::start()?)?;
    Ok(keep_alive_at_exit()?)
}

#[apply(cpu_case)]
fn other_threads_may_keep_calling_during_exit() -> Outcome {
    let (send, stopped) = mpsc::channel::<Error>();
    at_exit(move || {
        let error = stopped.recv()?;
        // A call that overlaps the teardown may find the library running and its object gone.
        let expected =
            [OL_ERRC_UNINITIALIZED, OL_ERRC_INVALID_QUEUE, OL_ERRC_INVALID_DEVICE, OL_ERRC_INVALID_ARGUMENT];
        assert!(expected.contains(&error.code), "{error}");
        Ok(())
    });
    let on = Fixture::start()?;
    let count = on.kernel("count")?;
    let work = move || count.on(on.queue).and_then(|()| on.queue.sync());
    thread::spawn(move || std::iter::repeat_with(work).find_map(Result::err).map(|error| send.send(error)));
    pause();
    Ok(())
}
