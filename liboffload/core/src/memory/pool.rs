//! The blocks of one context, device and kind of memory.

use std::alloc::Layout;
use std::sync::{Arc, OnceLock, Weak};

use offload_hal::{self as hal, Address, MemoryKind};
use offload_process::aside;
use offload_process::burst_lock::BurstLock;
use offload_process::sync::Mutex;
use offload_sys::ol_errc_t;

use super::books::{Books, SMALLEST_SLAB};
use super::classes::layout_for;
use super::slab::{Block, Slab};
use super::{Arena, Owner, directory};

/// Unused slabs may hold one part in this many of the device's memory.
const CACHE_SHARE: usize = 8;

/// Every pool, so that one which runs short can trim them all: devices may share their memory.
static POOLS: Mutex<Vec<Weak<Pool>>> = Mutex::new(Vec::new());

pub struct Pool {
    owner: Owner,
    books: BurstLock<Books>,
    cache_limit: usize,
    /// Where new slabs must lie.
    pub arena: OnceLock<Arc<Arena>>,
}

impl Pool {
    pub fn new(owner: Owner) -> Arc<Self> {
        let cache_limit = owner.device.description().memory_size / CACHE_SHARE;
        let pool = Arc::new(Self { owner, books: BurstLock::default(), cache_limit, arena: OnceLock::new() });
        let mut pools = POOLS.lock();
        if pools.len() == pools.capacity() {
            pools.retain(|pool| pool.strong_count() > 0);
        }
        pools.push(Arc::downgrade(&pool));
        pool
    }

    /// A block that is at hand, if there is one. `size` is not zero and `alignment` is a power of two.
    #[inline(always)]
    pub fn allocate_cached(&self, size: usize, alignment: usize) -> Option<Address> {
        self.books.lock().take_serving(size, alignment)
    }

    /// The same conditions hold.
    pub fn allocate(&self, size: usize, alignment: usize) -> hal::Result<Address> {
        let class = layout_for(size, alignment).ok_or(hal::Error::OutOfMemory)?;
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
        let slab = Arc::new(slab.inspect_err(|_| self.books.lock().give_up(key))?);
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
        let key = self.books.lock().set_aside();
        let slab = Arc::new(Slab::placed(&self.owner, key, pages, address, class));
        directory::insert(&slab);
        let mut books = self.books.lock();
        books.open_account(slab, class);
        books.take(class, size).expect("a new slab has room");
        Ok(())
    }

    /// Pools that draw on one memory share one limit. Holding them to it when the memory in use grows is enough.
    fn trim_neighbours(&self) {
        let is_host =
            |pool: &Self| pool.owner.kind == MemoryKind::Host || pool.owner.device.description().is_host;
        let shares_memory = |other: &Arc<Self>| {
            is_host(other) == is_host(self) && (is_host(self) || other.owner.device == self.owner.device)
        };
        let mut room = self.cache_limit;
        for pool in all_pools().into_iter().filter(shares_memory) {
            let idle_bytes = pool.books.lock().idle_bytes();
            if idle_bytes > room {
                pool.trim(room);
            }
            room = room.saturating_sub(idle_bytes);
        }
    }

    /// Returns false unless the block is live, which another thread may have ended.
    #[inline(always)]
    pub fn free(&self, block: Block<'_>) -> bool {
        let mut books = self.books.lock();
        if !block.mark_freed() {
            return false;
        }
        if block.slab.blocks() == 1 && block.slab.is_from_back_end() {
            drop(books);
            books = aside(move || {
                // SAFETY: the block is its whole slab. It is freed, and cannot be taken again until it is put back.
                unsafe { self.owner.device.hal.forget_contents(block.base, block.slab.layout) };
                self.books.lock()
            });
        }
        let idle_bytes = books.put_back(block);
        drop(books);
        if idle_bytes > self.cache_limit {
            self.trim(self.cache_limit);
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
        directory::remove(self.books.lock().close_all());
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
