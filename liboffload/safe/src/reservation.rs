use std::ptr::with_exposed_provenance_mut;

use offload_sys::*;

use crate::error::{check, output};
use crate::{Address, Context, Device, Result};

impl Context {
    /// What a reserved range's start is a multiple of, and the largest page in it.
    pub const RESERVATION_UNIT: usize = 2 << 20;

    /// Confines later allocations on `device` to `size` bytes at `address`, or anywhere. Gives where they start.
    pub fn reserve(&self, device: Device, address: Option<Address>, size: usize) -> Result<Address> {
        let address = with_exposed_provenance_mut(address.unwrap_or(0));
        // SAFETY: the address is only a number, and the other pointer is the output.
        Ok(unsafe { output(|start| olMemReserve(self.0, device.0, address, size, start)) }?
            .expose_provenance())
    }

    /// Allocates device memory in the [reserved](Self::reserve) range, on pages that no other allocation has.
    pub fn allocate_at(&self, device: Device, address: Address, size: usize) -> Result<()> {
        // SAFETY: the address is only a number.
        unsafe { check(olMemAllocAt(self.0, device.0, with_exposed_provenance_mut(address), size)) }
    }
}
