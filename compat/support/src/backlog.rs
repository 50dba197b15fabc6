//! What the work on a device's [`Stream`]s still needs: device memory that has been freed, and host memory to write.
//!
//! The library is never called under the lock.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use offload::{Address, Context};
use offload_process::sync::{Mutex, MutexGuard};

use crate::{Section, Stream};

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
    retired: Vec<(Address, usize, Ticket)>,
    writes: Vec<(Section, Ticket)>,
}

impl Backlog {
    pub fn lock(&self) -> MutexGuard<'_, Books> {
        self.books.lock()
    }

    pub fn add(&self, stream: &Arc<Stream>) {
        let mut books = self.lock();
        books.streams.retain(|stream| stream.strong_count() > 0);
        books.streams.push(Arc::downgrade(stream));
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
        let streams: Vec<_> = self.lock().streams.iter().filter_map(Weak::upgrade).collect();
        let token = Arc::new(());
        for stream in streams {
            if !stream.queue().is_idle()? {
                stream.hold(token.clone())?;
            }
        }
        self.lock().retired.push((address, size, Arc::downgrade(&token)));
        drop(token);
        self.sweep(context)
    }

    /// Frees the retired memory that no work needs any more.
    pub fn sweep(&self, context: &Context) -> offload::Result<()> {
        let done: Vec<_> = self.lock().retired.extract_if(.., |(.., ticket)| is_spent(ticket)).collect();
        done.into_iter().try_for_each(|(address, ..)| context.free(address))
    }

    pub fn retired_bytes(&self) -> usize {
        self.lock().retired.iter().map(|&(_, size, _)| size).sum()
    }

    pub fn note_write(&self, host: Section, ticket: Ticket) {
        let mut books = self.lock();
        books.writes.retain(|(_, ticket)| !is_spent(ticket));
        books.writes.push((host, ticket));
    }

    pub fn will_write(&self, host: &Section) -> bool {
        self.lock().writes.iter().any(|(written, ticket)| written.overlaps(host) && !is_spent(ticket))
    }
}

/// If so, what the streams did before is visible to this thread.
fn is_spent(ticket: &Ticket) -> bool {
    let is_spent = ticket.strong_count() == 0;
    std::sync::atomic::fence(Ordering::Acquire);
    is_spent
}
