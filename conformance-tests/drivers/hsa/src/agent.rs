//! The CPU and the GPUs.

use std::fmt;

use crate::abi::Handle;
use crate::isa::Isa;
use crate::settings::SETTINGS;
use crate::status::{Result, breach};

pub const MOST_ITEMS_IN_GROUP: u32 = 1024;
pub const GROUP_SEGMENT_SIZE: u32 = 64 << 10;

const FIRST_HANDLE: Handle = 0xa6e0_0000;

/// A node's number. The CPU is 0.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Agent(pub usize);

impl Agent {
    pub const CPU: Self = Self(0);

    pub fn all() -> impl Iterator<Item = Self> {
        (0..=SETTINGS.devices).map(Self)
    }

    pub fn gpus() -> impl Iterator<Item = Self> {
        Self::all().skip(1)
    }

    pub fn get(handle: Handle) -> Result<Self> {
        let found = Self::all().find(|agent| agent.handle() == handle);
        found.ok_or_else(|| breach!(INVALID_AGENT, "{handle:#x} is not an agent"))
    }

    pub fn get_gpu(handle: Handle) -> Result<Self> {
        let gpu = Some(Self::get(handle)?).filter(|agent| agent.is_gpu());
        gpu.ok_or_else(|| breach!(INVALID_AGENT, "the agent must be a GPU"))
    }

    pub fn handle(self) -> Handle {
        FIRST_HANDLE + 0x1000 * self.0 as u64
    }

    pub fn is_gpu(self) -> bool {
        self != Self::CPU
    }

    /// Its number in the log.
    pub fn device(self) -> Option<usize> {
        self.0.checked_sub(1)
    }

    /// Its place in a set of agents.
    pub fn bit(self) -> u64 {
        1 << self.0
    }

    /// Only a GPU has one.
    pub fn isa(self) -> &'static Isa {
        SETTINGS.isa(self.0 - 1)
    }
}

impl fmt::Display for Agent {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.device() {
            Some(device) => write!(formatter, "device {device}"),
            None => write!(formatter, "the CPU"),
        }
    }
}
