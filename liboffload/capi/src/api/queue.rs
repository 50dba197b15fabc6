//! Queues and their events.

use std::ffi::c_void;

use offload_core::Queue;
use offload_hal::HostCall;
use offload_sys::*;
use smallvec::SmallVec;

use crate::activity::{self, Activity, Subject};
use crate::lifecycle::Mode;
use crate::objects::{CONTEXTS, EVENTS, EventObject, QUEUES, QueueObject, adopt};
use crate::{Error, Info, Result};

pub fn create_queue(context: ol_context_handle_t, device: ol_device_handle_t) -> Result<ol_queue_handle_t> {
    let owner = CONTEXTS.get(context)?;
    let queue = Queue::new(&owner.context, owner.device(device)?, Mode::now().forces_blocking())?;
    adopt(&QUEUES, context, QueueObject { queue, context, device })
}

pub fn destroy_queue(queue: ol_queue_handle_t) -> Result<()> {
    // In this order, a thread that destroys the context finds the work in one place or the other.
    QUEUES.get(queue)?.queue.retire();
    QUEUES.remove(queue).map(drop)
}

pub fn sync_queue(queue: ol_queue_handle_t) -> Result<()> {
    let object = QUEUES.get(queue)?;
    wait(object.device, queue, || object.queue.synchronize())
}

pub fn query_queue(queue: ol_queue_handle_t) -> Result<bool> {
    pass_on(queue, QUEUES.get(queue)?.queue.is_idle())
}

#[inline(always)]
fn wait(
    device: ol_device_handle_t,
    queue: ol_queue_handle_t,
    block: impl FnOnce() -> offload_core::Result<()>,
) -> Result<()> {
    let activity = Activity::begin(|| Ok(Subject::wait(device, queue)));
    pass_on(queue, activity.end(None, block().map_err(Error::from)))
}

/// Whatever the caller learns about a queue's progress, subscribers learn first.
#[inline(always)]
fn pass_on<T>(queue: ol_queue_handle_t, answer: std::result::Result<T, impl Into<Error>>) -> Result<T> {
    activity::deliver_from(queue);
    answer.map_err(Into::into)
}

pub fn wait_events(queue: ol_queue_handle_t, events: &[ol_event_handle_t]) -> Result<()> {
    let object = QUEUES.get(queue)?;
    let events = events.iter().map(|&event| EVENTS.get(event)).collect::<Result<SmallVec<[_; 4]>>>()?;
    Ok(object.queue.wait_for(events.iter().filter(|it| it.queue != queue).map(|it| &it.event))?)
}

pub unsafe fn launch_host_function(
    queue: ol_queue_handle_t,
    function: unsafe extern "C" fn(*mut c_void),
    data: *mut c_void,
) -> Result<()> {
    let object = QUEUES.get(queue)?;
    let activity = Activity::begin(|| Subject::host_function(queue)).on(Some(&object.queue));
    // SAFETY: the function is the caller's, and gets the caller's data.
    let outcome = unsafe { object.queue.call_host(HostCall { function, data: data.expose_provenance() }) };
    activity.end(Some(&object.queue), outcome.map_err(Error::from))
}

pub fn queue_info(queue: ol_queue_handle_t, name: ol_queue_info_t) -> Result<Info> {
    let object = QUEUES.get(queue)?;
    match name {
        ol_queue_info_t::DEVICE => Ok(Info::handle(object.device)),
        ol_queue_info_t::CONTEXT => Ok(Info::handle(object.context)),
        ol_queue_info_t::EMPTY => Ok(Info::flag(pass_on(queue, object.queue.is_idle())?)),
        ol_queue_info_t::NATIVE_HANDLE => {
            object.queue.native_handle().map(Info::word).ok_or_else(|| super::no_native_handle("queue"))
        }
        unknown => Err(Error::unknown_enumerator("ol_queue_info_t", unknown.0)),
    }
}

pub fn create_event(queue: ol_queue_handle_t, flags: ol_event_flags_t) -> Result<ol_event_handle_t> {
    let object = QUEUES.get(queue)?;
    let event = object.queue.record(flags == ol_event_flags_t::ENABLE_PROFILING)?;
    let QueueObject { context, device, .. } = *object;
    adopt(&EVENTS, context, EventObject { event, context, device, queue })
}

pub fn record_event(event: ol_event_handle_t) -> Result<()> {
    Ok(EVENTS.get(event)?.event.record_again()?)
}

pub fn destroy_event(event: ol_event_handle_t) -> Result<()> {
    EVENTS.remove(event).map(drop)
}

pub fn sync_event(event: ol_event_handle_t) -> Result<()> {
    let object = EVENTS.get(event)?;
    wait(object.device, object.queue, || object.event.synchronize())
}

pub fn get_event_elapsed_time(start: ol_event_handle_t, end: ol_event_handle_t) -> Result<f32> {
    Ok(EVENTS.get(start)?.event.milliseconds_until(&EVENTS.get(end)?.event)? as f32)
}

pub fn event_info(event: ol_event_handle_t, name: ol_event_info_t) -> Result<Info> {
    let object = EVENTS.get(event)?;
    match name {
        ol_event_info_t::QUEUE => Ok(Info::handle(object.queue)),
        ol_event_info_t::IS_COMPLETE => Ok(Info::flag(pass_on(object.queue, object.event.is_complete())?)),
        unknown => Err(Error::unknown_enumerator("ol_event_info_t", unknown.0)),
    }
}
