//! OpenACC regions, queues and properties.

use std::ffi::{CString, c_int};
use std::sync::{Arc, OnceLock};

use offload::Address;

use crate::abi::{Arguments, Dimensions};
use crate::error::{Result, or_exit, refuse, reported};
use crate::libgomp::{self, Interface};
use crate::machine::{machine, session, slot};
use crate::queue::{self, AsyncQueue};
use crate::session::Session;

/// Some calls name no device, so a thread's data is its device's number, plus one so that it is not null.
#[unsafe(no_mangle)]
extern "C" fn GOMP_OFFLOAD_openacc_create_thread_data(device: c_int) -> usize {
    device as usize + 1
}

#[unsafe(no_mangle)]
extern "C" fn GOMP_OFFLOAD_openacc_destroy_thread_data(_data: usize) {}

fn current_device() -> Result<c_int> {
    // SAFETY: it takes no arguments.
    Ok(unsafe { (libgomp::accepted()?.thread_data)() } as c_int - 1)
}

fn current_session() -> Result<Arc<Session>> {
    session(current_device()?)
}

/// # Safety
/// The parameters are those of `openacc_exec`.
unsafe fn arguments(count: usize, on_host: *const usize, on_device: *const Address) -> Result<Arguments> {
    // A variable that is not mapped, such as a value that travels in its slot, has no device address.
    // SAFETY: as promised; in version 1 both arrays are the host's.
    let address =
        |index| unsafe { Some(*on_device.add(index)).filter(|&it| it != 0).unwrap_or(*on_host.add(index)) };
    Ok(match libgomp::accepted()?.interface {
        Interface::One => Arguments::OnHost((0..count).map(address).collect()),
        Interface::Three => Arguments::OnDevice(on_device.expose_provenance()),
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn GOMP_OFFLOAD_openacc_exec(
    function: usize,
    count: usize,
    on_host: *const usize,
    on_device: *const Address,
    dimensions: &Dimensions,
    _mapping: usize,
) {
    // SAFETY: libgomp passes a region of the thread's device, and what it has made for it.
    or_exit("run an OpenACC region", || unsafe {
        current_session()?.run_openacc(None, function, arguments(count, on_host, on_device)?, *dimensions)
    });
}

#[unsafe(no_mangle)]
unsafe extern "C" fn GOMP_OFFLOAD_openacc_async_exec(
    function: usize,
    count: usize,
    on_host: *const usize,
    on_device: *const Address,
    dimensions: &Dimensions,
    _mapping: usize,
    AsyncQueue { session, queue }: &AsyncQueue,
) {
    // SAFETY: as for `openacc_exec`.
    or_exit("queue an OpenACC region", || unsafe {
        session.run_openacc(Some(queue), function, arguments(count, on_host, on_device)?, *dimensions)
    });
}

#[unsafe(no_mangle)]
extern "C" fn GOMP_OFFLOAD_openacc_async_construct(device: c_int) -> Option<Box<AsyncQueue>> {
    reported(format_args!("make a queue on device {device}"), || AsyncQueue::new(session(device)?))
        .map(Box::new)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn GOMP_OFFLOAD_openacc_async_destruct(queue: *mut AsyncQueue) -> bool {
    // SAFETY: libgomp gives back what `construct` made, once.
    reported("finish a queue", || unsafe { Box::from_raw(queue) }.close()).is_some()
}

#[unsafe(no_mangle)]
extern "C" fn GOMP_OFFLOAD_openacc_async_test(queue: &AsyncQueue) -> c_int {
    // libgomp would take a failure for "done".
    or_exit("test a queue", || Ok(queue.queue.is_idle()?)).into()
}

#[unsafe(no_mangle)]
extern "C" fn GOMP_OFFLOAD_openacc_async_synchronize(queue: &AsyncQueue) -> bool {
    reported("wait for a queue", || queue.synchronize()).is_some()
}

#[unsafe(no_mangle)]
extern "C" fn GOMP_OFFLOAD_openacc_async_serialize(first: &AsyncQueue, second: &AsyncQueue) -> bool {
    reported("make one queue wait for another", || second.wait_for(first)).is_some()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn GOMP_OFFLOAD_openacc_async_queue_callback(
    queue: &AsyncQueue,
    callback: unsafe extern "C" fn(usize),
    data: usize,
) {
    // libgomp holds a lock that exit would wait for. Its callbacks only free memory, so the program can go on.
    // SAFETY: libgomp asks for that call.
    reported("queue a callback", || queue::call(&queue.queue, move || unsafe { callback(data) }));
}

#[unsafe(no_mangle)]
unsafe extern "C" fn GOMP_OFFLOAD_openacc_async_host2dev(
    device: c_int,
    to: Address,
    from: usize,
    size: usize,
    queue: &AsyncQueue,
) -> bool {
    // SAFETY: libgomp passes valid ranges.
    let copy = || unsafe { queue.copy_in(to, from, size) };
    reported(format_args!("queue a copy of {size} bytes to device {device}"), copy).is_some()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn GOMP_OFFLOAD_openacc_async_dev2host(
    device: c_int,
    to: usize,
    from: Address,
    size: usize,
    queue: &AsyncQueue,
) -> bool {
    // SAFETY: libgomp passes valid ranges.
    let copy = || unsafe { queue.copy_out(to, from, size) };
    reported(format_args!("queue a copy of {size} bytes from device {device}"), copy).is_some()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn GOMP_OFFLOAD_openacc_async_dev2dev(
    device: c_int,
    to: Address,
    from: Address,
    size: usize,
    AsyncQueue { session, queue }: &AsyncQueue,
) -> bool {
    // SAFETY: libgomp passes valid ranges.
    let copy = || Ok(unsafe { offload::copy(Some(queue), session.at(to), session.at(from), size) }?);
    reported(format_args!("queue a copy of {size} bytes within device {device}"), copy).is_some()
}

/// A size, or the address of a string; 0 for a property that is not known.
#[unsafe(no_mangle)]
extern "C" fn GOMP_OFFLOAD_openacc_get_property(device: c_int, property: c_int) -> usize {
    const MEMORY: c_int = 1;
    const FREE_MEMORY: c_int = 2;
    const NAME: c_int = 0x1_0001;
    const VENDOR: c_int = 0x1_0002;
    const DRIVER: c_int = 0x1_0003;
    let Ok(slot) = slot(device) else { return 0 };
    let text = |text: &'static CString| text.as_ptr().expose_provenance();
    let read = || {
        Ok(match property {
            MEMORY => slot.device.memory_size()? as usize,
            FREE_MEMORY => {
                let used = slot.session().map_or(Ok(0), |session| session.bytes_in_use())?;
                (slot.device.memory_size()? as usize).saturating_sub(used)
            }
            NAME => text(&slot.name),
            VENDOR => text(&slot.vendor),
            DRIVER => text(&slot.driver),
            _ => 0,
        })
    };
    reported(format_args!("read a property of device {device}"), read).unwrap_or(0)
}

/// These give null where there is no CUDA handle: on a CPU, and on a remote device.
#[unsafe(no_mangle)]
extern "C" fn GOMP_OFFLOAD_openacc_cuda_get_current_device() -> Option<&'static c_int> {
    static HANDLES: OnceLock<Vec<Option<c_int>>> = OnceLock::new();
    let handles = HANDLES.get_or_init(|| {
        machine().slots.iter().map(|slot| Some(slot.device.native_handle().ok()? as c_int)).collect()
    });
    handles.get(usize::try_from(current_device().ok()?).ok()?)?.as_ref().filter(|_| !machine().is_cpu)
}

#[unsafe(no_mangle)]
extern "C" fn GOMP_OFFLOAD_openacc_cuda_get_current_context() -> usize {
    current_session().ok().and_then(|session| session.context.native_handle().ok()).unwrap_or(0)
}

#[unsafe(no_mangle)]
extern "C" fn GOMP_OFFLOAD_openacc_cuda_get_stream(queue: &AsyncQueue) -> usize {
    queue.queue.native_handle().unwrap_or(0)
}

#[unsafe(no_mangle)]
extern "C" fn GOMP_OFFLOAD_openacc_cuda_set_stream(_queue: usize, _stream: usize) -> c_int {
    let set = || refuse("a queue keeps its own stream; use the one from acc_get_cuda_stream");
    reported("do acc_set_cuda_stream", set).unwrap_or(0)
}
