//! One allocation from a back end, cut into equal blocks.

use std::alloc::Layout;
use std::num::NonZero;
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
    block_size: NonZero<usize>,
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
            block_size: size_of_block(block),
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
            block_size: size_of_block(layout),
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
        Block { slab: self, index, base: self.base + index * self.block_size.get() }
    }

    #[inline(always)]
    pub fn spans(&self, address: Address) -> bool {
        address.wrapping_sub(self.base) < self.layout.size()
    }

    /// The slab spans the address.
    #[inline(always)]
    pub fn block_at(self: &Arc<Self>, address: Address) -> Block<'_> {
        self.block((address - self.base) / self.block_size)
    }

    /// Whether the range, which starts in this slab, lies in one live allocation.
    #[inline(always)]
    pub fn holds(&self, address: Address, size: usize) -> bool {
        let offset = address - self.base;
        let length = self.sizes[offset / self.block_size].load(Ordering::Relaxed);
        length != FREED && length.checked_sub(offset % self.block_size).is_some_and(|rest| size <= rest)
    }
}

fn size_of_block(block: Layout) -> NonZero<usize> {
    NonZero::new(block.size()).expect("no allocation is empty")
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
