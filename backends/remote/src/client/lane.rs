//! A sequence of orders that the server carries out in turn, for one device.
//!
//! A lane has only so much under way, which bounds what the server must hold for it while a kernel is ahead.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use offload_hal::{Address, Error, Result, Shape};
use serde::de::DeserializeOwned;

use super::wire::{Ledger, Locked, Wire};
use crate::pages;
use crate::protocol::{Broken, Call, Inbox, LaneId, Order, PIECE, Request, SLICE};

const MOST_BYTES: usize = 8 * PIECE;
const MOST_ORDERS: usize = 1024;

/// Where a reply's payload goes.
#[derive(Default)]
pub enum Landing {
    #[default]
    Nowhere,
    Range(Address, usize),
    /// The payload is the shape's source.
    Box(Address, Box<Shape>),
    Answer(Answer),
}

/// What must be over before an order is sent.
#[derive(Clone)]
pub enum After {
    Nothing,
    /// Earlier replies that write this memory.
    Landings(Range<usize>),
    Everything,
}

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
        let mut state = wire.alive(wire.lock()?)?;
        let id = state.spare_lanes.pop().unwrap_or_else(|| {
            state.lanes.push(Ledger::default());
            state.lanes.len() as LaneId - 1
        });
        let ledger = &mut state.lanes[id as usize];
        (ledger.is_open, ledger.failure) = (true, None);
        Ok(Self { wire, id, device })
    }

    #[inline]
    pub fn close(self) {
        if let Ok(mut state) = self.wire.lock() {
            let ledger = &mut state.lanes[self.id as usize];
            ledger.is_open = false;
            if ledger.expected.is_empty() {
                state.spare_lanes.push(self.id);
            }
        }
    }

    /// Whether an order could be sent now. Fails if the lane has.
    #[inline]
    pub fn has_room(self, after: &After, bytes: usize) -> Result<bool> {
        let state = self.wire.alive(self.wire.lock()?)?;
        let ledger = self.ledger(&state);
        ledger.failure_by(u64::MAX)?;
        if ledger.has_room(after, bytes) {
            return Ok(true);
        }
        drop(state);
        Ok(self.ledger(&self.wire.poll()?).has_room(after, bytes))
    }

    #[inline]
    pub fn wait_for_room(self, after: &After) -> Result<()> {
        self.wire.wait(self.wire.lock()?, |state| state.lanes[self.id as usize].has_room(after, 0)).map(drop)
    }

    /// One thread at a time may send. The caller keeps `landing` valid until the reply or the connection's end.
    #[inline]
    pub fn send(self, order: Order, payload: &[u8], landing: Landing) -> Result<()> {
        let (wire, lane, bytes) = (self.wire, self.id as usize, payload.len() + landing.size());
        let mut state =
            wire.alive(wire.wait(wire.lock()?, |state| state.lanes[lane].has_room(&After::Nothing, bytes))?)?;
        let is_alone = state.outstanding == state.lanes[lane].expected.len();
        state.outstanding += 1;
        state.lanes[lane].expect(landing, bytes);
        drop(state);
        let sent =
            wire.send(&Request::Order { lane: self.id, device: self.device, is_alone, order }, payload);
        if let Err(Error::InvalidValue(_)) = sent {
            let mut state = wire.lock()?;
            state.outstanding -= 1;
            state.lanes[lane].bytes -= bytes;
            state.lanes[lane].expected.pop_back();
        }
        sent
    }

    /// Sends a call, without waiting for its answer.
    pub fn ask(self, call: Call, payload: &[u8]) -> Result<Answer> {
        let answer = Answer::default();
        self.send(Order::Call(Box::new(call)), payload, Landing::Answer(answer.clone()))?;
        Ok(answer)
    }

    /// The number of orders so far.
    #[inline]
    pub fn position(self) -> Result<u64> {
        Ok(self.ledger(&self.wire.lock()?).position())
    }

    /// Even a failure is reported only when the orders up to `position` are over.
    #[inline]
    pub fn wait_for(self, position: u64) -> Result<()> {
        let state =
            self.wire.wait(self.wire.lock()?, |state| state.lanes[self.id as usize].done >= position)?;
        self.ledger(&state).failure_by(position)
    }

    /// The same, for all that the calling thread has sent.
    #[inline]
    pub fn finish(self) -> Result<()> {
        let state =
            self.wire.wait(self.wire.lock()?, |state| state.lanes[self.id as usize].expected.is_empty())?;
        self.ledger(&state).failure_by(u64::MAX)
    }

    /// The same, but it gives up if `other` ends, without which this lane would never.
    pub fn finish_with(self, other: &Wire) -> Result<()> {
        let mut state = self.wire.lock()?;
        while !self.ledger(&state).expected.is_empty() {
            drop(self.wire.listen(self.wire.alive(state)?, SLICE));
            other.check()?;
            state = self.wire.lock()?;
        }
        self.ledger(&state).failure_by(u64::MAX)
    }

    pub fn has_reached(self, position: u64) -> Result<bool> {
        let mut state = self.wire.lock()?;
        if self.ledger(&state).done < position {
            drop(state);
            state = self.wire.poll()?;
        }
        if self.ledger(&state).done < position {
            return self.wire.alive(state).map(|_| false);
        }
        self.ledger(&state).failure_by(position).map(|()| true)
    }

    /// Counts work that failed on this side as an order that did.
    pub fn fail(self, error: Error) {
        let _ = self.finish();
        if let Ok(mut state) = self.wire.lock() {
            let ledger = &mut state.lanes[self.id as usize];
            ledger.done += 1;
            ledger.failure.get_or_insert((ledger.done, error));
        }
    }

    #[inline]
    fn ledger<'s>(self, state: &'s Locked<'_>) -> &'s Ledger {
        &state.lanes[self.id as usize]
    }
}

