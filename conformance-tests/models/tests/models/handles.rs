//! The handle tables, through the C API.

use std::mem::MaybeUninit;

use offload::Context;
use offload_process::sync::Mutex;
use offload_sys::*;

use crate::DEVICES;
use crate::checker::together;

crate::models! {
    a_handle_is_destroyed_once_and_never_names_its_successor: 500,
    nothing_made_in_a_context_outlives_it: 500,
}

type Result<T = ()> = std::result::Result<T, ol_errc_t>;

fn check(result: ol_result_t) -> Result {
    // SAFETY: a result is null, or points to a record that is never freed.
    unsafe { result.as_ref() }.map_or(Ok(()), |error| Err(error.code))
}

fn output<T>(call: impl FnOnce(*mut T) -> ol_result_t) -> Result<T> {
    let mut value = MaybeUninit::uninit();
    // SAFETY: a call that succeeds has written its output.
    check(call(value.as_mut_ptr())).map(|()| unsafe { value.assume_init() })
}

fn create_queue(context: ol_context_handle_t, device: usize) -> Result<ol_queue_handle_t> {
    // SAFETY: the only pointer is the output.
    output(|queue| unsafe { olCreateQueue(context, DEVICES[device].as_raw(), queue) })
}

fn destroy(queue: ol_queue_handle_t) -> Result {
    // SAFETY: it takes only a handle.
    check(unsafe { olDestroyQueue(queue) })
}

fn device_of(queue: ol_queue_handle_t) -> Result<usize> {
    let (name, size) = (ol_queue_info_t::DEVICE, size_of::<ol_device_handle_t>());
    // SAFETY: the output has the query's type.
    let device =
        output(|out: *mut ol_device_handle_t| unsafe { olGetQueueInfo(queue, name, size, out.cast()) })?;
    Ok(DEVICES.iter().position(|known| known.as_raw() == device).unwrap())
}

/// Its slot is used again at once, for queues of another device.
fn a_handle_is_destroyed_once_and_never_names_its_successor() {
    const STALE: ol_errc_t = ol_errc_t::INVALID_QUEUE;
    let context = Context::new(&DEVICES).unwrap();
    let old = create_queue(context.as_raw(), 0).unwrap();
    let (outcomes, successors) = (Mutex::new(Vec::new()), Mutex::new(Vec::new()));
    let replace = || {
        let outcome = device_of(old).and(destroy(old));
        assert_eq!(device_of(old), Err(STALE));
        let new = create_queue(context.as_raw(), 1).unwrap();
        outcomes.lock().push(outcome);
        successors.lock().push(new);
    };
    let look_up = || {
        let answers = [(); 4].map(|()| device_of(old));
        assert!(answers.iter().skip_while(|&&it| it == Ok(0)).all(|&it| it == Err(STALE)), "{answers:?}");
    };
    together(&[&replace, &replace, &look_up]);
    assert!(matches!(outcomes.lock()[..], [Ok(()), Err(STALE)] | [Err(STALE), Ok(())]));
    for &new in successors.lock().iter() {
        assert_eq!((device_of(new), destroy(new)), (Ok(1), Ok(())));
    }
}

fn nothing_made_in_a_context_outlives_it() {
    let context = Context::new(&DEVICES[..1]).unwrap();
    let handle = context.as_raw();
    let (context, first) = (Mutex::new(Some(context)), create_queue(handle, 0).unwrap());
    let (queue, event) = (Mutex::new(None), Mutex::new(None));
    // SAFETY: the only pointer is the output.
    let create_event = || output(|event| unsafe { olCreateEvent(first, ol_event_flags_t::NONE, event) });
    together(&[&|| drop(context.lock().take()), &|| *queue.lock() = create_queue(handle, 0).ok(), &|| {
        *event.lock() = create_event().ok()
    }]);
    for queue in queue.lock().iter().chain([&first]) {
        assert_eq!(destroy(*queue), Err(ol_errc_t::INVALID_QUEUE));
    }
    if let Some(event) = *event.lock() {
        // SAFETY: it takes only a handle.
        assert_eq!(check(unsafe { olDestroyEvent(event) }), Err(ol_errc_t::INVALID_EVENT));
    }
}
