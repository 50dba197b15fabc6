//! The memory of a lane's last launch [`State`].
//!
//! A kernel leaves its counters at zero, so the next launch seldom has to send its environment again.

use offload::{Address, MemoryKind};

use crate::launch::{LaunchEnvironment, State};
use crate::memory::Memory;
use crate::spares::Allocation;

#[derive(Default)]
pub(crate) struct KeptState {
    address: Address,
    pub size: usize,
    /// What the memory starts with.
    environment: LaunchEnvironment,
    /// What `environment` was last found to suit.
    state: Option<State>,
}

impl KeptState {
    /// Gives the address for `state`, and the environment that has to be sent there first, if any.
    #[inline]
    pub fn prepare(
        &mut self,
        memory: &Memory,
        state: &State,
        spares: impl FnOnce() -> Vec<Allocation>,
    ) -> offload::Result<(Address, Option<LaunchEnvironment>)> {
        if self.state.as_ref() == Some(state) {
            return Ok((self.address, None));
        }
        self.state = None;
        if state.size > self.size {
            self.release(memory)?;
            self.address = memory.allocate(MemoryKind::Device, state.size, State::ALIGNMENT, spares)?;
            self.size = state.size;
        }
        let environment = state.environment(self.address);
        if environment == self.environment {
            self.state = Some(*state);
            return Ok((self.address, None));
        }
        self.environment.clear();
        Ok((self.address, Some(environment)))
    }

    pub fn note_sent(&mut self, environment: LaunchEnvironment) {
        self.environment = environment;
    }

    pub fn release(&mut self, memory: &Memory) -> offload::Result<()> {
        let Self { address, size, .. } = std::mem::take(self);
        if size > 0 { memory.context.free(address) } else { Ok(()) }
    }
}
