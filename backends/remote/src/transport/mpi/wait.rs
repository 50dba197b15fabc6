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
/// An MPI may take a message in during one call, and report it in the next.
const FEWEST_ASKS: u32 = 2;

/// A wait that goes on over several calls, and so does not start spinning again in each.
#[derive(Default)]
pub struct Wait {
    so_far: Duration,
}

impl Wait {
    /// Whether `is_done` came true within `patience`. While `moving` bytes may be on their way it does not sleep, since
    /// some networks move them only when asked.
    #[inline]
    pub fn until(
        &mut self,
        patience: Duration,
        moving: usize,
        mut is_done: impl FnMut() -> io::Result<bool>,
    ) -> io::Result<bool> {
        let earlier = std::mem::take(&mut self.so_far);
        let awake = YIELD + Duration::from_nanos(moving as u64);
        let (mut start, mut asks) = (None, FEWEST_ASKS);
        loop {
            for _ in 0..asks {
                if is_done()? {
                    return Ok(true);
                }
            }
            let spent = start.get_or_insert_with(Instant::now).elapsed();
            let waited = earlier + spent;
            asks = if waited < SPIN { ASKS_PER_LOOK } else { FEWEST_ASKS };
            if spent >= patience {
                self.so_far = if patience.is_zero() { earlier } else { waited };
                return Ok(false);
            } else if waited >= awake {
                thread::sleep((waited / SLEEP_DIVISOR).min(LONGEST_SLEEP).min(patience - spent));
            } else if waited >= SPIN {
                thread::yield_now();
            }
        }
    }
}

pub fn until(
    patience: Duration,
    moving: usize,
    is_done: impl FnMut() -> io::Result<bool>,
) -> io::Result<bool> {
    Wait::default().until(patience, moving, is_done)
}
