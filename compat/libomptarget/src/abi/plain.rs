//! Decodes the constructs that have only values, variables and sections, into lists of a fixed size.
//!
//! [`Clauses`](crate::clauses::Clauses) can say everything, and that has a price which shows on a CPU device.

use std::mem::MaybeUninit;

use arrayvec::ArrayVec;
use offload_support::{Attach, Flags, Item, private_alignment};

use super::Maps;
use super::maps::MapType;

/// Values and attachments count too.
const MOST_ITEMS: usize = 48;
const MOST_ATTACHES: usize = 16;
const PRIVATE_BYTES: usize = 2 << 10;

/// The methods give `None` if the construct is not plain, or does not fit.
pub struct Plain {
    pub items: ArrayVec<Item, MOST_ITEMS>,
    pub attaches: ArrayVec<Attach, MOST_ATTACHES>,
}

/// The arguments of a kernel that runs in this process. They may point into this, which must then stay where it is.
pub struct PlainArguments {
    /// One more than the items, for a launch environment.
    pub words: ArrayVec<usize, { MOST_ITEMS + 1 }>,
    /// The words that are host addresses, each with the item that translates it.
    addresses: ArrayVec<(u8, u8), MOST_ITEMS>,
    /// Copies of `firstprivate` variables. They need no more than to outlast the kernel.
    privates: [MaybeUninit<u8>; PRIVATE_BYTES],
    private_bytes: usize,
}

impl Plain {
    #[inline(always)]
    pub fn new() -> Self {
        Self { items: ArrayVec::new(), attaches: ArrayVec::new() }
    }

    /// Every item gets the `common` flags. Only a region has `arguments`.
    ///
    /// # Safety
    /// The arrays are a compiler's, and the data that they name is valid.
    #[inline(always)]
    pub unsafe fn decode(
        &mut self,
        maps: &Maps,
        common: Flags,
        mut arguments: Option<&mut PlainArguments>,
    ) -> Option<()> {
        // SAFETY: as promised.
        if maps.count > MOST_ITEMS || unsafe { maps.has_mappers() } {
            return None;
        }
        for index in 0..maps.count {
            // SAFETY: as promised.
            let (raw, spans_members) = unsafe { (maps.item(index), maps.spans_members(index)) };
            let is_argument = raw.kind.contains(MapType::TARGET_PARAM);
            if !raw.kind.intersects(MapType::UNUSUAL) {
                let Some(item) = raw.plain_item(common, spans_members) else {
                    std::hint::cold_path();
                    return None;
                };
                if let Some(arguments) = arguments.as_mut().filter(|_| is_argument) {
                    arguments.addresses.push((arguments.words.len() as u8, self.items.len() as u8));
                    arguments.words.push(raw.base);
                }
                self.items.push(item);
                continue;
            }
            match raw.kind & MapType::UNUSUAL {
                MapType::LITERAL if is_argument => arguments.as_mut()?.words.push(raw.base),
                MapType::PRIVATE if is_argument => {
                    let item = raw.plain_item(Flags::empty(), false)?;
                    // SAFETY: as promised.
                    unsafe { arguments.as_mut()?.add_private(&item) }?
                }
                MapType::ATTACH if raw.base != 0 => {
                    // SAFETY: as promised.
                    self.attaches.try_push(unsafe { raw.attachment() }).ok()?
                }
                _ => return None,
            }
        }
        Some(())
    }
}

impl PlainArguments {
    #[inline(always)]
    pub fn new() -> Self {
        let privates = [const { MaybeUninit::uninit() }; _];
        Self { words: ArrayVec::new(), addresses: ArrayVec::new(), privates, private_bytes: 0 }
    }

    /// # Safety
    /// The item is a compiler's, and its data is valid.
    #[inline(never)]
    unsafe fn add_private(&mut self, item: &Item) -> Option<()> {
        if item.section.size == 0 {
            return None;
        }
        let (host, room) = (item.section, &mut self.privates[self.private_bytes..]);
        let padding = room.as_ptr().addr().wrapping_neg() & (private_alignment(item) - 1);
        let copy = room.get_mut(padding..)?.get_mut(..host.size)?.as_mut_ptr();
        if item.flags.contains(Flags::TO) {
            // SAFETY: as promised, and the copy has that size.
            unsafe {
                copy.copy_from_nonoverlapping(std::ptr::with_exposed_provenance(host.start), host.size)
            };
        }
        self.private_bytes += padding + host.size;
        self.words.try_push(copy.expose_provenance().wrapping_sub(host.start.wrapping_sub(item.base))).ok()
    }

    /// Call it once the items are mapped.
    #[inline(always)]
    pub fn translate(&mut self, items: &[Item]) {
        for &(word, item) in &self.addresses {
            let word = &mut self.words[usize::from(word)];
            *word = items[usize::from(item)].translate(*word);
        }
    }
}
