//! The routines that copy and fill memory.

use std::ffi::{c_int, c_void};

use offload::{Place, Queue};
use offload_support::{Axis, Rectangle};

use super::{FAILURE, SUCCESS, device, or_report};
use crate::device::Started;
use crate::error::{Error, Result};

/// One side of a copy, as the program gave it.
#[derive(Clone, Copy)]
struct End {
    pointer: usize,
    offset: usize,
    device: c_int,
}

impl End {
    /// Checks that `size` bytes are there.
    fn place(self, side: &str, size: usize) -> Result<Place> {
        if self.pointer == 0 {
            return Err(Error::routine(format_args!("the {side} is null")));
        }
        let address = self.pointer.checked_add(self.offset);
        let address =
            address.ok_or_else(|| Error::routine(format_args!("the {side} lies past the end of memory")))?;
        let Some(device) = device(self.device)? else { return Ok(Place::host(address)) };
        check_extent(device, side, self.pointer, self.offset, size)?;
        Ok(Place::on(device.handle, address))
    }
}

/// liboffload bounds a range by the allocation in which it starts, and a large offset could start in another.
pub(super) fn check_extent(
    device: &Started,
    what: &str,
    pointer: usize,
    offset: usize,
    size: usize,
) -> Result<()> {
    match device.heap.size_of(pointer) {
        Some(length) if offset.saturating_add(size) > length => Err(Error::routine(format_args!(
            "the {what}, {size} bytes at offset {offset}, runs past the end of the allocation at {pointer:#x} on \
             device {}, which has {length} bytes",
            device.number
        ))),
        _ => Ok(()),
    }
}

/// A copy or fill whose arguments have been checked.
enum Transfer {
    Nothing,
    Bytes { to: Place, from: Place, size: usize },
    Rectangle { to: Place, from: Place, rectangle: Rectangle },
    Fill { device: Option<&'static Started>, address: usize, byte: u8, size: usize },
}

impl Transfer {
    fn bytes(to: End, from: End, size: usize) -> Result<Self> {
        if size == 0 {
            return device(to.device).and(device(from.device)).map(|_| Self::Nothing);
        }
        Ok(Self::Bytes { to: to.place("destination", size)?, from: from.place("source", size)?, size })
    }

    fn fill(to: End, byte: u8, size: usize) -> Result<Self> {
        let device = device(to.device)?;
        if size == 0 {
            return Ok(Self::Nothing);
        }
        Ok(Self::Fill { device, address: to.place("range", size)?.address, byte, size })
    }

    /// # Safety
    /// Host memory that it names is valid.
    unsafe fn run(&self) -> Result<()> {
        // SAFETY: as promised.
        unsafe {
            match *self {
                Self::Nothing => {}
                Self::Bytes { to, from, size } => offload::copy(None, to, from, size)?,
                Self::Rectangle { to, from, ref rectangle } => rectangle.copy(to, from)?,
                Self::Fill { device: None, address, byte, size } => {
                    std::ptr::with_exposed_provenance_mut::<u8>(address).write_bytes(byte, size);
                }
                Self::Fill { device: Some(device), address, byte, size } => {
                    let queue = Queue::new(device.environment.context(), device.handle)?;
                    queue.fill(address, &[byte], size)?;
                    queue.synchronize()?;
                }
            }
        }
        Ok(())
    }
}

/// The arguments of `omp_target_memcpy_rect`. Each array has `rank` elements, outermost first.
struct RectangleArguments {
    element: usize,
    rank: c_int,
    volume: *const usize,
    /// For the destination and the source: the end, its offsets and its dimensions.
    sides: [(End, *const usize, *const usize); 2],
}

impl RectangleArguments {
    /// # Safety
    /// The arrays are null or as long as the rank.
    unsafe fn check(&self) -> Result<Transfer> {
        let rank = usize::try_from(self.rank).ok().filter(|&rank| rank > 0 && self.element > 0);
        let rank = rank.ok_or_else(|| {
            Error::routine(format_args!(
                "{} dimensions of {}-byte elements make no rectangle",
                self.rank, self.element
            ))
        })?;
        let array = |pointer: *const usize| {
            // SAFETY: as promised.
            let array = (!pointer.is_null()).then(|| unsafe { std::slice::from_raw_parts(pointer, rank) });
            array.ok_or_else(|| Error::routine("an array of lengths, offsets or dimensions is null"))
        };
        let volume = array(self.volume)?;
        if volume.contains(&0) {
            return Transfer::bytes(self.sides[0].0, self.sides[1].0, 0);
        }
        let side = |name, (end, offsets, dimensions)| {
            self.lay_out(name, end, volume, array(offsets)?, array(dimensions)?)
        };
        let ((to, to_strides), (from, from_strides)) =
            (side("destination", self.sides[0])?, side("source", self.sides[1])?);
        let strides = to_strides.into_iter().zip(from_strides);
        let axes = volume.iter().rev().zip(strides).map(|(&count, (to, from))| Axis { count, to, from });
        let rectangle = Rectangle::new(self.element, axes).ok_or_else(too_large)?;
        let (to_size, from_size) = rectangle.extents();
        Ok(Transfer::Rectangle {
            to: to.place("destination", to_size)?,
            from: from.place("source", from_size)?,
            rectangle,
        })
    }

