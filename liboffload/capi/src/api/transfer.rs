use std::ffi::c_void;

use offload_core::Queue;
use offload_core::transfer::{self, Place};
use offload_hal::{Pitch, Shape};
use offload_process::aside;
use offload_sys::*;

use crate::activity::{Activity, End, Subject};
use crate::lifecycle::Mode;
use crate::objects::{CPUS, DEVICES, QUEUES, device_of};
use crate::{Error, Result};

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

/// Makes the leading copies that need no more than [`transfer::copy_while_plain`], and gives their number.
///
/// # Safety
/// The caller vouches for its own memory.
#[inline(always)]
unsafe fn copy_while_plain(
    queue: Option<ol_queue_handle_t>,
    to: Option<ol_device_handle_t>,
    from: Option<ol_device_handle_t>,
    copies: &[ol_copy_t],
) -> usize {
    if queue.is_some() || Mode::now().has_subscribers() {
        return 0;
    }
    // SAFETY: as promised. Each arm gets code of its own, which knows the kinds of its ends.
    unsafe {
        match (to, from) {
            (Some(to), None) if CPUS.has(to) => transfer::copy_while_plain(true, false, copies),
            (None, Some(from)) if CPUS.has(from) => transfer::copy_while_plain(false, true, copies),
            (Some(to), Some(from)) if CPUS.has(to) && CPUS.has(from) => {
                transfer::copy_while_plain(true, true, copies)
            }
            _ => 0,
        }
    }
}

#[inline]
pub unsafe fn memcpy(
    queue: Option<ol_queue_handle_t>,
    dst_ptr: *mut c_void,
    to: Option<ol_device_handle_t>,
    src_ptr: *const c_void,
    from: Option<ol_device_handle_t>,
    size: usize,
) -> Result<()> {
    // SAFETY: the caller vouches for its own memory.
    unsafe {
        match copy_while_plain(queue, to, from, &[ol_copy_t { dst_ptr, src_ptr, size }]) {
            0 => aside(move || copy_any(queue, dst_ptr, to, src_ptr, from, size)),
            _ => Ok(()),
        }
    }
}

#[inline]
pub unsafe fn memcpy_batch(
    queue: Option<ol_queue_handle_t>,
    to: Option<ol_device_handle_t>,
    from: Option<ol_device_handle_t>,
    copies: &[ol_copy_t],
) -> Result<()> {
    // SAFETY: the caller vouches for its own memory.
    unsafe {
        match copy_while_plain(queue, to, from, copies) {
            made if made > 0 && made == copies.len() => Ok(()),
            made => aside(move || copy_each(queue, to, from, copies, made)),
        }
    }
}

/// # Safety
/// The caller vouches for its own memory.
#[inline(never)]
unsafe fn copy_each(
    queue: Option<ol_queue_handle_t>,
    to: Option<ol_device_handle_t>,
    from: Option<ol_device_handle_t>,
    copies: &[ol_copy_t],
    first: usize,
) -> Result<()> {
    // A bad handle is no one copy's fault, and counts even if there are none.
    QUEUES.get_optional(queue)?;
    DEVICES.get_optional(to)?;
    DEVICES.get_optional(from)?;
    for (index, &ol_copy_t { dst_ptr, src_ptr, size }) in copies.iter().enumerate().skip(first) {
        if dst_ptr.is_null() || src_ptr.is_null() {
            let field = if dst_ptr.is_null() { "DstPtr" } else { "SrcPtr" };
            let condition = format_args!("Copies[{index}].{field} == NULL");
            return Err(Error::validation(ol_errc_t::INVALID_NULL_POINTER, condition));
        }
        // SAFETY: as promised.
        unsafe { memcpy(queue, dst_ptr, to, src_ptr, from, size) }.map_err(|error| {
            Error::new(error.code(), format_args!("Copies[{index}]: {}", error.message()))
        })?;
    }
    Ok(())
}

/// # Safety
/// The caller vouches for its own memory.
#[inline(never)]
unsafe fn copy_any(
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
