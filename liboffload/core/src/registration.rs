//! Host memory that is pinned for a device, counted by use.

use std::collections::BTreeMap;

use offload_hal::Address;
use offload_process::sync::Mutex;

use crate::{Device, Error, Result};

/// Disjoint ranges, by their first byte.
pub type Registrations = Mutex<BTreeMap<usize, Pinned>>;

pub struct Pinned {
    end: usize,
    device_address: Address,
    uses: usize,
}

impl Device {
    /// Adds a use to the registered range that holds this one. If there is none, adopts it or, with `lock`, pins it.
    pub fn register(&self, address: usize, size: usize, lock: bool) -> Result<Option<Address>> {
        if size == 0 {
            return Err(Error::ZeroSize.into());
        }
        let end = address.checked_add(size).ok_or(Error::Overflow("range"))?;
        let mut ranges = self.registrations.lock();
        match ranges.range_mut(..end).next_back().filter(|(_, pinned)| pinned.end > address) {
            Some((&start, pinned)) if start <= address && end <= pinned.end => {
                pinned.uses += 1;
                Ok(Some(pinned.device_address + (address - start)))
            }
            Some((&other, pinned)) => {
                Err(Error::PartlyRegistered { address, size, other, other_size: pinned.end - other }.into())
            }
            None => {
                let pinning = self.hal.pin(address, size, lock);
                let pinned =
                    pinning.map_err(self.cannot(format_args!("pin {size} bytes at {address:#x}")))?;
                ranges
                    .extend(pinned.map(|device_address| (address, Pinned { end, device_address, uses: 1 })));
                Ok(pinned)
            }
        }
    }

    /// Drops a use of the range that holds `address`. Having none is an error only if `expected`.
    pub fn unregister(&self, address: usize, expected: bool) -> Result<()> {
        let mut ranges = self.registrations.lock();
        let Some((&start, pinned)) =
            ranges.range_mut(..=address).next_back().filter(|(_, it)| address < it.end)
        else {
            return if expected { Err(Error::NotRegistered(address).into()) } else { Ok(()) };
        };
        if pinned.uses > 1 {
            pinned.uses -= 1;
            return Ok(());
        }
        self.hal.unpin(start).map_err(self.cannot(format_args!("unpin the memory at {start:#x}")))?;
        ranges.remove(&start);
        Ok(())
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        for &start in self.registrations.lock().keys() {
            // Nobody is left to tell.
            let _ = self.hal.unpin(start);
        }
    }
}
