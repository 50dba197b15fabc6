//! What is known of the devices' memory: its blocks, and what has been copied to and from them.
//!
//! Knowledge is only ever a reason to report waste, so any of it may be forgotten to keep its size bounded.

use std::collections::BTreeMap;
use std::hash::Hash;

use offload::sys::ol_device_handle_t;
use offload::{Address, Device};
use offload_ledger::{Text, Waste};
use rustc_hash::FxHashMap;

use crate::book::{Book, RowId};
use crate::fingerprint::Fingerprint;

/// Anything smaller is a scalar or a descriptor, which well-written programs send again and again.
pub const SMALLEST: usize = 256;
const MOST_REMEMBERED: usize = 28 << 10;

/// An address on a device.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Spot {
    pub device: usize,
    pub address: Address,
}

impl Spot {
    pub fn new(device: ol_device_handle_t, address: Address) -> Self {
        Self { device: device.0, address }
    }

    pub fn device(self) -> Device {
        Device::from_raw(ol_device_handle_t(self.device))
    }

    fn plus(self, bytes: usize) -> Self {
        Self { address: self.address.saturating_add(bytes), ..self }
    }
}

/// Who may have a block's address.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Nobody,
    /// Since one can store it, that means every later kernel.
    Kernels,
    /// Also code that the profiler does not hear of.
    Anyone,
    /// It is the runtime's own, or private to a region, and never blamed.
    Exempt,
}

#[derive(Clone, Copy)]
pub struct Block {
    pub size: usize,
    /// Where its original starts, if it is a mapping.
    pub host: Option<usize>,
    pub is_on_host: bool,
    /// That of its allocation.
    pub row: RowId,
    pub name: Text,
    pub reach: Reach,
    /// [`Memory::stamp`] at its allocation.
    pub stamp: u64,
    pub has_met_a_copy: bool,
}

/// A stretch of a device that was equal to the host's memory when a copy ended.
#[derive(Clone, Copy, PartialEq)]
pub struct Content {
    pub size: usize,
    pub host: usize,
    pub fingerprint: Option<Fingerprint>,
    /// That of the copy.
    pub row: RowId,
    pub is_fetched: bool,
    /// A copy has read it from the device.
    pub is_read: bool,
    /// [`Memory::stamp`] at the copy.
    pub stamp: u64,
}

#[derive(Default)]
pub struct Memory {
    blocks: BTreeMap<Spot, Block>,
    /// They do not overlap.
    contents: BTreeMap<Spot, Content>,
    /// What blocks held when they were freed, by device, host address and size.
    pub departed: Bounded<(usize, usize, usize), Content>,
    /// The row that freed a block, by [`Block::likeness`].
    freed: Bounded<(usize, usize, usize), RowId>,
    /// For the contents that each row makes: how often they came into doubt, and whether they were intact when last read.
    pub verdicts: FxHashMap<RowId, (u64, bool)>,
    /// On all devices, since a kernel may reach a peer's memory.
    pub kernels_begun: u64,
    pub kernels_underway: u64,
    /// Queued work that may yet change the host's memory.
    pub host_writes_underway: u64,
}

impl Block {
    /// Equal for the blocks that one could stand in for: mappings of one original, or allocations from one line.
    fn likeness(&self, spot: Spot) -> (usize, usize, usize) {
        (spot.device, self.host.unwrap_or(self.row.into()), self.size)
    }
}

impl Memory {
    /// Less than `kernels_begun` will be, once a kernel may have run from now on.
    pub fn stamp(&self) -> u64 {
        self.kernels_begun - self.kernels_underway.min(1)
    }

    /// Whether anything but a copy may have read or written a place since `stamp`.
    pub fn may_be_touched(&self, spot: Spot, stamp: u64) -> bool {
        match self.block_at(spot).map_or(Reach::Kernels, |(_, block)| block.reach) {
            Reach::Nobody => false,
            Reach::Kernels => self.kernels_begun > stamp,
            Reach::Anyone | Reach::Exempt => true,
        }
    }

    /// With the place's offset in it.
    pub fn block_at(&self, spot: Spot) -> Option<(usize, &Block)> {
        let (start, block) = self.blocks.range(..=spot).next_back()?;
        (spot < start.plus(block.size)).then(|| (spot.address - start.address, block))
    }

    pub fn block_at_mut(&mut self, spot: Spot) -> Option<&mut Block> {
        let (start, block) = self.blocks.range_mut(..=spot).next_back()?;
        (spot < start.plus(block.size)).then_some(block)
    }

