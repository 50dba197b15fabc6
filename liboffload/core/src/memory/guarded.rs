//! A context's guarded allocations. Each comes straight from its back end, which also bounds the copies that name it.

use std::alloc::Layout;
use std::collections::BTreeMap;
use std::sync::Arc;

use offload_hal::{self as hal, Address, MemoryKind};
use offload_process::sync::Mutex;

use super::Allocation;
use crate::{Device, Error, Result};

/// The size and device of each, by address.
#[derive(Default)]
pub struct Guarded(Mutex<BTreeMap<Address, (usize, Arc<Device>)>>);

impl Device {
    pub(crate) fn guards(&self) -> hal::Result<&dyn hal::Guards> {
        self.hal.guards().ok_or(hal::Error::Unsupported("that"))
    }

    /// What stopped the device, if its back end can tell.
    pub fn fault(&self) -> Option<hal::Fault> {
        self.hal.fault()
    }
}

impl Guarded {
    #[cold]
    pub fn allocate(&self, device: &Arc<Device>, size: usize, alignment: usize) -> hal::Result<Address> {
        let layout = Layout::from_size_align(size, alignment).ok();
        let layout =
            layout.filter(|_| size <= device.description().memory_size).ok_or(hal::Error::OutOfMemory)?;
        let address = device.guards()?.allocate(layout)?;
        self.0.lock().insert(address, (size, device.clone()));
        Ok(address)
    }

    /// The allocation that holds `address`.
    #[cold]
    pub fn find(&self, address: Address) -> Option<Allocation> {
        let all = self.0.lock();
        let (&base, (size, device)) = all.range(..=address).next_back()?;
        (address - base < *size).then(|| Allocation {
            base,
            size: *size,
            kind: MemoryKind::Device,
            device: device.clone(),
        })
    }

    /// `None` if the address is in none of them.
    #[cold]
    pub fn free(&self, address: Address) -> Option<Result<()>> {
        let Allocation { base, size, device, .. } = self.find(address)?;
        Some(if base != address {
            Err(Error::Interior { address, base, size }.into())
        } else if self.0.lock().remove(&address).is_none() {
            Err(Error::AlreadyFreed(address).into())
        } else {
            let freed = device.guards().and_then(|guards| guards.free(address));
            freed.map_err(device.cannot(format_args!("free {address:#x}")))
        })
    }
}

impl Drop for Guarded {
    fn drop(&mut self) {
        for (&address, (_, device)) in &*self.0.lock() {
            // There is nobody to tell, and a device that fails here fails its next call too.
            let _ = device.guards().and_then(|guards| guards.free(address));
        }
    }
}
