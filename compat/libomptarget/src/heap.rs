//! The device memory that the program allocated for itself, kept apart from the runtime's own.

use std::sync::Once;

use offload::{Address, MemoryKind};
use offload_process::aside;
use offload_process::burst_lock::BurstLock;
use offload_support::Origin;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::device::Started;
use crate::error::{Error, Result};
use crate::ompt::{DataOperation, Endpoint, Session};
use crate::{check, devices, record, report};

/// The size and kind of each allocation.
#[derive(Default)]
pub struct Heap(BurstLock<Records>);

type Record = (usize, MemoryKind);

#[derive(Default)]
struct Records {
    /// Scratch memory is freed before the next is allocated, and a hash table is slow to read what it has just written.
    latest: Option<(Address, Record)>,
    others: FxHashMap<Address, Record>,
}

impl Heap {
    pub fn lock_for_fork(&self) -> impl Sized {
        self.0.lock_for_fork()
    }

    pub fn allocations(&self) -> Vec<(Address, usize, MemoryKind)> {
        let Records { latest, others } = &*self.0.lock();
        let all = others.iter().map(|(&address, &record)| (address, record)).chain(*latest);
        all.map(|(address, (size, kind))| (address, size, kind)).collect()
    }

    pub fn size_of(&self, address: Address) -> Option<usize> {
        let Records { latest, others } = &*self.0.lock();
        let latest = latest.as_ref().filter(|(own, _)| *own == address).map(|(_, record)| record);
        latest.or_else(|| others.get(&address)).map(|&(size, _)| size)
    }

    #[inline(always)]
    pub fn insert(&self, address: Address, record: Record) {
        let Records { latest, others } = &mut *self.0.lock();
        if let Some((address, record)) = latest.replace((address, record)) {
            aside(move || others.insert(address, record));
        }
    }

    #[inline(always)]
    pub fn remove(&self, address: Address) -> Option<Record> {
        let Records { latest, others } = &mut *self.0.lock();
        latest
            .take_if(|(own, _)| *own == address)
            .map(|(_, record)| record)
            .or_else(move || aside(move || others.remove(&address)))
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
        let ledger = self.ledger.as_ref().filter(|_| kind == MemoryKind::Device);
        let alignment = ledger.map_or(1, |_| check::routine_alignment());
        let address = self.environment.allocate(kind, size, alignment);
        if let Some(tool) = &tool {
            let (host, device) = ends(*address.as_ref().unwrap_or(&0));
            tool.end_data(DataOperation::Allocate, host, device, size);
        }
        let address = address?;
        self.heap.insert(address, (size, kind));
        ledger.inspect(|ledger| ledger.allocated(address, size));
        Ok(address)
    }

    /// Returns the kind of memory that it was.
    pub fn free(&'static self, address: Address) -> Result<MemoryKind> {
        let _turn = record::turn(self);
        let Some((size, kind)) = self.heap.remove(address) else {
            return Err(Error::routine(format_args!(
                "cannot free {address:#x}: {}",
                self.what_is_at(address)
            )));
        };
        self.ledger.iter().for_each(|ledger| ledger.freeing(address));
        let ends = || (Endpoint::on(Some(self), address), Endpoint::NONE);
        Session::around(self, DataOperation::Delete, ends, size, || {
            self.environment.context().free(address)
        })?;
        Ok(kind)
    }

    pub fn free_everything(&'static self) -> Result<()> {
        self.heap.allocations().into_iter().try_for_each(|(address, ..)| self.free(address).map(drop))
    }

    #[cold]
    fn what_is_at(&self, address: Address) -> String {
        let allocation = self.environment.context().allocation(address);
        // With remote devices, an address may be in use both here and there.
        let is_elsewhere = |owner: &&Started| allocation.is_err() || !(self.is_remote || owner.is_remote);
        if let Some(owner) = owner_of(address).filter(is_elsewhere) {
            return format!("it belongs to another device, device {}", owner.number);
        }
        let allocation = match allocation {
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

/// What the program has allocated on the host.
pub static ON_HOST: Heap =
    Heap(BurstLock::new(Records { latest: None, others: FxHashMap::with_hasher(FxBuildHasher) }));

pub fn allocate_on_host(size: usize) -> Result<Address> {
    // SAFETY: it takes no pointers.
    let address = unsafe { libc::malloc(size) }.expose_provenance();
    if address == 0 {
        return Err(Error::routine(format_args!("cannot allocate {size} bytes: out of memory")));
    }
    ON_HOST.insert(address, (size, MemoryKind::Host));
    Ok(address)
}

/// # Safety
/// Unless a device owns the address, it comes from `malloc`.
pub unsafe fn free_on_host(address: Address) -> Result<()> {
    if ON_HOST.remove(address).is_none() {
        check_stranger(address)?;
    }
    // SAFETY: as promised.
    unsafe { libc::free(std::ptr::with_exposed_provenance_mut(address)) };
    Ok(())
}

/// LLVM hands any address to `free`, so one from `malloc` must still work.
#[cold]
fn check_stranger(address: Address) -> Result<()> {
    static WARNING: Once = Once::new();
    let holds_it =
        |device: &&Started| !device.is_remote && device.environment.context().allocation(address).is_ok();
    if let Some(Started { number, .. }) = owner_of(address).or_else(|| devices::started().find(holds_it)) {
        return Err(Error::routine(format_args!(
            "cannot free {address:#x}: it belongs to another device, device {number}"
        )));
    }
    WARNING.call_once(|| {
        report::warning(format_args!(
            "{address:#x} was not allocated by omp_target_alloc on the host, or is already freed; it goes to free all the same"
        ));
    });
    Ok(())
}

/// A device on which the program allocated `address`.
fn owner_of(address: Address) -> Option<&'static Started> {
    devices::started().find(|device| device.heap.size_of(address).is_some())
}
