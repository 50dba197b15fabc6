//! What the work on a device's [`Stream`]s still needs: device memory that has been freed, and host memory to write.
//!
//! The library is never called under the lock.

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use offload::{Address, Context};
use offload_process::sync::{Mutex, MutexGuard};

use crate::{Section, Stream};

/// Every stream is asked about freed memory. So with many streams it goes in batches, of one block for this many of them.
const STREAMS_PER_BLOCK: usize = 8;
/// A batch that has this many bytes waits for no more blocks.
const LARGE_BATCH: usize = 4 << 20;

/// Alive until every stream that was given a share of it has got that far.
pub(crate) type Ticket = Weak<()>;

#[derive(Default)]
pub(crate) struct Backlog {
    has_streams: AtomicBool,
    books: Mutex<Books>,
}

#[derive(Default)]
pub(crate) struct Books {
    streams: Vec<Weak<Stream>>,
    /// Freed memory that the streams have yet to be asked about.
    gathered: Batch,
    /// Oldest first, which is the order in which streams get past them.
    retired: VecDeque<(Batch, Ticket)>,
    /// Of both.
    bytes: usize,
    writes: Writes,
}

#[derive(Default)]
struct Batch {
    blocks: Vec<Address>,
    bytes: usize,
}

/// Sections of the host's memory that streams are going to write.
#[derive(Default)]
struct Writes {
    /// By the logarithm of the size, so that a search knows how far back to look; then by start, and in order.
    sections: BTreeMap<(u32, usize, u64), (Section, Ticket)>,
    noted: u64,
    /// How many were left by the last sweep.
    kept: usize,
}

impl Backlog {
    pub fn lock(&self) -> MutexGuard<'_, Books> {
        self.books.lock()
    }

    pub fn add(&self, stream: &Arc<Stream>) {
        let streams = &mut self.lock().streams;
        if streams.len() == streams.capacity() {
            streams.retain(|stream| stream.strong_count() > 0);
        }
        streams.push(Arc::downgrade(stream));
        self.has_streams.store(true, Ordering::Release);
    }

    #[inline]
    pub fn has_streams(&self) -> bool {
        self.has_streams.load(Ordering::Acquire)
    }

    /// Frees the memory, once the work that is on any stream now is done.
    #[inline]
    pub fn free(&self, context: &Context, address: Address, size: usize) -> offload::Result<()> {
        if self.has_streams() {
            return self.retire(context, address, size);
        }
        context.free(address)
    }

    #[cold]
    fn retire(&self, context: &Context, address: Address, size: usize) -> offload::Result<()> {
        let mut books = self.lock();
        let Books { streams, gathered, bytes, .. } = &mut *books;
        gathered.blocks.push(address);
        (gathered.bytes, *bytes) = (gathered.bytes + size, *bytes + size);
        if gathered.blocks.len() < streams.len() / STREAMS_PER_BLOCK && gathered.bytes < LARGE_BATCH {
            return Ok(());
        }
        let (batch, token) = (std::mem::take(gathered), Arc::new(()));
        let streams: Vec<_> = streams.iter().filter_map(Weak::upgrade).collect();
        books.retired.push_back((batch, Arc::downgrade(&token)));
        drop(books);
        for stream in streams {
            if !stream.queue().is_idle()? {
                stream.hold(token.clone())?;
            }
        }
        drop(token);
        self.sweep(context)
    }

    /// Frees the retired memory that no work needs any more.
    pub fn sweep(&self, context: &Context) -> offload::Result<()> {
        let (mut books, mut done) = (self.lock(), Vec::new());
        while let Some((batch, _)) = books.retired.pop_front_if(|(_, ticket)| is_spent(ticket)) {
            books.bytes -= batch.bytes;
            done.extend(batch.blocks);
        }
        drop(books);
        done.into_iter().try_for_each(|address| context.free(address))
    }

    pub fn retired_bytes(&self) -> usize {
        self.lock().bytes
    }

    pub fn note_write(&self, host: Section, ticket: Ticket) {
        let writes = &mut self.lock().writes;
        if writes.sections.len() > 2 * writes.kept {
            writes.sections.retain(|_, (_, ticket)| !is_spent(ticket));
            writes.kept = writes.sections.len();
        }
        writes.noted += 1;
        writes.sections.insert((host.size.max(1).ilog2(), host.start, writes.noted), (host, ticket));
    }

    pub fn will_write(&self, host: &Section) -> bool {
        let (sections, mut class) = (&mut self.lock().writes.sections, 0);
        while let Some((&(next, ..), _)) = sections.range((class, 0, 0)..).next() {
            let near = (next, host.start.saturating_sub(2 << next), 0)..=(next, host.end(), u64::MAX);
            // The spent ones go, so that they are not met again.
            let mut spent = Vec::new();
            let is_pending = sections.range(near).any(|(&key, (written, ticket))| match is_spent(ticket) {
                true => {
                    spent.push(key);
                    false
                }
                false => written.overlaps(host),
            });
            spent.iter().for_each(|key| _ = sections.remove(key));
            if is_pending {
                return true;
            }
            class = next + 1;
        }
        false
    }
}

/// If so, what the streams did before is visible to this thread.
fn is_spent(ticket: &Ticket) -> bool {
    let is_spent = ticket.strong_count() == 0;
    std::sync::atomic::fence(Ordering::Acquire);
    is_spent
}
