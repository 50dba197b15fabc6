//! Every range of addresses that the driver knows.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, LazyLock, Mutex};

use crate::abi::Address;
use crate::context::Context;
use crate::lock;
use crate::objects::Leak;
use crate::settings::SETTINGS;
use crate::status::{OUT_OF_MEMORY, Result, breach, ensure, require};
use crate::storage::{self, Storage};

/// More page-locked or managed memory than this is refused, whatever the host would promise.
const HOST_LIMIT: usize = 1 << 40;

static BLOCKS: Mutex<Blocks> = Mutex::new(Blocks(BTreeMap::new()));
static USED: LazyLock<Vec<AtomicUsize>> = LazyLock::new(|| (0..SETTINGS.devices).map(|_| 0.into()).collect());

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Device,
    /// A module's variable.
    Global,
    /// Device memory behind reserved addresses.
    Mapped,
    Pinned,
    Managed,
    Registered,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Device => "device memory",
            Self::Global => "global",
            Self::Mapped => "mapping",
            Self::Pinned => "pinned memory",
            Self::Managed => "managed memory",
            Self::Registered => "registration",
        }
    }

    pub fn is_host(self) -> bool {
        matches!(self, Self::Pinned | Self::Registered)
    }

    pub fn is_device(self) -> bool {
        matches!(self, Self::Device | Self::Global | Self::Mapped)
    }
}

/// Queued work holds the blocks that it uses, so the count of references tells whether one is busy.
pub struct Block {
    pub kind: Kind,
    pub address: Address,
    pub size: usize,
    pub context: Arc<Context>,
    /// A mapping is not, until `cuMemSetAccess`.
    pub is_accessible: AtomicBool,
    storage: Option<Storage>,
}

impl Block {
    fn new(
        context: Arc<Context>,
        kind: Kind,
        address: Address,
        size: usize,
        storage: Option<Storage>,
    ) -> Arc<Self> {
        Arc::new(Self { kind, address, size, context, is_accessible: (kind != Kind::Mapped).into(), storage })
    }

    pub fn end(&self) -> Address {
        self.address + self.size as u64
    }

    pub fn is_reachable_from(&self, context: &Context) -> bool {
        let is_peer = || self.kind != Kind::Mapped && lock(&context.peers).contains(&self.context);
        !self.kind.is_device() || *self.context == *context || is_peer()
    }

    /// Where the byte at `address` really is.
    pub fn host(&self, address: Address) -> usize {
        let start = self.storage.as_ref().map_or(self.address as usize, |storage| storage.start);
        start + (address - self.address) as usize
    }

    pub fn read(&self, limit: usize) -> Vec<u8> {
        // SAFETY: the range lies in the block, which the caller keeps mapped if it only registered it.
        unsafe { std::slice::from_raw_parts(self.host(self.address) as *const u8, self.size.min(limit)) }
            .to_vec()
    }

    /// Fills a new block with `bytes` and then zeros.
    pub fn initialize(&self, bytes: &[u8]) {
        let start = self.host(self.address) as *mut u8;
        // SAFETY: both writes stay in the block, which nobody else knows yet.
        unsafe {
            start.write_bytes(0, self.size);
            start.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len().min(self.size));
        }
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        if self.kind.is_device() {
            USED[self.context.device].fetch_sub(self.size, SeqCst);
        }
    }
}

pub struct Blocks(BTreeMap<Address, Arc<Block>>);

impl Blocks {
    /// The block that `address` points into or just past.
    pub fn near(&self, address: Address) -> Option<&Arc<Block>> {
        self.0.range(..=address).next_back().map(|(_, block)| block).filter(|block| address <= block.end())
    }

    pub fn overlap(&self, address: Address, size: usize) -> bool {
        let last = self.0.range(..address.saturating_add(size as u64)).next_back();
        last.is_some_and(|(_, block)| block.end() > address)
    }
}

pub fn with_blocks<T>(work: impl FnOnce(&Blocks) -> T) -> T {
    work(&lock(&BLOCKS))
}

pub fn find(address: Address) -> Option<Arc<Block>> {
    lock(&BLOCKS).near(address).filter(|block| address < block.end()).cloned()
}

pub fn free_bytes(device: usize) -> usize {
    SETTINGS.memory - USED[device].load(SeqCst)
}

pub fn allocate(context: Arc<Context>, kind: Kind, size: usize) -> Result<Arc<Block>> {
    ensure!(size <= if kind.is_device() { SETTINGS.memory } else { HOST_LIMIT }, OUT_OF_MEMORY);
    let storage = storage::allocate(size)?;
    let mut address = storage.start as Address;
    if kind.is_device() {
        address = storage::new_device_address(size)?;
        charge(context.device, size)?;
    }
    let block = Block::new(context, kind, address, size, Some(storage));
    lock(&BLOCKS).0.insert(address, block.clone());
    Ok(block)
}

pub fn map(context: Arc<Context>, address: Address, size: usize) -> Result {
    let storage = storage::allocate(size)?;
    charge(context.device, size)?;
    lock(&BLOCKS).0.insert(address, Block::new(context, Kind::Mapped, address, size, Some(storage)));
    Ok(())
}

fn charge(device: usize, size: usize) -> Result {
    let take = |used: usize| Some(used + size).filter(|used| *used <= SETTINGS.memory);
    USED[device].fetch_update(SeqCst, SeqCst, take).map(drop).map_err(|_| OUT_OF_MEMORY.into())
}

pub fn register(context: Arc<Context>, address: Address, size: usize) -> Result {
    ensure!(!storage::is_device_address(address) && storage::is_mapped(address, size), INVALID_VALUE);
    let mut blocks = lock(&BLOCKS);
    if let Some((_, last)) = blocks.0.range(..address + size as u64).next_back()
        && last.end() > address
    {
        ensure!(last.kind == Kind::Registered, INVALID_VALUE);
        return Err(crate::status::HOST_MEMORY_ALREADY_REGISTERED.into());
    }
    blocks.0.insert(address, Block::new(context, Kind::Registered, address, size, None));
    Ok(())
}

/// The owner of the block that starts at `address`, which must be of one of `kinds`.
pub fn owner(address: Address, kinds: &[Kind]) -> Result<Arc<Context>> {
    let blocks = lock(&BLOCKS);
    let block = blocks.0.get(&address).filter(|block| kinds.contains(&block.kind));
    let unknown = || breach!(INVALID_VALUE, "no live {} starts at {address:#x}", kinds[0].name());
    Ok(block.ok_or_else(unknown)?.context.clone())
}

pub fn release(address: Address) -> Result {
    let released = lock(&BLOCKS).0.remove(&address);
    let block = released.ok_or_else(|| breach!(INVALID_VALUE, "{address:#x} was released twice"))?;
    let kind = block.kind.name();
    require!(
        Arc::strong_count(&block) == 1,
        INVALID_VALUE,
        "queued work still uses the {kind} at {address:#x}"
    );
    Ok(())
}

/// Removes what `context` owns. A global is not a leak of its own: its module is.
pub fn sweep(context: &Context) -> Vec<Leak> {
    let leak = |block: Arc<Block>| Leak {
        kind: block.kind.name(),
        what: format!("{} bytes at {:#x} on device {}", block.size, block.address, context.device),
    };
    let mut blocks = lock(&BLOCKS);
    let owned = blocks.0.extract_if(.., |_, block| *block.context == *context).map(|(_, block)| block);
    owned.filter(|block| block.kind != Kind::Global).map(leak).collect()
}
