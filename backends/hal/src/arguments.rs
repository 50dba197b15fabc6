//! A copy of a kernel's arguments, for a launch that runs later or elsewhere.

use std::ffi::c_void;

use smallvec::SmallVec;

use crate::Arguments;

/// Aligned for the widest type that a kernel might read in place.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Line([u8; 64]);

pub struct OwnedArguments {
    values: SmallVec<[Line; 2]>,
    sizes: SmallVec<[usize; 12]>,
}

impl OwnedArguments {
    #[inline]
    pub fn new<'a>(arguments: impl Iterator<Item = &'a [u8]> + Clone) -> Self {
        let sizes: SmallVec<_> = arguments.clone().map(<[u8]>::len).collect();
        let end = offsets(&sizes).zip(&sizes).last().map_or(0, |(offset, size)| offset + size);
        let values = SmallVec::from_elem(Line([0; 64]), end.div_ceil(size_of::<Line>()));
        let mut owned = Self { values, sizes };
        for (place, value) in owned.pointers().into_iter().zip(arguments) {
            // SAFETY: `values` was sized to hold each argument at its offset.
            unsafe { place.cast::<u8>().copy_from_nonoverlapping(value.as_ptr(), value.len()) };
        }
        owned
    }

    #[inline]
    pub fn lend<T>(&mut self, borrower: impl FnOnce(Arguments<'_>) -> T) -> T {
        let pointers = self.pointers();
        // SAFETY: each pointer is that of its value, which stays where it is during the call.
        borrower(unsafe { Arguments::new(&pointers, &self.sizes) })
    }

    /// Valid until `self` moves.
    #[inline]
    fn pointers(&mut self) -> SmallVec<[*mut c_void; 12]> {
        let start = self.values.as_mut_ptr().cast::<c_void>();
        offsets(&self.sizes).map(|offset| start.wrapping_byte_add(offset)).collect()
    }
}

/// Lays the values out in order. A type's alignment divides its size, which is all that is known of it.
#[inline]
fn offsets(sizes: &[usize]) -> impl Iterator<Item = usize> {
    sizes.iter().scan(0_usize, |end, &size| {
        let offset = end.next_multiple_of(1 << (size | align_of::<Line>()).trailing_zeros());
        *end = offset + size;
        Some(offset)
    })
}
