//! The bytes that a copy moves, and whether its agents may touch them.

use common::storage;
use serde_json::{Value, json};

use crate::abi::Address;
use crate::agent::Agent;
use crate::coherence;
use crate::memory::{self, Hold};
use crate::status::{Result, breach, require};

/// Bytes in a row, rows and layers.
pub type Extent = [usize; 3];

/// One end of a copy.
pub struct Side {
    address: Address,
    /// From row to row, and from layer to layer.
    strides: [usize; 2],
    span: usize,
    /// Pageable memory has none.
    block: Option<Hold>,
}

impl Side {
    /// Each of `agents` must reach all of it. `extent` is not empty.
    pub fn new(address: Address, strides: [usize; 2], extent: Extent, agents: &[Agent]) -> Result<Self> {
        let span = extent[0] + (extent[1] - 1) * strides[0] + (extent[2] - 1) * strides[1];
        let block = memory::find(address, span);
        for &agent in agents {
            match &block {
                Some(block) => {
                    require!(
                        block.is_reachable_from(agent),
                        INVALID_AGENT,
                        "{agent} was not granted the {block}"
                    )
                }
                None => check_pageable(address, span, agent)?,
            }
        }
        Ok(Self { address, strides, span, block: block.map(|block| block.hold()) })
    }

    pub fn owner(&self) -> Agent {
        self.block.as_ref().map_or(Agent::CPU, |block| block.pool.owner)
    }

    fn host(&self) -> usize {
        self.block.as_ref().map_or(self.address, |block| block.host_address(self.address)) as usize
    }

    fn row(&self, row: usize, layer: usize) -> usize {
        self.host() + row * self.strides[0] + layer * self.strides[1]
    }

    pub fn record(&self) -> Value {
        let kind = self.block.as_ref().map_or("pageable", |block| block.kind.name());
        json!({"kind": kind, "address": self.address, "device": self.owner().device()})
    }
}

fn check_pageable(address: Address, size: usize, agent: Agent) -> Result {
    if let Some(block) = memory::find(address, 1).filter(|block| block.kind != memory::Kind::Registered) {
        return Err(breach!(INVALID_ARGUMENT, "{size} bytes at {address:#x} run past the {block}"));
    }
    require!(
        memory::is_host_memory(address, size),
        INVALID_ARGUMENT,
        "{size} bytes at {address:#x} are not live memory"
    );
    let what = if memory::find_lock(address).is_some() { "the host's address of locked" } else { "pageable" };
    require!(
        memory::reaches_pageable(agent, address, size),
        INVALID_AGENT,
        "{agent} cannot reach {address:#x}, which is {what} memory"
    );
    Ok(())
}

pub struct Transfer {
    pub from: Side,
    pub to: Side,
    extent: Extent,
}

impl Transfer {
    pub fn new(from: Side, to: Side, extent: Extent) -> Result<Self> {
        // Rectangles may interleave without touching.
        let overlap = extent[1..] == [1, 1] && from.host().abs_diff(to.host()) < extent[0];
        require!(!overlap, INVALID_ARGUMENT, "the source and the destination overlap");
        Ok(Self { from, to, extent })
    }

    pub fn size(&self) -> usize {
        self.extent.iter().product()
    }

    pub fn run(&self) -> Result {
        for side in [&self.from, &self.to] {
            let address = side.address;
            require!(
                storage::is_mapped(side.host() as Address, side.span),
                ERROR,
                "{address:#x} was unmapped before its copy"
            );
        }
        // Within one GPU a kernel does the copy, through the same caches as any other.
        if self.from.owner() != self.to.owner() {
            self.from.block.as_deref().map_or(Ok(()), coherence::copy_reads)?;
            self.to.block.as_deref().map(coherence::copy_writes);
        }
        let [width, rows, layers] = self.extent;
        for (row, layer) in (0..layers).flat_map(|layer| (0..rows).map(move |row| (row, layer))) {
            let (from, to) = (self.from.row(row, layer), self.to.row(row, layer));
            // SAFETY: both rows lie in memory that was just seen to be mapped, and that the caller gave for this.
            unsafe { (to as *mut u8).copy_from(from as *const u8, width) };
        }
        Ok(())
    }
}
