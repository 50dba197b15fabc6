//! The blocks of one context, device and kind of memory.

use std::alloc::Layout;
use std::sync::{Arc, OnceLock, Weak};

use offload_hal::{self as hal, Address, MemoryKind};
use offload_process::burst_lock::BurstLock;
use offload_process::sync::Mutex;
use offload_sys::ol_errc_t;
use rustc_hash::FxHashMap;

use super::slab::{Block, Slab};
use super::{Arena, Owner, directory};

/// A cache line, so that threads which use neighbouring blocks do not slow each other down.
const SMALLEST_BLOCK: usize = 64;
/// Block sizes lie an eighth of their size apart, but never further than this.
const WIDEST_STEP: usize = 64 << 20;
const SLAB_ALIGNMENT: usize = 4096;
const SMALLEST_SLAB: usize = 64 << 10;
/// Unless one block is larger.
const LARGEST_SLAB: usize = 32 << 20;
const MOST_BLOCKS_PER_SLAB: usize = 16 << 10;
/// Unused slabs may hold one part in this many of the device's memory.
const CACHE_SHARE: usize = 8;

/// Every pool, so that one which runs short can trim them all: devices may share their memory.
static POOLS: Mutex<Vec<Weak<Pool>>> = Mutex::new(Vec::new());

pub struct Pool {
    owner: Owner,
    books: BurstLock<Books>,
    /// Where new slabs must lie.
    pub arena: OnceLock<Arc<Arena>>,
}

#[derive(Default)]
struct Books {
    classes: FxHashMap<Layout, Class>,
    /// By [`Slab::key`]. A key is set aside, as `None`, while its slab is being allocated.
    accounts: slab::Slab<Option<Account>>,
    idle_bytes: usize,
    clock: u64,
}

/// The slabs whose blocks have one layout.
#[derive(Default)]
struct Class {
    with_room: Vec<usize>,
    bytes: usize,
}

struct Account {
    slab: Arc<Slab>,
    class: Layout,
    /// Taken from the back, so the block freed last, which is warmest, goes out first.
    free: Vec<u16>,
    idle_since: u64,
}

impl Account {
    fn is_idle(&self) -> bool {
        self.free.len() == self.slab.blocks()
    }
}

impl Pool {
    pub fn new(owner: Owner) -> Arc<Self> {
        let pool = Arc::new(Self { owner, books: BurstLock::default(), arena: OnceLock::new() });
        let mut pools = POOLS.lock();
        if pools.len() == pools.capacity() {
            pools.retain(|pool| pool.strong_count() > 0);
        }
        pools.push(Arc::downgrade(&pool));
        pool
    }

    /// `size` is not zero and `alignment` is a power of two.
    #[inline]
    pub fn allocate(&self, size: usize, alignment: usize) -> hal::Result<Address> {
        let class = class_of(size, alignment).ok_or(hal::Error::OutOfMemory)?;
        let cached = self.books.lock().take(class, size);
        cached.map_or_else(|| self.allocate_from_new_slab(class, size), Ok)
    }

    /// The back end is called with no lock held, as it may be slow.
    #[cold]
    fn allocate_from_new_slab(&self, class: Layout, size: usize) -> hal::Result<Address> {
        let device = self.owner.device.description();
        if size > device.memory_size && (device.is_host || self.owner.kind == MemoryKind::Device) {
            return Err(hal::Error::OutOfMemory);
        }
        let (key, blocks) = self.books.lock().plan_slab(class);
        if blocks * class.size() > SMALLEST_SLAB {
            self.trim_neighbours();
        }
        let slab = Slab::new(&self.owner, self.arena.get(), key, class, blocks).or_else(|error| {
            if !matches!(error, hal::Error::OutOfMemory) {
                return Err(error);
            }
            trim_all();
            Slab::new(&self.owner, self.arena.get(), key, class, 1)
        });
        let slab = Arc::new(slab.inspect_err(|_| drop(self.books.lock().accounts.remove(key)))?);
        directory::insert(&slab);
        let mut books = self.books.lock();
        books.open_account(slab, class);
        Ok(books.take(class, size).expect("a new slab has room"))
    }

    /// The range lies in `arena`, which is this pool's.
    pub fn allocate_at(&self, arena: &Arc<Arena>, address: Address, size: usize) -> hal::Result<()> {
        // No other request has this alignment, so none is given the block once it is free.
        let class = Layout::from_size_align(size, 1).map_err(|_| hal::Error::OutOfMemory)?;
        let pages = with_room(|| arena.take_around(address..address + size))?;
        let key = self.books.lock().accounts.insert(None);
        let slab = Arc::new(Slab::placed(&self.owner, key, pages, address, class));
        directory::insert(&slab);
        let mut books = self.books.lock();
        books.open_account(slab, class);
        books.take(class, size).expect("a new slab has room");
        Ok(())
    }

    fn cache_limit(&self) -> usize {
        self.owner.device.description().memory_size / CACHE_SHARE
    }

    /// Pools that draw on one memory share one limit. Holding them to it when the memory in use grows is enough.
    fn trim_neighbours(&self) {
        let is_host =
            |pool: &Self| pool.owner.kind == MemoryKind::Host || pool.owner.device.description().is_host;
        let shares_memory = |other: &Arc<Self>| {
            is_host(other) == is_host(self) && (is_host(self) || other.owner.device == self.owner.device)
        };
        let mut room = self.cache_limit();
        for pool in all_pools().into_iter().filter(shares_memory) {
            let idle_bytes = pool.books.lock().idle_bytes;
            if idle_bytes > room {
                pool.trim(room);
            }
            room = room.saturating_sub(idle_bytes);
        }
    }

