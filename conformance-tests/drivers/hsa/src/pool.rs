//! Memory pools, and who may be granted what they hold.

use crate::abi::Handle;
use crate::agent::{Agent, GROUP_SEGMENT_SIZE};
use crate::settings::SETTINGS;
use crate::status::{Result, breach};

const HOST_MEMORY: usize = 512 << 30;

#[derive(Clone, Copy, PartialEq)]
pub enum Grain {
    Fine,
    Kernarg,
    Coarse,
    /// A GPU's group segment, which is listed but cannot be allocated from.
    Group,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Never = 0,
    ByDefault = 1,
    ByGrant = 2,
}

#[derive(Clone, Copy)]
pub struct Pool {
    pub owner: Agent,
    pub grain: Grain,
}

impl Pool {
    /// In ROCr's order.
    pub fn of(owner: Agent) -> impl Iterator<Item = Self> {
        use Grain::*;
        let grains = if owner.is_gpu() { [Coarse, Fine, Group] } else { [Fine, Kernarg, Coarse] };
        grains.into_iter().map(move |grain| Self { owner, grain })
    }

    pub fn get(handle: Handle) -> Result<Self> {
        let found = Agent::all().flat_map(Self::of).find(|pool| pool.handle() == handle);
        found.ok_or_else(|| breach!(INVALID_MEMORY_POOL, "{handle:#x} is not a memory pool"))
    }

    pub fn handle(self) -> Handle {
        self.owner.handle() + 0x100 + 16 * self.grain as u64
    }

    pub fn flags(self) -> u32 {
        match self.grain {
            Grain::Fine => 2,
            Grain::Kernarg => 3,
            Grain::Coarse => 4,
            Grain::Group => 0,
        }
    }

    pub fn size(self) -> usize {
        match self.grain {
            Grain::Group => GROUP_SEGMENT_SIZE as usize,
            _ if self.owner.is_gpu() => SETTINGS.memory,
            _ => HOST_MEMORY,
        }
    }

    pub fn access(self, agent: Agent) -> Access {
        let linked = if agent.is_gpu() { SETTINGS.peer_access } else { SETTINGS.apu };
        match self.grain {
            _ if agent == self.owner => Access::ByDefault,
            Grain::Group => Access::Never,
            _ if linked || !self.owner.is_gpu() => Access::ByGrant,
            _ => Access::Never,
        }
    }
}
