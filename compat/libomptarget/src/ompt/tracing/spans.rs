//! When the device did the work of an operation, as liboffload's activities tell.

use std::collections::BTreeMap;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use offload::activity::{self, Kind, Phase, Record, Subscriber};
use offload_process::fork::hold_last_across_fork;
use offload_process::sync::Mutex;

/// What is known of an operation's activities, of which there may be several or none.
#[derive(Clone, Copy, Default)]
pub struct Span {
    pub times: Option<(u64, u64)>,
    /// The groups of its launch.
    pub groups: Option<u32>,
    unfinished: usize,
}

/// By correlation id.
static SPANS: Mutex<BTreeMap<u64, Span>> = Mutex::new(BTreeMap::new());

/// Whether activities are heard from now on. Until a trace starts, liboffload has no subscriber to slow it down.
pub fn listen() -> bool {
    static SUBSCRIBER: OnceLock<Option<Subscriber>> = OnceLock::new();
    let subscribe = || {
        hold_last_across_fork(|| {
            let spans = SPANS.lock();
            Box::new(|_| drop(spans))
        });
        Subscriber::new(&hear).ok()
    };
    SUBSCRIBER.get_or_init(subscribe).is_some()
}

fn hear(record: &Record) {
    let mut spans = SPANS.lock();
    let Some(span) = spans.get_mut(&record.correlation_id).filter(|_| record.kind != Kind::WAIT) else {
        return;
    };
    if record.phase == Phase::BEGIN {
        span.unfinished += 1;
        return;
    }
    let (start, end) = span.times.unwrap_or((u64::MAX, 0));
    span.times = Some((start.min(record.start_time), end.max(record.end_time)));
    span.unfinished -= 1;
    if record.kind == Kind::LAUNCH {
        let groups = record.launch_size.num_groups;
        span.groups = Some(groups.x.saturating_mul(groups.y).saturating_mul(groups.z));
    }
}

/// Gathers the activities that carry its id.
pub struct Gatherer {
    pub id: u64,
}

impl Gatherer {
    pub fn new() -> Self {
        // Far from the small numbers that a program is likely to use for its own activities.
        static ISSUED: AtomicU64 = AtomicU64::new(0x4f4d_5054 << 32);
        let id = ISSUED.fetch_add(1, Ordering::Relaxed);
        SPANS.lock().insert(id, Span::default());
        Self { id }
    }

    /// Call it once the work is done.
    pub fn span(&self) -> Span {
        let look = || SPANS.lock()[&self.id];
        let span = look();
        if span.unfinished == 0 {
            return span;
        }
        // Another thread has found the work done first, and is about to say so.
        let _ = activity::flush(false);
        look()
    }
}

impl Drop for Gatherer {
    fn drop(&mut self) {
        SPANS.lock().remove(&self.id);
    }
}
