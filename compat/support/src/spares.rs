//! The small device allocations of the last regions. A region in a loop asks for the same sizes again, in the same order.

use offload::Address;

/// A larger one's transfer costs far more than its allocation.
const LARGEST: usize = 16 << 10;
/// Enough for a deep copy of some ten thousand small objects.
const MOST_BYTES: usize = 1 << 20;
/// What an allocation takes beyond its size, or thereabouts.
const OVERHEAD: usize = 64;
/// How many of the latest a search looks at.
const DEPTH: usize = 16;

/// An address and a size.
pub(crate) type Allocation = (Address, usize);

/// They go with the context.
#[derive(Default)]
pub(crate) struct Spares {
    /// Roughly oldest first.
    list: Vec<Allocation>,
    bytes: usize,
}

impl Spares {
    /// The size is exact, since liboffload bounds copies by it. `alignment` is a power of two.
    #[inline(always)]
    pub fn take(&mut self, size: usize, alignment: usize) -> Option<Address> {
        let fits = |&(address, own): &Allocation| own == size && address & (alignment - 1) == 0;
        let (address, _) = self.list.pop_if(|latest| fits(latest)).or_else(|| {
            let depth = self.list.iter().rev().take(DEPTH).position(fits)?;
            Some(self.list.swap_remove(self.list.len() - 1 - depth))
        })?;
        self.bytes -= size + OVERHEAD;
        Some(address)
    }

    /// False if it is too large. Otherwise there may now be a [`surplus`](Self::surplus).
    #[inline(always)]
    #[must_use]
    pub fn keep(&mut self, (address, size): Allocation) -> bool {
        if size <= LARGEST {
            self.list.push((address, size));
            self.bytes += size + OVERHEAD;
        }
        size <= LARGEST
    }

    /// If there are too many, gives up the older half, to be freed.
    #[inline(always)]
    pub fn surplus(&mut self) -> Option<Vec<Allocation>> {
        (self.bytes > MOST_BYTES).then(|| self.shed())
    }

    #[cold]
    fn shed(&mut self) -> Vec<Allocation> {
        let mut count = 0;
        while self.bytes > MOST_BYTES / 2 {
            self.bytes -= self.list[count].1 + OVERHEAD;
            count += 1;
        }
        let kept = self.list.split_off(count);
        std::mem::replace(&mut self.list, kept)
    }

    pub fn take_all(&mut self) -> Vec<Allocation> {
        std::mem::take(self).list
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spare_is_given_once_for_its_size_and_alignment() {
        let mut spares = Spares::default();
        assert!(spares.keep((0x1040, 24)) && spares.keep((0x2000, 8)));
        assert_eq!([spares.take(16, 8), spares.take(24, 128)], [None, None]);
        assert_eq!([spares.take(24, 64), spares.take(24, 64)], [Some(0x1040), None]);
    }

    #[test]
    fn large_allocations_and_the_oldest_are_freed() {
        let (mut spares, size) = (Spares::default(), MOST_BYTES / 256 - OVERHEAD);
        assert!(!spares.keep((0x40, LARGEST + 1)));
        assert!((0..256).all(|index| spares.keep((index, size)) && spares.surplus().is_none()));
        assert!(spares.keep((256, size)));
        assert_eq!(spares.surplus(), Some((0..129).map(|index| (index, size)).collect()));
        assert!(std::iter::from_fn(|| spares.take(size, 1)).eq((129..257).rev()));
    }
}
