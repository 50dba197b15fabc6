//! One allocation from a back end, cut into equal blocks.

use std::alloc::Layout;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use offload_hal::{self as hal, Address};

use super::arena::{Arena, Pages};
use super::{Owner, Space};

const NEVER: usize = 0;
const FREED: usize = usize::MAX;

/// The memory goes back when the last reference does, so a copy that has looked a slab up keeps it mapped.
pub struct Slab {
    pub base: Address,
    pub layout: Layout,
    /// Where its pool keeps the books.
    pub key: usize,
    pub is_reached_by_host: bool,
    owner: Owner,
    block_size: usize,
    /// That of `block_size`.
    reciprocal: u64,
    /// For each block, the size that was asked for, [`NEVER`] or [`FREED`].
    sizes: Box<[AtomicUsize]>,
    /// `None` if it is an allocation of the back end's.
    pages: Option<Pages>,
}

impl Slab {
    pub fn new(
        owner: &Owner,
        arena: Option<&Arc<Arena>>,
        key: usize,
        block: Layout,
        blocks: usize,
    ) -> hal::Result<Self> {
        let layout = Layout::from_size_align(block.size() * blocks, block.align());
        let layout = layout.map_err(|_| hal::Error::OutOfMemory)?;
        let pages = arena.map(|arena| arena.take(layout)).transpose()?;
        let base = match &pages {
            Some(pages) => pages.addresses.start,
            None => owner.device.hal.allocate(owner.kind, layout)?,
        };
        let sizes = (0..blocks).map(|_| AtomicUsize::new(NEVER)).collect();
        let is_reached_by_host = owner.is_reached_by_host();
        Ok(Self {
            base,
            layout,
            key,
            is_reached_by_host,
            owner: owner.clone(),
            block_size: block.size(),
            reciprocal: reciprocal(block.size(), blocks),
            sizes,
            pages,
        })
    }

    /// One block, which starts at `base` in `pages`.
    pub fn placed(owner: &Owner, key: usize, pages: Pages, base: Address, layout: Layout) -> Self {
        let (sizes, is_reached_by_host) = ([AtomicUsize::new(NEVER)].into(), owner.is_reached_by_host());
        Self {
            base,
            layout,
            key,
            is_reached_by_host,
            owner: owner.clone(),
            block_size: layout.size(),
            reciprocal: reciprocal(layout.size(), 1),
            sizes,
            pages: Some(pages),
        }
    }

    /// Whether its memory is a whole allocation of the back end's.
    pub fn is_from_back_end(&self) -> bool {
        self.pages.is_none()
    }

    pub fn start(&self) -> (Space, Address) {
        (self.owner.space(), self.base)
    }

    pub fn blocks(&self) -> usize {
        self.sizes.len()
    }

    #[inline]
    pub fn block(self: &Arc<Self>, index: usize) -> Block<'_> {
        Block { slab: self, index, base: self.base + index * self.block_size }
    }

    #[inline(always)]
    pub fn spans(&self, address: Address) -> bool {
        address.wrapping_sub(self.base) < self.layout.size()
    }

    /// The slab spans the address.
    #[inline(always)]
    pub fn block_at(self: &Arc<Self>, address: Address) -> Block<'_> {
        self.block(divide(address - self.base, self.reciprocal))
    }

    /// Whether the range, which starts in this slab, lies in one live allocation.
    #[inline(always)]
    pub fn holds(&self, address: Address, size: usize) -> bool {
        let offset = address - self.base;
        let index = divide(offset, self.reciprocal);
        let length = self.sizes[index].load(Ordering::Relaxed);
        length != FREED
            && length.checked_sub(offset - index * self.block_size).is_some_and(|rest| size <= rest)
    }
}

/// Every copy and every free divides by the size of a block, and a multiplication takes a quarter of the time.
fn reciprocal(block_size: usize, blocks: usize) -> u64 {
    assert!(
        blocks == 1 || block_size * blocks <= u32::MAX as usize,
        "the quotient is exact only for 32 bits"
    );
    if blocks == 1 { 0 } else { u64::MAX / block_size as u64 + 1 }
}

#[inline(always)]
fn divide(offset: usize, reciprocal: u64) -> usize {
    ((offset as u128 * u128::from(reciprocal)) >> u64::BITS) as usize
}

impl Drop for Slab {
    fn drop(&mut self) {
        if self.is_from_back_end() {
            // SAFETY: this is the allocation made in `new`, and neither pool nor directory knows it any more.
            unsafe { self.owner.device.hal.release(self.owner.kind, self.base, self.layout) }
        }
    }
}

#[derive(Clone, Copy)]
pub struct Block<'a> {
    pub slab: &'a Arc<Slab>,
    pub(super) index: usize,
    pub base: Address,
}

pub enum Use {
    Never,
    Live(usize),
    Freed,
}

impl<'a> Block<'a> {
    pub fn owner(self) -> &'a Owner {
        &self.slab.owner
    }

    #[inline]
    pub fn usage(self) -> Use {
        match self.slab.sizes[self.index].load(Ordering::Relaxed) {
            NEVER => Use::Never,
            FREED => Use::Freed,
            size => Use::Live(size),
        }
    }

    #[inline]
    pub(super) fn mark_live(self, size: usize) {
        self.slab.sizes[self.index].store(size, Ordering::Relaxed);
    }

    /// False unless it was live. The pool's books are locked.
    #[inline]
    pub(super) fn mark_freed(self) -> bool {
        let size = &self.slab.sizes[self.index];
        let was_live = !matches!(size.load(Ordering::Relaxed), NEVER | FREED);
        if was_live {
            size.store(FREED, Ordering::Relaxed);
        }
        was_live
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_ends_of_every_block_lie_in_it() {
        for size in (8..16).flat_map(|steps| (3..21).map(move |power| steps << power)) {
            let blocks = (32 << 20) / size;
            let index_at = |offset| divide(offset, reciprocal(size, blocks));
            let is_found = |index| [index * size, (index + 1) * size - 1].map(index_at) == [index; 2];
            assert!((0..blocks).rev().take(1000).chain([0]).all(is_found), "blocks of {size} bytes");
        }
        assert_eq!(divide(5 << 30, reciprocal(6 << 30, 1)), 0);
    }
}
