//! A back end's queue, with the programs and memory that its commands use.
//!
//! They are let go only on a caller's thread, and with no lock held: unloading a program runs the user's destructors
//! and takes the dynamic loader's lock, which a waiting caller may have.

use std::collections::VecDeque;
use std::sync::Arc;

use offload_hal as hal;
use offload_process::sync::{Mutex, MutexGuard};
use smallvec::SmallVec;

/// Anything that must outlive a queued command.
pub type Resource = Arc<dyn Send + Sync>;

/// A queue that is never idle lets go of its resources in batches of this many.
const BATCH: usize = 32;

/// Outlives its queue while commands remain.
pub struct Work {
    pub hal: Box<dyn hal::Queue>,
    kept: Mutex<Kept>,
}

#[derive(Default)]
struct Kept {
    /// Oldest first, each with the event after which it is not needed.
    sealed: VecDeque<(Box<dyn hal::Event>, Vec<Resource>)>,
    latest: Vec<Resource>,
}

impl Work {
    pub fn new(hal: Box<dyn hal::Queue>) -> Self {
        Self { hal, kept: Mutex::default() }
    }

    pub fn is_pending(&self) -> bool {
        matches!(self.hal.is_idle(), Ok(false))
    }

    /// Call it after the submission: an idle queue may let go at any time.
    #[inline]
    pub fn keep(&self, resource: Resource) {
        self.keep_once(Arc::as_ptr(&resource).cast(), || resource);
    }

    /// The same, but takes a reference only if it has none: a region's copies tend to share one slab.
    #[inline]
    pub fn keep_borrowed(&self, resource: &Arc<impl Send + Sync + 'static>) {
        self.keep_once(Arc::as_ptr(resource).cast(), || resource.clone());
    }

    #[inline]
    fn keep_once(&self, address: *const (), resource: impl FnOnce() -> Resource) {
        let mut kept = self.kept.lock();
        if !kept.latest.iter().any(|known| std::ptr::addr_eq(Arc::as_ptr(known), address)) {
            kept.latest.push(resource());
            if kept.latest.len() >= BATCH {
                self.seal(kept);
            }
        }
    }

    #[cold]
    fn seal(&self, mut kept: MutexGuard<'_, Kept>) {
        if let Ok(event) = self.hal.record(false) {
            let batch = std::mem::take(&mut kept.latest);
            kept.sealed.push_back((event, batch));
            drop(kept);
            self.sweep();
        }
    }

    /// Lets go of what no command needs any more.
    pub fn sweep(&self) {
        let mut kept = self.kept.lock();
        let done =
            kept.sealed.iter().take_while(|(event, _)| !matches!(event.is_complete(), Ok(false))).count();
        let sealed: Vec<_> = kept.sealed.drain(..done).collect();
        // Draining keeps the list's room, so that the next launch allocates nothing.
        let count = if kept.latest.is_empty() || self.is_pending() { 0 } else { kept.latest.len() };
        let latest: SmallVec<[_; BATCH]> = kept.latest.drain(..count).collect();
        drop(kept);
        drop((sealed, latest));
    }

    /// What was kept before the wait is not needed after it, so the back end is asked nothing more.
    pub fn synchronize(&self) -> hal::Result<()> {
        let mut kept = self.kept.lock();
        let (has_batches, mut earlier) = (!kept.sealed.is_empty(), SmallVec::<[_; 8]>::new());
        // The list keeps its room, so that the next launch allocates nothing.
        while let Some(resource) = kept.latest.pop() {
            earlier.push(resource);
        }
        drop(kept);
        let outcome = self.hal.synchronize();
        if outcome.is_err() {
            self.kept.lock().latest.extend(earlier.drain(..));
        }
        earlier.clear();
        if has_batches || outcome.is_err() {
            self.sweep();
        }
        outcome
    }
}
