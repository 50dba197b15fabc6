//! A sequence of orders that the server carries out in turn, for one device.

use offload_hal::{Error, Result};

use super::landing::{Answer, Landing};
use super::ledger::After;
use super::wire::Wire;
use crate::protocol::{Call, LaneId, Order, Request, SLICE};

/// It names a lane of `wire` and does not own it.
#[derive(Clone, Copy)]
pub struct LaneRef<'a> {
    pub wire: &'a Wire,
    pub id: LaneId,
    pub device: u32,
}

/// Closes its lane when it is dropped. What was sent still happens.
pub struct Lane<'a>(LaneRef<'a>);

impl<'a> Lane<'a> {
    #[inline]
    pub fn open(wire: &'a Wire, device: u32) -> Result<Self> {
        LaneRef::open(wire, device).map(Self)
    }
}

impl<'a> std::ops::Deref for Lane<'a> {
    type Target = LaneRef<'a>;

    #[inline]
    fn deref(&self) -> &LaneRef<'a> {
        &self.0
    }
}

impl Drop for Lane<'_> {
    #[inline]
    fn drop(&mut self) {
        self.0.close();
    }
}

impl<'a> LaneRef<'a> {
    #[inline]
    pub fn open(wire: &'a Wire, device: u32) -> Result<Self> {
        Ok(Self { wire, id: wire.alive(wire.lock()?)?.ledgers.open(), device })
    }

    #[inline]
    pub fn close(self) {
        if let Ok(mut state) = self.wire.lock() {
            state.ledgers.close(self.id);
        }
    }

    /// Whether an order could be sent now. Fails if the lane has.
    #[inline]
    pub fn has_room(self, after: &After, bytes: usize) -> Result<bool> {
        let state = self.wire.alive(self.wire.lock()?)?;
        state.ledgers[self.id].failure_by(u64::MAX)?;
        if state.ledgers[self.id].has_room(after, bytes) {
            return Ok(true);
        }
        drop(state);
        Ok(self.wire.poll()?.ledgers[self.id].has_room(after, bytes))
    }

    #[inline]
    pub fn wait_for_room(self, after: &After) -> Result<()> {
        self.wire.wait(self.wire.lock()?, |ledgers| ledgers[self.id].has_room(after, 0)).map(drop)
    }

    /// One thread at a time may send. The caller keeps `landing` valid until the reply or the connection's end.
    #[inline]
    pub fn send(self, order: Order, payload: &[u8], landing: Landing) -> Result<()> {
        let (Self { wire, id: lane, device }, bytes) = (self, payload.len() + landing.size());
        let state = wire.wait(wire.lock()?, |ledgers| ledgers[lane].has_room(&After::Nothing, bytes))?;
        let is_alone = wire.alive(state)?.ledgers.expect(lane, landing, bytes);
        let sent = wire.send(&Request::Order { lane, device, is_alone, order }, payload);
        if let Err(Error::InvalidValue(_)) = sent {
            wire.lock()?.ledgers.retract(lane);
        }
        sent
    }

    /// Sends a call, without waiting for its answer.
    pub fn ask(self, call: Call, payload: &[u8]) -> Result<Answer> {
        let answer = Answer::default();
        self.send(Order::Call(Box::new(call)), payload, Landing::Answer(answer.clone()))?;
        Ok(answer)
    }

    #[inline]
    pub fn position(self) -> Result<u64> {
        Ok(self.wire.lock()?.ledgers[self.id].position())
    }

    /// Even a failure is reported only when the orders up to `position` are over.
    #[inline]
    pub fn wait_for(self, position: u64) -> Result<()> {
        let state = self.wire.wait(self.wire.lock()?, |ledgers| ledgers[self.id].done >= position)?;
        state.ledgers[self.id].failure_by(position)
    }

    /// The same, for all that the calling thread has sent.
    #[inline]
    pub fn finish(self) -> Result<()> {
        let state = self.wire.wait(self.wire.lock()?, |ledgers| ledgers[self.id].is_idle())?;
        state.ledgers[self.id].failure_by(u64::MAX)
    }

    /// The same, but it gives up if `other` ends, without which this lane would never.
    pub fn finish_with(self, other: &Wire) -> Result<()> {
        let mut state = self.wire.lock()?;
        while !state.ledgers[self.id].is_idle() {
            drop(self.wire.listen(self.wire.alive(state)?, SLICE));
            other.check()?;
            state = self.wire.lock()?;
        }
        state.ledgers[self.id].failure_by(u64::MAX)
    }

    pub fn has_reached(self, position: u64) -> Result<bool> {
        let mut state = self.wire.lock()?;
        if state.ledgers[self.id].done < position {
            drop(state);
            state = self.wire.poll()?;
        }
        if state.ledgers[self.id].done < position {
            return self.wire.alive(state).map(|_| false);
        }
        state.ledgers[self.id].failure_by(position).map(|()| true)
    }

    /// Makes work that failed on this side stick, behind what has been sent.
    pub fn fail(self, error: Error) {
        let _ = self.finish();
        if let Ok(mut state) = self.wire.lock() {
            state.ledgers.fail(self.id, error);
        }
    }
}
