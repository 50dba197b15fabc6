//! A command that owns what it needs, so that it can wait in a queue.

use std::ffi::c_void;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use offload_hal::{Address, Arguments, Command, HostCall, Result, Shape};
use smallvec::SmallVec;

use crate::execute::{self, Passing};
use crate::memory::pointer;
use crate::program::CpuKernel;
use crate::queue::{CpuEvent, Position};

#[expect(clippy::large_enum_variant, reason = "boxing a launch would allocate on the hot path")]
pub enum Task {
    Copy {
        to: Address,
        from: Address,
        size: usize,
    },
    StridedCopy {
        to: Address,
        from: Address,
        shape: Shape,
    },
    Fill {
        address: Address,
        pattern: SmallVec<[u8; 32]>,
        size: usize,
    },
    Launch {
        kernel: CpuKernel,
        arguments: OwnedArguments,
        passing: Passing,
    },
    /// The queue itself sits this one out, so that no thread is held.
    Wait(Position),
    /// A prefetch, or what is left of a wait that is over.
    Nothing,
    HostCall(HostCall),
    Timestamp(Arc<OnceLock<Instant>>),
}

impl Task {
    pub fn new(command: Command<'_>) -> Result<Self> {
        Ok(match command {
            Command::Copy { to, from, size } => Self::Copy { to: to.address, from: from.address, size },
            Command::StridedCopy { to, from, shape } => {
                Self::StridedCopy { to: to.address, from: from.address, shape: *shape }
            }
            Command::Fill { address, pattern, size } => Self::Fill { address, pattern: pattern.into(), size },
            Command::Prefetch { .. } => Self::Nothing,
            Command::Launch(launch) => Self::Launch {
                kernel: *execute::checked_kernel(launch)?,
                arguments: OwnedArguments::new(launch.arguments),
                passing: Passing::of(launch),
            },
            Command::Wait(event) => Self::Wait(CpuEvent::of(event).position()),
            Command::HostCall(call) => Self::HostCall(call),
        })
    }

    /// # Safety
    /// The promise made when the command was submitted still holds.
    pub unsafe fn run(self) {
        // SAFETY: as promised.
        unsafe {
            match self {
                Self::Copy { to, from, size } => execute::copy(to, from, size),
                Self::StridedCopy { to, from, shape } => execute::copy_strided(to, from, &shape),
                Self::Fill { address, pattern, size } => execute::fill(address, &pattern, size),
                Self::Launch { kernel, mut arguments, passing } => {
                    let pointers = arguments.pointers();
                    execute::call(&kernel, Arguments::new(&pointers, &arguments.sizes), passing);
                }
                Self::Wait(_) | Self::Nothing => {}
                Self::HostCall(call) => (call.function)(pointer(call.data)),
                Self::Timestamp(time) => drop(time.set(Instant::now())),
            }
        }
    }
}

/// Aligned for the widest type that a kernel might read in place.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Line([u8; 64]);

pub struct OwnedArguments {
    values: SmallVec<[Line; 2]>,
    sizes: SmallVec<[usize; 12]>,
}

impl OwnedArguments {
    fn new(arguments: Arguments<'_>) -> Self {
        let sizes: SmallVec<_> = arguments.values().map(<[u8]>::len).collect();
        let end = offsets(&sizes).zip(&sizes).last().map_or(0, |(offset, size)| offset + size);
        let values = SmallVec::from_elem(Line([0; 64]), end.div_ceil(size_of::<Line>()));
        let mut owned = Self { values, sizes };
        for (place, value) in owned.pointers().into_iter().zip(arguments.values()) {
            // SAFETY: `values` was sized to hold each argument at its offset.
            unsafe { place.cast::<u8>().copy_from_nonoverlapping(value.as_ptr(), value.len()) };
        }
        owned
    }

    /// Valid until `self` moves.
    fn pointers(&mut self) -> SmallVec<[*mut c_void; 12]> {
        let start = self.values.as_mut_ptr().cast::<c_void>();
        offsets(&self.sizes).map(|offset| start.wrapping_byte_add(offset)).collect()
    }
}

/// Lays the values out in order. A type's alignment divides its size, which is all that is known of it.
fn offsets(sizes: &[usize]) -> impl Iterator<Item = usize> {
    sizes.iter().scan(0_usize, |end, &size| {
        let offset = end.next_multiple_of(1 << (size | align_of::<Line>()).trailing_zeros());
        *end = offset + size;
        Some(offset)
    })
}
