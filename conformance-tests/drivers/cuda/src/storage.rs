//! Host memory and device addresses, with the driver's alignment.

pub use common::storage::{Storage, is_mapped};

use crate::abi::Address;
use crate::settings::SETTINGS;
use crate::status::{OUT_OF_MEMORY, Result};

/// What the driver gives small allocations, and no more.
const ALIGNMENT: usize = 512;

pub fn allocate(size: usize) -> Result<Storage> {
    Ok(Storage::new(size, ALIGNMENT, !SETTINGS.quick).ok_or(OUT_OF_MEMORY)?)
}

pub fn new_device_address(size: usize) -> Result<Address> {
    Ok(common::storage::new_device_address(size, ALIGNMENT, ALIGNMENT).ok_or(OUT_OF_MEMORY)?)
}

pub fn is_device_address(address: Address) -> bool {
    common::storage::is_device_address(address) || crate::virtual_memory::is_reserved(address, 1)
}
