//! The books of the orders that have had no reply.
//!
//! A lane has only so much under way, which bounds what the server must hold for it while a kernel is ahead.

use std::collections::VecDeque;
use std::ops::{Index, Range};

use offload_hal::{Error, Result};

use super::landing::Landing;
use super::lookout::Parked;
use crate::protocol::{Broken, LaneId, PIECE};

const MOST_BYTES: usize = 8 * PIECE;
const MOST_ORDERS: usize = 1024;

/// What must be over before an order is sent.
#[derive(Clone)]
pub enum After {
    Nothing,
    /// Earlier replies that write this memory.
    Landings(Range<usize>),
    Everything,
}

#[derive(Default)]
pub struct Ledgers {
    lanes: Vec<Ledger>,
    spare: Vec<LaneId>,
    /// On all lanes.
    outstanding: usize,
    pub parked: Parked,
}

#[derive(Default)]
pub struct Ledger {
    /// For each order: where its reply goes, and the bytes that it moves.
    expected: VecDeque<(Landing, usize)>,
    bytes: usize,
    pub done: u64,
    /// Covers all the memory that replies are going to write.
    landings: Option<Range<usize>>,
    /// The first, with the value of `done` that includes it.
    failure: Option<(u64, Error)>,
    is_open: bool,
}

impl Index<LaneId> for Ledgers {
    type Output = Ledger;

    #[inline]
    fn index(&self, lane: LaneId) -> &Ledger {
        &self.lanes[lane as usize]
    }
}

impl Ledgers {
    #[inline]
    pub fn open(&mut self) -> LaneId {
        let lane = self.spare.pop().unwrap_or_else(|| {
            self.lanes.push(Ledger::default());
            self.lanes.len() as LaneId - 1
        });
        let ledger = &mut self.lanes[lane as usize];
        (ledger.is_open, ledger.failure) = (true, None);
        lane
    }

    /// Its number is used again once its orders are over.
    #[inline]
    pub fn close(&mut self, lane: LaneId) {
        self.lanes[lane as usize].is_open = false;
        if self[lane].is_idle() {
            self.spare.push(lane);
        }
    }

    /// Notes an order, and tells whether all that are outstanding are on its lane.
    #[inline]
    pub fn expect(&mut self, lane: LaneId, landing: Landing, bytes: usize) -> bool {
        let ledger = &mut self.lanes[lane as usize];
        if let Some(new) = landing.range() {
            let old = ledger.landings.take().unwrap_or(new.clone());
            ledger.landings = Some(old.start.min(new.start)..old.end.max(new.end));
        }
        ledger.expected.push_back((landing, bytes));
        (ledger.bytes, self.outstanding) = (ledger.bytes + bytes, self.outstanding + 1);
        ledger.expected.len() == self.outstanding
    }

    /// Takes back the last order, which was not sent.
    pub fn retract(&mut self, lane: LaneId) {
        let ledger = &mut self.lanes[lane as usize];
        if let Some((_, bytes)) = ledger.expected.pop_back() {
            (ledger.bytes, self.outstanding) = (ledger.bytes - bytes, self.outstanding - 1);
        }
    }

    #[inline]
    pub fn next_landing(&mut self, lane: LaneId) -> std::result::Result<&mut Landing, Broken> {
        let next = self.lanes.get_mut(lane as usize).and_then(|ledger| ledger.expected.front_mut());
        next.map(|(landing, _)| landing).ok_or(Broken::Malformed("it answers an order that was not given"))
    }

    /// Notes a reply, whose data has been taken to its landing.
    #[inline]
    pub fn settle(&mut self, lane: LaneId, failure: Option<Box<Error>>) -> std::result::Result<(), Broken> {
        if self.next_landing(lane)?.needs_data() && failure.is_none() {
            return Err(Broken::Malformed("it lacks the data that was asked for"));
        }
        let ledger = &mut self.lanes[lane as usize];
        let (landing, bytes) = ledger.expected.pop_front().expect("it was just found");
        (ledger.done, ledger.bytes, self.outstanding) =
            (ledger.done + 1, ledger.bytes - bytes, self.outstanding - 1);
        if let Some(error) = failure {
            landing.refuse(&error);
            ledger.failure.get_or_insert((ledger.done, *error));
        }
        self.parked.reach(lane, ledger.done);
        if ledger.is_idle() {
            ledger.landings = None;
            self.spare.extend((!ledger.is_open).then_some(lane));
        }
        Ok(())
    }

    /// Counts work that failed on this side as an order that did.
    pub fn fail(&mut self, lane: LaneId, error: Error) {
        let ledger = &mut self.lanes[lane as usize];
        ledger.done += 1;
        ledger.failure.get_or_insert((ledger.done, error));
        self.parked.reach(lane, ledger.done);
    }

    pub fn has_had_a_reply(&self) -> bool {
        self.lanes.iter().any(|ledger| ledger.done > 0)
    }
}

impl Ledger {
    #[inline]
    pub fn is_idle(&self) -> bool {
        self.expected.is_empty()
    }

    /// The number of orders so far.
    #[inline]
    pub fn position(&self) -> u64 {
        self.done + self.expected.len() as u64
    }

    #[inline]
    pub fn failure_by(&self, position: u64) -> Result<()> {
        self.failure
            .as_ref()
            .filter(|(at, _)| *at <= position)
            .map_or(Ok(()), |(_, error)| Err(error.clone()))
    }

    #[inline]
    pub fn has_room(&self, after: &After, bytes: usize) -> bool {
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
}
