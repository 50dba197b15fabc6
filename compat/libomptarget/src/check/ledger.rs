//! What each of one device's allocations means to the program, and what those that are gone meant.

use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::sync::Arc;

use offload::Address;
use offload_process::sync::{Mutex, MutexGuard};

use super::launch::Launch;

/// So many freed allocations can still be named.
const REMEMBERED: usize = 1 << 16;

/// `file:line`, if it is known.
pub type Place = Option<Arc<str>>;

pub struct Ledger {
    process: u32,
    books: Mutex<Books>,
}

#[derive(Default)]
pub struct Books {
    pub live: BTreeMap<Address, Block>,
    /// With where each was freed.
    pub freed: BTreeMap<Address, (About, Place)>,
    order_of_freeing: VecDeque<Address>,
    pub running: Vec<Arc<Launch>>,
    pub latest: Option<Arc<Launch>>,
    /// The blocks of `declare target` variables.
    pub globals: Vec<Address>,
    /// The device's count of loads when those were listed.
    pub loads_seen: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Mapped,
    /// By `omp_target_alloc`.
    Allocated,
    Global,
}

#[derive(Clone)]
pub struct About {
    pub origin: Origin,
    pub name: Option<String>,
    pub size: usize,
    /// Where it was mapped or allocated.
    pub place: Place,
}

pub struct Block {
    pub about: About,
    /// Its address on the host, and what was there when the two sides last had to do with each other.
    pub original: Option<(usize, Vec<u8>)>,
    /// Where its attached pointers point, by their host addresses.
    pub pointees: BTreeMap<usize, Address>,
    /// Of the device's copy, unless that may have changed.
    pub digest: Option<u64>,
    /// The last kernel that could use it, if that changed it and nothing has been copied out since.
    pub unread_since: Option<Arc<Launch>>,
    pub has_host_data: bool,
    /// The host has sent it something that looks like poison, as padding that came back earlier would.
    pub has_host_poison: bool,
}

impl Ledger {
    pub fn new() -> Self {
        Self { process: std::process::id(), books: Mutex::default() }
    }

    /// Whether this is the child of a `fork`, which cannot use the device and must not take the lock.
    pub fn is_inherited(&self) -> bool {
        self.process != std::process::id()
    }

    /// A block leaves the books before it is freed, so its memory can be read while they are held.
    pub fn lock(&self) -> MutexGuard<'_, Books> {
        self.books.lock()
    }
}

impl Books {
    pub fn add(&mut self, address: Address, about: About) -> &mut Block {
        self.freed.remove(&address);
        let block = Block {
            about,
            original: None,
            pointees: BTreeMap::new(),
            digest: None,
            unread_since: None,
            has_host_data: false,
            has_host_poison: false,
        };
        self.live.entry(address).insert_entry(block).into_mut()
    }

    pub fn remove(&mut self, address: Address, place: Place) -> Option<Block> {
        let block = self.live.remove(&address)?;
        self.freed.insert(address, (block.about.clone(), place));
        self.order_of_freeing.push_back(address);
        if self.order_of_freeing.len() > REMEMBERED {
            self.order_of_freeing.pop_front().map(|oldest| self.freed.remove(&oldest));
        }
        Some(block)
    }

    /// The live block that holds an address, and where it starts.
    pub fn at(&mut self, address: Address) -> Option<(Address, &mut Block)> {
        let (&start, block) = self.live.range_mut(..=address).next_back()?;
        (address - start < block.about.size).then_some((start, block))
    }
}

impl About {
    /// Such as "was mapped at solver.c:12".
    pub fn birth(&self) -> String {
        let verb = match self.origin {
            Origin::Mapped => "was mapped",
            Origin::Allocated => "was allocated",
            Origin::Global => "is a `declare target` variable",
        };
        format!("{verb}{}", at(&self.place))
    }
}

impl fmt::Display for About {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.name, self.origin) {
            (Some(name), _) => write!(out, "`{name}`"),
            (None, Origin::Allocated) => out.write_str("memory from omp_target_alloc"),
            (None, _) => write!(out, "an unnamed item of {} bytes", self.size),
        }
    }
}

/// " at file:line", or nothing.
pub fn at(place: &Place) -> String {
    place.as_ref().map(|place| format!(" at {place}")).unwrap_or_default()
}
