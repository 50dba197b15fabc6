//! Streams, which do their work late and on a thread of their own, and events.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use crate::abi::Handle;
use crate::context::{self, Context};
use crate::lock;
use crate::objects::{Owned, Table};
use crate::settings::SETTINGS;
use crate::status::{Result, ensure};

pub static STREAMS: Table<Stream> = Table::new("stream");
pub static EVENTS: Table<Event> = Table::new("event");

/// `CU_STREAM_LEGACY` and `CU_STREAM_PER_THREAD` are taken as the null stream.
const LAST_DEFAULT_STREAM: Handle = 2;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// The null stream: it waits for the blocking streams, and they for it.
    Default,
    Blocking,
    NonBlocking,
}

pub struct Stream {
    pub handle: Handle,
    pub context: Arc<Context>,
    pub kind: Kind,
    pub queue: Arc<Queue>,
}

impl Owned for Stream {
    fn context(&self) -> &Context {
        &self.context
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        if self.kind != Kind::Default {
            self.queue.close();
        }
    }
}

impl Stream {
    pub fn get(handle: Handle) -> Result<Arc<Self>> {
        if handle > LAST_DEFAULT_STREAM {
            return STREAMS.get(handle);
        }
        let context = context::current()?;
        Ok(Arc::new(Self { handle: 0, queue: context.default_queue.clone(), context, kind: Kind::Default }))
    }

    /// For calls that need a current context, though it may be another device's. They fail without a breach, so
    /// that a caller can try first and bind a context only if it has to.
    pub fn with_any_context(handle: Handle) -> Result<Arc<Self>> {
        let stream = Self::get(handle)?;
        ensure!(context::current_handle().is_some(), INVALID_CONTEXT);
        ensure!(context::current_device().is_some(), CONTEXT_IS_DESTROYED);
        Ok(stream)
    }

    /// Queues work that a fault in the context cancels.
    pub fn submit(&self, work: impl FnOnce() + Send + 'static) {
        if SETTINGS.quick {
            return work();
        }
        let context = self.context.clone();
        self.submit_always(move || {
            if context.check().is_ok() {
                work();
            }
        });
    }

    pub fn submit_always(&self, work: impl FnOnce() + Send + 'static) {
        if SETTINGS.quick {
            return work();
        }
        let earlier = self.implied_waits();
        self.queue.push(Box::new(move || {
            earlier.iter().for_each(Point::wait);
            work();
        }));
    }

    pub fn wait(&self) -> Result {
        if !SETTINGS.quick {
            self.implied_waits().iter().for_each(Point::wait);
            self.queue.tail().wait();
        }
        self.context.check()
    }

    fn implied_waits(&self) -> Vec<Point> {
        match self.kind {
            Kind::NonBlocking => Vec::new(),
            Kind::Blocking => vec![self.context.default_queue.tail()],
            Kind::Default => (STREAMS.all().iter())
                .filter(|stream| stream.kind == Kind::Blocking && stream.context == self.context)
                .map(|stream| stream.queue.tail())
                .collect(),
        }
    }
}

pub struct Event {
    pub context: Arc<Context>,
    pub timed: bool,
    pub record: Mutex<Option<Record>>,
}

#[derive(Clone)]
pub struct Record {
    pub point: Point,
    pub time: Arc<OnceLock<Instant>>,
}

impl Owned for Event {
    fn context(&self) -> &Context {
        &self.context
    }
}

type Work = Box<dyn FnOnce() + Send>;

#[derive(Default)]
pub struct Queue {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    /// Each with the time at which it runs even if nobody asks for it.
    pending: VecDeque<(Instant, Work)>,
    submitted: u64,
    wanted: u64,
    completed: u64,
    /// By position, so that many waiters are not all woken for each piece of work.
    awaited: HashMap<u64, Arc<Condvar>>,
    has_thread: bool,
    closed: bool,
}

impl Queue {
    /// The end of what has been queued so far.
    pub fn tail(self: &Arc<Self>) -> Point {
        Point { queue: self.clone(), position: lock(&self.state).submitted }
    }

    /// Lets the thread end once the queued work is done.
    pub fn close(&self) {
        lock(&self.state).closed = true;
        self.changed.notify_all();
    }

    fn push(self: &Arc<Self>, work: Work) {
        let mut state = lock(&self.state);
        state.pending.push_back((Instant::now() + SETTINGS.delay, work));
        state.submitted += 1;
        if !std::mem::replace(&mut state.has_thread, true) {
            let queue = self.clone();
            common::spawn(move || queue.serve());
        } else if state.pending.len() == 1 {
            self.changed.notify_all();
        }
    }

    fn serve(&self) {
        let mut state = lock(&self.state);
        loop {
            let delay = state.pending.front().map(|(due, _)| due.saturating_duration_since(Instant::now()));
            state = match delay {
                None if state.closed => return state.has_thread = false,
                Some(delay) if delay.is_zero() || state.wanted > state.completed => self.run_first(state),
                delay => self.sleep(state, delay),
            };
        }
    }

    fn run_first<'a>(&'a self, mut state: MutexGuard<'a, State>) -> MutexGuard<'a, State> {
        let first = state.pending.pop_front();
        drop(state);
        // The work lets go of its memory and its module before it counts as complete.
        first.into_iter().for_each(|(_, work)| work());
        let mut state = lock(&self.state);
        state.completed += 1;
        let position = state.completed;
        state.awaited.remove(&position).inspect(|reached| reached.notify_all());
        state
    }

    fn sleep<'a>(&self, state: MutexGuard<'a, State>, limit: Option<Duration>) -> MutexGuard<'a, State> {
        match limit {
            Some(limit) => self.changed.wait_timeout(state, limit).unwrap_or_else(PoisonError::into_inner).0,
            None => self.changed.wait(state).unwrap_or_else(PoisonError::into_inner),
        }
    }
}

/// A place in a queue.
#[derive(Clone)]
pub struct Point {
    queue: Arc<Queue>,
    position: u64,
}

impl Point {
    /// Asking also starts the work, so that a caller who polls gets there.
    pub fn is_reached(&self) -> bool {
        self.hurry().completed >= self.position
    }

    pub fn wait(&self) {
        let mut state = self.hurry();
        while state.completed < self.position {
            let reached = state.awaited.entry(self.position).or_default().clone();
            state = reached.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
    }

    fn hurry(&self) -> MutexGuard<'_, State> {
        let mut state = lock(&self.queue.state);
        if state.wanted < self.position {
            state.wanted = self.position;
            self.queue.changed.notify_all();
        }
        state
    }
}
