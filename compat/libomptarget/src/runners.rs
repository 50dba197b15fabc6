//! Threads that run a CPU device's `nowait` kernels, outside any team.
//!
//! A queue's workers will not do. They end when idle, and libomp shuts its helpers down for good as soon as any
//! thread that it did not make, but has met, ends. These never end.

use std::collections::VecDeque;
use std::sync::Once;
use std::time::{Duration, Instant};

use offload_process::fork::{Side, hold_across_fork};
use offload_process::sync::{Condvar, Mutex, linger, unpoisoned};

use crate::error::{Error, Result};
use crate::libomp;

/// Each may lead a team, so more than these start only when work has waited for [`STALL`].
const USUAL: usize = 4;
const MOST: usize = 64;
const STALL: Duration = Duration::from_millis(10);

/// It is told how many jobs are running, itself included.
type Job = Box<dyn FnOnce(usize) + Send>;

struct Pool {
    waiting: VecDeque<Job>,
    threads: usize,
    running: usize,
    /// When a job or a thread last started.
    progress: Option<Instant>,
}

impl Pool {
    const EMPTY: Self = Self { waiting: VecDeque::new(), threads: 0, running: 0, progress: None };

    fn is_short(&self) -> bool {
        self.running + self.waiting.len() > self.threads
    }

    fn grow(&mut self) -> std::io::Result<()> {
        let builder = std::thread::Builder::new().name("offload-nowait".into());
        builder.stack_size(libomp::stack_size().max(8 << 20)).spawn(serve)?;
        self.threads += 1;
        self.progress = Some(Instant::now());
        Ok(())
    }
}

static POOL: Mutex<Pool> = Mutex::new(Pool::EMPTY);
static WORK: Condvar = Condvar::new();

pub fn submit(job: Job) -> Result<()> {
    static FORK_HANDLER: Once = Once::new();
    FORK_HANDLER.call_once(|| {
        hold_across_fork(|| {
            let mut pool = POOL.lock();
            Box::new(move |side| {
                if side == Side::Child {
                    *pool = Pool::EMPTY;
                }
            })
        });
    });

    let mut pool = POOL.lock();
    pool.waiting.push_back(job);
    if pool.is_short()
        && pool.threads < USUAL
        && let Err(cause) = pool.grow()
        && pool.threads == 0
    {
        pool.waiting.clear();
        return Err(Error::routine(format_args!("cannot start a thread for it: {cause}")));
    }
    WORK.notify_one();
    Ok(())
}

/// Whoever waits for a job calls this now and then, since the running ones may be waiting for that job too.
pub fn relieve_stall() {
    let mut pool = POOL.lock();
    if pool.is_short() && pool.threads < MOST && pool.progress.is_none_or(|time| time.elapsed() > STALL) {
        // On failure the work waits for a thread that is already there.
        let _ = pool.grow();
    }
}

fn serve() {
    loop {
        linger(|| !POOL.lock().waiting.is_empty());
        let mut pool = unpoisoned(WORK.wait_while(POOL.lock(), |pool| pool.waiting.is_empty()));
        let Some(job) = pool.waiting.pop_front() else { continue };
        pool.running += 1;
        pool.progress = Some(Instant::now());
        let running = pool.running;
        drop(pool);
        job(running);
        POOL.lock().running -= 1;
    }
}
