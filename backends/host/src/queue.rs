//! In-order queues and their events.
//!
//! A queue owns no thread. Whoever finds it free drives it: a pooled worker, or a caller who would otherwise
//! sleep until that same work was done.

use std::any::Any;
use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use offload_hal::{self as hal, Command, Error, Result};
use offload_process::fork;
use offload_process::sync::atomic::{AtomicU64, Ordering};
use offload_process::sync::{Condvar, Mutex, MutexGuard, unpoisoned};
use offload_process::workers::{self, Job};

use crate::task::Task;

/// How many workers are serving a stream, below the [`fork::generation`] that they belong to.
static AT_WORK: AtomicU64 = AtomicU64::new(0);

pub fn has_workers_at_work() -> bool {
    AT_WORK.load(Ordering::Relaxed) > none_at_work()
}

fn none_at_work() -> u64 {
    u64::from(fork::generation()) << u32::BITS
}

#[derive(Default)]
pub struct CpuQueue(Arc<Stream>);

impl hal::Queue for CpuQueue {
    unsafe fn submit(&self, command: Command<'_>) -> Result<()> {
        let task = Task::new(command)?;
        self.0.push(&mut self.0.lock(), task)
    }

    fn record(&self, timed: bool) -> Result<Box<dyn hal::Event>> {
        let time = timed.then(Arc::<OnceLock<Instant>>::default);
        let mut state = self.0.lock();
        match &time {
            Some(time) if state.is_idle() => drop(time.set(Instant::now())),
            Some(time) => self.0.push(&mut state, Task::Timestamp(time.clone()))?,
            None => {}
        }
        Ok(Box::new(CpuEvent { stream: self.0.clone(), count: state.submitted.into(), time }))
    }

    fn record_again(&self, event: &dyn hal::Event) -> Result<()> {
        CpuEvent::of(event).count.fetch_max(self.0.lock().submitted, Ordering::Relaxed);
        Ok(())
    }

    fn synchronize(&self) -> Result<()> {
        let state = self.0.lock();
        let count = state.submitted;
        self.0.wait_for(state, count)
    }

    fn is_idle(&self) -> Result<bool> {
        let state = self.0.lock();
        state.has_reached(state.submitted)
    }
}

pub struct CpuEvent {
    stream: Arc<Stream>,
    count: AtomicU64,
    time: Option<Arc<OnceLock<Instant>>>,
}

impl CpuEvent {
    pub fn position(&self) -> Position {
        Position { stream: self.stream.clone(), count: self.count.load(Ordering::Relaxed) }
    }

    pub fn of(event: &dyn hal::Event) -> &Self {
        (event as &dyn Any).downcast_ref().expect("the core passes only events of the same platform")
    }
}

impl hal::Event for CpuEvent {
    fn synchronize(&self) -> Result<()> {
        self.stream.wait_for(self.stream.lock(), self.count.load(Ordering::Relaxed))
    }

    fn is_complete(&self) -> Result<bool> {
        self.stream.lock().has_reached(self.count.load(Ordering::Relaxed))
    }

    fn milliseconds_since(&self, start: &dyn hal::Event) -> Result<f64> {
        let [start, end] = [Self::of(start), self].map(|event| {
            *event
                .time
                .as_ref()
                .and_then(|time| time.get())
                .expect("the core asks only timed, complete events")
        });
        // A difference that would be negative is zero.
        Ok(((end - start).as_secs_f64() - (start - end).as_secs_f64()) * 1e3)
    }
}

/// The point at which a stream has completed `count` tasks.
pub struct Position {
    stream: Arc<Stream>,
    count: u64,
}

impl Position {
    /// Returns true if the position is reached; otherwise `dependent` is resumed when it is.
    fn reached_or_resume(&self, dependent: &Arc<Stream>) -> bool {
        let mut state = self.stream.lock();
        let reached = state.completed >= self.count;
        if !reached {
            state.dependents.entry(self.count).or_default().push(dependent.clone());
        }
        reached
    }

    /// For one that is reached.
    pub fn outcome(&self) -> Result<()> {
        self.stream.lock().outcome(self.count)
    }
}

/// A queue's work, which outlives the queue. No stream is ever locked while another is.
#[derive(Default)]
pub struct Stream {
    state: Mutex<State>,
    progress: Condvar,
}

#[derive(Default)]
struct State {
    tasks: VecDeque<Task>,
    submitted: u64,
    completed: u64,
    /// A thread is running a task, or the stream is waiting for another one.
    busy: bool,
    /// A worker will come by.
    scheduled: bool,
    /// The smallest count that a sleeping thread waits for.
    wake_at: Option<u64>,
    /// By the count that they wait for.
    dependents: BTreeMap<u64, Vec<Arc<Stream>>>,
    /// The [`fork::generation`] that `busy` and `scheduled` speak of.
    generation: u32,
    /// A fork took away the thread that was running the next task.
    lost: bool,
    /// The first task that failed: how many came before it, and why. Later tasks still run, as somebody may wait for one.
    failure: Option<Box<(u64, Error)>>,
}

