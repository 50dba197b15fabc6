//! Copies. With host memory that is not pinned, the driver may hold the caller until the stream gets there.

use std::ffi::c_void;
use std::ptr::{null_mut, with_exposed_provenance_mut};

use cudarc::driver::sys::CUmemorytype::{self, CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_HOST};
use cudarc::driver::sys::{CUDA_MEMCPY2D, CUDA_MEMCPY3D, CUDA_MEMCPY3D_PEER};
use offload_hal::{Address, Error, HostCall, Location, Pitch, Result, Shape};

use crate::device::CudaDevice;
use crate::driver::RawContext;
use crate::stream::Stream;
use crate::{failure, pinning};

/// One side of a copy.
#[derive(Clone, Copy)]
struct End {
    address: Address,
    /// `None` for the host.
    context: Option<RawContext>,
}

impl End {
    fn at(self, offset: usize) -> Self {
        Self { address: self.address + offset, ..self }
    }

    fn kind(self) -> CUmemorytype {
        if self.context.is_some() { CU_MEMORYTYPE_DEVICE } else { CU_MEMORYTYPE_HOST }
    }

    fn pointer(self) -> *mut c_void {
        with_exposed_provenance_mut(self.address)
    }
}

/// The driver's three descriptors differ only in the fields that they add to these.
macro_rules! descriptor {
    ($type:ident, $to:expr, $from:expr, $shape:expr $(, $field:ident: $value:expr)*) => {
        $type {
            srcXInBytes: 0, srcY: 0, srcArray: null_mut(), srcPitch: $shape.from.row,
            srcMemoryType: $from.kind(), srcHost: $from.pointer(), srcDevice: $from.address as u64,
            dstXInBytes: 0, dstY: 0, dstArray: null_mut(), dstPitch: $shape.to.row,
            dstMemoryType: $to.kind(), dstHost: $to.pointer(), dstDevice: $to.address as u64,
            WidthInBytes: $shape.width, Height: $shape.rows,
            $($field: $value),*
        }
    };
    (with planes $type:ident, $to:expr, $from:expr, $shape:expr $(, $field:ident: $value:expr)*) => {
        descriptor!(
            $type, $to, $from, $shape, Depth: $shape.planes,
            srcZ: 0, srcLOD: 0, srcHeight: $shape.from.plane / $shape.from.row,
            dstZ: 0, dstLOD: 0, dstHeight: $shape.to.plane / $shape.to.row
            $(, $field: $value)*
        )
    };
}

