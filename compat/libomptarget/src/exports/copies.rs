//! The routines that copy and fill memory. Each `_async` one checks its arguments at once, and then makes a task.

use std::ffi::c_int;

use offload_profile::Context;

use super::{FAILURE, SUCCESS, or_report};
use crate::error::{Error, Result};
use crate::libomp::{self, Dependence};
use crate::transfer::{End, RectangleArguments, Transfer};
use crate::{devices, profile, report};

/// The count and the array of `omp_depend_t` that an `_async` routine ends with.
type After = (c_int, *const *const Dependence);

/// Of the two devices, messages name the one that is not the host.
unsafe fn carry_out(
    routine: &'static str,
    ends: [c_int; 2],
    after: Option<After>,
    check: impl FnOnce() -> Result<Transfer>,
) -> c_int {
    let device = ends[usize::from(matches!(devices::numbered(ends[0].into()), Ok(None)))];
    // SAFETY: the caller's dependence objects and memory.
    or_report(routine, device, FAILURE, || unsafe {
        let transfer = check()?;
        let _profiled = profile::routine();
        let Some(after) = after else { return transfer.run().map(|()| SUCCESS) };
        let profiled = Context::capture();
        libomp::defer(&mut dependences(after)?, move || {
            let _profiled = profiled.map(Context::resume);
            if let Err(error) = transfer.run() {
                report::fatal(format_args!("{routine} on device {device}: {error}"));
            }
        });
        Ok(SUCCESS)
    })
}

unsafe fn dependences((count, objects): After) -> Result<Vec<Dependence>> {
    let count = usize::try_from(count)
        .map_err(|_| Error::routine(format_args!("the count of dependences, {count}, is negative")))?;
    // SAFETY: the caller's array and objects, where they are not null.
    let object = |index| unsafe { objects.as_ref().and_then(|_| (*objects.add(index)).as_ref()).copied() };
    (0..count)
        .map(|index| {
            object(index).ok_or_else(|| Error::routine(format_args!("dependence object {index} is null")))
        })
        .collect()
}

/// Declares a routine and its `_async` form. The body sees the routine's name and its dependences.
macro_rules! now_and_later {
    ($now:ident, $later:ident ($($parameter:ident: $type:ty),*) -> $result:ty, |$name:ident, $after:ident| $body:block) => {
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $now($($parameter: $type),*) -> $result {
            let ($name, $after) = (stringify!($now), None);
            $body
        }

        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $later($($parameter: $type,)* count: c_int, objects: *const *const Dependence) -> $result {
            let ($name, $after) = (stringify!($later), Some((count, objects)));
            $body
        }
    };
}

now_and_later! {
    omp_target_memcpy, omp_target_memcpy_async (
        to: usize, from: usize, size: usize, to_offset: usize, from_offset: usize, to_device: c_int, from_device: c_int
    ) -> c_int,
    |name, after| {
        let to = End { pointer: to, offset: to_offset, device: to_device };
        let from = End { pointer: from, offset: from_offset, device: from_device };
        // SAFETY: the caller's arguments.
        unsafe { carry_out(name, [to_device, from_device], after, || Transfer::bytes(to, from, size)) }
    }
}

now_and_later! {
    omp_target_memcpy_rect, omp_target_memcpy_rect_async (
        to: usize, from: usize, element: usize, rank: c_int, volume: *const usize,
        to_offsets: *const usize, from_offsets: *const usize,
        to_dimensions: *const usize, from_dimensions: *const usize,
        to_device: c_int, from_device: c_int
    ) -> c_int,
    |name, after| {
        // Two null pointers ask how many dimensions there may be.
        if to == 0 && from == 0 {
            return c_int::MAX;
        }
        let sides = [
            (End { pointer: to, offset: 0, device: to_device }, to_offsets, to_dimensions),
            (End { pointer: from, offset: 0, device: from_device }, from_offsets, from_dimensions),
        ];
        let arguments = RectangleArguments { element, rank, volume, sides };
        // SAFETY: the caller's arguments.
        unsafe { carry_out(name, [to_device, from_device], after, || arguments.check()) }
    }
}

now_and_later! {
    omp_target_memset, omp_target_memset_async (pointer: usize, value: c_int, size: usize, device: c_int) -> usize,
    |name, after| {
        let fill = || Transfer::fill(End { pointer, offset: 0, device }, value as u8, size);
        // SAFETY: the caller's arguments.
        if unsafe { carry_out(name, [device; 2], after, fill) } == SUCCESS { pointer } else { 0 }
    }
}
