use std::fs::File;
use std::io::Write;
use std::os::fd::AsRawFd;
use std::ptr;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Barrier, OnceLock};

use offload_api_tests::process::{in_fork, set_variable, stderr_of};
use offload_api_tests::*;
use rustix::fs::{MemfdFlags, memfd_create};

use crate::sweep::LOCATION;

fn ends(log: &Log, kind: ol_activity_kind_t) -> Vec<Heard> {
    log.take().into_iter().filter(|it| it.Phase == OL_ACTIVITY_PHASE_END && it.Kind == kind).collect()
}

#[apply(case)]
fn programs_and_memory_are_reported_as_they_come_and_go(on: &Fixture) -> Outcome {
    let log = Log::start()?;
    let program = on.load("basic")?;
    let load = log.only(OL_ACTIVITY_KIND_LOAD);
    assert_eq!(
        (load.Program, load.Device, load.Bytes),
        (program.raw(), on.device.raw(), on.image("basic").len())
    );
    program.destroy()?;
    assert_eq!(log.only(OL_ACTIVITY_KIND_UNLOAD).Program, program.raw());

    for kind in ALLOCATION_TYPES {
        let memory = on.alloc_as(kind, 100)?;
        let allocation = log.only(OL_ACTIVITY_KIND_ALLOC);
        on.context.free(memory)?;
        for end in [allocation, log.only(OL_ACTIVITY_KIND_FREE)] {
            assert_eq!(
                (end.Dst, end.Bytes, end.AllocType, end.Device),
                (memory.raw(), 100, kind, on.device.raw())
            );
        }
    }
    Ok(())
}

#[apply(case)]
fn a_copy_names_both_ends(on: &Fixture) -> Outcome {
    let (there, here, counter) = (on.alloc(64)?, Memory::zeroed(64), on.load("basic")?.variable("counter")?);
    let log = Log::start()?;
    BLOCKING.copy(here, there)?;
    let end = log.only(OL_ACTIVITY_KIND_COPY);
    assert_eq!((end.Dst, end.DstDevice, end.Bytes), (here.raw(), ptr::null_mut(), 64));
    assert_eq!(
        (end.Src, end.SrcDevice, end.Device),
        (there.raw().cast_const(), on.device.raw(), on.device.raw())
    );

    let pitches = ol_strided_copy_t {
        Size: size_of::<ol_strided_copy_t>(),
        Width: 4,
        Rows: 3,
        Planes: 1,
        DstRowPitch: 8,
        DstPlanePitch: 24,
        SrcRowPitch: 16,
        SrcPlanePitch: 48,
    };
    BLOCKING.copy_strided(there, here, pitches)?;
    let end = log.only(OL_ACTIVITY_KIND_COPY);
    assert_eq!((end.Bytes, end.rows), (12, Some(3)));

    counter.write(1u32)?;
    let end = log.only(OL_ACTIVITY_KIND_COPY);
    assert_eq!((end.name.as_deref(), end.DstDevice, end.Bytes), (Some("counter"), on.device.raw(), 4));
    counter.read::<u32>()?;
    assert_eq!(log.only(OL_ACTIVITY_KIND_COPY).SrcDevice, on.device.raw());
    Ok(())
}

#[apply(case)]
fn a_blocking_launch_is_over_when_it_returns(on: &Fixture) -> Outcome {
    let out = on.upload(&[0u32])?;
    let launch = on.kernel("store")?.pointer(out).value(7u32).threads(2, 3);
    let log = Log::start()?;
    launch.on(BLOCKING)?;
    let [(begin, end)] = &log.activities()[..] else { panic!("not one activity") };
    assert_eq!(begin.arguments, [&out.address.to_ne_bytes()[..], &7u32.to_ne_bytes()]);
    assert_eq!(
        (end.name.as_deref(), end.Symbol, end.Queue),
        (Some("store"), launch.kernel.raw(), ptr::null_mut())
    );
    assert_eq!((end.LaunchSize.NumGroups.x, end.LaunchSize.GroupSize.x, end.NumArgs), (2, 3, 0));
    on.assert_computed(out, &[7u32]);
    Ok(())
}

