use std::ffi::c_void;

use offload_core::Queue;
use offload_core::transfer::{self, Place};
use offload_hal::{Pitch, Shape};
use offload_sys::*;

use crate::Result;
use crate::activity::{Activity, End, Subject};
use crate::objects::{QUEUES, device_of};

#[inline(always)]
fn between(
    queue: Option<ol_queue_handle_t>,
    to: End,
    from: End,
    describe: impl FnOnce(Subject) -> Subject,
    copy: impl FnOnce(Option<&Queue>, Place<'_>, Place<'_>) -> offload_core::Result<()>,
) -> Result<()> {
    let subject = move || Subject::copy(queue, to, from).map(describe);
    let object = QUEUES.get_optional(queue)?;
    let own = object.as_ref().map(|it| (it.device, it.queue.device()));
    let (mut to_device, mut from_device) = (None, None);
    let to = Place {
        address: to.0.expose_provenance(),
        device: to.1.map(|it| device_of(it, own, &mut to_device)).transpose()?,
    };
    let from = Place {
        address: from.0.expose_provenance(),
        device: from.1.map(|it| device_of(it, own, &mut from_device)).transpose()?,
    };
    let queue = object.as_ref().map(|it| &it.queue);
    let activity = Activity::begin(subject).on(queue);
    activity.end(queue, copy(queue, to, from).map_err(Into::into))
}

pub unsafe fn memcpy(
    queue: Option<ol_queue_handle_t>,
    to: *mut c_void,
    to_device: Option<ol_device_handle_t>,
    from: *const c_void,
    from_device: Option<ol_device_handle_t>,
    size: usize,
) -> Result<()> {
    between(
        queue,
        (to, to_device),
        (from, from_device),
        |copy| copy.sized(size),
        |queue, to, from| {
            // SAFETY: the caller vouches for its own memory.
            unsafe { transfer::copy(queue, to, from, size) }
        },
    )
}

pub unsafe fn memcpy_strided(
    queue: Option<ol_queue_handle_t>,
    to: *mut c_void,
    to_device: Option<ol_device_handle_t>,
    from: *const c_void,
    from_device: Option<ol_device_handle_t>,
    shape: *const ol_strided_copy_t,
) -> Result<()> {
    // SAFETY: the caller's struct is as long as it says.
    let given = unsafe { super::sized_struct(shape, "Shape") }?;
    let shape = Shape {
        width: given.width,
        rows: given.rows,
        planes: given.planes,
        to: Pitch { row: given.dst_row_pitch, plane: given.dst_plane_pitch },
        from: Pitch { row: given.src_row_pitch, plane: given.src_plane_pitch },
    };
    between(
        queue,
        (to, to_device),
        (from, from_device),
        |copy| copy.shaped(given),
        |queue, to, from| {
            // SAFETY: the caller vouches for its own memory.
            unsafe { transfer::copy_strided(queue, to, from, &shape) }
        },
    )
}

pub unsafe fn mem_fill(
    queue: ol_queue_handle_t,
    pointer: *mut c_void,
    pattern: &[u8],
    size: usize,
) -> Result<()> {
    let object = QUEUES.get(queue)?;
    let activity = Activity::begin(|| Subject::fill(queue, pointer, size)).on(Some(&object.queue));
    // SAFETY: the caller vouches for its own memory.
    let outcome = unsafe { transfer::fill(&object.queue, pointer.expose_provenance(), pattern, size) };
    activity.end(Some(&object.queue), outcome.map_err(Into::into))
}

pub fn mem_prefetch(
    queue: ol_queue_handle_t,
    addresses: &[*const c_void],
    sizes: &[usize],
    direction: ol_mem_migration_flags_t,
) -> Result<()> {
    let (object, to_host) =
        (QUEUES.get(queue)?, direction.contains(ol_mem_migration_flags_t::DEVICE_TO_HOST));
    let mut ranges = addresses.iter().zip(sizes);
    Ok(ranges
        .try_for_each(|(start, &size)| transfer::prefetch(&object.queue, start.addr(), size, to_host))?)
}
