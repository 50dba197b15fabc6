//! In-order queues.
//!
//! A step normally goes straight to the hardware, on the caller's thread. One that needs the host to wait, such as a host
//! function, goes to a backlog with all that follows it, and a pooled worker takes it from there.

use std::sync::{Arc, OnceLock};

use offload_hal::{self as hal, Command, Error, Result};
use offload_process::backlog::{self, Backlog};
use offload_process::sync::Mutex;
use offload_process::workers::Wake;

use crate::api;
use crate::device::Gpu;
use crate::event::{AmdEvent, Mark, Position};
use crate::flight::Flight;
use crate::signal::Signal;
use crate::step::Step;

pub struct AmdQueue {
    stream: Arc<Stream>,
    backlog: Backlog<Stream>,
    /// Held by the thread that submits.
    turn: Mutex<()>,
}

pub struct Stream {
    pub flight: Flight,
    /// A step failed with its submitter gone. No later one is taken.
    failure: OnceLock<Error>,
}

impl AmdQueue {
    pub fn new(gpu: &Arc<Gpu>) -> Self {
        Self {
            stream: Arc::new(Stream { flight: Flight::new(gpu), failure: OnceLock::new() }),
            backlog: Backlog::default(),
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
        let flight = &self.stream.flight;
        flight.gpu.health.check()?;
        let step = step(flight)?;
        let (_turn, mut backlog) = (self.turn.lock(), self.backlog.lock());
        self.stream.check()?;
        if !backlog.is_empty() || step.needs_a_worker(flight) {
            flight.gpu.prepare_lookout()?;
            // SAFETY: as promised.
            let pushed = unsafe { backlog.push(&self.stream, step) };
            return pushed.map_err(|cause| Error::system("start a thread for the queue", cause));
        }
        drop(backlog);
        let mark = step.mark();
        // SAFETY: as promised.
        let signal = unsafe { step.take(flight) }?;
        mark.inspect(|mark| mark.set(Ok(signal)));
        Ok(())
    }
}

impl Stream {
    fn check(&self) -> Result<()> {
        self.failure.get().cloned().map_or(Ok(()), Err)
    }
}

impl backlog::Stream for Stream {
    type Step = Step;
    type Outcome = Option<(Arc<Mark>, Result<Option<Arc<Signal>>>)>;

    fn defers(self: &Arc<Self>, step: &Step, wake: &Wake) -> bool {
        match step {
            _ if self.check().is_err() => false,
            Step::Wait(event) => event.parks(&self.flight, wake),
            _ => {
                step.awaits_the_flight(&self.flight)
                    && matches!(self.flight.last(), Ok(Some(last)) if self.flight.gpu.parks(self, &last, wake))
            }
        }
    }

    unsafe fn take(&self, step: Step) -> Self::Outcome {
        let mark = step.mark();
        // SAFETY: the same contract.
        let outcome = self.check().and_then(|()| unsafe { step.take(&self.flight) });
        if let Err(error) = &outcome {
            // The memory of a queue that has failed is let go, so the hardware must be done with it.
            let _ = self.flight.finish();
            self.failure.get_or_init(|| error.clone());
        }
        Some((mark?, outcome))
    }

    fn announce(outcome: Self::Outcome) {
        outcome.into_iter().for_each(|(mark, signal)| mark.set(signal));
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
        let backlog = self.backlog.lock();
        self.stream.check()?;
        Ok(self.stream.flight.last()?.is_none() && backlog.is_empty())
    }
}

impl Drop for AmdQueue {
    /// A worker that is about to leave is waited for, so that it is not the one to shut the runtime down.
    fn drop(&mut self) {
        if !api::is_forked() {
            drop(self.backlog.lock());
        }
    }
}
