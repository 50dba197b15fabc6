use std::collections::BTreeSet;

use offload_api_tests::*;

const TIMED: ol_event_flags_t = OL_EVENT_FLAGS_ENABLE_PROFILING;

#[apply(case)]
fn an_event_on_an_idle_queue_is_complete_whatever_its_flags(on: &Fixture) -> Outcome {
    for flags in [OL_EVENT_FLAGS_NONE, TIMED, OL_EVENT_FLAGS_FORCE_UINT32] {
        let event = on.queue.event_with(flags)?;
        // A GPU or a peer takes a moment to reach even an event with nothing before it.
        assert!(event.is_complete()? || !on.is_cpu() || on.is_remote());
        eventually(|| event.is_complete())?;
        assert_eq!(event.info::<Queue>(OL_EVENT_INFO_QUEUE)?, on.queue);
        (0..10).try_for_each(|_| event.sync())?;
    }
    Ok(())
}

#[apply(case)]
fn an_event_covers_earlier_work_and_no_later(on: &Fixture) -> Outcome {
    let earlier = on.queue.gate()?;
    let event = on.queue.event()?;
    let _later = on.queue.gate()?;
    assert!(!event.is_complete()?);
    earlier.blocks(|| event.sync())?;
    assert!(event.is_complete()?);
    assert!(!on.queue.is_done()?);
    Ok(())
}

#[apply(case)]
fn recording_moves_an_event_to_the_end_of_its_queue(on: &Fixture) -> Outcome {
    let event = on.queue.event()?;
    event.sync()?;
    for _ in 0..3 {
        let gate = on.queue.gate()?;
        assert!(event.is_complete()?);
        event.record()?;
        assert!(!event.is_complete()?);
        gate.blocks(|| event.sync())?;
    }
    Ok(())
}

#[apply(case)]
fn a_wait_keeps_to_the_place_that_its_event_had(on: &Fixture) -> Outcome {
    let (waiting, earlier, event) = (on.new_queue()?, on.queue.gate()?, on.queue.event()?);
    waiting.wait_for(&[event])?;
    let later = on.queue.gate()?;
    event.record()?;
    earlier.blocks(|| waiting.sync())?;
    assert!(!event.is_complete()?);
    waiting.wait_for(&[event])?;
    Ok(later.blocks(|| waiting.sync())?)
}

#[apply(case)]
fn a_timed_event_cannot_be_recorded_again(on: &Fixture) -> Outcome {
    let event = on.queue.event_with(TIMED)?;
    let _later = on.queue.gate()?;
    event.record().refused(OL_ERRC_INVALID_ARGUMENT);
    Ok(event.sync()?)
}

#[apply(case)]
fn polling_alone_ends_in_completion(on: &Fixture) -> Outcome {
    let (gate, event) = (on.queue.gate()?, on.queue.event()?);
    Ok(gate.blocks(|| eventually(|| event.is_complete()))?)
}

#[apply(case)]
fn every_waiting_thread_wakes(on: &Fixture) -> Outcome {
    let (source, out) = (on.upload(&sample(8))?, on.pinned(8)?);
    let gate = on.queue.gate()?;
    on.queue.copy(out, source)?;
    let event = on.queue.event()?;
    gate.open_soon();
    let seen = on_threads(8, |_| Ok(event.sync().and_then(|()| out.read::<u8>())?))?;
    assert_eq!(seen, vec![sample(8); 8]);
    Ok(())
}

#[apply(case)]
fn threads_create_sync_and_destroy_events_and_no_handle_repeats(on: &Fixture) -> Outcome {
    let queues = [on.queue, on.new_queue()?];
    let cycle = |queue: Queue| -> Result<Event> {
        queue.call(|| ())?;
        let event = queue.event()?;
        event.sync()?;
        assert!(event.is_complete()?);
        event.destroy().map(|()| event)
    };
    let handles = on_threads(8, |thread| {
        Ok((0..50).map(|_| cycle(queues[thread % 2])).collect::<Result<Vec<_>>>()?)
    })?;
    assert_eq!(BTreeSet::from_iter(handles.concat()).len(), 400);
    Ok(())
}

#[apply(case)]
fn an_event_outlives_its_queue(on: &Fixture) -> Outcome {
    let (waiting, gate, event) = (on.new_queue()?, on.queue.gate()?, on.queue.event()?);
    on.queue.destroy()?;
    assert!(!event.is_complete()?);
    waiting.wait_for(&[event])?;
    gate.blocks(|| waiting.sync())?;
    event.sync()?;
    assert!(event.is_complete()?);
    Ok(event.destroy()?)
}

#[apply(case)]
fn destroying_an_incomplete_event_neither_waits_nor_releases_its_waiters(on: &Fixture) -> Outcome {
    let (waiting, gate, event) = (on.new_queue()?, on.queue.gate()?, on.queue.event()?);
    waiting.wait_for(&[event])?;
    event.destroy()?;
    Ok(gate.blocks(|| waiting.sync())?)
}

