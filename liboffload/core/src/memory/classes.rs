//! The sizes that blocks come in.

use std::alloc::Layout;

use rustc_hash::FxHashMap;

/// A cache line, so that threads which use neighbouring blocks do not slow each other down.
const SMALLEST_BLOCK: usize = 64;
/// Between one power of two and the next, there are this many sizes.
const STEPS: usize = 8;
/// Sizes never lie further apart than this.
const WIDEST_STEP: usize = 64 << 20;
const SLAB_ALIGNMENT: usize = 4096;

/// The slabs whose blocks have one layout.
#[derive(Default)]
pub struct Class {
    pub with_room: Vec<usize>,
    pub bytes: usize,
}

#[derive(Default)]
pub struct Classes {
    /// By [`number_of`], as far as any has been used.
    usual: Vec<Class>,
    others: FxHashMap<Layout, Class>,
}

impl Classes {
    /// The class that serves a request, if finding it takes no more than arithmetic. `size` is not zero.
    #[inline(always)]
    pub fn serving(&mut self, size: usize, alignment: usize) -> Option<&mut Class> {
        self.usual.get_mut(number_of(size, alignment)).filter(|_| alignment <= SLAB_ALIGNMENT)
    }

    pub fn of(&mut self, layout: Layout) -> &mut Class {
        if layout.align() != SLAB_ALIGNMENT || layout.size() > STEPS * WIDEST_STEP {
            return self.others.entry(layout).or_default();
        }
        let number = number_of(layout.size(), 1);
        self.usual.resize_with(self.usual.len().max(number + 1), Class::default);
        &mut self.usual[number]
    }
}

/// The size of the block for a request, and the alignment of the slabs that hold such blocks.
pub fn layout_for(size: usize, alignment: usize) -> Option<Layout> {
    let step = ((1_usize << size.ilog2()) / STEPS).clamp(SMALLEST_BLOCK, WIDEST_STEP).max(alignment);
    let block = size.checked_add(step - 1)? & !(step - 1);
    Layout::from_size_align(block, alignment.max(SLAB_ALIGNMENT)).ok()
}

/// How many sizes lie below that of the block, while steps still widen.
#[inline(always)]
fn number_of(size: usize, alignment: usize) -> usize {
    let last_byte = (size - 1) | (alignment - 1);
    let step = (last_byte | (STEPS * SMALLEST_BLOCK)).ilog2() - STEPS.ilog2();
    (step - SMALLEST_BLOCK.ilog2()) as usize * STEPS + (last_byte >> step)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn requests() -> impl Strategy<Value = (usize, usize)> {
        (1_usize..1 << 40, 0_u32..40, 0_u32..24)
            .prop_map(|(size, shift, power)| ((size >> shift).max(1), 1 << power))
    }

    proptest! {
        #[test]
        fn a_block_fits_is_aligned_and_wastes_little((size, alignment) in requests()) {
            let layout = layout_for(size, alignment).unwrap();
            prop_assert!(layout.size() >= size);
            prop_assert!(layout.size().is_multiple_of(alignment) && layout.align() >= alignment);
            prop_assert!(layout.size() - size < (size / 8).max(64).max(alignment));
        }

        #[test]
        fn arithmetic_finds_the_class_of_the_layout(requests in prop::collection::vec(requests(), 100)) {
            let (mut classes, mut layouts) = (Classes::default(), vec![None]);
            for (size, alignment) in requests {
                let layout = layout_for(size, alignment);
                let class = classes.of(layout.unwrap());
                if class.bytes == 0 {
                    class.bytes = layouts.len();
                    layouts.push(layout);
                }
                prop_assert_eq!(layouts[class.bytes], layout);
                let is_usual = size <= 512 << 20 && alignment <= 4096;
                let served = classes.serving(size, alignment).and_then(|class| layouts[class.bytes]);
                prop_assert_eq!(served, layout.filter(|_| is_usual));
            }
        }
    }
}
