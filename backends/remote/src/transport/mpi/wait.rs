//! Waits by asking again. MPI's own waits take no timeout, and keep a core busy.

use std::time::{Duration, Instant};
use std::{io, thread};

const SPIN: Duration = Duration::from_micros(10);
const YIELD: Duration = Duration::from_micros(200);
/// A sleep lasts this share of the wait so far, which bounds what sleeping adds to any wait.
const SLEEP_DIVISOR: u32 = 8;
const LONGEST_SLEEP: Duration = Duration::from_millis(8);
/// Reading the clock takes as long as asking does.
const ASKS_PER_LOOK: u32 = 8;

/// Whether `is_done` came true within `patience`. While `moving` bytes may be on their way it does not sleep, since
/// some networks move them only when asked.
pub fn until(
    patience: Duration,
    moving: usize,
    mut is_done: impl FnMut() -> io::Result<bool>,
) -> io::Result<bool> {
    // Open MPI may take a message in during one call, and report it in the next.
    if is_done()? || is_done()? {
        return Ok(true);
    }
    let awake = YIELD + Duration::from_nanos(moving as u64);
    let start = Instant::now();
    loop {
        let waited = start.elapsed();
        if waited >= patience {
            return Ok(false);
        } else if waited >= awake {
            thread::sleep((waited / SLEEP_DIVISOR).min(LONGEST_SLEEP).min(patience - waited));
        } else if waited >= SPIN {
            thread::yield_now();
        }
        for _ in 0..if waited < SPIN { ASKS_PER_LOOK } else { 1 } {
            if is_done()? {
                return Ok(true);
            }
        }
    }
}
