//! The device memory that the program allocated for itself, kept apart from the runtime's own.


use offload::{Address, MemoryKind};
use offload_support::Origin;
use rustc_hash::FxHashMap;
use offload_process::sync::Mutex;

use crate::device::Started;
use crate::error::{Error, Result};
use crate::{devices};

/// The size of each allocation, by address.
#[derive(Default)]
pub struct Heap(Mutex<FxHashMap<Address, usize>>);

impl Heap {
    pub fn size_of(&self, address: Address) -> Option<usize> {
        self.0.lock().get(&address).copied()
    }
}

impl Started {
    pub fn allocate(&self, kind: MemoryKind, size: usize) -> Result<Address> {
        let address = self.environment.context().allocate(self.handle, kind, size, 1)?;
        self.heap.0.lock().insert(address, size);
        Ok(address)
    }

    pub fn free(&self, address: Address) -> Result<()> {
        let owned = self.heap.0.lock().remove(&address).is_some();
        if !owned {
            return Err(Error::routine(format_args!(
                "cannot free {address:#x}: {}",
                self.what_is_at(address)
            )));
        }
        Ok(self.environment.context().free(address)?)
    }

    #[cold]
    fn what_is_at(&self, address: Address) -> String {
        if let Some(owner) = owner_of(address) {
            return format!("it belongs to another device, device {}", owner.number);
        }
        let allocation = match self.environment.context().allocation(address) {
            Ok(allocation) => allocation,
            Err(error) => return format!("it is not allocated; {error}"),
        };
        if self.heap.size_of(allocation.base).is_some() {
            let (offset, size) = (address - allocation.base, allocation.size);
            return format!(
                "it is not allocated by itself, but lies {offset} bytes inside an allocation of {size} bytes"
            );
        }
        let block = allocation.base..allocation.base + allocation.size;
        let mut mappings = self.environment.mappings().into_iter();
        match mappings.find(|mapping| mapping.origin == Origin::Directive && block.contains(&mapping.device))
        {
            Some(mapping) => {
                format!("it was not allocated by the program, but holds the mapping of {}", mapping.host)
            }
            None => "it was not allocated by the program, but by a construct".into(),
        }
    }
}

/// The device on which the program allocated `address`.
pub fn owner_of(address: Address) -> Option<&'static Started> {
    devices::known()
        .filter_map(|device| device.if_started())
        .find(|device| device.heap.size_of(address).is_some())
}
