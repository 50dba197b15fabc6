//! Guarded allocations: memory that stops a kernel which strays from it.
//!
//! Each has pages of its own in the [`arena`], and ends as close to the end of them as its alignment allows. The rest of
//! those pages is its *margins*, which [`edges`] watches. They also hold poison, like the allocation when it is new, so
//! that a write which goes unwatched is still found.

mod arena;
mod edges;

use std::alloc::Layout;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::OnceLock;

use offload_hal::{Access, Address, Error, Result};
use offload_process::sync::Mutex;
use rustix::param::page_size;

use self::arena::{Arena, Plot};
use self::edges::Edges;
use super::arch::{Interrupted, Key};
use super::crash::Crash;
use super::programs::Running;
use super::{Server, unknown};
use crate::pages;

/// The margins of so many allocations are compared after each kernel, and those of any when it is freed.
const COMPARED_EACH_LAUNCH: usize = 256;

pub struct Guards {
    key: Option<Key>,
    /// Nothing that holds the lock can fault on an edge, so the handler may take it.
    books: OnceLock<Mutex<Books>>,
}

struct Books {
    /// Two pages of it.
    poison: Vec<u8>,
    arena: Arena,
    edges: Option<Edges>,
    /// By first page.
    blocks: BTreeMap<Address, Block>,
}

struct Block {
    bytes: Range<Address>,
    plot: Plot,
}

impl Block {
    fn margins(&self) -> [Range<Address>; 2] {
        [self.plot.pages.start..self.bytes.start, self.bytes.end..self.plot.pages.end]
    }

    fn edges(&self) -> impl Iterator<Item = Address> {
        let margins = self.margins().into_iter().filter(|margin| self.plot.is_apart && !margin.is_empty());
        margins.map(|margin| pages::around(margin).start)
    }

    /// The first byte of the margins that has changed.
    fn damage(&self, poison: &[u8]) -> Option<Address> {
        self.margins().into_iter().find_map(|margin| {
            // SAFETY: the plot is mapped.
            let bytes = unsafe { pages::bytes(margin.start, margin.len()) };
            let expected = &poison[margin.start % page_size()..][..bytes.len()];
            let differs = || bytes.iter().zip(expected).position(|(byte, expected)| byte != expected);
            (bytes != expected).then(differs)?.map(|offset| margin.start + offset)
        })
    }
}

impl Guards {
    /// Call it before starting threads, which inherit the right to pass the key.
    pub fn new() -> Self {
        Self { key: Key::allocate(), books: OnceLock::new() }
    }

    #[inline]
    pub fn are_on(&self) -> bool {
        self.books.get().is_some()
    }

    /// Memory that is there already keeps its poison, so that cannot change.
    pub fn start(&self, arena: u32, poison: u32) -> Result<()> {
        let poison = poison.to_ne_bytes().repeat(page_size() / 2);
        let (arena, edges) = (Arena::new(arena), self.key.map(Edges::new));
        let books = Books { poison: poison.clone(), arena, edges, blocks: BTreeMap::new() };
        let is_same = self.books.get_or_init(|| Mutex::new(books)).lock().poison == poison;
        is_same
            .then_some(())
            .ok_or_else(|| Error::InvalidValue("the device has another poison already".into()))
    }

    pub fn allocate(&self, layout: Layout) -> Result<Address> {
        let mut books = self.books.get().ok_or(Error::Unsupported("guarding before it has started"))?.lock();
        let (page, padded) = (page_size(), layout.pad_to_align().size());
        let size = layout.size().next_multiple_of(page);
        let plot = books.arena.take(size, layout.align().max(page)).ok_or(Error::OutOfMemory)?;
        // SAFETY: the plot is new.
        let whole = unsafe { pages::bytes_mut(plot.pages.start, plot.pages.len()) };
        whole.chunks_exact_mut(page).for_each(|it| it.copy_from_slice(&books.poison[..page]));
        let start = plot.pages.start + size.saturating_sub(padded);
        let block = Block { bytes: start..start + layout.size(), plot };
        books.edges.iter().for_each(|edges| block.edges().for_each(|page| edges.watch(page)));
        books.blocks.insert(block.plot.pages.start, block);
        Ok(start)
    }

