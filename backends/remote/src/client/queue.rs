//! Queues and their events.
//!
//! A step goes to the server from the thread that submits it. One that would have to wait, such as a host function, starts a
//! backlog, which a thread works off and then ends.

use std::any::Any;
use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

use offload_hal::{self as hal, Command, Error, Result};
use offload_process::sync::{Condvar, Mutex, unpoisoned};
use offload_process::thread;

use super::device::Target;
use super::lane::{Answer, LaneRef};
use super::step::Step;
use crate::protocol::{Call, LaneId, SLICE};

pub struct RemoteQueue(Arc<Stream>);

/// A queue's work, which outlives the queue.
struct Stream {
    target: Target,
    lane: LaneId,
    /// `None` unless a thread is working it off.
    backlog: Mutex<Option<VecDeque<Step>>>,
    marked: Condvar,
}

impl RemoteQueue {
    pub fn new(target: &Target) -> Result<Self> {
        let lane = LaneRef::open(&target.peer.wire, target.index)?.id;
        Ok(Self(Arc::new(Stream {
            target: target.clone(),
            lane,
            backlog: Mutex::default(),
            marked: Condvar::new(),
        })))
    }
}

impl Stream {
    #[inline]
    fn lane(&self) -> LaneRef<'_> {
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
                // SAFETY: promised when the step was pushed.
                has_failed = unsafe { step.take(lane) }.map_err(|error| lane.fail(error)).is_err();
            }
        }
    }

    /// The end of the work submitted so far.
    #[inline]
    fn end(self: &Arc<Self>) -> Result<Place> {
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
        if let Place::Marked(mark) = place {
            self.lane().wire.check_process()?;
            drop(unpoisoned(
                self.marked.wait_timeout_while(self.backlog.lock(), SLICE, |_| mark.get().is_none()),
            ));
        }
        Ok(place.get())
    }

    #[inline]
    fn wait_for(&self, place: &Place) -> Result<()> {
        loop {
            match self.find(place)? {
                Some(position) => return self.lane().wait_for(position),
                None => self.lane().wire.check()?,
            }
        }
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
        let mark = timed.then(|| Mark { is_timed: true, ..Mark::default() });
        let place = match &mark {
            Some(mark) => {
                // SAFETY: a mark names no memory.
                unsafe { self.0.push(Step::Mark(mark.clone())) }.map(|()| Place::Marked(mark.clone()))
            }
            None => self.0.end(),
        }?;
        Ok(Box::new(RemoteEvent { stream: self.0.clone(), place: Mutex::new(place), timing: mark }))
    }

    fn record_again(&self, event: &dyn hal::Event) -> Result<()> {
        self.0.lane().wire.check_process()?;
        let mut place = RemoteEvent::of(event).place.lock();
        self.0.end().map(|end| *place = end)
    }

    fn synchronize(&self) -> Result<()> {
        self.0.wait_for(&self.0.end()?)?;
        self.0.lane().wire.check()
    }

    fn is_idle(&self) -> Result<bool> {
        let lane = self.0.lane();
        lane.wire.check()?;
        let has_backlog = self.0.backlog.lock().is_some();
        Ok(!has_backlog && lane.has_reached(lane.position()?)?)
    }
}

/// A point in a queue.
#[derive(Clone)]
enum Place {
    /// After this many of its lane's orders.
    Known(u64),
    Marked(Mark),
}

impl Place {
    #[inline]
    fn get(&self) -> Option<u64> {
        match self {
            Self::Known(position) => Some(*position),
            Self::Marked(mark) => mark.get(),
        }
    }
}

/// A step that notes where it falls among the lane's orders, and when if it is timed.
#[derive(Clone, Default)]
pub struct Mark {
    is_timed: bool,
    placed: Arc<OnceLock<(u64, Option<Answer>)>>,
}

impl Mark {
    fn get(&self) -> Option<u64> {
        self.placed.get().map(|&(position, _)| position)
    }

    pub fn place(&self, lane: LaneRef<'_>) -> Result<()> {
        let time = self.is_timed.then(|| lane.ask(Call::Time, &[])).transpose();
        // With no connection, a position beyond all others gives waiters the reason.
        let position = time.as_ref().ok().and(lane.position().ok()).unwrap_or(u64::MAX);
        let _ = self.placed.set((position, time.clone().ok().flatten()));
        time.map(drop)
    }
}

#[derive(Clone)]
pub struct Position {
    stream: Arc<Stream>,
    place: Place,
}

impl Position {
    pub fn is_reached(&self) -> Result<bool> {
        let lane = self.stream.lane();
        self.place
            .get()
            .map_or_else(|| lane.wire.check().map(|()| false), |position| lane.has_reached(position))
    }

    pub fn wait(&self) -> Result<()> {
        self.stream.wait_for(&self.place)
    }
}

pub struct RemoteEvent {
    stream: Arc<Stream>,
    place: Mutex<Place>,
    timing: Option<Mark>,
}

impl RemoteEvent {
    pub fn of(event: &dyn hal::Event) -> &Self {
        (event as &dyn Any).downcast_ref().expect("the core passes only events of the same platform")
    }

    pub fn position(&self) -> Result<Position> {
        self.stream.lane().wire.check_process()?;
        Ok(Position { stream: self.stream.clone(), place: self.place.lock().clone() })
    }

    fn nanoseconds(&self) -> Result<u64> {
        let time = self.timing.as_ref().and_then(|mark| mark.placed.get()?.1.as_ref());
        time.expect("the core asks only timed, complete events").wait(self.stream.lane().wire)
    }
}

impl hal::Event for RemoteEvent {
    fn synchronize(&self) -> Result<()> {
        self.position()?.wait()
    }

    fn is_complete(&self) -> Result<bool> {
        self.position()?.is_reached()
    }

    fn milliseconds_since(&self, start: &dyn hal::Event) -> Result<f64> {
        Ok(self.nanoseconds()?.wrapping_sub(Self::of(start).nanoseconds()?).cast_signed() as f64 / 1e6)
    }
}
