//! Every slab in the process, by address space and address.
//!
//! Each copy reads it and only a new or released slab writes it, so writers replace it whole. Slabs grow with
//! use, which keeps it to a few entries per gigabyte.

use std::sync::Arc;

use offload_hal::Address;
use offload_process::published::{Published, Reading};

use super::Space;
use super::slab::{Block, Slab};

/// Sorted. The position is repeated so that a search stays in one array.
type Slabs = Vec<((Space, Address), Arc<Slab>)>;

static SLABS: Published<Slabs> = Published::empty();

/// The slabs at one moment. They all stay mapped while this lives.
pub struct Directory(Option<Reading<Slabs>>);

impl Directory {
    #[inline(always)]
    pub fn now() -> Self {
        Self(SLABS.read())
    }

    #[inline(always)]
    pub fn block(&self, space: Space, address: Address) -> Option<Block<'_>> {
        let slabs = self.0.as_deref()?;
        let key = |(space, address): (Space, Address)| u128::from(space.0) << 64 | address as u128;
        let after = slabs.partition_point(|&(start, _)| key(start) <= key((space, address)));
        slabs[..after].last().filter(|((own, _), _)| *own == space)?.1.block_at(address)
    }

    /// The same, or else the block in the host's space, where every device's host and managed memory is.
    #[inline]
    pub fn block_seen_from(&self, space: Space, address: Address) -> Option<Block<'_>> {
        self.block(space, address).or_else(|| self.block(Space::HOST, address))
    }
}

pub fn insert(slab: &Arc<Slab>) {
    let start = slab.start();
    edit(|slabs| slabs.insert(slabs.partition_point(|&(other, _)| other < start), (start, slab.clone())));
}

pub fn remove(mut gone: Vec<Arc<Slab>>) {
    if !gone.is_empty() {
        gone.sort_unstable_by_key(|slab| slab.start());
        edit(|slabs| {
            slabs.retain(|(start, _)| gone.binary_search_by_key(start, |slab| slab.start()).is_err())
        });
    }
}

fn edit(change: impl Fn(&mut Slabs)) {
    loop {
        let seen = SLABS.read();
        let mut slabs = seen.as_deref().cloned().unwrap_or_default();
        change(&mut slabs);
        if SLABS.replace_if(seen.as_ref(), Some(Arc::new(slabs))).is_ok() {
            return;
        }
    }
}
