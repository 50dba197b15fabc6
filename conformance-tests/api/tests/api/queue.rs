use std::collections::BTreeSet;
use std::sync::mpsc;
use std::{ptr, thread};

use offload_api_tests::*;

#[apply(case)]
fn a_queue_knows_its_device_and_context(on: &Fixture) -> Outcome {
    assert_eq!(on.queue.info::<Device>(OL_QUEUE_INFO_DEVICE)?, on.device);
    assert_eq!(on.queue.info::<Context>(OL_QUEUE_INFO_CONTEXT)?, on.context);
    Ok(())
}

#[apply(case)]
fn a_queue_is_empty_except_while_it_has_work(on: &Fixture) -> Outcome {
    let answers = || Ok::<_, Error>([on.queue.info::<bool>(OL_QUEUE_INFO_EMPTY)?, on.queue.is_done()?]);
    assert_eq!(answers()?, [true; 2]);
    let gate = on.queue.gate()?;
    assert_eq!(answers()?, [false; 2]);
    gate.wait_until_reached();
    assert_eq!(answers()?, [false; 2]);
    gate.blocks(|| on.queue.sync())?;
    assert_eq!(answers()?, [true; 2]);
    Ok(())
}

#[apply(case)]
fn polling_needs_no_output_and_pending_work_is_no_error(on: &Fixture) -> Outcome {
    let _shut = on.queue.gate()?;
    // SAFETY: the output is optional.
    assert_eq!(unsafe { ol!(olQueryQueue(on.queue.raw(), ptr::null_mut())) }, Ok(()));
    Ok(())
}

#[apply(case)]
fn work_runs_without_any_further_call(on: &Fixture) -> Outcome {
    let (store, memory) = (on.kernel("store")?, on.alloc(4)?);
    // Later rounds find a queue that has gone idle.
    for round in 1..4u32 {
        let (out, (send, done)) = (Memory::zeroed(4), mpsc::channel());
        store.clone().pointer(memory).value(round).on(on.queue)?;
        on.queue.copy(out, memory)?;
        on.queue.call(move || send.send(()).unwrap())?;
        done.recv()?;
        on.assert_computed(out, &[round]);
        pause();
    }
    Ok(())
}

#[apply(case)]
fn a_gated_queue_holds_back_neither_other_queues_nor_blocking_calls(on: &Fixture) -> Outcome {
    let (other, memory) = (on.new_queue()?, on.alloc(4)?);
    let counter = on.load("basic")?.variable("counter")?;
    let gate = on.queue.gate()?;
    gate.wait_until_reached();
    other.fill(memory, &[9])?;
    other.sync()?;
    assert_eq!(memory.read::<u8>()?, [9; 4]);
    counter.write(5u32)?;
    assert_eq!(counter.read::<u32>()?, 5);
    Ok(on.context.free(memory)?)
}

#[apply(case)]
fn threads_create_use_and_destroy_queues_and_no_handle_repeats(on: &Fixture) -> Outcome {
    let cycle = |value: u8| -> Outcome<Queue> {
        let (queue, memory) = (on.new_queue()?, on.alloc(4)?);
        queue.fill(memory, &[value])?;
        queue.sync()?;
        assert_eq!(memory.read::<u8>()?, [value; 4]);
        queue.destroy()?;
        Ok(queue)
    };
    let handles = on_threads(4, |_| (1..=50).map(cycle).collect::<Outcome<Vec<_>>>())?;
    assert_eq!(BTreeSet::from_iter(handles.concat()).len(), 200);
    Ok(())
}

#[apply(case)]
fn destroying_a_queue_neither_waits_nor_cancels(on: &Fixture) -> Outcome {
    let (store, out) = (on.kernel("store")?, on.upload(&[0u32])?);
    let gate = on.queue.gate()?;
    store.pointer(out).value(7u32).on(on.queue)?;
    let done = on.queue.event()?;
    on.queue.destroy()?;
    gate.blocks(|| done.sync())?;
    on.assert_computed(out, &[7u32]);
    Ok(())
}

#[apply(case)]
fn a_new_queue_inherits_nothing_from_a_destroyed_one(on: &Fixture) -> Outcome {
    let memory = on.alloc(4)?;
    let _shut = on.queue.gate()?;
    on.queue.destroy()?;
    let queue = on.new_queue()?;
    assert!(queue.is_done()?);
    queue.fill(memory, &[9])?;
    queue.sync()?;
    assert_eq!(memory.read::<u8>()?, [9; 4]);
    Ok(())
}

#[apply(case)]
fn work_can_be_submitted_while_another_thread_waits(on: &Fixture) -> Outcome {
    let (queue, memory) = (on.queue, on.alloc(4)?);
    let gate = queue.gate()?;
    let waiter = thread::spawn(move || queue.sync());
    pause();
    queue.fill(memory, &[9])?;
    assert!(!waiter.is_finished());
    gate.open();
    waiter.join().unwrap()?;
    queue.sync()?;
    assert_eq!(memory.read::<u8>()?, [9; 4]);
    Ok(())
}

#[apply(case)]
fn a_sync_covers_the_callers_work_while_others_submit(on: &Fixture) -> Outcome {
    on_threads(8, |thread| {
        let (memory, out) = (on.alloc(16)?, Memory::zeroed(16));
        for round in 0..200 {
            on.queue.copy(memory, Memory::host(&[thread, round]))?;
            on.queue.copy(out, memory)?;
            on.queue.sync()?;
            assert_eq!(out.read::<usize>()?, [thread, round]);
        }
        Ok(())
    })?;
    Ok(())
}
