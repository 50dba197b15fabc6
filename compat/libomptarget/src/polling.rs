//! The pace at which remote lanes are polled.
//!
//! libomp polls without pause, and a server may need this very processor. A nap after every poll would add up over a
//! thousand pending regions, so there is one for each round of them.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

/// A nap is this part of the time that the region has taken so far, within the bounds below.
const PART: u32 = 8;
const SHORTEST: Duration = Duration::from_micros(20);
const LONGEST: Duration = Duration::from_micros(500);

static NAPS: AtomicU64 = AtomicU64::new(0);

/// When one region was first polled, and how many naps there had been when it last was.
#[derive(Default)]
pub struct Pace(Option<(Instant, u64)>);

impl Pace {
    /// Call it after a poll that found the region unfinished.
    pub fn rest(&mut self) {
        let naps = NAPS.load(Ordering::Relaxed);
        match &mut self.0 {
            None => self.0 = Some((Instant::now(), naps)),
            Some((_, seen)) if *seen != naps => *seen = naps,
            Some((start, seen)) => {
                match start.elapsed() / PART {
                    nap if nap < SHORTEST => std::thread::yield_now(),
                    nap => std::thread::sleep(nap.min(LONGEST)),
                }
                *seen = NAPS.fetch_add(1, Ordering::Relaxed) + 1;
            }
        }
    }
}
