//! Points in a queue. The server knows nothing of them: it replies to every order, and they are counts of replies.

use std::any::Any;
use std::sync::Arc;

use offload_hal::{self as hal, Result};
use offload_process::latch::Latch;
use offload_process::sync::Mutex;
use offload_process::workers::Wake;

use super::landing::Answer;
use super::lane::LaneRef;
use super::queue::Stream;
use super::wire::Wire;
use crate::protocol::{Call, SLICE};

#[derive(Clone)]
pub enum Place {
    /// After this many of its lane's orders.
    Known(u64),
    Marked(Mark),
}

impl Place {
    #[inline]
    pub fn get(&self) -> Option<u64> {
        match self {
            Self::Known(position) => Some(*position),
            Self::Marked(mark) => mark.get(),
        }
    }

    /// `None` if it is still in a backlog after a while.
    #[inline]
    pub fn find(&self, wire: &Wire) -> Result<Option<u64>> {
        if let Self::Marked(mark) = self
            && mark.get().is_none()
        {
            wire.check_process()?;
            mark.placed.wait_at_most(SLICE);
        }
        Ok(self.get())
    }
}

/// A step that notes where it falls among the lane's orders, and when if it is timed.
#[derive(Clone, Default)]
pub struct Mark {
    is_timed: bool,
    placed: Arc<Latch<Placement>>,
}

/// A mark's position, and the answer that will give its time.
pub type Placement = (u64, Option<Answer>);

impl Mark {
    pub fn timed() -> Self {
        Self { is_timed: true, ..Self::default() }
    }

    pub fn get(&self) -> Option<u64> {
        self.placed.get().map(|&(position, _)| position)
    }

    /// Where it falls if it is placed now.
    pub fn placement(&self, lane: LaneRef<'_>) -> (Placement, Result<()>) {
        let time = self.is_timed.then(|| lane.ask(Call::Time, &[])).transpose();
        // With no connection, a position beyond all others gives waiters the reason.
        let position = time.as_ref().ok().and(lane.position().ok()).unwrap_or(u64::MAX);
        ((position, time.clone().ok().flatten()), time.map(drop))
    }

    pub fn place(&self, placement: Placement) {
        self.placed.set(placement);
    }
}

#[derive(Clone)]
pub struct Position {
    stream: Arc<Stream>,
    place: Place,
}

impl Position {
    pub fn is_reached(&self) -> Result<bool> {
        match self.place.get() {
            Some(position) => self.stream.lane().has_reached(position),
            None => self.stream.check().map(|()| false),
        }
    }

    pub fn wait(&self) -> Result<()> {
        self.stream.wait_for(&self.place)
    }

    /// Whether [`wait`](Self::wait) would have to. If so, `wake` fires when there is news.
    pub fn parks(&self, wake: &Wake) -> bool {
        let wire = self.stream.lane().wire;
        if let Place::Marked(mark) = &self.place
            && !wire.has_ended()
            && mark.placed.parks(wake)
        {
            wire.fire_at_the_end(wake.clone());
            return true;
        }
        self.place.get().is_some_and(|position| self.stream.parks(position, wake))
    }
}

pub struct RemoteEvent {
    stream: Arc<Stream>,
    place: Mutex<Place>,
    timing: Option<Mark>,
}

impl RemoteEvent {
    /// A timed one has its mark.
    pub fn new(stream: &Arc<Stream>, place: Place, timing: Option<Mark>) -> Self {
        Self { stream: stream.clone(), place: Mutex::new(place), timing }
    }

    pub fn move_to(&self, end: impl FnOnce() -> Result<Place>) -> Result<()> {
        self.stream.lane().wire.check_process()?;
        let mut place = self.place.lock();
        end().map(|end| *place = end)
    }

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
