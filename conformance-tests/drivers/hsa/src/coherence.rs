//! What fences are for. Copy engines do not share a GPU's caches, so memory passes between a kernel and a copy
//! only through a fence of system scope.

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use common::lock;

use crate::agent::Agent;
use crate::memory::Block;
use crate::status::{Result, require};

const SYSTEM_SCOPE: u16 = 2;

/// For each agent, how many fences of system scope it has made.
static ACQUIRES: [AtomicU64; 64] = [const { AtomicU64::new(0) }; 64];
static RELEASES: [AtomicU64; 64] = [const { AtomicU64::new(0) }; 64];

#[derive(Default)]
pub struct Marks {
    /// The GPU on which a kernel last had the block, and its releases until then.
    computed: Option<(Agent, u64)>,
    /// The owner's acquires when a copy last wrote the block.
    copied: Option<u64>,
}

pub fn acquire(agent: Agent, scope: u16) {
    ACQUIRES[agent.0].fetch_add((scope == SYSTEM_SCOPE).into(), SeqCst);
}

pub fn release(agent: Agent, scope: u16) {
    RELEASES[agent.0].fetch_add((scope == SYSTEM_SCOPE).into(), SeqCst);
}

pub fn kernel_starts(agent: Agent, scope: u16, block: &Block) -> Result {
    let copied = lock(&block.marks).copied;
    require!(
        scope == SYSTEM_SCOPE || agent != block.pool.owner || copied != Some(ACQUIRES[agent.0].load(SeqCst)),
        INVALID_PACKET_FORMAT,
        "no acquire fence of system scope follows the copy into the {block}"
    );
    Ok(())
}

pub fn kernel_ends(agent: Agent, scope: u16, block: &Block) {
    lock(&block.marks).computed = (scope != SYSTEM_SCOPE).then(|| (agent, RELEASES[agent.0].load(SeqCst)));
}

pub fn copy_reads(block: &Block) -> Result {
    let computed = lock(&block.marks).computed;
    require!(
        computed.is_none_or(|(agent, releases)| releases < RELEASES[agent.0].load(SeqCst)),
        ERROR,
        "no release fence of system scope follows the kernel that had the {block}"
    );
    Ok(())
}

pub fn copy_writes(block: &Block) {
    lock(&block.marks).copied = Some(ACQUIRES[block.pool.owner.0].load(SeqCst));
}