    /// Whether a range lies in one allocation. `None` if it is not ours to judge.
    #[inline]
    pub fn has(&self, range: Range<Address>) -> Option<bool> {
        let books = self.books.get()?.lock();
        let holds = |block: &Block| block.bytes.start <= range.start && range.end <= block.bytes.end;
        books.arena.contains(range.start).then(|| books.block_at(range.start).is_some_and(holds))
    }

    /// For the handler of a fault on the key. Gives false if the access is stray, and otherwise lets it happen.
    pub fn excuse(&self, address: Address, thread: &mut Interrupted<'_>) -> bool {
        let Some((key, books)) = self.key.zip(self.books.get()) else { return false };
        let mut books = books.lock();
        let Some(bytes) = books.block_at(address).map(|block| block.bytes.clone()) else { return false };
        if !bytes.contains(&address) && !reads_ahead(thread) {
            return false;
        }
        let page = pages::around(address..address + 1);
        let in_use = bytes.end.min(page.end) - bytes.start.max(page.start);
        if books.edges.as_mut().is_some_and(|edges| edges.affords_step(page.start, in_use)) {
            thread.set_stepping(key, true);
        }
        true
    }

    /// For the handler of a trap. Gives false if it is not the end of a step.
    pub fn end_step(&self, thread: &mut Interrupted<'_>) -> bool {
        let key = self.key.filter(|_| self.are_on() && thread.is_stepping());
        key.inspect(|&key| thread.set_stepping(key, false)).is_some()
    }
}

impl Books {
    fn block_at(&self, address: Address) -> Option<&Block> {
        let (_, block) = self.blocks.range(..=address).next_back()?;
        block.plot.pages.contains(&address).then_some(block)
    }
}

/// The C library's string functions read whole vectors around a string, within its pages.
fn reads_ahead(thread: &Interrupted<'_>) -> bool {
    let object_at = |address| {
        // SAFETY: zeros are a valid answer, and the address is only looked up.
        unsafe {
            let mut found: libc::Dl_info = std::mem::zeroed();
            libc::dladdr(std::ptr::without_provenance(address), &mut found);
            found.dli_fbase
        }
    };
    thread.access() == Access::Read
        && object_at(thread.instruction()) == object_at(libc::strlen as *const () as usize)
}

impl Server {
    /// Threads that the kernel starts are shut out of the edges too, for good.
    #[cold]
    pub(super) fn run_guarded(&self, kernel: Running, run: impl FnOnce() -> Result<()>) -> Result<()> {
        let Guards { key, books } = &self.memory.guards;
        let (Some(books), name) = (books.get(), self.programs.name_of(kernel)) else { return run() };
        books.lock().edges.iter_mut().for_each(|edges| edges.begin_launch(name.clone().unwrap_or_default()));
        key.inspect(|key| key.admit_this_thread(false));
        let outcome = run();
        key.inspect(|key| key.admit_this_thread(true));

        let books = books.lock();
        let damage =
            books.blocks.values().rev().take(COMPARED_EACH_LAUNCH).find_map(|it| it.damage(&books.poison));
        drop(books);
        damage.map_or(outcome, |address| self.report(&Crash::of_stray_write(address)))
    }

    pub(super) fn free_guarded(&self, address: Address) -> Result<()> {
        let missing = || unknown("guarded allocation at", address);
        let mut books = self.memory.guards.books.get().ok_or_else(missing)?.lock();
        let block =
            books.block_at(address).filter(|block| block.bytes.start == address).ok_or_else(missing)?;
        if let Some(address) = block.damage(&books.poison) {
            drop(books);
            self.report(&Crash::of_stray_write(address));
        }
        let first_page = block.plot.pages.start;
        let block = books.blocks.remove(&first_page).ok_or_else(missing)?;
        books.edges.iter_mut().for_each(|edges| block.edges().for_each(|page| edges.forget(page)));
        // SAFETY: it is out of the books.
        unsafe { books.arena.give_back(block.plot) };
        Ok(())
    }
}
