//! The allocation, live or freed, that an address was meant for.

use offload::Address;

use super::launch::Launch;
use super::ledger::{About, Books, Origin, Place, at};

/// An access this near to an allocation was meant for it, as is one within its own size of it.
pub const NEAR: usize = 1 << 20;

pub struct Neighbour {
    pub start: Address,
    pub about: About,
    /// Where it was freed, if it was.
    pub freed: Option<Place>,
}

impl Neighbour {
    /// The live and the freed allocation on each side of an address.
    fn around(books: &Books, address: Address) -> impl Iterator<Item = Self> {
        let live =
            books.live.range(..=address).next_back().into_iter().chain(books.live.range(address..).next());
        let freed =
            books.freed.range(..=address).next_back().into_iter().chain(books.freed.range(address..).next());
        let live = live.map(|(&start, block)| Self { start, about: block.about.clone(), freed: None });
        let freed = freed.map(|(&start, (about, place))| Self {
            start,
            about: about.clone(),
            freed: Some(place.clone()),
        });
        live.chain(freed).filter(|it| it.about.origin != Origin::Global)
    }

    pub fn holding(books: &Books, address: Address) -> Option<Self> {
        Self::around(books, address).find(|it| it.distance(address) == 0)
    }

    pub fn nearest(books: &Books, address: Address) -> Option<Self> {
        let all = Self::around(books, address).filter(|it| it.distance(address) <= NEAR.max(it.about.size));
        all.min_by_key(|it| it.distance(address))
    }

    fn distance(&self, address: Address) -> usize {
        self.start.saturating_sub(address).max(address.saturating_sub(self.start + self.about.size - 1))
    }

    pub fn history(&self) -> String {
        let end = match (&self.freed, self.about.origin) {
            (None, _) => String::new(),
            (Some(place), Origin::Mapped) => format!(", and was unmapped{}", at(place)),
            (Some(place), _) => format!(", and was freed{}", at(place)),
        };
        format!("it has {} bytes, {}{end}", self.about.size, self.about.birth())
    }

    /// Memory from a routine has no name but that of the pointer through which the kernel got it.
    pub fn named_for(mut self, launch: Option<&Launch>) -> Self {
        let pointer =
            launch.into_iter().flat_map(|it| &it.values).find(|&&(_, value)| self.distance(value) == 0);
        self.about.name = self.about.name.or(pointer.map(|(name, _)| name.clone()));
        self
    }
}
