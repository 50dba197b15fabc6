//! The device memory that belongs to one launch: its launch environment, its reduction buffer, and the group memory that
//! did not fit on the chip. They share one allocation, which starts with the environment.

use offload::{Address, LaunchLimits};
use smallvec::SmallVec;

use super::{Kernel, Refusal, Request};

/// Enough for any type, and for whole cache lines.
const ALIGNMENT: usize = 256;

pub type LaunchEnvironment = SmallVec<[u8; 32]>;

/// What happens when a team asks for more group memory than there is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Fallback {
    #[default]
    Abort = 0,
    /// The kernel gets a null pointer.
    Null = 1,
    /// The kernel gets ordinary device memory.
    DeviceMemory = 2,
}

/// The launch environment that a compiler's device runtime reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// Up to clang 22: two counters and the reduction buffer. It cannot tell a kernel of a fallback.
    ReductionOnly,
    /// From clang 23.
    WithGroupMemory,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct State {
    /// The bytes of group memory to ask the device for.
    pub shared_memory: u32,
    /// The bytes to allocate; 0 if the kernel needs no launch environment.
    pub size: usize,
    layout: Layout,
    reduction_size: usize,
    /// What each team is told that it has, and the fallback that was taken for it.
    group_memory: u32,
    fallback: Option<Fallback>,
}

impl State {
    pub const ALIGNMENT: usize = ALIGNMENT;
    /// What stands for the address of the launch environment if there is none.
    pub const ABSENT: Address = Address::MAX;

    #[inline]
    pub fn new(
        device: &LaunchLimits,
        kernel: &Kernel,
        request: &Request,
        teams: [u32; 3],
        layout: Layout,
    ) -> Result<Self, Refusal> {
        let (asked, environment) = (request.group_memory, &kernel.environment);
        let mut state = Self {
            shared_memory: asked,
            size: 0,
            layout,
            reduction_size: 0,
            group_memory: asked,
            fallback: None,
        };
        if asked == 0 && environment.reduction_size == 0 {
            return Ok(state);
        }
        let left = device.shared_memory.saturating_sub(kernel.static_group_memory.into());
        if u64::from(asked) > left {
            if request.fallback == Fallback::Abort || layout == Layout::ReductionOnly {
                return Err(Refusal::GroupMemory { asked, left });
            }
            (state.shared_memory, state.fallback) = (0, Some(request.fallback));
            if request.fallback == Fallback::Null {
                state.group_memory = 0;
            }
        }

        let bytes = |count: u128, each: u32| {
            usize::try_from(count * u128::from(each)).ok()?.checked_next_multiple_of(ALIGNMENT)
        };
        let team_count = teams.map(u128::from).iter().product();
        let slots = environment.reduction_slots.map_or(team_count, u128::from);
        state.reduction_size = bytes(slots, environment.reduction_size).ok_or(Refusal::Overflow)?;
        let spilled = bytes(team_count, state.group_memory - state.shared_memory);
        if state.reduction_size > 0 || asked > 0 && layout == Layout::WithGroupMemory {
            let size =
                spilled.and_then(|spilled| spilled.checked_add(state.reduction_size)?.checked_add(ALIGNMENT));
            state.size = size.ok_or(Refusal::Overflow)?;
        }
        Ok(state)
    }

    /// The bytes with which the allocation at `start` must begin. The counters in them start at zero.
    #[inline]
    pub fn environment(&self, start: Address) -> LaunchEnvironment {
        let address = |is_used: bool, offset: usize| if is_used { start + offset } else { 0 };
        let reduction = address(self.reduction_size > 0, ALIGNMENT);
        let spill = address(self.fallback == Some(Fallback::DeviceMemory), ALIGNMENT + self.reduction_size);
        let (words, count) = match self.layout {
            Layout::ReductionOnly => ([0, reduction, 0, 0], 2),
            Layout::WithGroupMemory => (
                [
                    reduction,
                    spill,
                    (self.group_memory as usize) << 32,
                    self.fallback.map_or(0, |it| it as usize),
                ],
                4,
            ),
        };
        LaunchEnvironment::from_slice(words.map(usize::to_le_bytes)[..count].as_flattened())
    }
}
