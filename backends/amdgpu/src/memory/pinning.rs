//! Locks the program's own memory, so that the GPUs reach it.

use std::ffi::c_void;

use offload_hal::{Address, Error, Result};

use super::{Kind, Range, holding};
use crate::api::{self, pointer};
use crate::runtime::Runtime;

impl Runtime {
    /// A range is locked once for all GPUs, which are counted here.
    pub fn pin(&self, address: usize, size: usize, lock: bool) -> Result<Option<Address>> {
        let mut ranges = self.ranges.lock();
        if let Some((start, range)) = holding(&mut ranges, address, size) {
            match &mut range.kind {
                Kind::Locked { uses, .. } => *uses += 1,
                Kind::Host => {}
                Kind::Device { .. } => return Err(Error::Unsupported("pinning device memory")),
            }
            return Ok(Some(range.agent_start + (address - start)));
        }
        if ranges.range(..address + size).next_back().is_some_and(|(_, range)| range.end > address) {
            return Err(Error::Unsupported("pinning a range that is partly pinned"));
        }
        let (agent_start, is_ours) = match self.adopt(address, size)? {
            Some(agent_start) => (agent_start, false),
            None if lock => (self.lock(address, size)?, true),
            None => return Ok(None),
        };
        ranges.insert(
            address,
            Range { end: address + size, agent_start, kind: Kind::Locked { uses: 1, is_ours } },
        );
        Ok(Some(agent_start))
    }

    /// Where the GPUs find host memory that the program has pinned for them all.
    fn adopt(&self, address: usize, size: usize) -> Result<Option<Address>> {
        let Some((info, agents)) = self.look_up(address)? else { return Ok(None) };
        let start = info.hostBaseAddress.addr();
        let is_within = start != 0 && start <= address && address + size <= start + info.sizeInBytes;
        let is_for_all = self.gpus.iter().all(|gpu| agents.contains(&gpu.agent.raw));
        Ok((is_within && is_for_all).then(|| info.agentBaseAddress.expose_provenance() + (address - start)))
    }

    fn lock(&self, address: usize, size: usize) -> Result<Address> {
        let mut agents = self.gpu_agents();
        // SAFETY: the array has the length that is passed with it, and the runtime checks the range.
        let locked = api::output(|out: *mut *mut c_void| unsafe {
            hsa!(
                self.api,
                hsa_amd_memory_lock(pointer(address), size, agents.as_mut_ptr(), agents.len() as i32, out)
            )
        });
        Ok(locked?.expose_provenance())
    }

    pub fn unpin(&self, address: usize) -> Result<()> {
        let mut ranges = self.ranges.lock();
        let Some((start, Range { kind: Kind::Locked { uses, is_ours }, .. })) =
            holding(&mut ranges, address, 1)
        else {
            return Ok(());
        };
        if *uses > 1 {
            *uses -= 1;
            return Ok(());
        }
        if *is_ours && !self.has_stuck_work() {
            // SAFETY: it was locked by `pin`.
            unsafe { hsa!(self.api, hsa_amd_memory_unlock(pointer(start))) }?;
        }
        ranges.remove(&start);
        Ok(())
    }
}
