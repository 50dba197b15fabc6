//! The device memory that the program allocated for itself, kept apart from the runtime's own.

use offload::{Address, MemoryKind};
use offload_process::sync::Mutex;
use offload_support::Origin;
use rustc_hash::FxHashMap;

use crate::device::Started;
use crate::devices;
use crate::error::{Error, Result};
use crate::ompt::{DataOperation, Endpoint, Session};

/// The size of each allocation, by address.
#[derive(Default)]
pub struct Heap(Mutex<FxHashMap<Address, usize>>);

impl Heap {
    pub fn lock(&self) -> impl Sized {
        self.0.lock()
    }

    pub fn size_of(&self, address: Address) -> Option<usize> {
        self.0.lock().get(&address).copied()
    }
}

impl Started {
    pub fn allocate(&'static self, kind: MemoryKind, size: usize) -> Result<Address> {
        let tool = Session::for_routine(self);
        let ends = |address| (Endpoint::on(None, 0), Endpoint::on(Some(self), address));
        if let Some(tool) = &tool {
            let (host, device) = ends(0);
            tool.begin_data(DataOperation::Allocate, host, device, size);
        }
        let address = self.environment.context().allocate(self.handle, kind, size, 1);
        if let Some(tool) = &tool {
            let (host, device) = ends(*address.as_ref().unwrap_or(&0));
            tool.end_data(DataOperation::Allocate, host, device, size);
        }
        let address = address?;
        self.heap.0.lock().insert(address, size);
        Ok(address)
    }

    pub fn free(&'static self, address: Address) -> Result<()> {
        let Some(size) = self.heap.0.lock().remove(&address) else {
            return Err(Error::routine(format_args!(
                "cannot free {address:#x}: {}",
                self.what_is_at(address)
            )));
        };
        let ends = || (Endpoint::on(Some(self), address), Endpoint::NONE);
        Ok(Session::around(self, DataOperation::Delete, ends, size, || {
            self.environment.context().free(address)
        })?)
    }

    pub fn free_everything(&'static self) -> Result<()> {
        let addresses: Vec<_> = self.heap.0.lock().keys().copied().collect();
        addresses.into_iter().try_for_each(|address| self.free(address))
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
    devices::started().find(|device| device.heap.size_of(address).is_some())
}
