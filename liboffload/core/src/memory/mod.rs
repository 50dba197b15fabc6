//! The caching allocator that every back end shares, and the records that bound every copy.
//!
//! A back end supplies slabs. A [`Pool`] cuts each into equal blocks and keeps the books on the host, since
//! device memory cannot be read from here. The [`Directory`] finds the block behind any address without a lock.

mod arena;
mod books;
mod classes;
mod directory;
mod globals;
mod guarded;
mod pool;
mod slab;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use offload_hal::{Address, MemoryKind};

pub(crate) use arena::Arena;
pub(crate) use directory::{Directory, Stretch};
pub(crate) use globals::{KnownGlobals, program_holding};
pub(crate) use guarded::Guarded;
pub(crate) use pool::{Pool, with_room};
pub(crate) use slab::{Block, Slab, Use};

use crate::Device;

/// Holds every lock that an allocation or a copy may need, until the result is dropped.
pub fn lock_all_memory() -> impl Sized {
    (pool::lock_all(), globals::lock_all())
}

/// Addresses are unique only within one of these.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Space(pub u32);

impl Space {
    pub const HOST: Self = Self(0);
}

pub struct Allocation {
    pub base: Address,
    pub size: usize,
    pub kind: MemoryKind,
    /// For host memory, only the device that it was allocated through.
    pub device: Arc<Device>,
}

#[derive(Clone)]
pub(crate) struct Owner {
    pub context: u64,
    pub device: Arc<Device>,
    pub kind: MemoryKind,
}

impl Owner {
    fn is_reached_by_host(&self) -> bool {
        self.kind != MemoryKind::Device || self.device.description().is_host
    }

    fn space(&self) -> Space {
        if self.kind == MemoryKind::Device { self.device.space } else { Space::HOST }
    }
}