    pub fn allocate(&mut self, book: &mut Book, spot: Spot, block: Block) {
        // A context frees its memory without a word.
        for (stale, _) in self.contents_in(spot, block.size) {
            self.contents.remove(&stale);
        }
        self.blocks.extract_if(spot..spot.plus(block.size), |_, _| true).for_each(drop);
        if let Some(freer) =
            self.freed.0.remove(&block.likeness(spot)).filter(|_| block.reach != Reach::Exempt)
        {
            book.blame(Waste::AllocatedAgain, block.row, freer, block.size);
        }
        self.blocks.insert(spot, block);
    }

    /// Gives back what the block held, each with whether it may have changed.
    pub fn free(&mut self, book: &mut Book, spot: Spot, row: RowId) -> Vec<(Spot, Content, bool)> {
        let Some(&block) = self.blocks.get(&spot) else { return Vec::new() };
        if block.size >= SMALLEST && block.reach != Reach::Exempt {
            self.freed.insert(block.likeness(spot), row);
        }
        self.blame_if_unused(book, spot, &block, row);
        let contents = self.contents_in(spot, block.size).into_iter().map(|(spot, content)| {
            self.contents.remove(&spot);
            self.blame_if_unread(book, spot, &content, Waste::Unread, row);
            (spot, content, self.may_be_touched(spot, content.stamp))
        });
        let contents = contents.collect();
        self.blocks.remove(&spot);
        contents
    }

    /// What has not been used by the end of the program never will be.
    pub fn end_all(&mut self, book: &mut Book) {
        for (spot, content) in std::mem::take(&mut self.contents) {
            self.blame_if_unread(book, spot, &content, Waste::Unread, content.row);
        }
        self.blocks.iter().for_each(|(&spot, block)| self.blame_if_unused(book, spot, block, block.row));
        self.blocks.values_mut().for_each(|block| block.reach = Reach::Exempt);
    }

    fn blame_if_unused(&self, book: &mut Book, spot: Spot, block: &Block, other: RowId) {
        if block.size >= SMALLEST && !block.has_met_a_copy && !self.may_be_touched(spot, block.stamp) {
            book.blame(Waste::Unused, block.row, other, block.size);
        }
    }

    fn blame_if_unread(&self, book: &mut Book, spot: Spot, content: &Content, waste: Waste, other: RowId) {
        if !content.is_read && !self.may_be_touched(spot, content.stamp) {
            book.blame(waste, content.row, other, content.size);
        }
    }

    fn contents_in(&self, spot: Spot, size: usize) -> Vec<(Spot, Content)> {
        let before_the_end = self.contents.range(..spot.plus(size)).rev();
        before_the_end
            .take_while(|(start, it)| spot < start.plus(it.size))
            .map(|(&start, &it)| (start, it))
            .collect()
    }

    /// What is known of just this stretch, as a copy of just this part of the host.
    pub fn content(&self, spot: Spot, host: usize, size: usize) -> Option<Content> {
        self.contents.get(&spot).copied().filter(|content| (content.host, content.size) == (host, size))
    }

    pub fn content_mut(&mut self, spot: Spot) -> Option<&mut Content> {
        self.contents.get_mut(&spot)
    }

    /// A copy reads a stretch.
    pub fn read(&mut self, spot: Spot, size: usize) {
        self.block_at_mut(spot).into_iter().for_each(|block| block.has_met_a_copy = true);
        for (start, content) in self.contents_in(spot, size) {
            self.contents.insert(start, Content { is_read: true, ..content });
        }
    }

    /// A copy or a fill of `row` replaces all of a stretch.
    pub fn overwrite(&mut self, book: &mut Book, spot: Spot, size: usize, row: RowId) {
        self.block_at_mut(spot).into_iter().for_each(|block| block.has_met_a_copy = true);
        for (start, content) in self.contents_in(spot, size) {
            self.contents.remove(&start);
            if spot <= start && start.plus(content.size) <= spot.plus(size) {
                self.blame_if_unread(book, start, &content, Waste::Overwritten, row);
            }
        }
    }

    /// Call it after [`overwrite`](Self::overwrite).
    pub fn remember(&mut self, spot: Spot, content: Content) {
        if self.contents.len() == MOST_REMEMBERED {
            self.contents.clear();
        }
        self.contents.insert(spot, content);
    }
}

/// A map that forgets everything when it is full.
pub struct Bounded<K, V>(pub FxHashMap<K, V>);

impl<K, V> Default for Bounded<K, V> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<K: Eq + Hash, V> Bounded<K, V> {
    pub fn insert(&mut self, key: K, value: V) {
        if self.0.len() == MOST_REMEMBERED {
            self.0.clear();
        }
        self.0.insert(key, value);
    }
}
