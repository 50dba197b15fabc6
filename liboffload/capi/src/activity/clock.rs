//! Puts a device's timestamps on the host's clock, without ever waiting for the device.
//!
//! Devices tell only the time between two events. So an *anchor* is recorded on an idle queue, where it completes
//! just after the host has read its own clock, and other events are measured from it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use offload_core::{Event, Queue};
use offload_process::published::Published;

/// Clocks drift apart, and CUDA gives a difference only seven digits.
const ANCHOR_LIFE: u64 = 500_000_000;

pub fn now() -> u64 {
    let time = rustix::time::clock_gettime(rustix::time::ClockId::Monotonic);
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

/// One device's latest anchor.
#[derive(Default)]
pub struct Clock(Published<Anchor>);

pub struct Anchor {
    event: Event,
    /// The event completed no earlier than this.
    time: AtomicU64,
}

impl Clock {
    /// `queue` is any of the device's.
    pub fn anchor(&self, queue: &Queue) -> Option<Arc<Anchor>> {
        let is_fresh = |anchor: &Arc<Anchor>| now() < anchor.time.load(Ordering::Relaxed) + ANCHOR_LIFE;
        self.0.read().map(|anchor| anchor.to_arc()).filter(is_fresh).or_else(|| {
            let (idle, time) = (queue.sibling().ok()?, now().into());
            let anchor = Arc::new(Anchor { event: idle.record(true).ok()?, time });
            self.0.replace(Some(anchor.clone()));
            Some(anchor)
        })
    }
}

impl Anchor {
    /// When a complete event completed, which was not before `earliest`.
    pub fn time_of(&self, event: &Event, earliest: u64) -> Option<u64> {
        if !self.event.is_complete().ok()? {
            return Some(earliest);
        }
        let offset = nanoseconds(&self.event, event)?;
        // An anchor that proves to have been late is corrected for all, so that a queue's work stays in order.
        let bound = earliest.saturating_add_signed(-offset);
        Some(self.time.fetch_max(bound, Ordering::Relaxed).max(bound).saturating_add_signed(offset))
    }
}

pub fn nanoseconds(start: &Event, end: &Event) -> Option<i64> {
    Some((start.milliseconds_until(end).ok()? * 1e6).round() as i64)
}
