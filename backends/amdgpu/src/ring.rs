//! A hardware queue: a ring of AQL packets, which the GPU's packet processor reads.

use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use offload_hal::{Error, Result};
use offload_process::sync::Mutex;

use crate::api;
use crate::bindings::*;
use crate::health::Health;
use crate::properties::Hardware;
use crate::runtime::Runtime;

const PACKETS: u32 = 4096;

/// The first word holds the header. The packet processor takes a slot as soon as that is valid.
type Packet = [u32; 16];

pub struct Ring {
    queue: NonNull<hsa_queue_t>,
    /// The index of the next packet. One writer at a time keeps the doorbell's values rising.
    next: Mutex<u64>,
    health: Arc<Health>,
    runtime: Arc<Runtime>,
}

// SAFETY: the queue's description never changes, and its slots are written under the lock.
unsafe impl Send for Ring {}
// SAFETY: as above.
unsafe impl Sync for Ring {}

impl Ring {
    pub fn new(runtime: &Arc<Runtime>, hardware: &Hardware, health: &Arc<Health>) -> Result<Self> {
        const LET_IT_CHOOSE: u32 = u32::MAX;
        let (api, size) = (runtime.api, PACKETS.min(hardware.max_queue_size));
        let (on_error, data) = (Health::on_queue_error, Arc::as_ptr(health).cast_mut().cast());
        // SAFETY: the ring holds the callback's data for as long as the queue lives.
        unsafe {
            let queue = api::output(|queue| {
                hsa!(
                    api,
                    hsa_queue_create(
                        hardware.agent.raw,
                        size,
                        HSA_QUEUE_TYPE_MULTI.0,
                        Some(on_error),
                        data,
                        LET_IT_CHOOSE,
                        LET_IT_CHOOSE,
                        queue
                    )
                )
            })?;
            let queue = NonNull::new(queue).ok_or(Error::OutOfMemory)?;
            let ring = Self { queue, next: Mutex::new(0), health: health.clone(), runtime: runtime.clone() };
            // Timed events need it, and it cannot be turned on under packets that are already there.
            hsa!(api, hsa_amd_profiling_set_profiler_enabled(queue.as_ptr(), 1))?;
            Ok(ring)
        }
    }

    /// Runs a kernel once `after` has completed. It waits for nothing else, since other streams share the ring.
    ///
    /// # Safety
    /// All that the packet names, and `after`, stay valid until it completes.
    pub unsafe fn dispatch(
        &self,
        after: Option<hsa_signal_t>,
        mut packet: hsa_kernel_dispatch_packet_t,
    ) -> Result<()> {
        packet.header = header(HSA_PACKET_TYPE_KERNEL_DISPATCH, HSA_FENCE_SCOPE_SYSTEM);
        // The dispatch's own fence follows the wait.
        let barrier = after.map(|after| barrier(&[after], hsa_signal_t::default(), HSA_FENCE_SCOPE_NONE));
        // SAFETY: as promised, and the packet has no padding.
        unsafe {
            let packet = std::mem::transmute::<hsa_kernel_dispatch_packet_t, Packet>(packet);
            match barrier {
                Some(barrier) => self.push(&[barrier, packet]),
                None => self.push(&[packet]),
            }
        }
    }

    /// Completes `done` once all of `after`, at most five, have completed.
    ///
    /// # Safety
    /// The signals stay valid until then.
    pub unsafe fn join(&self, after: &[hsa_signal_t], done: hsa_signal_t) -> Result<()> {
        // SAFETY: as promised.
        unsafe { self.push(&[barrier(after, done, HSA_FENCE_SCOPE_SYSTEM)]) }
    }

    /// Waits for room if the ring is full. Either all the packets go in, or none.
    ///
    /// # Safety
    /// The packets are well formed, and all that they name stays valid until they complete.
    unsafe fn push(&self, packets: &[Packet]) -> Result<()> {
        let (api, queue, mut next) = (&self.runtime.api.required, self.queue.as_ptr(), self.next.lock());
        // SAFETY: the queue is alive, and each slot lies in it and has been read since it was last written.
        unsafe {
            let hsa_queue_t { base_address, doorbell_signal, size, .. } = *queue;
            let (count, size) = (packets.len() as u64, u64::from(size));
            while *next + count - api.hsa_queue_load_read_index_scacquire(queue) > size {
                self.health.check()?;
                std::thread::yield_now();
            }
            let first = api.hsa_queue_add_write_index_relaxed(queue, count);
            for (index, [header, body @ ..]) in (first..).zip(packets) {
                let slot = base_address.cast::<Packet>().add((index % size) as usize).cast::<u32>();
                slot.add(1).copy_from_nonoverlapping(body.as_ptr(), body.len());
                AtomicU32::from_ptr(slot).store(*header, Ordering::Release);
            }
            *next = first + count;
            api.hsa_signal_store_screlease(doorbell_signal, (*next - 1) as hsa_signal_value_t);
        }
        Ok(())
    }
}

impl Drop for Ring {
    fn drop(&mut self) {
        if !api::is_forked() {
            // SAFETY: every stream that used it has ended. A failure could only leak it.
            unsafe { self.runtime.api.required.hsa_queue_destroy(self.queue.as_ptr()) };
        }
    }
}

/// A fence that matters is system-wide: the host, a copy engine or another GPU may come before or after any packet.
fn header(kind: hsa_packet_type_t, hsa_fence_scope_t(scope): hsa_fence_scope_t) -> u16 {
    (kind.0 << HSA_PACKET_HEADER_TYPE.0
        | scope << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE.0
        | scope << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE.0) as u16
}

fn barrier(after: &[hsa_signal_t], completion_signal: hsa_signal_t, fences: hsa_fence_scope_t) -> Packet {
    let mut packet = hsa_barrier_and_packet_t {
        header: header(HSA_PACKET_TYPE_BARRIER_AND, fences),
        completion_signal,
        ..Default::default()
    };
    packet.dep_signal[..after.len()].copy_from_slice(after);
    // SAFETY: the packet has no padding.
    unsafe { std::mem::transmute::<hsa_barrier_and_packet_t, Packet>(packet) }
}
