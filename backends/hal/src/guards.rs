//! Memory that gives away the kernels which misuse it, and what a device can tell of a fault.

use std::alloc::Layout;

use serde::{Deserialize, Serialize};

use crate::{Address, Result};

/// Each allocation is the device's own business, and is not cached: the device bounds the copies that name it.
pub trait Guards {
    /// New memory is going to hold `poison` in every aligned group of four bytes.
    fn start(&self, poison: u32) -> Result<()>;

    fn allocate(&self, layout: Layout) -> Result<Address>;

    /// Fails if a kernel turns out to have written beside the allocation.
    fn free(&self, address: Address) -> Result<()>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Access {
    Read,
    Write,
    Execute,
}

/// What stopped a device.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Fault {
    /// Such as a signal's name.
    pub cause: String,
    pub access: Option<(Access, Address)>,
    /// An address in the faulting instruction, then one in each call that led there. Empty if it was noticed later.
    pub call_stack: Vec<Address>,
}
