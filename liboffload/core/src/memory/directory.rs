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
type Slabs = Vec<(Position, Arc<Slab>)>;

/// A space and an address in it, which compare in one step.
type Position = u128;

#[inline]
fn position((space, address): (Space, Address)) -> Position {
    Position::from(space.0) << Address::BITS | address as Position
}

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
        let wanted = position((space, address));
        let (start, slab) = slabs[..slabs.partition_point(|&(start, _)| start <= wanted)].last()?;
        if (start ^ wanted) >> Address::BITS == 0 { slab.block_at(address) } else { None }
    }

    /// The same, or else the block in the host's space, where every device's host and managed memory is.
    #[inline]
    pub fn block_seen_from(&self, space: Space, address: Address) -> Option<Block<'_>> {
        self.block(space, address).or_else(|| self.block(Space::HOST, address))
    }
}

pub fn insert(slab: &Arc<Slab>) {
    let start = position(slab.start());
    edit(|slabs| slabs.insert(slabs.partition_point(|&(other, _)| other < start), (start, slab.clone())));
}

pub fn remove(mut gone: Vec<Arc<Slab>>) {
    if !gone.is_empty() {
        gone.sort_unstable_by_key(|slab| slab.start());
        edit(|slabs| {
            slabs
                .retain(|(start, _)| gone.binary_search_by_key(start, |slab| position(slab.start())).is_err())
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
