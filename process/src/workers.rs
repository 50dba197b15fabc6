//! The threads that drive the queues of every back end.
//!
//! A job may block for as long as it likes, so the pool has no upper size. It grows one thread at a time, each
//! summoning the next only if work is still waiting, and threads that stay idle leave.

use std::collections::VecDeque;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use crate::fork::{LazyHolder, Side, set_aside};
use crate::sync::{Condvar, Mutex, linger, unpoisoned};
use crate::thread;

pub const IDLE_LIFETIME: Duration = Duration::from_secs(2);

pub trait Job: Send + Sync + 'static {
    /// What a worker does when it comes by.
    fn serve(self: Arc<Self>);
}

/// Brings a worker back to a job that had to wait. Of all its clones, only the first to fire does.
#[derive(Clone)]
pub struct Wake(Arc<Mutex<Option<Arc<dyn Job>>>>);

impl Wake {
    pub fn new(job: Arc<dyn Job>) -> Self {
        Self(Arc::new(Mutex::new(Some(job))))
    }

    /// The job runs on another thread, so the caller may hold locks.
    pub fn fire(self) {
        let job = self.0.lock().take();
        job.into_iter().for_each(visit);
    }

    pub fn has_fired(&self) -> bool {
        self.0.lock().is_none()
    }
}

/// Makes sure that the pool has a thread. Once it has, failing to add more only delays work.
pub fn ensure_one() -> io::Result<()> {
    let pool = Pool::get();
    let mut state = pool.state.lock();
    if state.threads == 0 { pool.spawn(&mut state) } else { Ok(()) }
}

/// Has a worker serve `job` soon.
pub fn visit(job: Arc<dyn Job>) {
    let pool = Pool::get();
    let mut state = pool.state.lock();
    state.waiting.push_back(job);
    pool.summon(&mut state);
}

struct Pool {
    state: Mutex<State>,
    work: Condvar,
}

struct State {
    waiting: VecDeque<Arc<dyn Job>>,
    threads: usize,
    idle: usize,
    /// A thread is on its way to look at `waiting`.
    summoned: bool,
}

impl State {
    const EMPTY: Self = Self { waiting: VecDeque::new(), threads: 0, idle: 0, summoned: false };
}

impl Pool {
    fn get() -> &'static Self {
        static POOL: Pool = Pool { state: Mutex::new(State::EMPTY), work: Condvar::new() };
        static ACROSS_FORK: LazyHolder = LazyHolder::new(|| {
            let mut state = POOL.state.lock();
            Box::new(move |side| {
                if side == Side::Child {
                    // Freeing a job could take a lock that a lost thread holds.
                    set_aside(std::mem::replace(&mut *state, State::EMPTY));
                }
            })
        });
        ACROSS_FORK.add();
        &POOL
    }

    fn summon(&'static self, state: &mut State) {
        if state.summoned {
            return;
        }
        if state.idle > 0 {
            state.summoned = true;
            self.work.notify_one();
        } else {
            // On failure the work waits for a thread that is already there.
            let _ = self.spawn(state);
        }
    }

    fn spawn(&'static self, state: &mut State) -> io::Result<()> {
        thread::spawn(c"offload-queue", thread::kernel_stack(), || self.work())?;
        state.threads += 1;
        state.summoned = true;
        Ok(())
    }

    fn work(&'static self) {
        thread::use_first_processors();
        let mut state = self.state.lock();
        loop {
            state.summoned = false;
            while let Some(job) = state.waiting.pop_front() {
                if !state.waiting.is_empty() {
                    self.summon(&mut state);
                }
                drop(state);
                job.serve();
                state = self.state.lock();
            }
            if !state.summoned {
                // More work often follows at once, and then nobody has to be woken for it.
                state.summoned = true;
                drop(state);
                linger(|| !self.state.lock().waiting.is_empty());
                state = self.state.lock();
                state.summoned = false;
                if !state.waiting.is_empty() {
                    continue;
                }
            }
            state.idle += 1;
            let (woken, wait) = unpoisoned(self.work.wait_timeout(state, IDLE_LIFETIME));
            state = woken;
            state.idle -= 1;
            if wait.timed_out() && state.waiting.is_empty() && !state.summoned {
                state.threads -= 1;
                return;
            }
        }
    }
}
