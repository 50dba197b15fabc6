//! The small device allocations of the last regions. A region in a loop asks for the same sizes again.

use offload::{Address, Context};
use smallvec::SmallVec;

/// A larger one's transfer costs far more than its allocation.
const LARGEST: usize = 16 << 10;
const MOST: usize = 16;

/// Addresses and sizes, roughly oldest first. They go with the context.
#[derive(Default)]
pub(crate) struct Spares(Vec<(Address, usize)>);

/// Spares that are to be freed.
pub(crate) type Surplus = SmallVec<[Address; MOST]>;

impl Spares {
    /// The size is exact, since liboffload bounds copies by it. `alignment` is a power of two.
    #[inline]
    pub fn take(&mut self, size: usize, alignment: usize) -> Option<Address> {
        let fits = |&(address, own): &(Address, usize)| own == size && address & (alignment - 1) == 0;
        self.0.iter().rposition(fits).map(|index| self.0.swap_remove(index).0)
    }

    /// Gives up the oldest, as far as needed to have room for `count` more.
    #[inline]
    pub fn make_room(&mut self, count: usize, surplus: &mut Surplus) {
        let excess = (self.0.len() + count.min(MOST)).saturating_sub(MOST);
        if excess > 0 {
            surplus.extend(self.0.drain(..excess).map(|(address, _)| address));
        }
    }

    #[inline]
    pub fn keep_if_room(&mut self, (address, size): (Address, usize)) -> bool {
        let fits = self.0.len() < MOST && size <= LARGEST;
        if fits {
            self.0.push((address, size));
        }
        fits
    }

    /// Gives what is to be freed in its place, which may be the allocation itself.
    #[inline]
    pub fn keep(&mut self, (address, size): (Address, usize)) -> Option<(Address, usize)> {
        if size > LARGEST {
            return Some((address, size));
        }
        self.0.push((address, size));
        (self.0.len() > MOST).then(|| self.0.remove(0))
    }

    pub fn free_all(&mut self, context: &Context) -> offload::Result<()> {
        self.0.drain(..).try_for_each(|(address, _)| context.free(address))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spare_is_given_once_for_its_size_and_alignment() {
        let mut spares = Spares::default();
        assert_eq!(spares.keep((0x1040, 24)), None);
        assert_eq!([spares.take(16, 8), spares.take(24, 128)], [None, None]);
        assert_eq!([spares.take(24, 64), spares.take(24, 64)], [Some(0x1040), None]);
    }

    #[test]
    fn large_allocations_and_the_oldest_are_freed() {
        let mut spares = Spares::default();
        assert_eq!(spares.keep((0x40, LARGEST + 1)), Some((0x40, LARGEST + 1)));
        let freed: Vec<_> = (1..=MOST + 2).filter_map(|index| spares.keep((index * 64, 8))).collect();
        assert_eq!(freed, [(64, 8), (128, 8)]);
    }
}