#[apply(case)]
fn queued_work_has_the_devices_times_and_keeps_its_order(on: &Fixture) -> Outcome {
    let (there, here, launch) = (on.alloc(64)?, on.pinned(64)?, on.kernel("count")?);
    let (log, gate) = (Log::start()?, on.queue.gate()?);
    on.queue.fill(there, &[1])?;
    launch.on(on.queue)?;
    on.queue.copy(here, there)?;
    // A device's clock is known only to within a submission's latency, so the gate stays shut for longer.
    let submitted = timestamp()?;
    (0..10).for_each(|_| pause());
    gate.open();
    on.queue.sync()?;

    let ends: Vec<_> = log.activities().into_iter().map(|(_, end)| end).collect();
    let kinds = [
        OL_ACTIVITY_KIND_HOST_FUNCTION,
        OL_ACTIVITY_KIND_FILL,
        OL_ACTIVITY_KIND_LAUNCH,
        OL_ACTIVITY_KIND_COPY,
        OL_ACTIVITY_KIND_WAIT,
    ];
    assert_eq!(ends.iter().map(|end| end.Kind).collect::<Vec<_>>(), kinds);
    assert!(ends.iter().all(|end| end.Queue == on.queue.raw() && end.Device == on.device.raw()));
    let times = [submitted, ends[0].EndTime, ends[1].StartTime, ends[2].StartTime, ends[3].StartTime];
    assert!(times.is_sorted(), "{times:?}");
    Ok(())
}

#[apply(case)]
fn an_end_comes_with_whatever_call_finds_the_work_done(on: &Fixture) -> Outcome {
    let log = Log::start()?;
    let finders: [fn(&Fixture) -> Result; 6] = [
        |on| on.queue.event()?.sync(),
        |on| eventually(|| on.queue.is_done()),
        |on| on.queue.event().and_then(|event| eventually(|| event.is_complete())),
        |_| flush_activities(true),
        |on| on.queue.destroy().and_then(|()| on.context.destroy()),
        |_| shut_down(),
    ];
    for find in finders {
        let on = on.other_context()?;
        let (memory, gate) = (on.alloc(4)?, on.queue.gate()?);
        on.queue.fill(memory, &[1])?;
        flush_activities(false)?;
        assert!(ends(&log, OL_ACTIVITY_KIND_FILL).is_empty());
        gate.open_soon();
        find(&on)?;
        assert_eq!(ends(&log, OL_ACTIVITY_KIND_FILL).len(), 1);
    }
    Ok(init_for_test()?)
}

#[apply(cpu_case)]
fn ends_do_not_pile_up_in_a_program_that_never_waits() -> Outcome {
    let on = Fixture::start()?;
    let (memory, log) = (on.alloc(4)?, Log::start()?);
    eventually(|| on.queue.fill(memory, &[1]).map(|()| !ends(&log, OL_ACTIVITY_KIND_FILL).is_empty()))?;
    on.queue.sync()?;
    log.take();
    Ok(eventually(|| {
        let queue = on.new_queue()?;
        queue.fill(memory, &[1])?;
        queue.destroy().map(|()| !ends(&log, OL_ACTIVITY_KIND_FILL).is_empty())
    })?)
}

#[apply(case)]
fn a_failure_is_in_the_record(on: &Fixture) -> Outcome {
    let (memory, log) = (on.alloc(4)?, Log::start()?);
    let code = on.queue.fill(memory.range(0, 8), &[1]).unwrap_err().code;
    assert_eq!(log.only(OL_ACTIVITY_KIND_FILL).Status, code);
    Queue(1).sync().refused(OL_ERRC_INVALID_QUEUE);
    assert!(log.take().is_empty());
    Ok(())
}

#[apply(case)]
fn each_thread_marks_its_own_activities(on: &Fixture) -> Outcome {
    let (memory, log) = (on.alloc(4)?, Log::start()?);
    let threads = on_threads(4, |index| {
        assert_eq!([set_correlation_id(99)?, set_correlation_id(index as u64)?], [0, 99]);
        (0..100).try_for_each(|_| on.queue.fill(memory, &[1]))?;
        on.queue.sync()?;
        Ok(rustix::thread::gettid().as_raw_pid() as u64)
    })?;
    let activities = log.activities();
    assert_eq!(activities.len(), 404);
    assert!(activities.iter().all(|(_, end)| end.ThreadId == threads[end.CorrelationId as usize]));
    Ok(())
}

#[apply(case)]
fn a_subscriber_hears_only_what_begins_while_it_is_there(on: &Fixture) -> Outcome {
    let memory = on.alloc(4)?;
    let (gate, leaving, staying) = (on.queue.gate()?, Log::start()?, Log::start()?);
    on.queue.fill(memory, &[1])?;
    let late = Log::start()?;
    leaving.subscriber.leave()?;
    gate.open();
    on.queue.sync()?;
    assert_eq!([leaving.take().len(), staying.activities().len()], [1, 2]);
    late.only(OL_ACTIVITY_KIND_WAIT);
    leaving.subscriber.leave().refused(OL_ERRC_INVALID_ARGUMENT).mentions(&["stale"]);
    Subscriber(on.queue.0).leave().refused(OL_ERRC_INVALID_ARGUMENT).mentions(&["queue"]);
    Ok(())
}

