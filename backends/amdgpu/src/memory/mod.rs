//! Allocations and locks, and which agents have been granted them. The runtime's copies reach only such memory.

mod pinning;

use std::alloc::Layout;
use std::collections::BTreeMap;

use offload_hal::{Address, Error, MemoryKind, Result};
use offload_process::sync::Mutex;

use crate::agent::Pool;
use crate::api::{self, pointer};
use crate::bindings::*;
use crate::runtime::Runtime;

/// Every allocation of the runtime starts on one.
const PAGE: usize = 4096;

/// Disjoint, by their first byte.
pub type Ranges = Mutex<BTreeMap<usize, Range>>;

pub struct Range {
    end: usize,
    /// Where the GPUs find its first byte.
    agent_start: Address,
    kind: Kind,
}

enum Kind {
    Host,
    /// `peers` are the other GPUs that have been granted it, once a copy has needed that.
    Device {
        gpu: usize,
        peers: Option<Vec<usize>>,
    },
    /// `is_ours` unless the program had pinned it already.
    Locked {
        uses: usize,
        is_ours: bool,
    },
}

/// Where some bytes are, as far as a copy is concerned.
#[derive(Clone, Copy)]
pub enum Place {
    /// Host memory that the runtime's copies do not reach.
    Pageable(usize),
    Pinned {
        host: usize,
        agent: Address,
    },
    Device {
        gpu: usize,
        address: Address,
    },
}

impl Place {
    pub fn at(self, offset: usize) -> Self {
        match self {
            Self::Pageable(host) => Self::Pageable(host + offset),
            Self::Pinned { host, agent } => Self::Pinned { host: host + offset, agent: agent + offset },
            Self::Device { gpu, address } => Self::Device { gpu, address: address + offset },
        }
    }

    pub fn on_host(self) -> Option<usize> {
        match self {
            Self::Pageable(host) | Self::Pinned { host, .. } => Some(host),
            Self::Device { .. } => None,
        }
    }
}

fn holding(ranges: &mut BTreeMap<usize, Range>, address: usize, size: usize) -> Option<(usize, &mut Range)> {
    let (&start, range) = ranges.range_mut(..=address).next_back()?;
    (address + size.max(1) <= range.end).then_some((start, range))
}

impl Runtime {
    /// Managed memory is host memory here, which every GPU reaches at the same address.
    pub fn allocate(&self, gpu: usize, kind: MemoryKind, layout: Layout) -> Result<Address> {
        let size =
            layout.size().checked_add(layout.align().saturating_sub(PAGE)).ok_or(Error::OutOfMemory)?;
        let (start, kind) = match kind {
            MemoryKind::Device => {
                (self.allocate_from(self.gpus[gpu].pool, size)?, Kind::Device { gpu, peers: None })
            }
            MemoryKind::Host | MemoryKind::Managed => {
                (self.allocate_for_all(self.host_pool, size)?, Kind::Host)
            }
        };
        self.ranges.lock().insert(start, Range { end: start + size, agent_start: start, kind });
        Ok(start.next_multiple_of(layout.align()))
    }

    /// # Safety
    /// The address is an unused result of [`allocate`](Self::allocate).
    pub unsafe fn release(&self, address: Address) {
        let mut ranges = self.ranges.lock();
        let Some((start, _)) = holding(&mut ranges, address, 1) else { return };
        ranges.remove(&start);
        drop(ranges);
        // SAFETY: as promised.
        unsafe { self.free(start) }
    }

    fn allocate_from(&self, pool: Pool, size: usize) -> Result<Address> {
        // SAFETY: the only pointer is an output.
        match api::output(|start| unsafe {
            hsa!(self.api, hsa_amd_memory_pool_allocate(pool.raw, size, 0, start))
        }) {
            Ok(start) => Ok(start.expose_provenance()),
            Err(error)
                if api::is(&error, HSA_STATUS_ERROR_OUT_OF_RESOURCES)
                    || api::is(&error, HSA_STATUS_ERROR_INVALID_ALLOCATION) =>
            {
                Err(Error::OutOfMemory)
            }
            Err(error) => Err(error),
        }
    }

    pub fn allocate_for_all(&self, pool: Pool, size: usize) -> Result<Address> {
        let start = self.allocate_from(pool, size)?;
        // SAFETY: it was just allocated.
        self.grant(&self.gpu_agents(), start).inspect_err(|_| unsafe { self.free(start) }).map(|()| start)
    }

