//! Activities whose work is on a queue, and whose `END` waits for somebody to notice that it is done.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use offload_core::{Event, Queue};
use offload_process::fork::{Release, Side, set_aside};
use offload_process::sync::Mutex;
use offload_sys::{ol_device_handle_t, ol_errc_t, ol_queue_handle_t};

use super::clock::{self, Anchor};
use super::{Report, subscribers};
use crate::objects::DEVICES;

/// Past this many activities on a queue, each submission delivers what it can.
const LONG_QUEUE: usize = 64;

/// Work that is about to be submitted.
pub struct Timing {
    anchor: Arc<Anchor>,
    start: Event,
}

/// Work between two timed events.
pub struct Span {
    timing: Timing,
    end: Event,
}

impl Timing {
    #[cold]
    pub fn start(device: ol_device_handle_t, queue: &Queue) -> Option<Self> {
        Some(Self { anchor: DEVICES.get(device).ok()?.clock.anchor(queue)?, start: queue.record(true).ok()? })
    }

    pub fn stop(self, queue: &Queue) -> Option<Span> {
        Some(Span { timing: self, end: queue.record(true).ok()? })
    }
}

impl Span {
    /// The start and end of work that is done, and was not submitted before `submitted`.
    pub fn times(&self, submitted: u64) -> Option<(u64, u64)> {
        let Timing { anchor, start } = &self.timing;
        let length = clock::nanoseconds(start, &self.end)?.max(0) as u64;
        let (start, now) = (anchor.time_of(start, submitted)?, clock::now());
        Some((start.min(now), (start + length).min(now)))
    }

    /// `None` while the work goes on.
    fn status(&self) -> Option<ol_errc_t> {
        self.end
            .is_complete()
            .map_or_else(|error| Some(error.code()), |done| done.then_some(ol_errc_t::SUCCESS))
    }
}

struct Waiting {
    /// By handle, oldest first. None is empty.
    queues: BTreeMap<usize, VecDeque<(Report, Arc<Span>)>>,
    /// Destroyed queues are noticed when there are this many in all.
    crowd: usize,
    /// The ids of activities that a thread has taken and not yet delivered.
    taken: Vec<u64>,
}

static WAITING: Mutex<Waiting> = Mutex::new(Waiting { queues: BTreeMap::new(), crowd: 0, taken: Vec::new() });

pub(super) fn add(report: Report, span: Span) {
    let (queue, mut waiting) = (report.subject.record.queue, WAITING.lock());
    let list = waiting.queues.entry(queue.0).or_default();
    list.push_back((report, Arc::new(span)));
    let (is_long, is_crowded) = (list.len() > LONG_QUEUE, waiting.queues.len() > waiting.crowd + LONG_QUEUE);
    drop(waiting);
    if is_crowded {
        deliver_all();
        let mut waiting = WAITING.lock();
        waiting.crowd = 2 * waiting.queues.len();
    } else if is_long {
        deliver(queue.0);
    }
}

/// Delivers the ends of a queue's finished work.
#[inline]
pub fn deliver_from(queue: ol_queue_handle_t) {
    if crate::lifecycle::Mode::now().has_subscribers() {
        deliver(queue.0);
    }
}

pub fn deliver_all() {
    let queues: Vec<_> = WAITING.lock().queues.keys().copied().collect();
    queues.into_iter().for_each(deliver);
}

/// Events are asked with no lock held, since that may unload a program and so run its destructors.
#[cold]
fn deliver(queue: usize) {
    let oldest = || Some(WAITING.lock().queues.get(&queue)?.front()?.1.clone());
    while !subscribers::is_in_callback()
        && let Some(span) = oldest()
        && let Some(status) = span.status()
    {
        let Some(report) = WAITING.lock().take(queue, &span) else { continue };
        let id = report.subject.record.id;
        report.conclude(status, Some(&span));
        WAITING.lock().taken.retain(|&taken| taken != id);
    }
}

impl Waiting {
    /// `None` if another thread was quicker.
    fn take(&mut self, queue: usize, span: &Arc<Span>) -> Option<Report> {
        let list = self.queues.get_mut(&queue)?;
        let (report, _) = list.pop_front_if(|(_, oldest)| Arc::ptr_eq(oldest, span))?;
        if list.is_empty() {
            self.queues.remove(&queue);
        }
        self.taken.push(report.subject.record.id);
        Some(report)
    }
}

pub fn flush(wait: bool) {
    if subscribers::is_in_callback() {
        return;
    }
    if wait {
        let spans: Vec<_> = WAITING.lock().queues.values().flatten().map(|(_, span)| span.clone()).collect();
        // A failure goes into the record.
        spans.iter().rev().for_each(|span| drop(span.end.synchronize()));
    }
    deliver_all();
    let taken = WAITING.lock().taken.clone();
    subscribers::wait_while(|| WAITING.lock().taken.iter().any(|id| taken.contains(id)));
}

/// With nobody left to hear of them, they only keep events alive.
pub(super) fn discard_unheard() {
    let is_unheard =
        |_: &_, list: &mut VecDeque<(Report, _)>| list.iter().all(|(it, _)| it.audience.has_left());
    let unheard: Vec<_> = WAITING.lock().queues.extract_if(.., is_unheard).collect();
    drop(unheard);
}

/// The parent's work is the parent's to report.
pub(super) fn hold_across_fork() -> Release {
    let mut waiting = WAITING.lock();
    Box::new(move |side| {
        if side == Side::Child {
            set_aside(std::mem::take(&mut waiting.queues));
            waiting.taken.clear();
        }
    })
}
