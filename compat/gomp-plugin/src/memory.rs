//! Device memory, which outlives the queued work that may use it.
//!
//! libgomp frees a block when its data region ends, whatever the queues are doing, and also from a queue's callback,
//! where liboffload must not be called.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};

use offload::{Address, Event, MemoryKind, Place, Queue};
use offload_process::sync::Mutex;

use crate::error::{Result, refuse};
use crate::queue;
use crate::session::Session;

/// As CUDA's allocations have.
const ALIGNMENT: usize = 256;
/// What a CPU device's new memory holds, so that a missing copy shows.
const FRESH: u8 = 0xcd;

#[derive(Default)]
pub struct Heap {
    /// Freed, and not yet compared with the queues.
    loose: Mutex<Vec<Address>>,
    /// Freed blocks, oldest first, with the work that was queued then.
    waiting: Mutex<VecDeque<(Vec<Address>, Vec<Event>)>>,
    bytes_in_use: AtomicUsize,
}

impl Session {
    pub fn allocate(&self, size: usize) -> Result<Address> {
        let attempt = || -> Result<Address> {
            self.reclaim()?;
            Ok(self.context.allocate(self.device, MemoryKind::Device, size.max(1), ALIGNMENT)?)
        };
        let address = attempt().or_else(|_| self.finish_queues().and_then(|()| attempt()))?;
        self.heap.bytes_in_use.fetch_add(self.context.allocation(address)?.size, Ordering::Relaxed);
        if self.is_cpu() {
            // SAFETY: the block is new, and this process's.
            unsafe { std::ptr::with_exposed_provenance_mut::<u8>(address).write_bytes(FRESH, size) };
        }
        Ok(address)
    }

    pub fn free(&self, address: Address) -> Result<()> {
        let may_call = !queue::is_in_callback();
        if may_call && self.context.allocation(address)?.base != address {
            return refuse("it is not the start of an allocation");
        }
        self.heap.loose.lock().push(address);
        if may_call { self.reclaim() } else { Ok(()) }
    }

    /// Gives back the freed blocks that no queue can still use.
    pub fn reclaim(&self) -> Result<()> {
        let loose = std::mem::take(&mut *self.heap.loose.lock());
        if !loose.is_empty() {
            let queues = self.queues.lock().clone();
            // A queue that has failed runs nothing more, and its own waiters are told.
            let busy = queues.iter().filter(|queue| !queue.is_idle().unwrap_or(true));
            let events = busy.map(|queue| queue.record(false)).collect::<offload::Result<_>>()?;
            self.heap.waiting.lock().push_back((loose, events));
        }
        let is_over = |events: &[Event]| events.iter().all(|event| event.is_complete().unwrap_or(true));
        let next = || self.heap.waiting.lock().pop_front_if(|(_, events)| is_over(events));
        for address in std::iter::from_fn(next).flat_map(|(blocks, _)| blocks) {
            let size = self.context.allocation(address)?.size;
            self.context.free(address)?;
            self.heap.bytes_in_use.fetch_sub(size, Ordering::Relaxed);
        }
        Ok(())
    }

    pub fn bytes_in_use(&self) -> Result<usize> {
        self.reclaim()?;
        Ok(self.heap.bytes_in_use.load(Ordering::Relaxed))
    }

    pub fn at(&self, address: Address) -> Place {
        Place::on(self.device, address)
    }

    /// # Safety
    /// Both ranges are valid.
    pub unsafe fn copy(&self, to: Place, from: Place, size: usize) -> Result<()> {
        self.before_synchronous_work()?;
        // SAFETY: as promised.
        Ok(unsafe { offload::copy(None, to, from, size) }?)
    }

    /// # Safety
    /// The range is valid.
    pub unsafe fn fill(&self, address: Address, byte: u8, size: usize) -> Result<()> {
        self.before_synchronous_work()?;
        let queue = Queue::new(&self.context, self.device)?;
        // SAFETY: as promised, and the fill is waited for.
        unsafe { queue.fill(address, &[byte], size) }?;
        Ok(queue.synchronize()?)
    }
}
