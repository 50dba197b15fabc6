//! In-order queues.
//!
//! A step goes to the server from the thread that submits it. One that would have to wait, such as a host function, starts a
//! backlog, which a thread works off and then ends.

use std::collections::VecDeque;
use std::sync::Arc;

use offload_hal::{self as hal, Command, Error, Result};
use offload_process::sync::{Condvar, Mutex, unpoisoned};
use offload_process::thread;

use super::device::Target;
use super::event::{Mark, Place, RemoteEvent};
use super::lane::LaneRef;
use super::ledger::After;
use super::step::Step;
use crate::protocol::{LaneId, SLICE};

pub struct RemoteQueue(Arc<Stream>);

/// A queue's work, which outlives the queue.
pub struct Stream {
    target: Target,
    lane: LaneId,
    /// `None` unless a thread is working it off.
    backlog: Mutex<Option<VecDeque<Step>>>,
    marked: Condvar,
    /// Held while that thread uses the program's memory, which the program may free once it hears that the peer is lost.
    copying: Mutex<()>,
}

impl RemoteQueue {
    pub fn new(target: &Target) -> Result<Self> {
        let lane = LaneRef::open(&target.peer.wire, target.index)?.id;
        Ok(Self(Arc::new(Stream {
            target: target.clone(),
            lane,
            backlog: Mutex::default(),
            marked: Condvar::new(),
            copying: Mutex::default(),
        })))
    }
}

impl Stream {
    #[inline]
    pub fn lane(&self) -> LaneRef<'_> {
        LaneRef { wire: &self.target.peer.wire, id: self.lane, device: self.target.index }
    }

    /// # Safety
    /// As for [`Step::take`].
    #[inline]
    unsafe fn push(self: &Arc<Self>, step: Step) -> Result<()> {
        self.lane().wire.check_process()?;
        let mut backlog = self.backlog.lock();
        if let Some(steps) = &mut *backlog {
            steps.push_back(step);
        } else if step.is_brief(self.lane())? {
            // SAFETY: as promised.
            unsafe { step.take(self.lane()) }?;
        } else {
            let stream = self.clone();
            let started = thread::spawn(c"offload-queue", thread::kernel_stack(), move || stream.work());
            started.map_err(|cause| Error::system("start a thread for the queue", cause))?;
            *backlog = Some([step].into());
        }
        Ok(())
    }

    /// After a failure only marks are placed, so that their waiters learn of it.
    fn work(&self) {
        thread::use_first_processors();
        let (lane, mut has_failed) = (self.lane(), false);
        loop {
            // A timed mark is an order, and is placed under the lock.
            let _ = lane.wait_for_room(&After::Nothing);
            let mut backlog = self.backlog.lock();
            let Some(step) = backlog.as_mut().and_then(VecDeque::pop_front) else { return *backlog = None };
            if let Step::Mark(mark) = &step {
                // Once its waiter is awake, the queue should be seen to be idle.
                let is_last = backlog.take_if(|steps| steps.is_empty()).is_some();
                let _ = mark.place(lane);
                self.marked.notify_all();
                if is_last {
                    return;
                }
            } else if !has_failed {
                drop(backlog);
                let copying = step.uses_near_memory().then(|| self.copying.lock());
                // SAFETY: promised when the step was pushed, and nobody has been told that the peer is lost.
                let outcome = lane.wire.check().and_then(|()| unsafe { step.take(lane) });
                drop(copying);
                has_failed = outcome.map_err(|error| lane.fail(error)).is_err();
            }
        }
    }

    /// The end of the work submitted so far.
    #[inline]
    pub fn end(self: &Arc<Self>) -> Result<Place> {
        self.lane().wire.check_process()?;
        let mut backlog = self.backlog.lock();
        let Some(steps) = &mut *backlog else { return self.lane().position().map(Place::Known) };
        let mark = Mark::default();
        steps.push_back(Step::Mark(mark.clone()));
        Ok(Place::Marked(mark))
    }

    /// `None` if it is still in the backlog after a while.
    #[inline]
    fn find(&self, place: &Place) -> Result<Option<u64>> {
        // The caller may have this or another backlog locked if the place is known.
        if let Place::Marked(mark) = place
            && mark.get().is_none()
        {
            self.lane().wire.check_process()?;
            drop(unpoisoned(
                self.marked.wait_timeout_while(self.backlog.lock(), SLICE, |_| mark.get().is_none()),
            ));
        }
        Ok(place.get())
    }

    #[inline]
    pub fn wait_for(&self, place: &Place) -> Result<()> {
        loop {
            match self.find(place)? {
                Some(position) => return self.lane().wait_for(position),
                None => self.check()?,
            }
        }
    }

    /// Fails once the peer is lost, but not before the backlog has let go of the program's memory.
    #[inline]
    pub fn check(&self) -> Result<()> {
        let wire = self.lane().wire;
        wire.check_process()?;
        wire.check().inspect_err(|_| drop(self.copying.lock()))
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.lane().close();
    }
}

impl hal::Queue for RemoteQueue {
    unsafe fn submit(&self, command: Command<'_>) -> Result<()> {
        // SAFETY: the same contract.
        unsafe { self.0.push(Step::of(&self.0.target, command)?) }
    }

    fn record(&self, timed: bool) -> Result<Box<dyn hal::Event>> {
        let mark = timed.then(Mark::timed);
        let place = match &mark {
            Some(mark) => {
                // SAFETY: a mark names no memory.
                unsafe { self.0.push(Step::Mark(mark.clone())) }.map(|()| Place::Marked(mark.clone()))
            }
            None => self.0.end(),
        }?;
        Ok(Box::new(RemoteEvent::new(&self.0, place, mark)))
    }

    fn record_again(&self, event: &dyn hal::Event) -> Result<()> {
        RemoteEvent::of(event).move_to_end()
    }

    fn synchronize(&self) -> Result<()> {
        self.0.wait_for(&self.0.end()?)?;
        self.0.check()
    }

    fn is_idle(&self) -> Result<bool> {
        let lane = self.0.lane();
        self.0.check()?;
        let has_backlog = self.0.backlog.lock().is_some();
        Ok(!has_backlog && lane.has_reached(lane.position()?)?)
    }
}
