//! Signals, queues, copies and handlers, under one lock, so that every check sees them all at one moment.

use std::collections::BTreeMap;
use std::sync::{Condvar, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use common::report::Leak;
use rustc_hash::FxHashMap;

use crate::abi::{Address, Handle};
use crate::agent::Agent;
use crate::engine::Engines;
use crate::handlers::Handlers;
use crate::queue::Queue;
use crate::signal::{Signals, Work};
use crate::status::{Result, breach};

/// Not a nanosecond, so that a caller that assumes so is caught.
pub const TICKS_PER_SECOND: u64 = 100_000_000;

static MACHINE: LazyLock<Mutex<Machine>> = LazyLock::new(Mutex::default);
static CHANGED: Condvar = Condvar::new();

pub type Guard = MutexGuard<'static, Machine>;

#[derive(Default)]
pub struct Machine {
    pub signals: Signals,
    /// By the address of the `hsa_queue_t`.
    pub queues: BTreeMap<Address, Queue>,
    pub doorbells: FxHashMap<Handle, Address>,
    pub engines: Engines,
    pub handlers: Handlers,
    /// The agents that have had a memory fault, and run nothing more.
    pub faulted: u64,
    /// Whether any queue has stopped. Work on others may then wait for ever, and can only be abandoned.
    pub has_stopped_queue: bool,
}

pub fn lock() -> Guard {
    common::lock(&MACHINE)
}

pub fn wake() {
    CHANGED.notify_all();
}

pub fn wait(machine: Guard, until: Option<Instant>) -> Guard {
    match until.map(|until| until.saturating_duration_since(Instant::now())) {
        Some(time) => CHANGED.wait_timeout(machine, time).unwrap_or_else(PoisonError::into_inner).0,
        None => CHANGED.wait(machine).unwrap_or_else(PoisonError::into_inner),
    }
}

pub fn timestamp() -> u64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    TICKS_PER_SECOND + START.elapsed().as_nanos() as u64 / (1_000_000_000 / TICKS_PER_SECOND)
}

impl Machine {
    pub fn queue(&mut self, address: Address) -> Result<&mut Queue> {
        self.queues
            .get_mut(&address)
            .ok_or_else(|| breach!(INVALID_QUEUE, "{address:#x} is not a live queue"))
    }

    pub fn has_faulted(&self, agent: Agent) -> bool {
        self.faulted & agent.bit() != 0
    }

    /// Somebody waits for `signal`, so the work that completes it is put off no longer. Other work still is.
    pub fn hurry(&mut self, signal: Handle) {
        let mut work = self.signals.completers(signal).to_vec();
        if work.is_empty() {
            // The host will set it, perhaps from a handler.
            work.extend(self.handlers.signals().flat_map(|signal| self.signals.completers(signal)));
        }
        let mut is_news = false;
        for work in work {
            is_news |= match work {
                Work::Packet(queue, index) => {
                    self.queues.get_mut(&queue).is_some_and(|queue| queue.hurry(index))
                }
                Work::Copy(id) => self.engines.hurry(id),
            };
        }
        if is_news {
            wake();
        }
    }

    pub fn leaks(&self) -> Vec<Leak> {
        let queue = |(address, queue): (&Address, &Queue)| Leak {
            kind: "queue",
            what: format!("{address:#x} on {}", queue.agent),
        };
        let signal = |handle| Leak { kind: "signal", what: format!("{handle:#x}") };
        self.queues.iter().map(queue).chain(self.signals.handles().map(signal)).collect()
    }
}
