//! The values and records that libgomp and a plugin exchange.

use std::ffi::{c_int, c_uint};

use offload::Address;

pub const NVPTX: c_int = 5;

/// The device runs the host's functions.
pub const CAN_RUN_HOST_CODE: c_uint = 2;
pub const CAN_OPENMP: c_uint = 4;
pub const CAN_OPENACC: c_uint = 8;

/// The one clause of `omp requires` that separate memory meets.
pub const REQUIRES_UNIFIED_ADDRESS: c_uint = 0x10;

/// Where a function or a variable of an image is.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Entry {
    pub start: Address,
    pub end: Address,
}

impl Entry {
    pub fn new(start: Address, size: usize) -> Self {
        Self { start, end: start + size }
    }
}

/// What a program registers with an image.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct ImageVersion(c_uint);

impl ImageVersion {
    pub const fn new(libgomp: u16, format: u16) -> Self {
        Self((libgomp as c_uint) << 16 | format as c_uint)
    }

    /// The interface of the compiler's own libgomp, which may be older than the one that runs.
    pub fn libgomp(self) -> u16 {
        (self.0 >> 16) as u16
    }

    pub fn format(self) -> u16 {
        self.0 as u16
    }
}

/// The `num_teams` and `thread_limit` of an OpenMP region; 0 where it leaves the choice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bounds {
    pub teams: u32,
    pub threads: u32,
}

impl Bounds {
    /// # Safety
    /// `words` is null, or libgomp's list of a region's arguments, which ends with a zero.
    pub unsafe fn read(mut words: *const isize) -> Self {
        const DEVICE_TYPE: isize = 0x7f;
        const VALUE_FOLLOWS: isize = 0x80;
        let mut bounds = Self::default();
        if words.is_null() {
            return bounds;
        }
        // SAFETY: as promised; nothing is read past the end of the list.
        let mut next = || unsafe {
            words = words.add(1);
            *words.sub(1)
        };
        loop {
            let word = next();
            if word == 0 {
                return bounds;
            }
            let value = if word & VALUE_FOLLOWS != 0 { next() } else { word >> 16 };
            let value = value.clamp(0, i32::MAX as isize) as u32;
            match (word & DEVICE_TYPE, word >> 8 & 0xff) {
                (0, 1) => bounds.teams = value,
                (0, 2) => bounds.threads = value,
                _ => {}
            }
        }
    }
}

/// What an OpenACC region's one parameter points to: a device address for each of its variables.
pub enum Arguments {
    OnHost(Vec<Address>),
    OnDevice(Address),
}

/// Gangs, workers and vector length; 0 where the program leaves the choice.
pub type Dimensions = [u32; 3];

#[cfg(test)]
mod tests {
    use super::*;

    fn read(words: &[isize]) -> (u32, u32) {
        // SAFETY: each list below ends with a zero.
        let Bounds { teams, threads } = unsafe { Bounds::read(words.as_ptr()) };
        (teams, threads)
    }

    #[test]
    fn bounds_come_in_the_word_or_after_it() {
        assert_eq!(read(&[0x4_0100, 0x2_0200, 0]), (4, 2));
        assert_eq!(read(&[0x180, 0, 0x280, 70_000, 0]), (0, 70_000));
    }

    #[test]
    fn unknown_bounds_and_those_of_one_device_type_are_left_open() {
        assert_eq!(read(&[-1 << 16 | 0x100, 0x2_0208, 0x7_0300, 0]), (0, 0));
    }
}
