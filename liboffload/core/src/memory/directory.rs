//! Every slab in the process, by address.
//!
//! Each copy reads it and only a new or released slab writes it, so writers replace it whole. Slabs grow with
//! use, which keeps it to a few entries per gigabyte.

use std::sync::Arc;

use arc_swap::{ArcSwapOption, Guard};
use offload_hal::Address;

use super::slab::{Block, Slab};

/// Sorted. The base is repeated so that a search stays in one array.
type Slabs = Vec<(Address, Arc<Slab>)>;

static SLABS: ArcSwapOption<Slabs> = ArcSwapOption::const_empty();

/// The slabs at one moment. They all stay mapped while this lives.
pub struct Directory(Guard<Option<Arc<Slabs>>>);

impl Directory {
    #[inline]
    pub fn now() -> Self {
        Self(SLABS.load())
    }

    #[inline]
    pub fn block(&self, address: Address) -> Option<Block<'_>> {
        let slabs = self.0.as_deref()?;
        let after = slabs.partition_point(|&(base, _)| base <= address);
        slabs[..after].last()?.1.block_at(address)
    }
}

pub fn insert(slab: &Arc<Slab>) {
    edit(|slabs| {
        slabs.insert(slabs.partition_point(|&(base, _)| base < slab.base), (slab.base, slab.clone()))
    });
}

pub fn remove(mut gone: Vec<Arc<Slab>>) {
    if !gone.is_empty() {
        gone.sort_unstable_by_key(|slab| slab.base);
        edit(|slabs| slabs.retain(|(base, _)| gone.binary_search_by_key(base, |slab| slab.base).is_err()));
    }
}

fn edit(change: impl Fn(&mut Slabs)) {
    SLABS.rcu(|slabs| {
        let mut slabs = slabs.as_deref().cloned().unwrap_or_default();
        change(&mut slabs);
        Some(Arc::new(slabs))
    });
}
