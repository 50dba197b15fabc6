//! Copies that are too large for the caches. One core cannot fill the memory bus, so the [`crew`] takes part.

use std::sync::atomic::{AtomicUsize, Ordering};

use offload_hal::Address;

use crate::arch::{self, PAGE};
use crate::memory::pointer;
use crate::{crew, machine};

const SHARE: usize = 1 << 20;
/// That many fill the bus.
const MOST_THREADS: u32 = 4;

/// # Safety
/// Both ranges are valid, and `size` is at least [`offload_hal::BULK_COPY`]. They may overlap.
#[inline(never)]
pub unsafe fn copy(to: Address, from: Address, size: usize) {
    let ends = |offset| (pointer(to + offset).cast::<u8>(), pointer(from + offset).cast::<u8>().cast_const());
    let plainly = |offset, size| {
        let (to, from) = ends(offset);
        // SAFETY: it is given only parts of the ranges.
        unsafe { to.copy_from(from, size) }
    };
    if to.abs_diff(from) < size {
        return plainly(0, size);
    }
    // A wrong range is mostly wrong at an end, where the fault should be the caller's own. Guards watch only the ends, too.
    let (first, last) = ((to + PAGE).next_multiple_of(PAGE) - to, (to + size - PAGE) / PAGE * PAGE - to);
    plainly(0, first);
    plainly(last, size - last);

    let next = AtomicUsize::new(first);
    let shares = || std::iter::repeat_with(|| next.fetch_add(SHARE, Ordering::Relaxed));
    crew::with_help(machine::processor_count().min(MOST_THREADS) as usize - 1, &|_| {
        for offset in shares().take_while(|&offset| offset < last) {
            let (to, from) = ends(offset);
            // SAFETY: whole pages of the destination, which no other thread is given.
            unsafe { arch::copy_past_caches(to, from, SHARE.min(last - offset)) }
        }
    });
}

#[cfg(test)]
mod tests {
    use offload_hal::BULK_COPY;

    use super::*;

    #[test]
    fn it_moves_what_memmove_would() {
        const APART: usize = BULK_COPY + SHARE;
        let words: Vec<u32> = (0..APART as u32 / 2).map(|it| it.wrapping_mul(0x9e37_79b9)).collect();
        // SAFETY: any bytes are valid as bytes.
        let before = unsafe { words.align_to::<u8>() }.1;
        for (to, from, size) in [(APART, 0, BULK_COPY), (3, APART + 9, BULK_COPY + 4097), (70, 1, BULK_COPY)]
        {
            let (mut copied, mut expected) = (before.to_vec(), before.to_vec());
            expected.copy_within(from..from + size, to);
            let start = copied.as_mut_ptr().expose_provenance();
            // SAFETY: both ranges lie in the vector.
            unsafe { copy(start + to, start + from, size) };
            assert!(copied == expected, "{size} bytes from {from} to {to}");
        }
    }
}