/// Every method needs both sides to be valid until the stream has run the copy.
#[allow(clippy::missing_safety_doc, reason = "stated once, above")]
impl Stream<'_> {
    #[inline]
    pub unsafe fn copy(self, to: Location<'_>, from: Location<'_>, size: usize) -> Result<()> {
        let (to, from) = self.ends(to, from, size)?;
        // SAFETY: as promised.
        unsafe { self.copy_range(to, from, size) }
    }

    pub unsafe fn copy_strided(self, to: Location<'_>, from: Location<'_>, shape: &Shape) -> Result<()> {
        let (to, from) = self.ends(to, from, shape.span(shape.from).unwrap_or(0))?;
        // SAFETY: as promised.
        unsafe {
            if to.context.is_none() && from.context.is_none() {
                return self.copy_on_host(to.address, from.address, *shape);
            }
            self.copy_box(to, from, shape.flattened())
        }
    }

    #[inline(always)]
    fn ends(self, to: Location<'_>, from: Location<'_>, span: usize) -> Result<(End, End)> {
        if from.device.is_none() && to.device.is_some() {
            self.await_host_writes(from.address, span)?;
        }
        Ok((self.end(to)?, self.end(from)?))
    }

    #[inline(always)]
    fn end(self, Location { address, device }: Location<'_>) -> Result<End> {
        let Some(device) = device else { return Ok(End { address, context: None }) };
        let context = CudaDevice::of(device).context()?;
        if context.raw != self.context.raw {
            self.context.befriend(context)?;
        }
        Ok(End { address, context: Some(context.raw) })
    }

    #[inline(always)]
    unsafe fn copy_range(self, to: End, from: End, size: usize) -> Result<()> {
        let (there, here) = (to.address, from.address);
        // SAFETY: as promised.
        unsafe {
            match (to.context, from.context) {
                (Some(_), None) => pinning::each_piece(here, size, |offset, size| {
                    self.copying(|driver, stream| {
                        driver.cuMemcpyHtoDAsync_v2(there + offset, here + offset, size, stream)
                    })
                }),
                (None, Some(_)) => pinning::each_piece(there, size, |offset, size| {
                    self.copying(|driver, stream| {
                        driver.cuMemcpyDtoHAsync_v2(there + offset, here + offset, size, stream)
                    })
                }),
                (Some(to), Some(from)) if to == from => {
                    self.copying(|driver, stream| driver.cuMemcpyDtoDAsync_v2(there, here, size, stream))
                }
                (Some(to), Some(from)) => self
                    .copying(|driver, stream| driver.cuMemcpyPeerAsync(there, to, here, from, size, stream)),
                (None, None) => self.copy_on_host(there, here, Shape::range(size)),
            }
        }
    }

    /// Takes the box apart as far as the driver needs: it wants rows that do not overlap, and planes of whole rows.
    unsafe fn copy_box(self, to: End, from: End, shape: Shape) -> Result<()> {
        let Shape { width, rows, planes, .. } = shape;
        let both = |holds: &dyn Fn(Pitch) -> bool| holds(shape.to) && holds(shape.from);
        let has_rows = rows > 1 && both(&|pitch| (width..=self.context.limits.pitch).contains(&pitch.row));
        let has_planes =
            has_rows && both(&|pitch| pitch.plane % pitch.row == 0 && pitch.plane / pitch.row >= rows);
        let peers = to.context.zip(from.context).filter(|(to, from)| to != from);
        let raw = |context: RawContext| with_exposed_provenance_mut(context.0);
        // SAFETY: as promised; each part lies within the box.
        unsafe {
            let row_by_row = || {
                shape
                    .row_offsets()
                    .try_for_each(|(there, here)| self.copy_range(to.at(there), from.at(here), width))
            };
            let at_once = match peers {
                _ if !has_rows => return row_by_row(),
                _ if planes > 1 && !has_planes => (0..planes).try_for_each(|plane| {
                    let (to, from) = (to.at(plane * shape.to.plane), from.at(plane * shape.from.plane));
                    self.copy_box(to, from, Shape { planes: 1, ..shape }.flattened())
                }),
                Some((there, here)) => {
                    let copy = descriptor!(with planes CUDA_MEMCPY3D_PEER, to, from, shape, dstContext: raw(there), srcContext: raw(here));
                    self.call(|driver, stream| driver.cuMemcpy3DPeerAsync(&copy, stream))
                }
                None if planes > 1 => {
                    let copy = descriptor!(with planes CUDA_MEMCPY3D, to, from, shape, reserved0: null_mut(), reserved1: null_mut());
                    self.call(|driver, stream| driver.cuMemcpy3DAsync_v2(&copy, stream))
                }
                None => {
                    let copy = descriptor!(CUDA_MEMCPY2D, to, from, shape);
                    self.call(|driver, stream| driver.cuMemcpy2DAsync_v2(&copy, stream))
                }
            };
            match at_once {
                // It may refuse a pitch that it did not choose, and does refuse a box that is partly pinned.
                Err(Error::Vendor { code: failure::INVALID_VALUE, .. }) => row_by_row(),
                outcome => outcome,
            }
        }
    }

    /// The driver would make such a copy at once, so a host function keeps its place in the stream.
    #[cold]
    unsafe fn copy_on_host(self, to: usize, from: usize, shape: Shape) -> Result<()> {
        type Job = (usize, usize, Shape);
        /// # Safety
        /// `job` is a leaked `Box<Job>`, which this frees. Its rows are valid on both sides.
        unsafe extern "C" fn run(job: *mut c_void) {
            // SAFETY: the box made below, which is run once, and whose ranges the submitter vouched for.
            unsafe {
                let (to, from, shape) = *Box::from_raw(job.cast::<Job>());
                shape.copy_on_host(to, from);
            }
        }
        let job = Box::<Job>::into_raw(Box::new((to, from, shape)));
        // SAFETY: the job is either run or, if it was never queued, dropped here.
        unsafe {
            self.call_host(HostCall { function: run, data: job.expose_provenance() })
                .inspect_err(|_| drop(Box::from_raw(job)))
        }
    }
}
