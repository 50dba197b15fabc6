//! The threads that drive queues.
//!
//! A task may block for as long as it likes, so the pool has no upper size. It grows one thread at a time, each
//! summoning the next only if work is still waiting, and threads that stay idle leave.

use std::collections::VecDeque;
use std::io;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use offload_process::fork::{Side, hold_across_fork};
use offload_process::sync::{Condvar, Mutex, linger, unpoisoned};
use offload_process::thread;

use crate::queue::Stream;

pub const IDLE_LIFETIME: Duration = Duration::from_secs(2);

/// Makes sure that the pool has a thread. Once it has, failing to add more only delays work.
pub fn ensure_one() -> io::Result<()> {
    let pool = Pool::get();
    let mut state = pool.state.lock();
    if state.threads == 0 { pool.spawn(&mut state) } else { Ok(()) }
}

pub fn are_at_work() -> bool {
    AT_WORK.load(Ordering::Relaxed) > 0
}

/// How many forks lie between the first process and this one. No thread survives one.
#[inline]
pub fn generation() -> u32 {
    GENERATION.load(Ordering::Relaxed)
}

static AT_WORK: AtomicUsize = AtomicUsize::new(0);
static GENERATION: AtomicU32 = AtomicU32::new(0);

#[used]
#[unsafe(link_section = ".init_array")]
static NOTE_PROCESSORS: extern "C" fn() = thread::note_processors;

/// Has a worker serve `stream` soon.
pub fn visit(stream: Arc<Stream>) {
    let pool = Pool::get();
    let mut state = pool.state.lock();
    state.waiting.push_back(stream);
    pool.summon(&mut state);
}

#[derive(Default)]
struct Pool {
    state: Mutex<State>,
    work: Condvar,
}

#[derive(Default)]
struct State {
    waiting: VecDeque<Arc<Stream>>,
    threads: usize,
    idle: usize,
    /// A thread is on its way to look at `waiting`.
    summoned: bool,
}

impl Pool {
    fn get() -> &'static Self {
        static POOL: LazyLock<Pool> = LazyLock::new(|| {
            hold_across_fork(|| {
                let mut state = Pool::get().state.lock();
                Box::new(move |side| {
                    if side == Side::Child {
                        *state = State::default();
                        AT_WORK.store(0, Ordering::Relaxed);
                        GENERATION.fetch_add(1, Ordering::Relaxed);
                    }
                })
            });
            Pool::default()
        });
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
            while let Some(stream) = state.waiting.pop_front() {
                if !state.waiting.is_empty() {
                    self.summon(&mut state);
                }
                drop(state);
                AT_WORK.fetch_add(1, Ordering::Relaxed);
                stream.serve();
                AT_WORK.fetch_sub(1, Ordering::Relaxed);
                drop(stream);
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
