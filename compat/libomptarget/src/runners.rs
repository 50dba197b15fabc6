//! Threads that run a CPU device's `nowait` kernels, outside any team, when no helper can.
//!
//! A queue's workers will not do. They end when idle, and libomp cannot forget a thread that it has met without
//! shutting its helpers down for good. These never end.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use offload_process::fork::{LazyHolder, Side};
use offload_process::sync::{Condvar, Mutex, linger, unpoisoned};
use offload_process::thread;

use crate::error::{Error, Result};
use crate::libomp;

/// Each may lead a team, so more than these start only when work has waited for [`STALL`].
const USUAL: usize = 4;
const MOST: usize = 64;
const STALL: Duration = Duration::from_millis(10);
/// libomp takes far less than this to admit a thread, unless it is never going to.
const ADMISSION: Duration = Duration::from_secs(2);

/// It is told whether it got a runner.
type Job = Box<dyn FnOnce(bool) + Send>;

struct Pool {
    waiting: VecDeque<Job>,
    threads: usize,
    running: usize,
    /// Those of the threads that libomp has yet to admit, and since when it has admitted none.
    newcomers: usize,
    newcomers_since: Option<Instant>,
    /// When a job or a thread last started.
    progress: Option<Instant>,
}

impl Pool {
    const EMPTY: Self = Self {
        waiting: VecDeque::new(),
        threads: 0,
        running: 0,
        newcomers: 0,
        newcomers_since: None,
        progress: None,
    };

    fn is_short(&self) -> bool {
        self.running + self.waiting.len() > self.threads
    }

    fn grow(&mut self) -> std::io::Result<()> {
        thread::spawn(c"offload-nowait", libomp::stack_size().max(8 << 20), serve)?;
        self.threads += 1;
        self.newcomers += 1;
        self.newcomers_since.get_or_insert_with(Instant::now);
        self.progress = Some(Instant::now());
        Ok(())
    }
}

static POOL: Mutex<Pool> = Mutex::new(Pool::EMPTY);
static WORK: Condvar = Condvar::new();

pub fn submit(job: Job) -> Result<()> {
    static ACROSS_FORK: LazyHolder = LazyHolder::new(|| {
        let mut pool = POOL.lock();
        Box::new(move |side| {
            if side == Side::Child {
                *pool = Pool::EMPTY;
            }
        })
    });
    ACROSS_FORK.add();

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

pub fn running() -> usize {
    POOL.lock().running
}

/// Whoever waits for a job calls this now and then, since the running ones may be waiting for that job too.
pub fn relieve_stall() {
    let mut pool = POOL.lock();
    // A thread that libomp sees end with tasks left waits for them under the lock that libomp needs to admit another. Then the job
    // can only run here, in the helpers' team, as every one does on LLVM.
    if pool.newcomers_since.is_some_and(|time| time.elapsed() > ADMISSION)
        && pool.threads == pool.running + pool.newcomers
    {
        let job = pool.waiting.pop_front();
        drop(pool);
        return job.into_iter().for_each(|job| job(false));
    }
    if pool.is_short() && pool.threads < MOST && pool.progress.is_none_or(|time| time.elapsed() > STALL) {
        // On failure the work waits for a thread that is already there.
        let _ = pool.grow();
    }
}

fn serve() {
    // A thread's first call is its admission.
    libomp::default_team_size();
    let mut pool = POOL.lock();
    pool.newcomers -= 1;
    pool.newcomers_since = (pool.newcomers > 0).then(Instant::now);
    drop(pool);
    loop {
        linger(|| !POOL.lock().waiting.is_empty());
        let mut pool = unpoisoned(WORK.wait_while(POOL.lock(), |pool| pool.waiting.is_empty()));
        let Some(job) = pool.waiting.pop_front() else { continue };
        pool.running += 1;
        pool.progress = Some(Instant::now());
        drop(pool);
        job(true);
        POOL.lock().running -= 1;
    }
}
