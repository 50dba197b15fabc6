//! Folds a mapper's components together as they come, so that an array of structs is not two items for each element.
//!
//! An item that copies nothing, such as the array itself, makes one entry that *covers* whatever lies in it. There, another
//! such item says nothing new, and neighbours that are copied alike may as well be one. That holds only on entering: what
//! leaves may have come in as many entries.

use arrayvec::ArrayVec;
use offload_support::{Flags, Item};

const COPIES: Flags = Flags::TO.union(Flags::FROM);
const MOST_LEVELS: usize = 6;

#[derive(Default)]
pub struct Folding {
    /// Outermost first.
    covers: ArrayVec<Cover, MOST_LEVELS>,
}

struct Cover {
    item: Item,
    /// The index of the last item in it that is copied.
    last_copied: Option<usize>,
}

impl Folding {
    /// Whether `items` now say all that `item` does. If not, it must be the next of them.
    #[inline(always)]
    pub fn absorbs(&mut self, items: &mut [Item], item: &Item) -> bool {
        if item.section.size == 0 || item.flags.intersects(Flags::PARTIAL | Flags::IN_PLACE) {
            return false;
        }
        let is_copied = item.flags.intersects(COPIES);
        let counting = |item: &Item| item.flags - COPIES - Flags::MEMBERS;
        let covers = |cover: &Cover| {
            cover.item.section.contains(&item.section) && counting(&cover.item) == counting(item)
        };
        let Some(level) = self.covers.iter().rposition(covers) else {
            if !is_copied {
                self.covers.truncate(MOST_LEVELS - 1);
                self.covers.push(Cover { item: *item, last_copied: None });
            }
            return false;
        };
        self.covers.truncate(level + 1);
        if !is_copied {
            return true;
        }
        let (last_copied, next) = (&mut self.covers[level].last_copied, items.len());
        match last_copied.map(|index| &mut items[index]) {
            Some(last)
                if (last.section.end(), last.section.label, last.flags)
                    == (item.section.start, item.section.label, item.flags) =>
            {
                last.section.size += item.section.size;
                true
            }
            _ => {
                *last_copied = Some(next);
                false
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use offload_support::{Label, Section};

    use super::*;

    const SPAN: Flags = Flags::MEMBERS;
    const TO: Flags = Flags::TO;

    /// Each component is a start, an end and flags.
    fn fold(components: &[(usize, usize, Flags)]) -> Vec<(usize, usize)> {
        let (mut folding, mut items) = (Folding::default(), Vec::new());
        for &(start, end, flags) in components {
            let item = Item::new(Section { start, size: end - start, label: Label::default() }, start, flags);
            if !folding.absorbs(&mut items, &item) {
                items.push(item);
            }
        }
        items.iter().map(|item| (item.section.start, item.section.end())).collect()
    }

    #[test]
    fn elements_become_one_item_at_each_level() {
        let element = |start, inner| {
            let own = [(start, start + 8, SPAN), (start, start + 8, TO), (inner, inner + 8, SPAN)];
            [own, [(inner, inner + 4, TO), (inner + 4, inner + 8, TO), (inner + 50, inner + 51, TO)]].concat()
        };
        let folded = fold(&[vec![(0, 16, SPAN)], element(0, 100), element(8, 200)].concat());
        let inner = |at| [(at, at + 8), (at, at + 8), (at + 50, at + 51)];
        assert_eq!(folded, [&[(0, 16), (0, 16)][..], &inner(100), &inner(200)].concat());
    }

    #[test]
    fn what_differs_or_has_no_sure_cover_stays_apart() {
        let (cover, first) = ((0, 16, SPAN), (0, 8, TO));
        for components in [
            [cover, first, (9, 16, TO)],
            [cover, first, (8, 16, Flags::FROM)],
            [cover, first, (8, 16, SPAN | Flags::STRUCTURED)],
            [cover, first, (8, 17, TO)],
            [(0, 16, SPAN | Flags::PARTIAL), first, (8, 16, TO)],
            [(0, 16, SPAN | Flags::IN_PLACE), first, (8, 16, TO)],
        ] {
            assert_eq!(fold(&components).len(), 3, "{components:?}");
        }
    }
}