/// Each term is a kernel on the next of `queues`, which waits for the `reach` terms before it.
fn fibonacci(on: &Fixture, queues: &[Queue], reach: usize) -> Outcome {
    let (add, terms) = (on.kernel("add")?, on.upload(&[1u32; 18])?);
    let gate = queues[0].gate()?;
    let mut events = Vec::new();
    for (index, queue) in (0..16).zip(queues.iter().cycle()) {
        queue.wait_for(&events[events.len().saturating_sub(reach)..])?;
        add.clone()
            .pointer(terms.word(index + 2))
            .pointer(terms.word(index + 1))
            .pointer(terms.word(index))
            .on(*queue)?;
        events.push(queue.event()?);
    }
    gate.blocks(|| events[15].sync())?;
    on.assert_computed(terms.word(17), &[2584u32]);
    Ok(())
}

#[apply(case)]
fn events_chain_kernels_across_queues(on: &Fixture) -> Outcome {
    let queues = (0..16).map(|_| on.new_queue()).collect::<Result<Vec<_>>>()?;
    fibonacci(on, &queues, 1)?;
    fibonacci(on, &queues[..3], 16)
}

#[apply(case)]
fn a_queue_may_wait_for_its_own_events(on: &Fixture) -> Outcome {
    fibonacci(on, &[on.queue], 16)
}

#[apply(case)]
fn a_wait_lasts_until_the_last_of_its_events(on: &Fixture) -> Outcome {
    let queues = [on.new_queue()?, on.new_queue()?, on.new_queue()?];
    for slow in queues {
        let gate = slow.gate()?;
        on.queue.wait_for(&[queues[0].event()?, queues[1].event()?, queues[2].event()?])?;
        assert!(!on.queue.is_done()?);
        gate.blocks(|| on.queue.sync())?;
    }
    Ok(())
}

#[apply(case)]
fn a_wait_may_cross_contexts(on: &Fixture) -> Outcome {
    let other = on.other_context()?;
    let gate = other.queue.gate()?;
    on.queue.wait_for(&[other.queue.event()?])?;
    Ok(gate.blocks(|| on.queue.sync())?)
}

#[apply(case)]
fn a_wait_may_cross_devices(on: &Fixture) -> Outcome {
    let [first, second] = on.two_devices()?;
    let gate = first.queue.gate()?;
    second.queue.wait_for(&[first.queue.event()?])?;
    Ok(gate.blocks(|| second.queue.sync())?)
}

#[apply(case)]
fn a_wait_with_a_bad_element_waits_for_nothing(on: &Fixture) -> Outcome {
    let (other, destroyed) = (on.new_queue()?, on.queue.event()?);
    destroyed.destroy()?;
    let (_shut, pending) = (other.gate()?, other.event()?);
    on.queue.wait_for(&[pending, Event::NULL]).refused(OL_ERRC_INVALID_NULL_HANDLE);
    on.queue.wait_for(&[pending, destroyed]).refused(OL_ERRC_INVALID_EVENT);
    Ok(on.queue.sync()?)
}

#[apply(case)]
fn elapsed_time_is_real_repeatable_and_adds_up(on: &Fixture) -> Outcome {
    let (count, outside) = (on.kernel("count")?, std::time::Instant::now());
    let start = on.queue.event_with(TIMED)?;
    count.on(on.queue)?;
    let middle = on.queue.event_with(TIMED)?;
    on.queue.call(|| std::thread::sleep(std::time::Duration::from_millis(20)))?;
    let end = on.queue.event_with(TIMED)?;
    end.sync()?;
    let ceiling = outside.elapsed().as_secs_f32() * 1000.0;

    let (kernel, sleep) = (start.milliseconds_until(middle)?, middle.milliseconds_until(end)?);
    let total = start.milliseconds_until(end)?;
    // A slow machine moves neither bound; the slack is for a device's own clock.
    assert!(
        kernel >= 0.0 && sleep >= 19.0 && total <= ceiling + 1.0,
        "{kernel}, {sleep}, {total} of {ceiling}"
    );
    assert!((kernel + sleep - total).abs() < 0.1);
    assert_eq!(start.milliseconds_until(end)?, total);
    Ok(())
}

#[apply(case)]
fn elapsed_time_needs_profiling_on_both_events(on: &Fixture) -> Outcome {
    let (timed, plain) = (on.queue.event_with(TIMED)?, on.queue.event()?);
    for (start, end) in [(timed, plain), (plain, timed), (plain, plain)] {
        start.milliseconds_until(end).refused(OL_ERRC_INVALID_ARGUMENT);
    }
    Ok(())
}

#[apply(case)]
fn elapsed_time_needs_one_device(on: &Fixture) -> Outcome {
    let [first, second] = on.two_devices()?;
    let start = first.queue.event_with(TIMED)?;
    start.milliseconds_until(second.queue.event()?).refused(OL_ERRC_INVALID_ARGUMENT);
    start.milliseconds_until(second.queue.event_with(TIMED)?).refused(OL_ERRC_INVALID_DEVICE);
    Ok(())
}
