//! The device copies that a region has to itself, which the table does not know.

use offload::Address;
use smallvec::SmallVec;

use crate::plan::{Direction, Pointer, WORD};
use crate::transfer::Mover;
use crate::{Flags, Item, Lane, Result, Section, Watch, memory};

/// Where a transfer costs far more than the bytes in it, copies up to this size travel together.
const SMALL: usize = 1024;

#[derive(Default)]
pub struct Privates {
    /// For each item.
    addresses: SmallVec<[Address; 4]>,
    allocations: SmallVec<[(Section, Address); 2]>,
}

impl Privates {
    /// `pointers` gives those inside an item that get other values in its copy. Even after an error, there may be
    /// something to [`discard`](Self::discard).
    ///
    /// # Safety
    /// Each item that has [`Flags::TO`] is readable until the lane is finished, and its pointers lie wholly in it.
    pub unsafe fn make<P: AsRef<[Pointer]>>(
        &mut self,
        lane: &Lane<'_>,
        items: &[Item],
        pointers: impl Fn(&Item) -> P,
        watch: Watch<'_>,
    ) -> Result<()> {
        let mover = Mover { device: lane.memory.device, direction: Direction::ToDevice, lane, watch };
        let packs = lane.is_queued() && !lane.memory.is_guarded();
        let is_small = |item: &Item| packs && item.flags.contains(Flags::TO) && item.section.size <= SMALL;
        let (mut pack, mut alignment) = (SmallVec::<[u8; 256]>::new(), 1);
        for item in items {
            let (host, pointers) = (item.section, pointers(item));
            // SAFETY: as promised.
            unsafe {
                if is_small(item) {
                    alignment = alignment.max(private_alignment(item));
                    self.addresses.push(append(&mut pack, item, pointers.as_ref()));
                    continue;
                }
                let device = self.allocate(lane, host, private_alignment(item), watch)?;
                self.addresses.push(device);
                match pointers.as_ref() {
                    _ if !item.flags.contains(Flags::TO) => {}
                    [] if !lane.memory.shares_pins => mover.copy(host, device, host.start)?,
                    pointers => mover.copy_staged(host, device, pointers)?,
                }
            }
        }
        let Some(first) = items.iter().find(|item| is_small(item)) else { return Ok(()) };
        let host = Section { size: pack.len(), ..first.section };
        let start = self.allocate(lane, host, alignment, watch)?;
        self.addresses
            .iter_mut()
            .zip(items)
            .filter(|(_, item)| is_small(item))
            .for_each(|(offset, _)| *offset += start);
        mover.send(host, start, &pack)
    }

    fn allocate(
        &mut self,
        lane: &Lane<'_>,
        host: Section,
        alignment: usize,
        watch: Watch<'_>,
    ) -> Result<Address> {
        memory::allocate(lane, host, 0, alignment, watch)
            .inspect(|&device| self.allocations.push((host, device)))
    }

    /// Where the copy of an item starts.
    #[inline]
    pub fn address(&self, index: usize) -> Address {
        self.addresses[index]
    }

    /// The lane must be finished.
    #[inline]
    pub fn discard(&self, lane: &Lane<'_>, watch: Watch<'_>) -> Result<()> {
        self.allocations.iter().try_for_each(|&(host, device)| memory::free(lane, host, 0, device, watch))
    }
}

/// The x86-64 ABI gives it to every array variable of that size or more, whatever its elements are.
pub const ARRAY_ALIGNMENT: usize = 16;

/// A kernel copies a private item with the alignment of its variable, which may be more than its type's.
pub fn private_alignment(item: &Item) -> usize {
    let may_be_array =
        item.section.size > ARRAY_ALIGNMENT && item.section.start.is_multiple_of(ARRAY_ALIGNMENT);
    item.alignment().max(if may_be_array { ARRAY_ALIGNMENT } else { 1 })
}

/// Gives the item's offset in the pack.
///
/// # Safety
/// The item is readable.
unsafe fn append(pack: &mut SmallVec<[u8; 256]>, item: &Item, pointers: &[Pointer]) -> usize {
    let (Section { start, size, .. }, offset) =
        (item.section, pack.len().next_multiple_of(private_alignment(item)));
    pack.resize(offset + size, 0);
    // SAFETY: as promised, and the pack has just made room.
    unsafe {
        pack[offset..].as_mut_ptr().copy_from_nonoverlapping(std::ptr::with_exposed_provenance(start), size)
    };
    for pointer in pointers {
        pack[offset + (pointer.host - start)..][..WORD].copy_from_slice(&pointer.value.to_ne_bytes());
    }
    offset
}
