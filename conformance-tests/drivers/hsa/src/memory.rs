//! Every range of addresses that the runtime knows, and which agents reach it.

use std::collections::BTreeMap;
use std::ops::{Deref, Range};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use common::lock;
use common::report::Leak;
use common::storage::{self, Storage};

use crate::abi::Address;
use crate::agent::Agent;
use crate::coherence::Marks;
use crate::pool::{Grain, Pool};
use crate::settings::SETTINGS;
use crate::status::{OUT_OF_RESOURCES, Result, breach, ensure, require};

pub const PAGE: usize = 4096;
/// Wide, so that the base pointer of an array section seldom lands in a neighbour.
const GAP: usize = 1 << 20;

static MEMORY: Mutex<Memory> =
    Mutex::new(Memory { allocations: BTreeMap::new(), locks: Vec::new(), shared: Vec::new(), used: [0; 64] });

struct Memory {
    allocations: BTreeMap<Address, Arc<Block>>,
    /// These may overlap. A range that is locked twice is here twice.
    locks: Vec<Arc<Block>>,
    /// Pageable ranges that an SVM attribute opened to an agent.
    shared: Vec<(Agent, Range<Address>)>,
    used: [usize; 64],
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Device,
    /// A loaded code object.
    Global,
    Pinned,
    Kernarg,
    Registered,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Device => "device",
            Self::Global => "global",
            Self::Pinned => "pinned",
            Self::Kernarg => "kernarg",
            Self::Registered => "registered",
        }
    }
}

pub struct Block {
    pub kind: Kind,
    pub pool: Pool,
    /// Where agents see it.
    pub address: Address,
    /// Where it really is.
    pub host: Address,
    pub size: usize,
    /// The agents, besides the owner, that reach it.
    pub granted: AtomicU64,
    pub marks: Mutex<Marks>,
    holds: AtomicUsize,
    _storage: Option<Storage>,
}

impl Block {
    fn new(
        kind: Kind,
        pool: Pool,
        address: Address,
        host: Address,
        size: usize,
        storage: Option<Storage>,
    ) -> Arc<Self> {
        let (granted, marks, holds) = Default::default();
        Arc::new(Self { kind, pool, address, host, size, granted, marks, holds, _storage: storage })
    }

    pub fn end(&self) -> Address {
        self.address + self.size as u64
    }

    pub fn is_reachable_from(&self, agent: Agent) -> bool {
        agent == self.pool.owner || self.granted.load(SeqCst) & agent.bit() != 0
    }

    pub fn host_address(&self, address: Address) -> Address {
        self.host + (address - self.address)
    }

    /// The bytes from `address`, which is in the block: `limit` of them, or as many as there are.
    pub fn read(&self, address: Address, limit: usize) -> Vec<u8> {
        let size = limit.min((self.end() - address) as usize);
        // SAFETY: the range lies in the block, which the caller keeps mapped if it only locked it.
        unsafe { std::slice::from_raw_parts(self.host_address(address) as *const u8, size) }.to_vec()
    }

    pub fn hold(self: &Arc<Self>) -> Hold {
        self.holds.fetch_add(1, SeqCst);
        Hold(self.clone())
    }

    pub fn check_idle(&self) -> Result {
        require!(self.holds.load(SeqCst) == 0, INVALID_ARGUMENT, "queued work still uses the {self}");
        Ok(())
    }
}

impl std::fmt::Display for Block {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} bytes of {} memory at {:#x}", self.size, self.kind.name(), self.address)
    }
}

/// Queued work's use of a block.
pub struct Hold(Arc<Block>);

impl Deref for Hold {
    type Target = Block;

    fn deref(&self) -> &Block {
        &self.0
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        self.holds.fetch_sub(1, SeqCst);
    }
}

/// The block that has all of a range of agents' addresses. An empty range may lie at its end.
pub fn find(address: Address, size: usize) -> Option<Arc<Block>> {
    let memory = lock(&MEMORY);
    let allocation = memory.allocations.range(..=address).next_back().map(|(_, block)| block);
    let has_it =
        |block: &&Arc<Block>| block.address <= address && address.saturating_add(size as u64) <= block.end();
    allocation.into_iter().chain(&memory.locks).find(has_it).cloned()
}

pub fn find_lock(host: Address) -> Option<Arc<Block>> {
    lock(&MEMORY).locks.iter().find(|block| host.wrapping_sub(block.host) < block.size as u64).cloned()
}