impl State {
    fn has_reached(&self, count: u64) -> Result<bool> {
        match self.completed >= count {
            true => self.outcome(count).map(|()| true),
            false if self.lost => Err(Error::LostInFork),
            false => Ok(false),
        }
    }

    /// Of the first `count` tasks, which are complete.
    fn outcome(&self, count: u64) -> Result<()> {
        match self.failure.as_deref() {
            Some((before, error)) if *before < count => Err(error.clone()),
            _ => Ok(()),
        }
    }

    fn is_idle(&self) -> bool {
        self.completed == self.submitted
    }
}

type Locked<'a> = MutexGuard<'a, State>;

impl Job for Stream {
    fn serve(self: Arc<Self>) {
        let mut state = self.lock();
        state.scheduled = false;
        if !state.busy {
            AT_WORK.fetch_max(none_at_work(), Ordering::Relaxed);
            AT_WORK.fetch_add(1, Ordering::Relaxed);
            let _state = self.drive(state, u64::MAX);
            AT_WORK.fetch_sub(1, Ordering::Relaxed);
        }
    }
}

impl Stream {
    fn lock(self: &Arc<Self>) -> Locked<'_> {
        let mut state = self.state.lock();
        if std::mem::replace(&mut state.generation, fork::generation()) != state.generation {
            (state.lost, state.scheduled) = (state.busy, false);
            self.schedule(&mut state);
        }
        state
    }

    fn push(self: &Arc<Self>, state: &mut State, task: Task) -> Result<()> {
        if !state.busy && !state.scheduled {
            workers::ensure_one().map_err(|cause| Error::system("start a thread for the queue", cause))?;
        }
        state.tasks.push_back(task);
        state.submitted += 1;
        self.schedule(state);
        Ok(())
    }

    fn schedule(self: &Arc<Self>, state: &mut State) {
        if !state.busy && !state.scheduled && !state.tasks.is_empty() {
            state.scheduled = true;
            workers::visit(self.clone());
        }
    }

    fn wait_for<'a>(self: &'a Arc<Self>, mut state: Locked<'a>, count: u64) -> Result<()> {
        while !state.has_reached(count)? {
            state = if state.busy {
                state.wake_at = Some(count.min(state.wake_at.unwrap_or(count)));
                unpoisoned(self.progress.wait(state))
            } else {
                self.drive(state, count)
            };
        }
        Ok(())
    }

    /// Runs tasks until `count` are complete, none is left, or one has to wait for another stream.
    fn drive<'a>(self: &'a Arc<Self>, mut state: Locked<'a>, count: u64) -> Locked<'a> {
        state.busy = true;
        while state.completed < count
            && let Some(task) = state.tasks.pop_front()
        {
            drop(state);
            if let Task::Wait(position) = &task
                && !position.reached_or_resume(self)
            {
                return self.lock();
            }
            // SAFETY: whoever submitted the task promised that it stays valid until it has run.
            if let Err(error) = unsafe { task.run() } {
                self.fail(error);
            }
            state = self.complete_one();
        }
        self.release(&mut state);
        state
    }

    fn release(self: &Arc<Self>, state: &mut State) {
        const ROOM_TO_KEEP: usize = 256;
        if state.tasks.is_empty() {
            state.tasks.shrink_to(ROOM_TO_KEEP);
        }
        state.busy = false;
        self.schedule(state);
    }

    #[cold]
    fn fail(self: &Arc<Self>, error: Error) {
        let state = &mut *self.lock();
        state.failure.get_or_insert_with(|| Box::new((state.completed, error)));
    }

    fn complete_one(self: &Arc<Self>) -> Locked<'_> {
        let mut state = self.lock();
        state.completed += 1;
        let completed = state.completed;
        if state.wake_at.take_if(|count| *count <= completed).is_some() {
            self.progress.notify_all();
        }
        let Some(ready) = state.dependents.remove(&completed) else { return state };
        let outcome = state.outcome(completed);
        drop(state);
        ready.into_iter().for_each(|dependent| dependent.resume(outcome.clone()));
        self.lock()
    }

    /// Lets go of a stream whose wait is over. Its next driver completes that wait, so that a long chain of
    /// streams unwinds in a loop and not on this thread's stack.
    fn resume(self: &Arc<Self>, outcome: Result<()>) {
        let mut state = self.lock();
        state.tasks.push_front(Task::Done(outcome));
        self.release(&mut state);
    }
}
