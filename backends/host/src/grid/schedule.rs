//! Hands out the groups of one launch.
//!
//! Each thread starts on a share of its own, so that a repeated launch finds its data in that processor's cache, and then
//! helps with the others'. Portions shrink, so that the threads finish together.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};

use offload_hal::{Error, Result};
use offload_sys::ol_dimensions_t;
use smallvec::SmallVec;

/// Neighbouring groups along x.
pub struct Row {
    pub x: Range<u32>,
    pub y: u32,
    pub z: u32,
}

pub struct Schedule {
    groups: ol_dimensions_t,
    shares: SmallVec<[Share; 1]>,
    failure: OnceLock<Error>,
    /// The same, in a form that kernels can read.
    has_failed: AtomicBool,
}

/// Groups by their place in the grid, x first. It has a line of the cache to itself.
#[repr(align(64))]
struct Share {
    next: AtomicU64,
    end: u64,
}

impl Share {
    fn claim(&self) -> Option<Range<u64>> {
        let end = |start: u64| start + (self.end - start).div_ceil(4);
        let start = self.next.fetch_update(Relaxed, Relaxed, |start| (start < self.end).then(|| end(start)));
        start.ok().map(|start| start..end(start))
    }
}

impl Schedule {
    pub fn new(groups: ol_dimensions_t, processors: u32) -> Self {
        let count = u64::from(groups.x) * u64::from(groups.y) * u64::from(groups.z);
        let threads = count.min(processors.into());
        let start = |share: u64| share * (count / threads) + share.min(count % threads);
        let shares = (0..threads).map(|share| Share { next: start(share).into(), end: start(share + 1) });
        Self { groups, shares: shares.collect(), failure: OnceLock::new(), has_failed: false.into() }
    }

    /// How many can have work. If there are as many as groups, a portion is one group.
    pub fn threads(&self) -> usize {
        self.shares.len()
    }

    /// What falls to the thread with that number. It ends early if another's fails.
    pub fn rows(&self, thread: usize) -> impl Iterator<Item = Row> {
        let (before, from_own) = self.shares.split_at(thread % self.shares.len());
        let mut portions =
            from_own.iter().chain(before).flat_map(|share| std::iter::from_fn(|| share.claim()));
        let mut portion = 0..0;
        std::iter::from_fn(move || {
            if portion.is_empty() {
                portion = portions.next()?;
            }
            let (width, height) = (u64::from(self.groups.x), u64::from(self.groups.y));
            let (x, line) = (portion.start % width, portion.start / width);
            let end = width.min(x + portion.end - portion.start);
            portion.start += end - x;
            Some(Row { x: x as u32..end as u32, y: (line % height) as u32, z: (line / height) as u32 })
        })
        .take_while(|_| self.failure.get().is_none())
    }

    pub fn fail(&self, error: Error) {
        self.failure.get_or_init(|| error);
        self.has_failed.store(true, Release);
    }

    pub fn has_failed(&self) -> &AtomicBool {
        &self.has_failed
    }

    pub fn outcome(self) -> Result<()> {
        self.failure.into_inner().map_or(Ok(()), Err)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// More processors than a test's machine may have.
    #[test]
    fn every_group_goes_to_one_thread_however_many_turn_up() {
        for ([x, y, z], processors, threads) in
            [([7, 5, 3], 16, 16), ([1, 9, 2], 64, 3), ([1000, 1, 1], 7, 1)]
        {
            let schedule = Schedule::new(ol_dimensions_t { x, y, z }, processors);
            let mut threads: Vec<_> = (0..threads).map(|thread| schedule.rows(3 * thread)).collect();
            let mut seen = Vec::new();
            while !threads.is_empty() {
                threads.retain_mut(|rows| {
                    rows.next().map(|Row { x, y, z }| seen.extend(x.map(|x| [z, y, x]))).is_some()
                });
            }
            seen.sort_unstable();
            assert_eq!(seen, Vec::from_iter((0..x * y * z).map(|n| [n / (x * y), n / x % y, n % x])));
        }
    }
}
