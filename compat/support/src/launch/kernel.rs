//! What the compiler and the device say about one kernel.

use super::Refusal;

/// How a kernel uses its threads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// It has no runtime behind it, and takes its grid as the program gives it.
    #[default]
    Bare,
    /// One warp runs the serial code, and wakes the others for each parallel region.
    Generic,
    /// Every thread runs from the start, and the loop is spread over all of them.
    Spmd,
    /// Every thread runs from the start, but the loop is spread over teams only.
    GenericSpmd,
    /// Each thread runs one iteration, so the grid must cover the loop.
    NoLoop,
}

impl Mode {
    pub fn name(self) -> &'static str {
        match self {
            Self::Bare => "bare",
            Self::Generic => "generic",
            Self::Spmd => "SPMD",
            Self::GenericSpmd => "generic-SPMD",
            Self::NoLoop => "no-loop",
        }
    }
}

/// The variable `<kernel>_kernel_environment`. A kernel that has none gets the default: bare, with no limits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct KernelEnvironment {
    pub mode: Mode,
    /// 0 where the compiler does not know.
    pub min_threads: u32,
    pub max_threads: u32,
    /// The bytes that each team gives to a reduction across teams.
    pub reduction_size: u32,
    /// How many teams' results the reduction buffer holds; `None` for all of them.
    pub reduction_slots: Option<u32>,
}

impl KernelEnvironment {
    pub const SUFFIX: &str = "_kernel_environment";
    pub const LARGEST: usize = 48;

    /// `size` is the variable's, which tells the layout, and `bytes` are its first [`LARGEST`](Self::LARGEST).
    pub fn decode(size: usize, bytes: &[u8]) -> Result<Self, Refusal> {
        if !matches!(size, 40 | 48) || bytes.len() < size {
            return Err(Refusal::UnknownEnvironment(size));
        }
        // A field that is not set is -1.
        let field = |offset: usize| {
            i32::from_le_bytes(std::array::from_fn(|index| bytes[offset + index])).max(0) as u32
        };
        let mode = match bytes[2] {
            0 => Mode::Bare,
            1 => Mode::Generic,
            2 => Mode::Spmd,
            3 => Mode::GenericSpmd,
            6 => Mode::NoLoop,
            unknown => return Err(Refusal::UnknownMode(unknown)),
        };
        Ok(Self {
            mode,
            min_threads: field(4),
            max_threads: field(8),
            reduction_size: field(20),
            reduction_slots: (size == 48).then(|| field(24)),
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kernel {
    pub environment: KernelEnvironment,
    /// What its use of registers allows on this device.
    pub max_group_size: u32,
    pub static_group_memory: u32,
}
