//! In-order queues.
//!
//! A step goes to the server from the thread that submits it. One that would have to wait, such as a host function, starts a
//! backlog, which a pooled worker takes from there.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use offload_hal::{self as hal, Command, Error, Result};
use offload_process::backlog::{self, Backlog};
use offload_process::sync::Mutex;
use offload_process::workers::Wake;

use super::device::Target;
use super::event::{Mark, Place, Placement, RemoteEvent};
use super::lane::LaneRef;
use super::step::Step;
use crate::protocol::LaneId;

pub struct RemoteQueue {
    stream: Arc<Stream>,
    backlog: Backlog<Stream>,
}

/// A queue's work, which outlives the queue.
pub struct Stream {
    target: Target,
    lane: LaneId,
    /// A step of the backlog has. From then on only marks are placed, so that their waiters learn of it.
    has_failed: AtomicBool,
    /// Held while a worker uses the program's memory, which the program may free once it hears that the peer is lost.
    copying: Mutex<()>,
}

impl RemoteQueue {
    pub fn new(target: &Target) -> Result<Self> {
        let lane = LaneRef::open(&target.peer.wire, target.index)?.id;
        let stream =
            Stream { target: target.clone(), lane, has_failed: false.into(), copying: Mutex::default() };
        Ok(Self { stream: Arc::new(stream), backlog: Backlog::default() })
    }

    /// # Safety
    /// As for [`Step::take`].
    #[inline]
    unsafe fn push(&self, step: Step) -> Result<()> {
        let lane = self.stream.lane();
        lane.wire.check_process()?;
        let mut backlog = self.backlog.lock();
        if backlog.is_empty() && step.is_brief(lane)? {
            // SAFETY: as promised.
            return unsafe { step.take(lane) };
        }
        // SAFETY: as promised.
        unsafe { backlog.push(&self.stream, step) }.map_err(no_worker)
    }

    /// The end of the work submitted so far.
    #[inline]
    fn end(&self) -> Result<Place> {
        let lane = self.stream.lane();
        lane.wire.check_process()?;
        let mut backlog = self.backlog.lock();
        if backlog.is_empty() {
            return lane.position().map(Place::Known);
        }
        let mark = Mark::default();
        // SAFETY: a mark names no memory.
        unsafe { backlog.push(&self.stream, Step::Mark(mark.clone())) }.map_err(no_worker)?;
        Ok(Place::Marked(mark))
    }
}

#[cold]
fn no_worker(cause: std::io::Error) -> Error {
    Error::system("start a thread for the queue", cause)
}

impl backlog::Stream for Stream {
    type Step = Step;
    type Outcome = Option<(Mark, Placement)>;

    fn defers(self: &Arc<Self>, step: &Step, wake: &Wake) -> bool {
        match step {
            _ if self.has_failed.load(Ordering::Relaxed) => false,
            Step::Wait(position) => position.parks(wake),
            Step::Near(_) => self.lane().position().is_ok_and(|end| self.parks(end, wake)),
            _ => false,
        }
    }

    unsafe fn take(&self, step: Step) -> Self::Outcome {
        let lane = self.lane();
        if let Step::Mark(mark) = step {
            let (placement, _) = mark.placement(lane);
            return Some((mark, placement));
        }
        if !self.has_failed.load(Ordering::Relaxed) {
            let copying = step.uses_near_memory().then(|| self.copying.lock());
            // SAFETY: as promised, and nobody has been told that the peer is lost.
            let outcome = lane.wire.check().and_then(|()| unsafe { step.take(lane) });
            drop(copying);
            self.has_failed.store(outcome.map_err(|error| lane.fail(error)).is_err(), Ordering::Relaxed);
        }
        None
    }

    fn announce(outcome: Self::Outcome) {
        outcome.into_iter().for_each(|(mark, placement)| mark.place(placement));
    }
}

impl Stream {
    #[inline]
    pub fn lane(&self) -> LaneRef<'_> {
        LaneRef { wire: &self.target.peer.wire, id: self.lane, device: self.target.index }
    }

    /// Whether its lane has yet to reach `position`. If so, `wake` fires when that wait is over.
    pub fn parks(&self, position: u64, wake: &Wake) -> bool {
        self.target.peer.wire.parks(self.lane, position, wake)
    }

    #[inline]
    pub fn wait_for(&self, place: &Place) -> Result<()> {
        loop {
            match place.find(self.lane().wire)? {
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
        unsafe { self.push(Step::of(&self.stream.target, command)?) }
    }

    fn record(&self, timed: bool) -> Result<Box<dyn hal::Event>> {
        let mark = timed.then(Mark::timed);
        let place = match &mark {
            Some(mark) => {
                // SAFETY: a mark names no memory.
                unsafe { self.push(Step::Mark(mark.clone())) }.map(|()| Place::Marked(mark.clone()))
            }
            None => self.end(),
        }?;
        Ok(Box::new(RemoteEvent::new(&self.stream, place, mark)))
    }

    fn record_again(&self, event: &dyn hal::Event) -> Result<()> {
        RemoteEvent::of(event).move_to(|| self.end())
    }

    fn synchronize(&self) -> Result<()> {
        self.stream.wait_for(&self.end()?)?;
        self.stream.check()
    }

    fn is_idle(&self) -> Result<bool> {
        let lane = self.stream.lane();
        self.stream.check()?;
        let has_backlog = !self.backlog.lock().is_empty();
        Ok(!has_backlog && lane.has_reached(lane.position()?)?)
    }
}
