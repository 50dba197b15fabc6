//! What a device's `lookup` finds. There is no native format, since OMPT's records hold all that is known.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::ptr::null_mut;
use std::sync::OnceLock;

use offload::activity;

use super::buffers::{Complete, RECOMMENDED_BYTES, Request};
use super::record::{EVENTS, Record};
use super::spans;
use crate::device::Started;
use crate::{devices, libomp};

/// `ompt_device_t *`
type Handle = *const Started;

/// `ompt_set_result_t`
const ERROR: c_int = 0;
const NEVER: c_int = 1;
const ALWAYS: c_int = 5;

/// # Safety
/// `name` is null or a C string.
pub unsafe extern "C" fn lookup(name: *const c_char) -> *mut c_void {
    // SAFETY: as promised.
    let name = unsafe { name.as_ref().map(|name| CStr::from_ptr(name).to_bytes()) };
    match name.and_then(|name| name.strip_prefix(b"ompt_")).unwrap_or_default() {
        b"get_device_num_procs" => get_device_num_procs as _,
        b"get_device_time" => get_device_time as _,
        b"translate_time" => translate_time as _,
        b"set_trace_ompt" => set_trace_ompt as _,
        b"set_trace_native" => set_trace_native as _,
        b"get_buffer_limits" => get_buffer_limits as _,
        b"start_trace" => start_trace as _,
        b"pause_trace" => pause_trace as _,
        b"flush_trace" => flush_trace as _,
        b"stop_trace" => stop_trace as _,
        b"advance_buffer_cursor" => advance_buffer_cursor as _,
        b"get_record_type" => get_record_type as _,
        b"get_record_ompt" => get_record_ompt as _,
        b"get_record_native" | b"get_record_abstract" => get_no_record as _,
        _ => null_mut(),
    }
}

fn device_of(handle: Handle) -> Option<&'static Started> {
    devices::started().find(|&device| std::ptr::eq(device, handle))
}

extern "C" fn get_device_num_procs(handle: Handle) -> c_int {
    device_of(handle).and_then(|device| device.handle.compute_units().ok()).unwrap_or(0) as c_int
}

/// liboffload has put every device's times on one clock.
extern "C" fn get_device_time(_: Handle) -> u64 {
    activity::timestamp()
}

/// Gives what `omp_get_wtime` would have. The offset is measured once, so that times keep their order.
extern "C" fn translate_time(_: Handle, time: u64) -> f64 {
    static OFFSET: OnceLock<f64> = OnceLock::new();
    let seconds = |nanoseconds| nanoseconds as f64 * 1e-9;
    let measure = || {
        // SAFETY: it takes no arguments.
        let wall_time = || libomp::get().map_or(0.0, |libomp| unsafe { (libomp.wall_time)() });
        // Each try is too small by however long it took.
        (0..5).map(|_| wall_time() - seconds(activity::timestamp())).fold(f64::MIN, f64::max)
    };
    seconds(time) + OFFSET.get_or_init(measure)
}

/// An `event` of 0 means all of them, in their plain forms.
extern "C" fn set_trace_ompt(handle: Handle, enable: c_uint, event: c_uint) -> c_int {
    let Some(device) = device_of(handle) else { return ERROR };
    let (trace, known) = (&device.announced.trace, EVENTS.into_iter().flatten());
    match (event as c_int, enable != 0) {
        (0, true) => trace.select(EVENTS.into_iter().map(|[plain, _]| plain), true),
        (0, false) => trace.select(known, false),
        (event, enable) if known.clone().any(|it| it == event) => trace.select([event].into_iter(), enable),
        _ => return NEVER,
    }
    ALWAYS
}

extern "C" fn set_trace_native(handle: Handle, _enable: c_int, _flags: c_int) -> c_int {
    device_of(handle).map_or(ERROR, |_| NEVER)
}

/// A buffer goes back before the next is asked for.
extern "C" fn get_buffer_limits(_: Handle, most_at_once: Option<&mut c_int>, bytes: Option<&mut usize>) {
    most_at_once.into_iter().for_each(|most| *most = 1);
    bytes.into_iter().for_each(|bytes| *bytes = RECOMMENDED_BYTES);
}

extern "C" fn start_trace(handle: Handle, request: Option<Request>, complete: Option<Complete>) -> c_int {
    let ready = device_of(handle).zip(request.zip(complete)).filter(|_| spans::listen());
    ready
        .inspect(|(device, (request, complete))| device.announced.trace.start(*request, *complete))
        .is_some()
        .into()
}

extern "C" fn pause_trace(handle: Handle, is_paused: c_int) -> c_int {
    device_of(handle).is_some_and(|device| device.announced.trace.pause(is_paused != 0)).into()
}

extern "C" fn flush_trace(handle: Handle) -> c_int {
    device_of(handle).inspect(|device| device.announced.trace.flush(device.number)).is_some().into()
}

extern "C" fn stop_trace(handle: Handle) -> c_int {
    device_of(handle).inspect(|device| device.announced.trace.stop(device.number)).is_some().into()
}

extern "C" fn advance_buffer_cursor(
    _: Handle,
    buffer: usize,
    bytes: usize,
    current: usize,
    next: Option<&mut usize>,
) -> c_int {
    let following = current.saturating_add(size_of::<Record>());
    let is_inside =
        current >= buffer && following.saturating_add(size_of::<Record>()) <= buffer.saturating_add(bytes);
    next.filter(|_| is_inside).map(|next| *next = following).is_some().into()
}

/// `ompt_record_t`
extern "C" fn get_record_type(buffer: usize, cursor: usize) -> c_int {
    const OMPT: c_int = 1;
    const INVALID: c_int = 3;
    if get_record_ompt(buffer, cursor) == 0 { INVALID } else { OMPT }
}

extern "C" fn get_record_ompt(buffer: usize, cursor: usize) -> usize {
    if buffer != 0 && cursor >= buffer { cursor } else { 0 }
}

extern "C" fn get_no_record() -> *mut c_void {
    null_mut()
}
