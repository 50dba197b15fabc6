use std::ffi::c_void;

use offload_hal::{Arguments, Geometry, Launch};
use offload_process::aside;
use offload_sys::{ol_kernel_launch_prop_type_t as Property, *};

use crate::activity::{Activity, Subject};
use crate::lifecycle::Mode;
use crate::objects::{DEVICES, QUEUES, SYMBOLS, device_of};
use crate::{Error, Result};

const LARGEST_ARGUMENT: usize = 1 << 20;

#[inline(always)]
pub unsafe fn launch_kernel(
    queue: Option<ol_queue_handle_t>,
    device: ol_device_handle_t,
    kernel: ol_symbol_handle_t,
    size: &ol_kernel_launch_size_args_t,
    properties: *const ol_kernel_launch_prop_t,
    pointers: &[*mut c_void],
    sizes: &[usize],
) -> Result<()> {
    // SAFETY: the same contract. The first call's code has nothing left of queues or subscribers.
    unsafe {
        if queue.is_none() && !Mode::now().has_subscribers() {
            launch::<false>(None, device, kernel, size, properties, pointers, sizes)
        } else {
            aside(move || {
                apart(move || launch::<true>(queue, device, kernel, size, properties, pointers, sizes))
            })
        }
    }
}

/// Unlike [`aside`], it is compiled for speed.
#[inline(never)]
fn apart<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// # Safety
/// As for `olLaunchKernel`.
#[inline(always)]
unsafe fn launch<const MAY_BE_REPORTED: bool>(
    queue: Option<ol_queue_handle_t>,
    device: ol_device_handle_t,
    kernel: ol_symbol_handle_t,
    size: &ol_kernel_launch_size_args_t,
    properties: *const ol_kernel_launch_prop_t,
    pointers: &[*mut c_void],
    sizes: &[usize],
) -> Result<()> {
    let (object, symbol, mut found) = (QUEUES.get_optional(queue)?, SYMBOLS.get(kernel)?, None);
    let code = symbol.kernel()?;
    let target = device_of(device, Some((symbol.device, code.device())), &mut found)?;
    if pointers.iter().zip(sizes).any(|(pointer, &size)| pointer.is_null() || size > LARGEST_ARGUMENT) {
        return Err(bad_argument(pointers, sizes));
    }
    let geometry = Geometry {
        groups: size.num_groups,
        group_size: size.group_size,
        shared_memory: size.dyn_shared_memory,
    };
    // SAFETY: no pointer is null; the caller vouches for their sizes, for the list and for what the kernel expects.
    unsafe {
        let mut launch = code.prepare(geometry, Arguments::new(pointers, sizes));
        apply(properties, &mut launch)?;
        if !MAY_BE_REPORTED {
            return Ok(code.launch(None, target, &launch)?);
        }
        let activity = Activity::begin(|| Subject::launch(queue, device, kernel, size, (pointers, sizes)));
        activity.launch(code, object.as_ref().map(|it| &it.queue), |queue| {
            Ok(code.launch(queue, target, &launch)?)
        })
    }
}

#[cold]
fn bad_argument(pointers: &[*mut c_void], sizes: &[usize]) -> Error {
    if let Some(index) = pointers.iter().position(|pointer| pointer.is_null()) {
        return Error::validation(ol_errc_t::INVALID_NULL_POINTER, format_args!("ArgPtrs[{index}] == NULL"));
    }
    let index = sizes.iter().take_while(|&&size| size <= LARGEST_ARGUMENT).count();
    let message = format!("argument {index} has {} bytes, and the most is {LARGEST_ARGUMENT}", sizes[index]);
    Error::new(ol_errc_t::INVALID_SIZE, message)
}

/// # Safety
/// `properties` is null or a terminated list.
#[inline(always)]
unsafe fn apply(mut properties: *const ol_kernel_launch_prop_t, launch: &mut Launch<'_>) -> Result<()> {
    // SAFETY: as promised; the walk stops at the terminator.
    while let Some(property) = unsafe { properties.as_ref() } {
        // SAFETY: each property's data has the type that it is read as.
        unsafe {
            match property.r#type {
                Property::NONE => break,
                Property::IS_COOPERATIVE => launch.cooperative = data_of::<u8>(property)? != 0,
                Property::WORD_ARGUMENTS => launch.word_arguments = data_of::<u8>(property)? != 0,
                Property::FLOAT_ARGUMENTS => launch.float_arguments = data_of(property)?,
                unknown => return Err(Error::unknown_enumerator("ol_kernel_launch_prop_type_t", unknown.0)),
            }
        }
        properties = properties.wrapping_add(1);
    }
    Ok(())
}

/// # Safety
/// The data is null or a `T`.
#[inline]
unsafe fn data_of<T: Copy>(property: &ol_kernel_launch_prop_t) -> Result<T> {
    // SAFETY: as promised.
    let value = unsafe { property.data.cast::<T>().as_ref() }.copied();
    value
        .ok_or_else(|| Error::validation(ol_errc_t::INVALID_NULL_POINTER, "a launch property's data == NULL"))
}

pub fn calculate_optimal_occupancy(
    device: ol_device_handle_t,
    kernel: ol_symbol_handle_t,
    shared_memory: usize,
) -> Result<usize> {
    let (object, symbol) = (DEVICES.get(device)?, SYMBOLS.get(kernel)?);
    Ok(symbol.kernel()?.best_group_size(&object.device, shared_memory)?)
}

pub fn get_kernel_max_cooperative_group_count(
    device: ol_device_handle_t,
    kernel: ol_symbol_handle_t,
    size: &ol_kernel_launch_size_args_t,
) -> Result<u32> {
    let (object, symbol) = (DEVICES.get(device)?, SYMBOLS.get(kernel)?);
    let axis = |number, extent| if size.dimensions >= number { extent } else { 1 };
    let ol_dimensions_t { x, y, z } = size.group_size;
    let group = ol_dimensions_t { x: axis(1, x), y: axis(2, y), z: axis(3, z) };
    Ok(symbol.kernel()?.max_cooperative_groups(&object.device, group, size.dyn_shared_memory)?)
}