/// What `hsa_amd_memory_pool_allocate` gave as `address`.
pub fn allocation(address: Address) -> Result<Arc<Block>> {
    let block = lock(&MEMORY).allocations.get(&address).filter(|block| block.kind != Kind::Global).cloned();
    block.ok_or_else(|| breach!(INVALID_ALLOCATION, "no live allocation starts at {address:#x}"))
}

pub fn free_bytes(agent: Agent) -> usize {
    SETTINGS.memory.saturating_sub(lock(&MEMORY).used[agent.0])
}

pub fn allocate(pool: Pool, kind: Kind, size: usize) -> Result<Arc<Block>> {
    ensure!(size <= pool.size(), INVALID_ALLOCATION);
    let mut memory = lock(&MEMORY);
    ensure!(memory.used[pool.owner.0] + size <= pool.size(), OUT_OF_RESOURCES);
    let storage = Storage::new(size, PAGE, true).ok_or(OUT_OF_RESOURCES)?;
    let host = storage.start as Address;
    let address = if pool.owner.is_gpu() && !SETTINGS.apu { new_agent_address(size)? } else { host };
    let block = Block::new(kind, pool, address, host, size, Some(storage));
    memory.used[pool.owner.0] += size;
    memory.allocations.insert(address, block.clone());
    Ok(block)
}

fn new_agent_address(size: usize) -> Result<Address> {
    Ok(storage::new_device_address(size, PAGE, GAP).ok_or(OUT_OF_RESOURCES)?)
}

pub fn release(block: &Block) -> Result {
    block.check_idle()?;
    let mut memory = lock(&MEMORY);
    require!(
        memory.allocations.remove(&block.address).is_some(),
        INVALID_ALLOCATION,
        "the {block} were freed twice"
    );
    memory.used[block.pool.owner.0] -= block.size;
    Ok(())
}

pub fn is_host_memory(address: Address, size: usize) -> bool {
    !storage::is_device_address(address) && storage::is_mapped(address, size)
}

pub fn lock_range(host: Address, size: usize) -> Result<Arc<Block>> {
    ensure!(is_host_memory(host, size), ERROR);
    let mut memory = lock(&MEMORY);
    let block = match memory.locks.iter().find(|block| (block.host, block.size) == (host, size)) {
        Some(block) => block.clone(),
        None => {
            let address =
                if SETTINGS.apu { host } else { new_agent_address(size + PAGE)? + host % PAGE as u64 };
            let pool = Pool { owner: Agent::CPU, grain: Grain::Coarse };
            Block::new(Kind::Registered, pool, address, host, size, None)
        }
    };
    memory.locks.push(block.clone());
    Ok(block)
}

pub fn unlock_range(host: Address) -> Result {
    let locks = &mut lock(&MEMORY).locks;
    let index = locks.iter().rposition(|block| block.host == host);
    let block = locks.remove(index.ok_or_else(|| breach!(ERROR, "no locked range starts at {host:#x}"))?);
    require!(storage::is_mapped(host, block.size), ERROR, "the {block} were unmapped while locked");
    if locks.iter().any(|other| Arc::ptr_eq(other, &block)) { Ok(()) } else { block.check_idle() }
}

pub fn share(agent: Agent, range: Range<Address>) {
    lock(&MEMORY).shared.push((agent, range));
}

pub fn reaches_pageable(agent: Agent, address: Address, size: usize) -> bool {
    let opens = |(to, range): &(Agent, Range<Address>)| {
        *to == agent && range.start <= address && address + size as u64 <= range.end
    };
    !agent.is_gpu() || agent.isa().xnack || lock(&MEMORY).shared.iter().any(opens)
}

/// A loaded code object is not a leak of its own: its executable is.
pub fn leaks() -> Vec<Leak> {
    let leak = |block: &Arc<Block>| {
        let kind = match block.kind {
            Kind::Global => return None,
            Kind::Device => "device memory",
            Kind::Pinned => "pinned memory",
            Kind::Kernarg => "kernarg memory",
            Kind::Registered => "registration",
        };
        Some(Leak {
            kind,
            what: format!("{} bytes at {:#x} on {}", block.size, block.address, block.pool.owner),
        })
    };
    let memory = lock(&MEMORY);
    memory.allocations.values().chain(&memory.locks).filter_map(leak).collect()
}

pub fn clear() {
    *lock(&MEMORY) =
        Memory { allocations: BTreeMap::new(), locks: Vec::new(), shared: Vec::new(), used: [0; 64] };
}
