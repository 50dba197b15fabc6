use std::sync::mpsc;

use offload_api_tests::*;

#[apply(case)]
fn callbacks_run_once_each_and_in_order(on: &Fixture) -> Outcome {
    let (send, calls) = mpsc::channel();
    let submit = |index| {
        let send = send.clone();
        on.queue.call(move || send.send(index).unwrap())
    };
    let gate = on.queue.gate()?;
    // A driver holds only so much pending work before a submission blocks.
    (0..100).try_for_each(submit)?;
    gate.open();
    (100..1000).try_for_each(submit)?;
    on.queue.sync()?;
    assert_eq!(Vec::from_iter(calls.try_iter()), Vec::from_iter(0..1000));
    Ok(())
}

#[apply(case)]
fn a_callback_sees_the_work_before_it_and_none_after(on: &Fixture) -> Outcome {
    let (memory, (send, seen)) = (Memory::zeroed(1), mpsc::channel());
    on.queue.copy(memory, on.upload(&[1u8])?)?;
    on.queue.call(move || {
        pause();
        send.send(memory.read::<u8>()).unwrap();
    })?;
    on.queue.copy(memory, on.upload(&[2u8])?)?;
    on.queue.sync()?;
    assert_eq!((seen.try_recv()??, memory.read::<u8>()?), (vec![1], vec![2]));
    Ok(())
}

#[apply(case)]
fn a_blocked_callback_holds_back_a_kernel(on: &Fixture) -> Outcome {
    let (store, out) = (on.kernel("store")?, on.upload(&[0u32])?);
    let gate = on.queue.gate()?;
    store.pointer(out).value(7u32).on(on.queue)?;
    pause();
    assert_eq!(out.read::<u32>()?, [0]);
    gate.open();
    on.queue.sync()?;
    on.assert_computed(out, &[7u32]);
    Ok(())
}