    /// A failure could only leak, and there is nobody to tell.
    ///
    /// # Safety
    /// `start` is that of an allocation which nothing uses any more.
    pub unsafe fn free(&self, start: Address) {
        // SAFETY: as promised.
        unsafe { self.api.required.hsa_amd_memory_pool_free(pointer(start)) };
    }

    /// Replaces the grants of the allocation at `start`.
    fn grant(&self, agents: &[hsa_agent_t], start: Address) -> Result<()> {
        let (count, no_flags) = (agents.len() as u32, std::ptr::null());
        // SAFETY: the array has the length that is passed with it.
        unsafe {
            hsa!(self.api, hsa_amd_agents_allow_access(count, agents.as_ptr(), no_flags, pointer(start)))
        }
    }

    /// Whether `peer` reaches another GPU's memory at `address`, after granting it if that can be done.
    pub fn share(&self, address: Address, peer: usize) -> Result<bool> {
        let mut ranges = self.ranges.lock();
        let Some((start, Range { kind: Kind::Device { gpu, peers }, .. })) = holding(&mut ranges, address, 1)
        else {
            return Ok(false);
        };
        if peers.is_none() {
            // A later grant would replace this one, so it is for all.
            let (owner, mut able) = (&self.gpus[*gpu], Vec::new());
            for (index, other) in self.gpus.iter().enumerate().filter(|(index, _)| index != gpu) {
                able.extend(other.agent.may_reach(owner.pool)?.then_some(index));
            }
            if !able.is_empty() {
                let agents: Vec<_> =
                    able.iter().chain([&*gpu]).map(|&index| self.gpus[index].agent.raw).collect();
                self.grant(&agents, start)?;
            }
            *peers = Some(able);
        }
        Ok(peers.iter().flatten().any(|&granted| granted == peer))
    }

    /// `gpu` is the device on which the caller says that the bytes are.
    pub fn place(&self, address: Address, size: usize, gpu: Option<usize>) -> Result<Place> {
        if let Some((start, range)) = holding(&mut self.ranges.lock(), address, size) {
            return Ok(match range.kind {
                Kind::Device { gpu, .. } => Place::Device { gpu, address },
                _ => Place::Pinned { host: address, agent: range.agent_start + (address - start) },
            });
        }
        // What is left on a device is a global or the program's own, or else host memory that the device uses in place.
        Ok(match gpu {
            Some(gpu) if !self.gpus[gpu].has_xnack || self.look_up(address)?.is_some() => {
                Place::Device { gpu, address }
            }
            _ => Place::Pageable(address),
        })
    }

    /// Whether work on a GPU may write some of these bytes, though they are not all pinned.
    pub fn is_exposed(&self, address: usize, size: usize) -> bool {
        self.gpus.iter().any(|gpu| gpu.has_xnack)
            || self
                .ranges
                .lock()
                .range(..address + size)
                .next_back()
                .is_some_and(|(_, range)| range.end > address)
    }

    pub fn can_access(&self, gpu: usize, address: Address, size: usize) -> Result<bool> {
        let Some((info, agents)) = self.look_up(address)? else { return Ok(self.gpus[gpu].has_xnack) };
        let start = info.agentBaseAddress.addr();
        let is_within = start <= address && address + size <= start + info.sizeInBytes;
        let is_on_host = self.gpus.iter().all(|other| other.agent.raw != info.agentOwner)
            || info.type_ == HSA_EXT_POINTER_TYPE_LOCKED;
        Ok(is_within && agents.contains(&self.gpus[gpu].agent.raw) || is_on_host && self.gpus[gpu].has_xnack)
    }

    /// What the runtime knows of an address, and the agents that have access. `None` for ordinary host memory.
    fn look_up(&self, address: Address) -> Result<Option<(hsa_amd_pointer_info_t, Vec<hsa_agent_t>)>> {
        let mut info =
            hsa_amd_pointer_info_t { size: size_of::<hsa_amd_pointer_info_t>() as u32, ..Default::default() };
        let (mut count, mut list) = (0, std::ptr::null_mut());
        // SAFETY: the runtime allocates the list with `malloc`, and gives its length.
        unsafe {
            hsa!(
                self.api,
                hsa_amd_pointer_info(pointer(address), &mut info, Some(libc::malloc), &mut count, &mut list)
            )?;
            let agents = if list.is_null() {
                Vec::new()
            } else {
                std::slice::from_raw_parts(list, count as usize).to_vec()
            };
            libc::free(list.cast());
            Ok((info.type_ != HSA_EXT_POINTER_TYPE_UNKNOWN).then_some((info, agents)))
        }
    }
}
