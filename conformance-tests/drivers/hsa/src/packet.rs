//! AQL packets, and the rules that the HSA specification gives all of them.

use std::time::Instant;

use serde_json::{Value, json};

use crate::dispatch::Dispatch;
use crate::queue::Queue;
use crate::settings::SETTINGS;
use crate::signal::{Links, Signals, Work};
use crate::status::{Result, breach, require};

pub const INVALID: u64 = 1;
const KERNEL_DISPATCH: u64 = 2;
const BARRIER_AND: u64 = 3;

pub type Words = [u64; 8];

pub fn is_published(words: &Words) -> bool {
    words[0] & 0xff != INVALID
}

pub struct Packet {
    pub index: u64,
    pub words: Words,
    pub links: Links,
    /// A barrier packet has none.
    pub dispatch: Option<Dispatch>,
    /// When it goes on although nobody waits.
    pub due: Instant,
    pub started: u64,
}

impl Packet {
    pub fn accept(queue: &Queue, index: u64, words: Words, signals: &mut Signals) -> Result<Self> {
        let header = words[0] as u16;
        require!(
            is_published(&words),
            INVALID_PACKET_FORMAT,
            "the doorbell rang before packet {index} had a header"
        );
        require!(header >> 13 == 0, INVALID_PACKET_FORMAT, "header {header:#x} has reserved bits set");
        require!(
            header >> 9 & 3 != 3 && header >> 11 & 3 != 3,
            INVALID_PACKET_FORMAT,
            "header {header:#x} has a fence scope that does not exist"
        );
        let (dispatch, dependencies) = match words[0] & 0xff {
            KERNEL_DISPATCH => (Some(Dispatch::accept(queue.agent, &words)?), Vec::new()),
            BARRIER_AND => {
                require!(
                    words[0] >> 16 == 0 && words[6] == 0,
                    INVALID_PACKET_FORMAT,
                    "a barrier packet's reserved fields are not 0"
                );
                (None, words[1..6].iter().copied().filter(|signal| *signal != 0).collect())
            }
            other => {
                return Err(breach!(
                    INVALID_PACKET_FORMAT,
                    "type {other} is neither a dispatch nor a barrier-AND"
                ));
            }
        };
        let links = signals.link(Work::Packet(queue.address(), index), dependencies, words[7])?;
        Ok(Self { index, words, links, dispatch, due: Instant::now() + SETTINGS.delay, started: 0 })
    }

    pub fn has_barrier_bit(&self) -> bool {
        self.words[0] >> 8 & 1 != 0
    }

    pub fn acquire_scope(&self) -> u16 {
        self.words[0] as u16 >> 9 & 3
    }

    pub fn release_scope(&self) -> u16 {
        self.words[0] as u16 >> 11 & 3
    }

    pub fn record(&self, queue: &Queue) -> Value {
        let mut record = match &self.dispatch {
            Some(dispatch) => dispatch.record(),
            None => json!({"event": "barrier", "dependencies": self.links.dependencies}),
        };
        record["device"] = queue.agent.device().into();
        record["queue"] = queue.address().into();
        record["index"] = self.index.into();
        record["barrier"] = self.has_barrier_bit().into();
        record["acquire"] = self.acquire_scope().into();
        record["release"] = self.release_scope().into();
        record["completion_signal"] = self.links.completion.into();
        record
    }
}