impl Ledger {
    #[inline]
    fn position(&self) -> u64 {
        self.done + self.expected.len() as u64
    }

    #[inline]
    fn failure_by(&self, position: u64) -> Result<()> {
        self.failure
            .as_ref()
            .filter(|(at, _)| *at <= position)
            .map_or(Ok(()), |(_, error)| Err(error.clone()))
    }

    #[inline]
    fn has_room(&self, after: &After, bytes: usize) -> bool {
        let is_clear = || match after {
            After::Nothing => true,
            After::Landings(range) => {
                self.landings.as_ref().is_none_or(|it| it.end <= range.start || range.end <= it.start)
            }
            After::Everything => false,
        };
        self.expected.is_empty()
            || self.expected.len() < MOST_ORDERS && self.bytes + bytes <= MOST_BYTES && is_clear()
    }

    #[inline]
    fn expect(&mut self, landing: Landing, bytes: usize) {
        if let Some(new) = landing.range() {
            let old = self.landings.take().unwrap_or(new.clone());
            self.landings = Some(old.start.min(new.start)..old.end.max(new.end));
        }
        self.bytes += bytes;
        self.expected.push_back((landing, bytes));
    }
}

impl Landing {
    #[inline]
    fn size(&self) -> usize {
        match self {
            Self::Nowhere | Self::Answer(_) => 0,
            Self::Range(_, size) => *size,
            Self::Box(_, shape) => shape.width * shape.rows * shape.planes,
        }
    }

    #[inline]
    fn range(&self) -> Option<Range<usize>> {
        match *self {
            Self::Nowhere | Self::Answer(_) => None,
            Self::Range(start, size) => Some(start..start + size),
            Self::Box(start, ref shape) => Some(start..start + shape.span(shape.to)?),
        }
    }

    /// Every answer has a payload, even if it says nothing.
    #[inline]
    pub fn needs_data(&self) -> bool {
        !matches!(self, Self::Nowhere)
    }

    pub fn receive(self, inbox: &mut Inbox, length: usize) -> std::result::Result<(), Broken> {
        // SAFETY: promised to `send`, and the payload has the landing's size.
        unsafe {
            match self {
                Self::Answer(answer) => drop(answer.0.set(Ok(inbox.payload(length)?))),
                _ if length != self.size() => {
                    return Err(Broken::Malformed("it has more or less data than was asked for"));
                }
                Self::Range(address, size) => inbox.payload_into(pages::bytes_mut(address, size))?,
                Self::Box(address, shape) => {
                    shape.copy_on_host(address, inbox.payload(length)?.as_ptr().expose_provenance())
                }
                Self::Nowhere => {}
            }
        }
        Ok(())
    }

    pub fn refuse(self, error: &Error) {
        if let Self::Answer(answer) = self {
            let _ = answer.0.set(Err(error.clone()));
        }
    }
}

/// The answer to a call, once it has come.
#[derive(Clone, Default)]
pub struct Answer(Arc<OnceLock<Result<Vec<u8>>>>);

impl Answer {
    pub fn wait<T: DeserializeOwned>(&self, wire: &Wire) -> Result<T> {
        drop(wire.wait(wire.lock()?, |_| self.0.get().is_some())?);
        let bytes = self.0.get().expect("it has come").as_ref().map_err(Error::clone)?;
        match postcard::take_from_bytes::<(u8, T)>(bytes) {
            Ok(((_, answer), [])) => Ok(answer),
            _ => Err(wire.await_end(
                std::time::Duration::ZERO,
                "it sent a malformed frame: its answer cannot be read",
            )),
        }
    }
}
