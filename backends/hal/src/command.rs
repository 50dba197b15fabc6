//! Everything that a device can be asked to do.

use std::ffi::c_void;

use offload_sys::ol_dimensions_t;
use serde::{Deserialize, Serialize};

use crate::{Address, Device, Dimensions, Event, Kernel};

#[derive(Clone, Copy)]
pub enum Command<'a> {
    Copy {
        to: Location<'a>,
        from: Location<'a>,
        size: usize,
    },
    StridedCopy {
        to: Location<'a>,
        from: Location<'a>,
        shape: &'a Shape,
    },
    /// `size` is a multiple of the pattern's length, which is not zero.
    Fill {
        address: Address,
        pattern: &'a [u8],
        size: usize,
    },
    /// A hint, for memory that may or may not be able to move.
    Prefetch {
        address: Address,
        size: usize,
        to_host: bool,
    },
    Launch(&'a Launch<'a>),
    /// Holds back later work until an event of the same platform completes.
    Wait(&'a dyn Event),
    HostCall(HostCall),
}

#[derive(Clone, Copy)]
pub struct Location<'a> {
    pub address: Address,
    /// `None` for any memory in the host's address space.
    pub device: Option<&'a dyn Device>,
}

/// Rows of `width` bytes, stacked into planes.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Shape {
    pub width: usize,
    pub rows: usize,
    pub planes: usize,
    pub to: Pitch,
    pub from: Pitch,
}

/// The distances in bytes between the starts of neighbouring rows and planes.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Pitch {
    pub row: usize,
    pub plane: usize,
}

impl Shape {
    /// One row.
    pub fn range(size: usize) -> Self {
        let pitch = Pitch { row: size, plane: size };
        Self { width: size, rows: 1, planes: 1, to: pitch, from: pitch }
    }

    /// The same box, in which planes of one row have become rows, and a single plane is as long as its rows.
    pub fn flattened(self) -> Self {
        let pitch = |row: usize, rows: usize| Pitch { row, plane: row.saturating_mul(rows) };
        let plane =
            |rows, to, from| Self { rows, planes: 1, to: pitch(to, rows), from: pitch(from, rows), ..self };
        match self {
            Self { rows: 1, planes, to, from, .. } => plane(planes, to.plane, from.plane),
            Self { planes: 1, rows, to, from, .. } => plane(rows, to.row, from.row),
            _ => self,
        }
    }

    /// Copies the box on this thread. The two sides may overlap.
    ///
    /// # Safety
    /// Every row is valid on both sides, in the host's address space.
    pub unsafe fn copy_on_host(&self, to: usize, from: usize) {
        let pointer = std::ptr::with_exposed_provenance_mut::<u8>;
        // SAFETY: as promised.
        self.row_offsets().for_each(|(there, here)| unsafe {
            pointer(to + there).copy_from(pointer(from + here), self.width)
        });
    }

    pub fn is_empty(&self) -> bool {
        self.width == 0 || self.rows == 0 || self.planes == 0
    }

    /// The bytes from the first to the last that one side touches; `None` on overflow or if there are none.
    pub fn span(&self, pitch: Pitch) -> Option<usize> {
        let last_plane = self.planes.checked_sub(1)?.checked_mul(pitch.plane)?;
        let last_row = self.rows.checked_sub(1)?.checked_mul(pitch.row)?;
        last_plane.checked_add(last_row)?.checked_add(self.width)
    }

    /// The offsets of each row in the destination and in the source.
    pub fn row_offsets(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let Self { rows, planes, to, from, .. } = *self;
        (0..planes).flat_map(move |plane| {
            (0..rows).map(move |row| (plane * to.plane + row * to.row, plane * from.plane + row * from.row))
        })
    }
}

pub struct Launch<'a> {
    pub kernel: &'a dyn Kernel,
    pub geometry: Geometry,
    pub arguments: Arguments<'a>,
    pub cooperative: bool,
    /// Each argument is a machine word, whatever its parameter's width. A CPU kernel takes them as C parameters,
    /// rather than as one array of pointers.
    pub word_arguments: bool,
    /// A bit for each of those parameters that is a floating-point number.
    pub float_arguments: u64,
}

impl<'a> Launch<'a> {
    /// One thread and no arguments, as for constructors.
    pub fn single(kernel: &'a dyn Kernel) -> Self {
        Self::new(kernel, Geometry::SINGLE, Arguments::NONE)
    }

    #[inline]
    pub fn new(kernel: &'a dyn Kernel, geometry: Geometry, arguments: Arguments<'a>) -> Self {
        Self { kernel, geometry, arguments, cooperative: false, word_arguments: false, float_arguments: 0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Geometry {
    #[serde(with = "Dimensions")]
    pub groups: ol_dimensions_t,
    #[serde(with = "Dimensions")]
    pub group_size: ol_dimensions_t,
    pub shared_memory: usize,
}

impl Geometry {
    pub const SINGLE: Self = {
        let one = ol_dimensions_t { x: 1, y: 1, z: 1 };
        Self { groups: one, group_size: one, shared_memory: 0 }
    };
}

/// The values of a kernel's arguments, where the caller keeps them.
#[derive(Clone, Copy)]
pub struct Arguments<'a> {
    pointers: &'a [*mut c_void],
    sizes: &'a [usize],
}

impl<'a> Arguments<'a> {
    pub const NONE: Self = Self { pointers: &[], sizes: &[] };

    /// # Safety
    /// Each pointer is non-null and readable for the matching size, throughout `'a`.
    pub unsafe fn new(pointers: &'a [*mut c_void], sizes: &'a [usize]) -> Self {
        Self { pointers, sizes }
    }

    pub fn pointers(self) -> &'a [*mut c_void] {
        self.pointers
    }

    #[inline]
    pub fn values(self) -> impl ExactSizeIterator<Item = &'a [u8]> + Clone {
        self.pointers.iter().zip(self.sizes).map(|(&pointer, &size)| {
            // SAFETY: promised by the caller of `new`.
            unsafe { std::slice::from_raw_parts(pointer.cast::<u8>(), size) }
        })
    }
}

#[derive(Clone, Copy)]
pub struct HostCall {
    pub function: unsafe extern "C" fn(*mut c_void),
    /// The user's pointer, passed on untouched.
    pub data: usize,
}
