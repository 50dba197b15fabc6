//! The steps of an in-order queue that its submitter could not take at once.
//!
//! A backlog owns no thread. A pooled worker takes its steps in turn, and leaves when there are none or one has to wait.

use std::collections::VecDeque;
use std::io;
use std::sync::Arc;

use crate::sync::{Mutex, MutexGuard};
use crate::workers::{self, Job, Wake};

/// What takes a backlog's steps.
pub trait Stream: Send + Sync + 'static {
    type Step: Send;
    type Outcome;

    /// Whether the step has to wait. If so, and only then, `wake` has been left with what it waits for.
    fn defers(self: &Arc<Self>, step: &Self::Step, wake: &Wake) -> bool;

    /// # Safety
    /// What the step names is still valid.
    unsafe fn take(&self, step: Self::Step) -> Self::Outcome;

    /// Runs with the backlog locked, so that whoever it wakes for the last step finds the backlog empty.
    fn announce(outcome: Self::Outcome);
}

pub struct Backlog<S: Stream>(Arc<Shared<S>>);

/// `None` while there is nothing to do. So a worker holds nothing of an idle queue's, and is not the one to free it.
struct Shared<S: Stream>(Mutex<Option<Pending<S>>>);

struct Pending<S: Stream> {
    stream: Arc<S>,
    steps: VecDeque<S::Step>,
}

/// While it lives, the backlog neither empties nor fills.
pub struct Locked<'a, S: Stream> {
    shared: &'a Arc<Shared<S>>,
    pending: MutexGuard<'a, Option<Pending<S>>>,
}

impl<S: Stream> Default for Backlog<S> {
    fn default() -> Self {
        Self(Arc::new(Shared(Mutex::new(None))))
    }
}

impl<S: Stream> Backlog<S> {
    #[inline]
    pub fn lock(&self) -> Locked<'_, S> {
        Locked { shared: &self.0, pending: self.0.0.lock() }
    }
}

impl<S: Stream> Locked<'_, S> {
    /// A step counts until it has been taken to its end.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.pending.is_none()
    }

    /// Fails only if there is no worker and none can be started.
    ///
    /// # Safety
    /// What the step names is valid until it has been taken.
    pub unsafe fn push(&mut self, stream: &Arc<S>, step: S::Step) -> io::Result<()> {
        match &mut *self.pending {
            Some(pending) => pending.steps.push_back(step),
            None => {
                workers::ensure_one()?;
                *self.pending = Some(Pending { stream: stream.clone(), steps: [step].into() });
                workers::visit(self.shared.clone());
            }
        }
        Ok(())
    }
}

impl<S: Stream> Job for Shared<S> {
    fn serve(self: Arc<Self>) {
        let (wake, mut pending) = (Wake::new(self.clone()), self.0.lock());
        while let Some(Pending { stream, steps }) = &mut *pending
            && let Some(step) = steps.pop_front()
        {
            if stream.defers(&step, &wake) {
                return steps.push_front(step);
            }
            let stream = stream.clone();
            drop(pending);
            // SAFETY: promised when the step was pushed.
            let outcome = unsafe { stream.take(step) };
            pending = self.0.lock();
            S::announce(outcome);
        }
        *pending = None;
    }
}
