//! Signals, with a record of what will complete each and what waits on it.

use rustc_hash::FxHashMap;

use crate::abi::{Address, Handle, new_handle};
use crate::agent::Agent;
use crate::machine;
use crate::status::{Result, breach, require};

#[derive(Clone, Copy, PartialEq)]
pub enum Work {
    /// A queue, and a packet's id there.
    Packet(Address, u64),
    Copy(u64),
}

#[derive(Clone, Copy, PartialEq)]
pub struct Condition {
    comparison: u32,
    value: i64,
}

impl Condition {
    /// What packets and copies wait for.
    pub const ZERO: Self = Self { comparison: 0, value: 0 };

    pub fn new(comparison: u32, value: i64) -> Result<Self> {
        require!(comparison < 4, INVALID_ARGUMENT, "{comparison} is not a condition");
        Ok(Self { comparison, value })
    }

    pub fn holds(self, value: i64) -> bool {
        [value == self.value, value != self.value, value < self.value, value >= self.value]
            [self.comparison as usize]
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Waiter {
    pub who: &'static str,
    pub condition: Condition,
}

#[derive(Default)]
pub struct Signal {
    pub value: i64,
    /// Loads since the host last stored it.
    pub polls: u32,
    completers: Vec<Work>,
    waiters: Vec<Waiter>,
    /// Where and when the packet that last completed it ran, if that queue was profiled.
    pub times: Option<(Agent, [u64; 2])>,
}

#[derive(Default)]
pub struct Signals(FxHashMap<Handle, Signal>);

impl Signals {
    pub fn create(&mut self, value: i64) -> Handle {
        let handle = new_handle();
        self.0.insert(handle, Signal { value, ..Signal::default() });
        handle
    }

    pub fn get(&mut self, handle: Handle) -> Result<&mut Signal> {
        self.0.get_mut(&handle).ok_or_else(|| breach!(INVALID_SIGNAL, "{handle:#x} is not a live signal"))
    }

    pub fn handles(&self) -> impl Iterator<Item = Handle> {
        self.0.keys().copied()
    }

    pub fn completers(&self, handle: Handle) -> &[Work] {
        self.0.get(&handle).map_or(&[], |signal| &signal.completers)
    }

    pub fn value_if(&self, handle: Handle, condition: Condition) -> Option<i64> {
        self.0.get(&handle).map(|signal| signal.value).filter(|value| condition.holds(*value))
    }

    pub fn destroy(&mut self, handle: Handle) -> Result {
        let signal = self.get(handle)?;
        require!(
            signal.completers.is_empty(),
            INVALID_SIGNAL,
            "queued work has yet to complete signal {handle:#x}"
        );
        if let Some(waiter) = signal.waiters.first() {
            return Err(breach!(INVALID_SIGNAL, "{} still waits on signal {handle:#x}", waiter.who));
        }
        self.0.remove(&handle);
        Ok(())
    }

    /// The host's store.
    pub fn store(&mut self, handle: Handle, value: i64) -> Result {
        let signal = self.get(handle)?;
        require!(
            value <= 0 || signal.completers.is_empty(),
            INVALID_SIGNAL,
            "signal {handle:#x} was recycled, but queued work has yet to complete it"
        );
        let misses =
            |waiter: &&Waiter| waiter.condition.holds(signal.value) && !waiter.condition.holds(value);
        if let Some(waiter) = signal.waiters.iter().find(misses) {
            return Err(breach!(
                INVALID_SIGNAL,
                "signal {handle:#x} was recycled before {} saw it",
                waiter.who
            ));
        }
        (signal.value, signal.polls) = (value, 0);
        if !signal.waiters.is_empty() {
            machine::wake();
        }
        Ok(())
    }

    pub fn add_waiter(&mut self, handle: Handle, waiter: Waiter) -> Result {
        self.get(handle)?.waiters.push(waiter);
        Ok(())
    }

    pub fn remove_waiter(&mut self, handle: Handle, waiter: Waiter) {
        if let Some(signal) = self.0.get_mut(&handle)
            && let Some(index) = signal.waiters.iter().position(|other| *other == waiter)
        {
            signal.waiters.swap_remove(index);
        }
    }

    /// Ties queued work to its signals. `completion` may be 0, for none.
    pub fn link(&mut self, work: Work, dependencies: Vec<Handle>, completion: Handle) -> Result<Links> {
        for &handle in &dependencies {
            self.get(handle)?;
            require!(handle != completion, INVALID_SIGNAL, "the work waits for its own completion signal");
        }
        if completion != 0 {
            let signal = self.get(completion)?;
            require!(
                signal.value > signal.completers.len() as i64,
                INVALID_SIGNAL,
                "completion signal {completion:#x} would go below 0, which means an error"
            );
            signal.completers.push(work);
            signal.times = None;
        }
        let links = Links { work, dependencies, completion };
        links.dependencies.iter().try_for_each(|handle| self.add_waiter(*handle, links.waiter()))?;
        Ok(links)
    }

    /// The first dependency of queued work that is not 0.
    pub fn obstacle(&self, links: &Links) -> Option<Handle> {
        links.dependencies.iter().copied().find(|handle| self.value_if(*handle, Condition::ZERO).is_none())
    }

    /// Unties work that will never complete.
    pub fn abandon(&mut self, links: &Links) {
        links.dependencies.iter().for_each(|handle| self.remove_waiter(*handle, links.waiter()));
        if let Some(signal) = self.0.get_mut(&links.completion) {
            signal.completers.retain(|work| *work != links.work);
        }
    }

    pub fn complete(&mut self, links: &Links, times: Option<(Agent, [u64; 2])>) {
        self.abandon(links);
        if let Some(signal) = self.0.get_mut(&links.completion) {
            signal.value -= 1;
            signal.times = times;
            machine::wake();
        }
    }
}

pub struct Links {
    work: Work,
    pub dependencies: Vec<Handle>,
    pub completion: Handle,
}

impl Links {
    fn waiter(&self) -> Waiter {
        let who = if matches!(self.work, Work::Copy(_)) { "a copy" } else { "a barrier packet" };
        Waiter { who, condition: Condition::ZERO }
    }
}