    /// Returns false if another thread freed the block first.
    #[inline]
    pub fn free(&self, block: Block<'_>) -> bool {
        let mut books = self.books.lock();
        if !block.mark_freed() {
            return false;
        }
        if block.slab.blocks() == 1 && block.slab.is_from_back_end() {
            drop(books);
            // SAFETY: the block is its whole slab. It is freed, and cannot be taken again until it is put back.
            unsafe { self.owner.device.hal.forget_contents(block.base, block.slab.layout) };
            books = self.books.lock();
        }
        let (idle_bytes, limit) = (books.put_back(block), self.cache_limit());
        drop(books);
        if idle_bytes > limit {
            self.trim(limit);
        }
        true
    }

    #[cold]
    pub fn trim(&self, limit: usize) {
        let evicted = self.books.lock().evict_down_to(limit);
        directory::remove(evicted);
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        directory::remove(self.books.lock().accounts.drain().flatten().map(|account| account.slab).collect());
    }
}

/// For work that takes a device's memory from outside the pools. If it runs short, it gets what they cache and one more try.
pub fn with_room<T>(attempt: impl Fn() -> hal::Result<T>) -> hal::Result<T> {
    match attempt() {
        Err(error) if error.code() == ol_errc_t::OUT_OF_RESOURCES => {
            trim_all();
            attempt()
        }
        outcome => outcome,
    }
}

fn trim_all() {
    all_pools().iter().for_each(|pool| pool.trim(0));
}

fn all_pools() -> Vec<Arc<Pool>> {
    POOLS.lock().iter().filter_map(Weak::upgrade).collect()
}

/// Holds every pool's lock until the result is dropped.
pub fn lock_all() -> impl Sized {
    let list = POOLS.lock();
    let lock = |pool: Arc<Pool>| {
        // SAFETY: a tuple drops its fields in order, so the pool outlives the guard.
        (unsafe { &*Arc::as_ptr(&pool) }.books.lock_for_fork(), pool)
    };
    (list.iter().filter_map(Weak::upgrade).map(lock).collect::<Vec<_>>(), list)
}

/// The size of the block for a request, and the alignment of the slabs that hold such blocks.
#[inline]
pub(super) fn class_of(size: usize, alignment: usize) -> Option<Layout> {
    let step = ((1_usize << size.ilog2()) / 8).clamp(SMALLEST_BLOCK, WIDEST_STEP).max(alignment);
    let block = size.checked_add(step - 1)? & !(step - 1);
    Layout::from_size_align(block, alignment.max(SLAB_ALIGNMENT)).ok()
}

impl Books {
    #[inline]
    fn take(&mut self, class: Layout, size: usize) -> Option<Address> {
        let with_room = &mut self.classes.get_mut(&class)?.with_room;
        let account = self.accounts[*with_room.last()?].as_mut()?;
        if account.is_idle() {
            self.idle_bytes -= account.slab.layout.size();
        }
        let block = account.slab.block(account.free.pop()?.into());
        if account.free.is_empty() {
            with_room.pop();
        }
        block.mark_live(size);
        Some(block.base)
    }

    /// Returns how many bytes are now idle.
    #[inline]
    fn put_back(&mut self, block: Block<'_>) -> usize {
        let key = block.slab.key;
        let account = self.accounts[key].as_mut().expect("a slab with a live block has an account");
        if account.free.is_empty() {
            self.classes.entry(account.class).or_default().with_room.push(key);
        }
        account.free.push(block.index as u16);
        if account.is_idle() {
            self.clock += 1;
            account.idle_since = self.clock;
            self.idle_bytes += account.slab.layout.size();
        }
        self.idle_bytes
    }

    /// Sets a key aside, and picks a number of blocks that doubles the class.
    fn plan_slab(&mut self, class: Layout) -> (usize, usize) {
        let bytes =
            self.classes.get(&class).map_or(0, |class| class.bytes).clamp(SMALLEST_SLAB, LARGEST_SLAB);
        (self.accounts.insert(None), (bytes / class.size()).clamp(1, MOST_BLOCKS_PER_SLAB))
    }

    fn open_account(&mut self, slab: Arc<Slab>, class: Layout) {
        let (key, bytes) = (slab.key, slab.layout.size());
        let free = (0..slab.blocks() as u16).rev().collect();
        self.accounts[key] = Some(Account { slab, class, free, idle_since: self.clock });
        self.idle_bytes += bytes;
        let class = self.classes.entry(class).or_default();
        class.bytes += bytes;
        class.with_room.push(key);
    }

    /// Closes the accounts of the slabs that have been idle longest.
    fn evict_down_to(&mut self, limit: usize) -> Vec<Arc<Slab>> {
        let accounts = self.accounts.iter().filter_map(|(_, account)| account.as_ref());
        let mut idle: Vec<_> = accounts.filter(|account| account.is_idle()).collect();
        // A slab that exceeds the limit alone goes first: it could not stay, whatever else went.
        idle.sort_unstable_by_key(|account| (account.slab.layout.size() <= limit, account.idle_since));
        let mut evicted = Vec::new();
        for Account { slab, class, .. } in idle {
            if self.idle_bytes <= limit {
                break;
            }
            self.idle_bytes -= slab.layout.size();
            let class = self.classes.entry(*class).or_default();
            class.bytes -= slab.layout.size();
            class.with_room.retain(|&key| key != slab.key);
            evicted.push(slab.clone());
        }
        evicted.iter().for_each(|slab| drop(self.accounts.remove(slab.key)));
        evicted
    }
}
