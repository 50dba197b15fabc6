//! Every slab in the process, by address space and address.
//!
//! Each copy reads it and only a new or released slab writes it, so writers replace it whole. Slabs grow with
//! use, which keeps it to a few entries per gigabyte.

use std::ops::Range;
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

pub enum Stretch<'a> {
    Slab(&'a Slab),
    Between(Range<Address>),
}

impl Directory {
    #[inline(always)]
    pub fn now() -> Self {
        Self(SLABS.read())
    }

    #[inline(always)]
    pub fn slab(&self, space: Space, address: Address) -> Option<&Arc<Slab>> {
        let slabs = self.0.as_deref()?;
        let wanted = position((space, address));
        let (start, slab) = slabs[..slabs.partition_point(|&(start, _)| start <= wanted)].last()?;
        ((start ^ wanted) >> Address::BITS == 0 && slab.spans(address)).then_some(slab)
    }

    #[inline(always)]
    pub fn block(&self, space: Space, address: Address) -> Option<Block<'_>> {
        self.slab(space, address).map(|slab| slab.block_at(address))
    }

    /// That around an address in the host's space. The first leaves out null, and the last ends where a program's memory must.
    #[inline(always)]
    pub fn stretch_of_host(&self, address: Address) -> Stretch<'_> {
        const END: Position = isize::MAX as Position;
        let slabs = self.0.as_deref().map_or(&[][..], Vec::as_slice);
        let above = slabs.partition_point(|&(start, _)| start <= position((Space::HOST, address)));
        let start = match slabs.get(above.wrapping_sub(1)) {
            Some((_, slab)) if slab.spans(address) => return Stretch::Slab(slab),
            Some((_, slab)) => slab.base + slab.layout.size(),
            None => 1,
        };
        Stretch::Between(start..slabs.get(above).map_or(END, |&(next, _)| next.min(END)) as Address)
    }

    /// The block at the address, or else the one in the host's space, where every device's host and managed memory is.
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
