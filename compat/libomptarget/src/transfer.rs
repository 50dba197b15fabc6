//! The copies and fills that routines ask for: checked first, and then run now or in a task.

use std::ffi::c_int;

use offload::{Place, Queue};
use offload_support::{Axis, Rectangle};

use crate::check::Ledger;
use crate::device::Started;
use crate::error::{Error, Result};
use crate::ompt::{DataOperation, Endpoint, Session};
use crate::{devices, record};

/// One side of a copy, as the program gave it.
#[derive(Clone, Copy)]
pub struct End {
    pub pointer: usize,
    pub offset: usize,
    pub device: c_int,
}

/// One side of a copy, checked.
#[derive(Clone, Copy)]
pub struct Side {
    address: usize,
    /// `None` for the host.
    device: Option<&'static Started>,
}

impl End {
    /// Checks that `size` bytes are there.
    fn place(self, side: &str, size: usize) -> Result<Side> {
        let device = devices::ready(self.device)?;
        if self.pointer == 0 {
            return Err(Error::routine(format_args!("the {side} is null")));
        }
        if let Some(ledger) = device.and_then(|device| device.ledger.as_ref()) {
            ledger.bound(side, self.pointer, self.offset, size);
        }
        device.map_or(Ok(()), |device| check_extent(device, side, self.pointer, self.offset, size))?;
        let address = self.pointer.checked_add(self.offset);
        let address =
            address.ok_or_else(|| Error::routine(format_args!("the {side} lies past the end of memory")))?;
        Ok(Side { address, device })
    }
}

impl Side {
    fn place(self) -> Place {
        Place { address: self.address, device: self.device.map(|device| device.handle) }
    }

    fn ledger(self) -> Option<&'static Ledger> {
        self.device?.ledger.as_deref()
    }

    /// Its address, if that is the host's.
    fn on_host(self, offset: usize) -> Option<usize> {
        self.device.is_none().then_some(self.address + offset)
    }
}

/// liboffload bounds a range by the allocation in which it starts, and a large offset could start in another.
pub fn check_extent(device: &Started, what: &str, pointer: usize, offset: usize, size: usize) -> Result<()> {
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
pub enum Transfer {
    Nothing,
    Bytes { to: Side, from: Side, size: usize },
    Rectangle { to: Side, from: Side, rectangle: Rectangle },
    Fill { to: Side, byte: u8, size: usize },
}

impl Transfer {
    pub fn bytes(to: End, from: End, size: usize) -> Result<Self> {
        if size == 0 {
            return devices::ready(to.device).and(devices::ready(from.device)).map(|_| Self::Nothing);
        }
        Ok(Self::Bytes { to: to.place("destination", size)?, from: from.place("source", size)?, size })
    }

    pub fn fill(to: End, byte: u8, size: usize) -> Result<Self> {
        if size == 0 {
            return devices::ready(to.device).map(|_| Self::Nothing);
        }
        Ok(Self::Fill { to: to.place("range", size)?, byte, size })
    }

    fn written_device(&self) -> Option<&'static Started> {
        match self {
            Self::Nothing => None,
            Self::Bytes { to, .. } | Self::Rectangle { to, .. } | Self::Fill { to, .. } => to.device,
        }
    }

    /// # Safety
    /// Host memory that it names is valid.
    pub unsafe fn run(&self) -> Result<()> {
        let _turn = self.written_device().and_then(record::turn);
        // SAFETY: as promised.
        unsafe {
            match *self {
                Self::Nothing => {}
                Self::Bytes { to, from, size } => {
                    observed(to, from, size, || offload::copy(None, to.place(), from.place(), size))?;
                    tell_checker(to, from, size, [(0, 0)].into_iter());
                }
                Self::Rectangle { to, from, ref rectangle } => {
                    observed(to, from, rectangle.bytes(), || rectangle.copy(to.place(), from.place()))?;
                    tell_checker(to, from, rectangle.width(), rectangle.runs());
                }
                Self::Fill { to: Side { address, device: None }, byte, size } => {
                    std::ptr::with_exposed_provenance_mut::<u8>(address).write_bytes(byte, size);
                }
                Self::Fill { to: Side { address, device: Some(device) }, byte, size } => {
                    let queue = Queue::new(device.environment.context(), device.handle)?;
                    queue.fill(address, &[byte], size)?;
                    queue.synchronize()?;
                    device.ledger.iter().for_each(|ledger| ledger.written(address, size, None));
                }
            }
        }
        Ok(())
    }
}

/// Of a copy that is done: runs of `size` bytes, by their offsets on each side.
#[inline]
fn tell_checker(to: Side, from: Side, size: usize, runs: impl Iterator<Item = (usize, usize)>) {
    if to.ledger().or(from.ledger()).is_some() {
        for (there, here) in runs {
            to.ledger().inspect(|ledger| ledger.written(to.address + there, size, from.on_host(here)));
            from.ledger().inspect(|ledger| ledger.read(from.address + here, size, to.on_host(there)));
        }
    }
}

/// OMPT has no kind for a copy between devices, and LLVM calls it one from a device.
fn observed(
    to: Side,
    from: Side,
    bytes: usize,
    copy: impl FnOnce() -> offload::Result<()>,
) -> offload::Result<()> {
    let Some(device) = from.device.or(to.device) else { return devices::offload().and_then(|_| copy()) };
    let _keeps_the_other_announced = from.device.and(to.device).and_then(Session::for_routine);
    let kind = if from.device.is_some() { DataOperation::FromDevice } else { DataOperation::ToDevice };
    let ends = || (Endpoint::on(from.device, from.address), Endpoint::on(to.device, to.address));
    Session::around(device, kind, ends, bytes, || device.environment.with_pins_kept(copy))
}

/// The arguments of `omp_target_memcpy_rect`. Each array has `rank` elements, outermost first.
pub struct RectangleArguments {
    pub element: usize,
    pub rank: c_int,
    pub volume: *const usize,
    /// For the destination and the source: the end, its offsets and its dimensions.
    pub sides: [(End, *const usize, *const usize); 2],
}

impl RectangleArguments {
    /// # Safety
    /// The arrays are null or as long as the rank.
    pub unsafe fn check(&self) -> Result<Transfer> {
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
