use std::any::Any;
use std::sync::Arc;

use offload_hal::{self as hal, Result};
use offload_process::latch::Latch;
use offload_process::sync::Mutex;
use offload_process::workers::Wake;

use crate::api;
use crate::device::Gpu;
use crate::flight::Flight;
use crate::signal::Signal;
use crate::stream::Stream;

/// Set once the steps before an event have gone to the hardware: to the signal that they end with, if they had not ended.
pub type Mark = Latch<Result<Option<Arc<Signal>>>>;

pub struct AmdEvent(pub Mutex<Position>);

/// A place in a stream.
#[derive(Clone)]
pub struct Position {
    pub mark: Arc<Mark>,
    pub stream: Arc<Stream>,
}

impl AmdEvent {
    pub fn of(event: &dyn hal::Event) -> &Self {
        (event as &dyn Any).downcast_ref().expect("the core passes only events of the same platform")
    }

    pub fn position(&self) -> Result<Position> {
        api::refuse_if_forked().map(|()| self.0.lock().clone())
    }
}

impl Position {
    /// Only then may a packet wait for it. Another GPU could stop, and would take this one's ring with it.
    pub fn is_in_flight_on(&self, gpu: &Arc<Gpu>) -> bool {
        matches!(self.mark.get(), Some(Ok(_))) && Arc::ptr_eq(&self.stream.flight.gpu, gpu)
    }

    /// Whether [`hold_back`](Self::hold_back) would have to wait. If so, `wake` fires when there is news.
    pub fn parks(&self, flight: &Flight, wake: &Wake) -> bool {
        self.mark.parks(wake)
            || !self.is_in_flight_on(&flight.gpu)
                && matches!(self.signal(), Ok(Some(signal)) if flight.gpu.parks(&self.stream, signal, wake))
    }

    /// Keeps the later pieces of `flight` from starting before this place.
    pub fn hold_back(&self, flight: &Flight) -> Result<()> {
        match self.signal()? {
            Some(signal) if self.is_in_flight_on(&flight.gpu) && signal.is_pending() => {
                flight.join(Some(signal.clone())).map(drop)
            }
            _ => self.synchronize(),
        }
    }

    pub fn synchronize(&self) -> Result<()> {
        self.signal()?.map_or(Ok(()), |signal| self.stream.flight.wait_for(signal))
    }

    /// Waits for the mark.
    fn signal(&self) -> Result<Option<&Arc<Signal>>> {
        self.mark.wait().as_ref().map(Option::as_ref).map_err(Clone::clone)
    }

    fn ticks(&self) -> Result<u64> {
        self.signal()?
            .expect("a timed event has a packet")
            .end_time(self.stream.flight.gpu.hardware().agent.raw)
    }
}

impl hal::Event for AmdEvent {
    fn synchronize(&self) -> Result<()> {
        self.position()?.synchronize()
    }

    fn is_complete(&self) -> Result<bool> {
        let position = self.position()?;
        let flight = &position.stream.flight;
        if position.mark.get().is_none() {
            return flight.gpu.health.check().map(|()| false);
        }
        position.signal()?.map_or(Ok(true), |signal| flight.has_reached(signal))
    }

    fn milliseconds_since(&self, start: &dyn hal::Event) -> Result<f64> {
        let (start, end) = (Self::of(start).position()?, self.position()?);
        let elapsed = end.ticks()?.wrapping_sub(start.ticks()?).cast_signed();
        Ok(elapsed as f64 * 1e3 / end.stream.flight.gpu.runtime.ticks_per_second as f64)
    }
}
