//! In-order queues.
//!
//! A step normally goes straight to the hardware, on the caller's thread. One that needs the host to wait, such as a host
//! function, goes to a backlog with all that follows it, and a thread works that off and ends.

use std::collections::VecDeque;
use std::sync::Arc;

use offload_hal::{self as hal, Command, Error, Result};
use offload_process::sync::Mutex;
use offload_process::thread::{self, Thread};

use crate::api;
use crate::device::Gpu;
use crate::event::{AmdEvent, Mark, Position};
use crate::flight::Flight;
use crate::step::Step;

pub struct AmdQueue {
    stream: Arc<Stream>,
    /// Held by the thread that submits. It keeps the last worker, which may have ended.
    turn: Mutex<Option<Thread>>,
}

pub struct Stream {
    pub flight: Flight,
    backlog: Mutex<Backlog>,
}

#[derive(Default)]
struct Backlog {
    steps: VecDeque<Step>,
    has_worker: bool,
    /// A step failed with its submitter gone. No later one is taken.
    failure: Option<Error>,
}

impl AmdQueue {
    pub fn new(gpu: &Arc<Gpu>) -> Self {
        Self {
            stream: Arc::new(Stream { flight: Flight::new(gpu), backlog: Mutex::default() }),
            turn: Mutex::default(),
        }
    }

    fn mark(&self, timed: bool) -> Result<Position> {
        let mark = Arc::<Mark>::default();
        // SAFETY: a mark names no memory.
        unsafe { self.add(|_| Ok(Step::Mark { mark: mark.clone(), timed })) }?;
        Ok(Position { mark, stream: self.stream.clone() })
    }

    /// # Safety
    /// As for [`hal::Queue::submit`].
    unsafe fn add(&self, step: impl FnOnce(&Flight) -> Result<Step>) -> Result<()> {
        let Stream { flight, backlog } = &*self.stream;
        flight.gpu.health.check()?;
        let step = step(flight)?;
        let (mut worker, mut backlog) = (self.turn.lock(), backlog.lock());
        backlog.failure.clone().map_or(Ok(()), Err)?;
        if !backlog.has_worker {
            if !step.needs_a_thread(flight) {
                drop(backlog);
                let mark = step.mark();
                // SAFETY: as promised.
                let signal = unsafe { step.take(flight) }?;
                mark.inspect(|mark| drop(mark.set(Ok(signal))));
                return Ok(());
            }
            let stream = self.stream.clone();
            let started = thread::spawn(c"offload-queue", thread::PLAIN_STACK, move || stream.work());
            let earlier = worker
                .replace(started.map_err(|cause| Error::system("start a thread for the queue", cause))?);
            earlier.into_iter().for_each(Thread::join);
            backlog.has_worker = true;
        }
        backlog.steps.push_back(step);
        Ok(())
    }
}

impl Stream {
    fn work(&self) {
        let mut backlog = self.backlog.lock();
        while let Some(step) = backlog.steps.pop_front() {
            let failure = backlog.failure.clone();
            drop(backlog);
            let mark = step.mark();
            // SAFETY: whoever submitted the step promised that it stays valid until it has run.
            let outcome = failure.map_or_else(|| unsafe { step.take(&self.flight) }, Err);
            if outcome.is_err() {
                // The memory of a queue that has failed is let go, so the hardware must be done with it.
                let _ = self.flight.finish();
            }
            // Under the lock, so that whoever wakes for the last mark finds the queue idle.
            backlog = self.backlog.lock();
            backlog.failure = outcome.as_ref().err().cloned();
            mark.inspect(|mark| drop(mark.set(outcome)));
        }
        backlog.has_worker = false;
    }
}

impl hal::Queue for AmdQueue {
    unsafe fn submit(&self, command: Command<'_>) -> Result<()> {
        // SAFETY: the same contract.
        unsafe { self.add(|flight| Step::new(flight, command)) }
    }

    fn record(&self, timed: bool) -> Result<Box<dyn hal::Event>> {
        Ok(Box::new(AmdEvent(Mutex::new(self.mark(timed)?))))
    }

    fn record_again(&self, event: &dyn hal::Event) -> Result<()> {
        self.mark(false).map(|position| *AmdEvent::of(event).0.lock() = position)
    }

    fn synchronize(&self) -> Result<()> {
        self.mark(false)?.synchronize()
    }

    fn is_idle(&self) -> Result<bool> {
        api::refuse_if_forked()?;
        let backlog = self.stream.backlog.lock();
        backlog.failure.clone().map_or(Ok(()), Err)?;
        Ok(self.stream.flight.last()?.is_none() && !backlog.has_worker)
    }
}

impl Drop for AmdQueue {
    /// A worker that is about to end is waited for, so that it is not the one to shut the runtime down.
    fn drop(&mut self) {
        if api::is_forked() {
            return std::mem::forget(std::mem::take(&mut self.turn));
        }
        if !self.stream.backlog.lock().has_worker {
            self.turn.lock().take().into_iter().for_each(Thread::join);
        }
    }
}
