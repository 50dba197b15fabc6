use std::ffi::c_void;

use offload_core::Queue;
use offload_core::transfer::{self, Place};
use offload_hal::{Pitch, Shape};
use offload_sys::*;

use crate::Result;
use crate::objects::{QUEUES, device_of};

type End = (*const c_void, Option<ol_device_handle_t>);

#[inline(always)]
fn between(
    queue: Option<ol_queue_handle_t>,
    to: End,
    from: End,
    copy: impl FnOnce(Option<&Queue>, Place<'_>, Place<'_>) -> offload_core::Result<()>,
) -> Result<()> {
    let queue = QUEUES.get_optional(queue)?;
    let own = queue.as_ref().map(|it| (it.device, it.queue.device()));
    let (mut to_device, mut from_device) = (None, None);
    let to = Place {
        address: to.0.expose_provenance(),
        device: to.1.map(|it| device_of(it, own, &mut to_device)).transpose()?,
    };
    let from = Place {
        address: from.0.expose_provenance(),
        device: from.1.map(|it| device_of(it, own, &mut from_device)).transpose()?,
    };
    Ok(copy(queue.as_ref().map(|it| &it.queue), to, from)?)
}

pub unsafe fn memcpy(
    queue: Option<ol_queue_handle_t>,
    to: *mut c_void,
    to_device: Option<ol_device_handle_t>,
    from: *const c_void,
    from_device: Option<ol_device_handle_t>,
    size: usize,
) -> Result<()> {
    between(queue, (to, to_device), (from, from_device), |queue, to, from| {
        // SAFETY: the caller vouches for its own memory.
        unsafe { transfer::copy(queue, to, from, size) }
    })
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
    let shape = unsafe { super::sized_struct(shape, "Shape") }?;
    let shape = Shape {
        width: shape.width,
        rows: shape.rows,
        planes: shape.planes,
        to: Pitch { row: shape.dst_row_pitch, plane: shape.dst_plane_pitch },
        from: Pitch { row: shape.src_row_pitch, plane: shape.src_plane_pitch },
    };
    between(queue, (to, to_device), (from, from_device), |queue, to, from| {
        // SAFETY: the caller vouches for its own memory.
        unsafe { transfer::copy_strided(queue, to, from, &shape) }
    })
}

pub unsafe fn mem_fill(
    queue: ol_queue_handle_t,
    pointer: *mut c_void,
    pattern: &[u8],
    size: usize,
) -> Result<()> {
    let object = QUEUES.get(queue)?;
    // SAFETY: the caller vouches for its own memory.
    Ok(unsafe { transfer::fill(&object.queue, pointer.expose_provenance(), pattern, size) }?)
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
