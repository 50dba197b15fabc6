//! Tells subscribers what the entry points do. With none, an entry point pays for one load and two branches.

mod clock;
mod describe;
mod queued;
mod subscribers;

use std::cell::Cell;
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicU64, Ordering};

pub use clock::{Clock, now};
pub use describe::{End, Subject};
use offload_core::{Kernel, Queue};
use offload_process::aside;
use offload_sys::*;
use queued::Timing;
pub use queued::{deliver_all, deliver_from, flush};
use subscribers::Audience;
pub use subscribers::{Subscriber, subscribe, unsubscribe};

use crate::Result;
use crate::lifecycle::Mode;

thread_local! {
    pub static CORRELATION: Cell<u64> = const { Cell::new(0) };
    /// Zero until it is first needed, and again in the child of a `fork`.
    static THREAD_ID: Cell<u64> = const { Cell::new(0) };
    /// That of the entry point which is running, while anybody subscribes.
    pub static LOCATION: Cell<*const ol_code_location_t> = const { Cell::new(null()) };
}

/// An entry point's work, between its `BEGIN` record and the end of the call. It is empty if nobody listens.
#[must_use]
pub struct Activity(Option<Box<Underway>>);

struct Underway {
    report: Report,
    timing: Option<Timing>,
    /// Carries a launch that has no queue, so that the device can time it.
    own_queue: Option<Queue>,
}

/// A record, and those who have heard its beginning.
struct Report {
    subject: Subject,
    audience: Audience,
}

impl Activity {
    /// A handle that `describe` cannot look up makes the call no activity.
    #[inline(always)]
    pub fn begin(describe: impl FnOnce() -> Result<Subject>) -> Self {
        Self(if Mode::now().has_subscribers() { Underway::begin(describe) } else { None })
    }

    /// For work that takes no queue, and so little time that an empty activity would show.
    #[inline(always)]
    pub fn around<T>(
        describe: impl FnOnce() -> Result<Subject>,
        work: impl FnOnce() -> Result<T>,
        note: impl FnOnce(&mut ol_activity_t, &T),
    ) -> Result<T> {
        if Mode::now().has_subscribers() {
            return aside(move || Self::begin(describe).end_with(None, work(), note));
        }
        work()
    }

    /// Times the work by the device, if it is going on a queue.
    #[inline(always)]
    pub fn on(mut self, queue: Option<&Queue>) -> Self {
        if let (Some(underway), Some(queue)) = (&mut self.0, queue) {
            underway.timing = Timing::start(underway.report.subject.record.device, queue);
        }
        self
    }

    /// Launches through `launch`, on a queue of its own where the caller has none and the device is not the host.
    #[inline(always)]
    pub fn launch(
        mut self,
        kernel: &Kernel,
        queue: Option<&Queue>,
        launch: impl FnOnce(Option<&Queue>) -> Result<()>,
    ) -> Result<()> {
        if let Some(underway) = &mut self.0 {
            underway.prepare_launch(kernel, queue);
        }
        let outcome = launch(queue.or_else(|| self.0.as_ref()?.own_queue.as_ref()));
        match self.0 {
            Some(underway) => underway.end_launch(queue, outcome),
            None => outcome,
        }
    }

    /// The call is about to return `outcome`, having done the work or put it on `queue`.
    #[inline(always)]
    pub fn end(self, queue: Option<&Queue>, outcome: Result<()>) -> Result<()> {
        self.end_with(queue, outcome, |_, ()| ())
    }

    /// The same, and `note` adds a result to the record.
    #[inline(always)]
    pub fn end_with<T>(
        self,
        queue: Option<&Queue>,
        outcome: Result<T>,
        note: impl FnOnce(&mut ol_activity_t, &T),
    ) -> Result<T> {
        if let Some(mut underway) = self.0 {
            if let Ok(value) = &outcome {
                note(&mut underway.report.subject.record, value);
            }
            underway.end(queue, status_of(&outcome));
        }
        outcome
    }
}

fn thread_id() -> u64 {
    if THREAD_ID.get() == 0 {
        THREAD_ID.set(rustix::thread::gettid().as_raw_pid() as u64);
    }
    THREAD_ID.get()
}

fn status_of<T>(outcome: &Result<T>) -> ol_errc_t {
    outcome.as_ref().map_or_else(crate::Error::code, |_| ol_errc_t::SUCCESS)
}

impl Underway {
    #[cold]
    #[inline(never)]
    fn begin(describe: impl FnOnce() -> Result<Subject>) -> Option<Box<Self>> {
        let audience = Audience::now()?;
        Some(Self::announce(Report { subject: describe().ok()?, audience }))
    }

    fn announce(mut report: Report) -> Box<Self> {
        static BEGUN: AtomicU64 = AtomicU64::new(1);

        let record = &mut report.subject.record;
        record.id = BEGUN.fetch_add(1, Ordering::Relaxed);
        record.correlation_id = CORRELATION.get();
        record.thread_id = thread_id();
        record.code_location = LOCATION.get();
        record.call_time = now();
        report.send();

        // What the caller lent may be gone by the end.
        let record = &mut report.subject.record;
        (record.code_location, record.num_args, record.arg_ptrs, record.arg_sizes) =
            (null(), 0, null_mut(), null());
        record.start_time = now();
        Box::new(Self { report, timing: None, own_queue: None })
    }

    #[cold]
    fn prepare_launch(&mut self, kernel: &Kernel, queue: Option<&Queue>) {
        if queue.is_none() && !kernel.device().description().is_host {
            self.own_queue = kernel.new_queue().ok();
        }
        let device = self.report.subject.record.device;
        self.timing = queue.or(self.own_queue.as_ref()).and_then(|queue| Timing::start(device, queue));
    }

    #[cold]
    fn end_launch(mut self: Box<Self>, queue: Option<&Queue>, outcome: Result<()>) -> Result<()> {
        let Some(own) = self.own_queue.take() else {
            self.end(queue, status_of(&outcome));
            return outcome;
        };
        let span = self.timing.and_then(|timing| timing.stop(&own));
        let outcome = outcome.and_then(|()| Ok(own.synchronize()?));
        self.report.conclude(status_of(&outcome), span.as_ref());
        outcome
    }

    #[cold]
    fn end(self: Box<Self>, queue: Option<&Queue>, status: ol_errc_t) {
        let submitted = self.timing.zip(queue).filter(|_| status == ol_errc_t::SUCCESS);
        match submitted.and_then(|(timing, queue)| timing.stop(queue)) {
            Some(span) => queued::add(self.report, span),
            None => self.report.conclude(status, None),
        }
    }
}

impl Report {
    fn send(&self) {
        let Subject { record, name, shape } = &self.subject;
        self.audience.tell(&ol_activity_t {
            symbol_name: name.as_ref().map_or(null(), |name| name.as_ptr()),
            shape: shape.as_ref().map_or(null(), std::ptr::from_ref),
            ..*record
        });
    }

    /// Work that the device has not timed lasted until now.
    fn conclude(mut self, status: ol_errc_t, span: Option<&queued::Span>) {
        let record = &mut self.subject.record;
        let timed =
            span.filter(|_| status == ol_errc_t::SUCCESS).and_then(|span| span.times(record.start_time));
        (record.start_time, record.end_time) = timed.unwrap_or_else(|| (record.start_time, now()));
        (record.phase, record.status) = (ol_activity_phase_t::END, status);
        self.send();
    }
}