#[apply(case)]
fn a_callback_may_call_the_library_and_even_leave(on: &Fixture) -> Outcome {
    static ITSELF: OnceLock<Subscriber> = OnceLock::new();
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    let (on, memory, log) = (*on, on.upload(&[5u32])?, Log::start()?);
    let subscriber = Subscriber::new(move |_| {
        CALLS.fetch_add(1, SeqCst);
        assert_eq!(memory.read::<u32>().unwrap(), [5]);
        flush_activities(true).and(ITSELF.wait().leave()).unwrap();
    })?;
    ITSELF.get_or_init(|| subscriber);
    on.queue.sync()?;
    log.only(OL_ACTIVITY_KIND_WAIT);
    assert_eq!(CALLS.load(SeqCst), 1);
    Ok(())
}

#[apply(case)]
fn leaving_waits_for_other_threads_to_leave_the_callback() -> Outcome {
    static INSIDE: Barrier = Barrier::new(2);
    static RETURNED: AtomicBool = AtomicBool::new(false);
    let on = Fixture::start()?;
    let subscriber = Subscriber::new(|record| {
        if record.Phase == OL_ACTIVITY_PHASE_BEGIN {
            INSIDE.wait();
            pause();
            RETURNED.store(true, SeqCst);
        }
    })?;
    let waiter = std::thread::spawn(move || on.queue.sync());
    INSIDE.wait();
    subscriber.leave()?;
    assert!(RETURNED.load(SeqCst));
    Ok(waiter.join().unwrap()?)
}

#[apply(case)]
fn a_subscription_needs_no_running_library_and_tells_the_callers_line() -> Outcome {
    let (log, mut location) = (Log::start()?, LOCATION);
    for _ in 0..2 {
        let on = Fixture::start()?;
        // SAFETY: the location is borrowed.
        unsafe { ol!(olSyncQueueWithCodeLoc(on.queue.raw(), &mut location)) }?;
        on.queue.sync()?;
        shut_down()?;
        assert_eq!(log.take().iter().map(|it| it.line).collect::<Vec<_>>(), [Some(4711), None, None, None]);
    }
    // SAFETY: the null callback is refused.
    unsafe { ol!(olSubscribe(None, ptr::null_mut(), &mut ptr::null_mut())) }
        .refused(OL_ERRC_INVALID_NULL_POINTER);
    Ok(flush_activities(true).and(log.subscriber.leave())?)
}

#[apply(case)]
fn a_forked_child_reports_only_its_own_work() -> Outcome {
    let on = Fixture::start()?;
    let (memory, log, gate) = (on.alloc(4)?, Log::start()?, on.queue.gate()?);
    on.queue.fill(memory, &[1])?;
    log.take();
    in_fork(|| {
        flush_activities(true)?;
        on.alloc(4)?;
        assert_eq!(log.only(OL_ACTIVITY_KIND_ALLOC).ThreadId, u64::from(std::process::id()));
        Ok(())
    });
    gate.open();
    flush_activities(true)?;
    assert_eq!(ends(&log, OL_ACTIVITY_KIND_FILL).len(), 1);
    Ok(())
}

#[apply(case)]
fn tool_libraries_start_once_and_a_missing_one_is_only_a_warning() -> Outcome {
    let mut file = File::from(memfd_create("tool", MemfdFlags::CLOEXEC)?);
    file.write_all(image(OL_PLATFORM_BACKEND_HOST, "tool"))?;
    let path = format!("/proc/self/fd/{}", file.as_raw_fd());
    set_variable("OFFLOAD_TOOL_LIBRARIES", &format!("/no/such/tool.so: {path} ::libc.so.6"));
    let warnings = stderr_of(|| Ok(init().and(shut_down()).and(init()).and(shut_down())?))?;
    let [missing, no_tool] = warnings.lines().collect::<Vec<_>>()[..] else { panic!("{warnings}") };
    assert!(missing.contains("/no/such/tool.so") && missing.contains("No such file"), "{missing}");
    assert!(no_tool.contains("offload_tool_start"), "{no_tool}");
    // SAFETY: the library has no constructor, and `starts` is an int.
    assert_eq!(unsafe { **libloading::Library::new(path)?.get::<*const i32>(b"starts")? }, 1);
    Ok(())
}