    /// Where the rectangle starts on one side, and that side's strides, innermost first.
    fn lay_out(
        &self,
        side: &str,
        mut end: End,
        volume: &[usize],
        offsets: &[usize],
        dimensions: &[usize],
    ) -> Result<(End, Vec<usize>)> {
        let (mut strides, mut stride) = (Vec::new(), self.element);
        for axis in (0..volume.len()).rev() {
            let (count, offset, length) = (volume[axis], offsets[axis], dimensions[axis]);
            if offset.saturating_add(count) > length {
                return Err(Error::routine(format_args!(
                    "{count} elements at offset {offset} run past the end of the {side}'s dimension {axis}, which has {length}"
                )));
            }
            strides.push(stride);
            let next = stride.checked_mul(length).ok_or_else(too_large)?;
            end.offset += offset * stride;
            stride = next;
        }
        Ok((end, strides))
    }
}

fn too_large() -> Box<Error> {
    Error::routine("the rectangle runs past the end of the address space")
}

/// The device to name in a message: the one that is not the host, if there is just one.
fn busier(to: c_int, from: c_int) -> c_int {
    if matches!(crate::devices::numbered(to.into()), Ok(None)) { from } else { to }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn omp_target_memcpy(
    to: usize,
    from: usize,
    size: usize,
    to_offset: usize,
    from_offset: usize,
    to_device: c_int,
    from_device: c_int,
) -> c_int {
    let to = End { pointer: to, offset: to_offset, device: to_device };
    let from = End { pointer: from, offset: from_offset, device: from_device };
    or_report("omp_target_memcpy", busier(to_device, from_device), FAILURE, || {
        // SAFETY: the caller's memory.
        unsafe { Transfer::bytes(to, from, size)?.run() }.map(|()| SUCCESS)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn omp_target_memcpy_rect(
    to: usize,
    from: usize,
    element: usize,
    rank: c_int,
    volume: *const usize,
    to_offsets: *const usize,
    from_offsets: *const usize,
    to_dimensions: *const usize,
    from_dimensions: *const usize,
    to_device: c_int,
    from_device: c_int,
) -> c_int {
    // Two null pointers ask how many dimensions there may be.
    if to == 0 && from == 0 {
        return c_int::MAX;
    }
    let sides = [
        (End { pointer: to, offset: 0, device: to_device }, to_offsets, to_dimensions),
        (End { pointer: from, offset: 0, device: from_device }, from_offsets, from_dimensions),
    ];
    or_report("omp_target_memcpy_rect", busier(to_device, from_device), FAILURE, || {
        // SAFETY: the caller's arrays and memory.
        unsafe { RectangleArguments { element, rank, volume, sides }.check()?.run() }.map(|()| SUCCESS)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn omp_target_memset(
    pointer: *mut c_void,
    value: c_int,
    size: usize,
    device: c_int,
) -> *mut c_void {
    let to = End { pointer: pointer.expose_provenance(), offset: 0, device };
    or_report("omp_target_memset", device, std::ptr::null_mut(), || {
        // SAFETY: the caller's memory.
        unsafe { Transfer::fill(to, value as u8, size)?.run() }.map(|()| pointer)
    })
}
