//! The addresses of guarded memory.
//!
//! They lie where neither end has anything else, and each of a client's servers has its own, so another device's pointer
//! faults. They are handed out in order, so a freed one stays bad for a long time.

use std::ops::Range;
use std::ptr::with_exposed_provenance_mut;

use offload_hal::Address;
use rustix::io::Errno;
use rustix::param::page_size;

use crate::pages;

/// Servers take turns at this many arenas, which follow one that is left to executables.
const ARENAS: usize = 15;
const ARENA_SIZE: usize = 1 << 40;
/// On each side of a plot, unless the plot is larger.
const GAP: usize = 1 << 20;
/// From Linux 6.13 on, it makes pages fault without splitting their mapping.
const MADV_GUARD_INSTALL: libc::c_int = 102;

pub struct Arena {
    addresses: Range<Address>,
    /// In the lower half, where each plot is a mapping of its own between unmapped gaps.
    next_apart: Address,
    /// In the upper half, which is one growing mapping, for when the kernel allows no more.
    next_crowded: Address,
    mappings_left: usize,
}

/// The pages of one allocation.
pub struct Plot {
    pub pages: Range<Address>,
    pub is_apart: bool,
}

impl Arena {
    pub fn new(number: u32) -> Self {
        let start = (number as usize % ARENAS + 1) * ARENA_SIZE;
        let limit = std::fs::read_to_string("/proc/sys/vm/max_map_count").ok();
        let limit = limit.and_then(|text| text.trim().parse().ok()).unwrap_or(65_530_usize);
        Self {
            addresses: start..start + ARENA_SIZE,
            next_apart: start,
            next_crowded: start + ARENA_SIZE / 2,
            // The rest is for libraries, threads and `malloc`.
            mappings_left: limit / 4 * 3,
        }
    }

    pub fn contains(&self, address: Address) -> bool {
        self.addresses.contains(&address)
    }

    /// Both arguments are whole pages.
    pub fn take(&mut self, size: usize, alignment: usize) -> Option<Plot> {
        match self.mappings_left.checked_sub(mappings_for(size)) {
            _ if size > ARENA_SIZE / 8 => None,
            Some(left) => self.take_apart(size, alignment).inspect(|_| self.mappings_left = left),
            None => self.take_crowded(size, alignment),
        }
    }

    fn take_apart(&mut self, size: usize, alignment: usize) -> Option<Plot> {
        let (gap, mut has_wrapped) = (size.max(GAP), false);
        loop {
            let start = (self.next_apart + gap).next_multiple_of(alignment);
            self.next_apart = start + size + gap;
            if self.next_apart > self.addresses.start + ARENA_SIZE / 2 {
                self.next_apart = self.addresses.start;
                (!std::mem::replace(&mut has_wrapped, true)).then_some(())?;
                continue;
            }
            // The second time round, the gaps may be in use.
            match pages::map(start - gap..self.next_apart, None) {
                Ok(()) => {}
                Err(Errno::EXIST) => continue,
                // Too much to promise at once, so it does without that look.
                Err(_) => {
                    return pages::map(start..start + size, None).ok().map(|()| Plot::apart(start, size));
                }
            }
            // SAFETY: they were just mapped.
            unsafe {
                pages::unmap(start - gap..start);
                pages::unmap(start + size..self.next_apart);
            }
            return Some(Plot::apart(start, size));
        }
    }

    fn take_crowded(&mut self, size: usize, alignment: usize) -> Option<Plot> {
        let start = self.next_crowded.next_multiple_of(alignment);
        let (end, next) = (start + size, start + size + page_size());
        pages::map(self.next_crowded..Some(next).filter(|&next| self.contains(next))?, None).ok()?;
        self.next_crowded = next;
        // A page that cannot be made to fault joins the plot's margin.
        let end = if advise(end..next, MADV_GUARD_INSTALL) { end } else { next };
        Some(Plot { pages: start..end, is_apart: false })
    }

    /// # Safety
    /// The server is done with the plot.
    pub unsafe fn give_back(&mut self, Plot { pages, is_apart }: Plot) {
        if is_apart {
            self.mappings_left += mappings_for(pages.len());
            // SAFETY: as promised.
            unsafe { pages::unmap(pages) };
        } else if !advise(pages.clone(), MADV_GUARD_INSTALL) {
            advise(pages, libc::MADV_DONTNEED);
        }
    }
}

impl Plot {
    fn apart(start: Address, size: usize) -> Self {
        Self { pages: start..start + size, is_apart: true }
    }
}

/// Watching the first and the last page makes each a mapping.
fn mappings_for(size: usize) -> usize {
    (size / page_size()).min(3)
}

fn advise(pages: Range<Address>, advice: libc::c_int) -> bool {
    // SAFETY: the pages are the arena's, and hold nothing that is wanted.
    unsafe { libc::madvise(with_exposed_provenance_mut(pages.start), pages.len(), advice) == 0 }
}
