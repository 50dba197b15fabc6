//! Which blocks of a pool's slabs are free.

use std::alloc::Layout;
use std::sync::Arc;

use offload_hal::Address;
use offload_process::aside;

use super::classes::{Class, Classes};
use super::slab::{Block, Slab};

pub const SMALLEST_SLAB: usize = 64 << 10;
/// Unless one block is larger.
const LARGEST_SLAB: usize = 32 << 20;
const MOST_BLOCKS_PER_SLAB: usize = 16 << 10;

#[derive(Default)]
pub struct Books {
    classes: Classes,
    accounts: Accounts,
}

#[derive(Default)]
struct Accounts {
    /// By [`Slab::key`]. A key is set aside, as `None`, while its slab is being allocated.
    all: slab::Slab<Option<Account>>,
    idle_bytes: usize,
    clock: u64,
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

impl Accounts {
    #[inline(always)]
    fn take(&mut self, Class { with_room, .. }: &mut Class, size: usize) -> Option<Address> {
        let account = self.all.get_mut(*with_room.last()?)?.as_mut()?;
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
}

impl Books {
    pub fn idle_bytes(&self) -> usize {
        self.accounts.idle_bytes
    }

    pub fn take(&mut self, class: Layout, size: usize) -> Option<Address> {
        self.accounts.take(self.classes.of(class), size)
    }

    /// The same, from the class that is [serving](Classes::serving) a request.
    #[inline(always)]
    pub fn take_serving(&mut self, size: usize, alignment: usize) -> Option<Address> {
        self.accounts.take(self.classes.serving(size, alignment)?, size)
    }

    /// Returns how many bytes are now idle.
    #[inline(always)]
    pub fn put_back(&mut self, block: Block<'_>) -> usize {
        let (Self { classes, accounts }, key) = (self, block.slab.key);
        let account = accounts.all[key].as_mut().expect("a slab with a live block has an account");
        if account.free.is_empty() {
            let class = account.class;
            aside(move || classes.of(class).with_room.push(key));
        }
        account.free.push(block.index as u16);
        if account.is_idle() {
            accounts.clock += 1;
            account.idle_since = accounts.clock;
            accounts.idle_bytes += account.slab.layout.size();
        }
        accounts.idle_bytes
    }

    /// Gives the key for a slab that is yet to be made.
    pub fn set_aside(&mut self) -> usize {
        self.accounts.all.insert(None)
    }

    pub fn give_up(&mut self, key: usize) {
        self.accounts.all.remove(key);
    }

    /// Sets a key aside, and picks a number of blocks that doubles the class.
    pub fn plan_slab(&mut self, class: Layout) -> (usize, usize) {
        let bytes = self.classes.of(class).bytes.clamp(SMALLEST_SLAB, LARGEST_SLAB);
        (self.set_aside(), (bytes / class.size()).clamp(1, MOST_BLOCKS_PER_SLAB))
    }

    pub fn open_account(&mut self, slab: Arc<Slab>, class: Layout) {
        let (accounts, key, bytes) = (&mut self.accounts, slab.key, slab.layout.size());
        let free = (0..slab.blocks() as u16).rev().collect();
        accounts.all[key] = Some(Account { slab, class, free, idle_since: accounts.clock });
        accounts.idle_bytes += bytes;
        let class = self.classes.of(class);
        class.bytes += bytes;
        class.with_room.push(key);
    }

    /// Closes the accounts of the slabs that have been idle longest.
    pub fn evict_down_to(&mut self, limit: usize) -> Vec<Arc<Slab>> {
        let Accounts { all, idle_bytes, .. } = &mut self.accounts;
        let accounts = all.iter().filter_map(|(_, account)| account.as_ref());
        let mut idle: Vec<_> = accounts.filter(|account| account.is_idle()).collect();
        // A slab that exceeds the limit alone goes first: it could not stay, whatever else went.
        idle.sort_unstable_by_key(|account| (account.slab.layout.size() <= limit, account.idle_since));
        let mut evicted = Vec::new();
        for Account { slab, class, .. } in idle {
            if *idle_bytes <= limit {
                break;
            }
            *idle_bytes -= slab.layout.size();
            let class = self.classes.of(*class);
            class.bytes -= slab.layout.size();
            class.with_room.retain(|&key| key != slab.key);
            evicted.push(slab.clone());
        }
        evicted.iter().for_each(|slab| self.give_up(slab.key));
        evicted
    }

    pub fn close_all(&mut self) -> Vec<Arc<Slab>> {
        self.accounts.all.drain().flatten().map(|account| account.slab).collect()
    }
}
