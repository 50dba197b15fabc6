use std::ffi::c_void;

use offload_sys::*;

use crate::error::check;
use crate::{Address, Device, Queue, Result};

/// One end of a copy.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub address: Address,
    /// `None` for the host.
    pub device: Option<Device>,
}

impl Place {
    #[inline]
    pub fn host(address: usize) -> Self {
        Self { address, device: None }
    }

    #[inline]
    pub fn on(device: Device, address: Address) -> Self {
        Self { address, device: Some(device) }
    }

    #[inline]
    fn pointer(self) -> *mut c_void {
        std::ptr::with_exposed_provenance_mut(self.address)
    }

    #[inline]
    fn handle(self) -> ol_device_handle_t {
        self.device.map_or(ol_device_handle_t::NULL, |device| device.0)
    }
}

/// Rows of `width` bytes, stacked into planes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub width: usize,
    pub rows: usize,
    pub planes: usize,
    pub to: Pitch,
    pub from: Pitch,
}

/// The distances in bytes between the starts of neighbouring rows and planes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pitch {
    pub row: usize,
    pub plane: usize,
}

/// With no queue, returns when the copy is done.
///
/// # Safety
/// Memory that the library did not allocate is valid for the copy, and all of it stays so until the copy is done.
#[inline]
pub unsafe fn copy(queue: Option<&Queue>, to: Place, from: Place, size: usize) -> Result<()> {
    // SAFETY: as promised.
    unsafe {
        check(olMemcpy(Queue::handle(queue), to.pointer(), to.handle(), from.pointer(), from.handle(), size))
    }
}

/// One copy of a [batch](copy_batch).
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Piece(ol_copy_t);

impl Piece {
    #[inline]
    pub fn new(to: Address, from: Address, size: usize) -> Self {
        Self(ol_copy_t { dst_ptr: Place::host(to).pointer(), src_ptr: Place::host(from).pointer(), size })
    }
}

/// Copies the pieces in order, as far as the first that fails. `None` is the host.
///
/// # Safety
/// As for [`copy`], for each piece.
#[inline]
pub unsafe fn copy_batch(
    queue: Option<&Queue>,
    to: Option<Device>,
    from: Option<Device>,
    pieces: &[Piece],
) -> Result<()> {
    let [to, from] = [to, from].map(|device| Place { address: 0, device }.handle());
    // SAFETY: as promised, and a piece is an `ol_copy_t`.
    unsafe { check(olMemcpyBatch(Queue::handle(queue), to, from, pieces.len(), pieces.as_ptr().cast())) }
}

/// # Safety
/// As for [`copy`].
pub unsafe fn copy_strided(queue: Option<&Queue>, to: Place, from: Place, shape: &Shape) -> Result<()> {
    let shape = ol_strided_copy_t {
        size: size_of::<ol_strided_copy_t>(),
        width: shape.width,
        rows: shape.rows,
        planes: shape.planes,
        dst_row_pitch: shape.to.row,
        dst_plane_pitch: shape.to.plane,
        src_row_pitch: shape.from.row,
        src_plane_pitch: shape.from.plane,
    };
    let queue = Queue::handle(queue);
    // SAFETY: as promised.
    unsafe { check(olMemcpyStrided(queue, to.pointer(), to.handle(), from.pointer(), from.handle(), &shape)) }
}
