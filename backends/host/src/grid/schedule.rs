//! Hands out the groups of one launch, in portions that shrink so that the threads finish together.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use offload_hal::{Error, Result};
use offload_sys::ol_dimensions_t;

/// Neighbouring groups along x.
pub struct Row {
    pub x: Range<u32>,
    pub y: u32,
    pub z: u32,
}

pub struct Schedule {
    groups: ol_dimensions_t,
    count: u64,
    threads: u64,
    next: AtomicU64,
    failure: OnceLock<Error>,
}

impl Schedule {
    pub fn new(groups: ol_dimensions_t, processors: u32) -> Self {
        let count = u64::from(groups.x) * u64::from(groups.y) * u64::from(groups.z);
        Self {
            groups,
            count,
            threads: count.min(processors.into()),
            next: 0.into(),
            failure: OnceLock::new(),
        }
    }

    /// How many can have work. If there are as many as groups, a portion is one group.
    pub fn threads(&self) -> usize {
        self.threads as usize
    }

    /// The calling thread's share. It ends early if another's fails.
    pub fn rows(&self) -> impl Iterator<Item = Row> {
        let mut portion = 0..0;
        std::iter::from_fn(move || {
            if portion.is_empty() {
                portion = self.claim()?;
            }
            let (width, height) = (u64::from(self.groups.x), u64::from(self.groups.y));
            let (x, line) = (portion.start % width, portion.start / width);
            let end = width.min(x + portion.end - portion.start);
            portion.start += end - x;
            Some(Row { x: x as u32..end as u32, y: (line % height) as u32, z: (line / height) as u32 })
        })
        .take_while(|_| self.failure.get().is_none())
    }

    fn claim(&self) -> Option<Range<u64>> {
        let end = |start: u64| start + (self.count - start).div_ceil(4 * self.threads);
        let start =
            self.next.fetch_update(Relaxed, Relaxed, |start| (start < self.count).then(|| end(start)));
        start.ok().map(|start| start..end(start))
    }

    pub fn fail(&self, error: Error) {
        self.failure.get_or_init(|| error);
    }

    pub fn outcome(self) -> Result<()> {
        self.failure.into_inner().map_or(Ok(()), Err)
    }
}
