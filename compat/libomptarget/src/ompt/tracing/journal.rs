//! The records of one construct or routine, until it ends.

use std::cell::{Cell, RefCell};
use std::ffi::c_int;

use offload::activity;

use super::record::{Body, Record};
use super::spans::Gatherer;
use crate::device::Started;
use crate::ompt::callbacks::Id;

pub struct Journal {
    device: &'static Started,
    /// Another thread may end a `nowait` region.
    thread: Id,
    entries: RefCell<Vec<Entry>>,
    open: Cell<Option<Open>>,
}

/// An operation whose work is being handed to the device.
struct Open {
    start: u64,
    gatherer: Gatherer,
    outer_id: u64,
}

struct Entry {
    kind: c_int,
    target: Id,
    body: Body,
    /// By the host, for an operation that turns out to need nothing of the device.
    times: (u64, u64),
    gatherer: Option<Gatherer>,
}

impl Journal {
    pub fn new(device: &'static Started) -> Self {
        let thread = rustix::thread::gettid().as_raw_pid() as Id;
        Self { device, thread, entries: RefCell::default(), open: Cell::new(None) }
    }

    /// Marks what this thread asks of liboffload from now until [`note`](Self::note) as one operation's.
    pub fn begin_operation(&self) {
        if self.device.announced.trace.is_recording() {
            let gatherer = Gatherer::new();
            let outer_id = activity::set_correlation_id(gatherer.id);
            self.open.set(Some(Open { start: activity::timestamp(), gatherer, outer_id }));
        }
    }

    /// Ends the operation that `body` describes. A construct's own records have none.
    pub fn note(&self, target: Id, body: Body) {
        let open = self.open.take().inspect(|open| _ = activity::set_correlation_id(open.outer_id));
        if let Some(kind) = self.device.announced.trace.kind_for(&body) {
            let now = activity::timestamp();
            let (start, gatherer) = open.map_or((now, None), |open| (open.start, Some(open.gatherer)));
            self.entries.borrow_mut().push(Entry { kind, target, body, times: (start, now), gatherer });
        }
    }

    /// Passes the records so far on to the trace. The device has done all their work.
    pub fn hand_in(&self) {
        let finish = |Entry { kind, target, body, times, gatherer }| {
            let span = gatherer.map(|it: Gatherer| it.span()).unwrap_or_default();
            let (time, end_time) = span.times.unwrap_or(times);
            // A CPU kernel is one call, which makes its own teams.
            let groups = span.groups.filter(|_| !self.device.is_cpu());
            Record { kind, time, thread: self.thread, target, body: body.finished(end_time, groups) }
        };
        let records: Vec<_> = self.entries.take().into_iter().map(finish).collect();
        if !records.is_empty() {
            self.device.announced.trace.add(self.device.number, records);
        }
    }
}
