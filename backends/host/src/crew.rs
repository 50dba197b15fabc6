//! The threads that help with launches and large copies.
//!
//! A launching thread posts an offer and starts on the work itself. It then waits only for helpers that have joined in, so
//! a launch is never slower for a crew that is asleep, busy with another launch, or cannot be started.

use std::collections::{BTreeSet, VecDeque};
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use offload_process::fork::{LazyHolder, Side};
use offload_process::sync::{Condvar, Mutex, MutexGuard, linger, unpoisoned};
use offload_process::thread;
use offload_process::workers::IDLE_LIFETIME;

/// Takes the thread's number: 0 for the launching one, and for a helper the same from one launch to the next.
type Work<'a> = &'a (dyn Fn(usize) + Sync);

/// Calls `work` here, and on up to `helpers` other threads that come by before that call returns.
pub fn with_help(helpers: usize, work: Work<'_>) {
    if helpers == 0 {
        return work(0);
    }
    let crew = Crew::get();
    let mut state = crew.state.lock();
    while state.threads.len() < helpers && crew.spawn(&mut state).is_ok() {}
    crew.share(state, helpers, false, work);
}

/// The same, but that many threads do come, however long the work of others takes.
pub fn all_at_once(helpers: usize, work: Work<'_>) -> io::Result<()> {
    let crew = Crew::get();
    let mut state = crew.state.lock();
    let promised: usize = state.offers.iter().filter(|it| it.is_promised).map(|it| it.seats).sum();
    while state.threads.len() - state.at_work < promised + helpers {
        crew.spawn(&mut state)?;
    }
    crew.share(state, helpers, true, work);
    Ok(())
}

struct Crew {
    state: Mutex<State>,
    /// The length of `offers`, for those who watch it without the lock.
    offer_count: AtomicUsize,
    offered: Condvar,
    finished: Condvar,
}

struct State {
    /// Those that were promised helpers come first.
    offers: VecDeque<Offer>,
    threads: BTreeSet<usize>,
    at_work: usize,
    sleeping_helpers: usize,
    sleeping_launchers: usize,
}

impl State {
    const EMPTY: Self = Self {
        offers: VecDeque::new(),
        threads: BTreeSet::new(),
        at_work: 0,
        sleeping_helpers: 0,
        sleeping_launchers: 0,
    };
}

struct Offer {
    job: Arc<Job>,
    seats: usize,
    is_promised: bool,
}

struct Job {
    /// Valid while the job is on offer or has helpers.
    work: Work<'static>,
    /// Changes only under the lock.
    helpers: AtomicUsize,
}

type Locked = MutexGuard<'static, State>;

impl Crew {
    fn get() -> &'static Self {
        static CREW: Crew = Crew {
            state: Mutex::new(State::EMPTY),
            offer_count: AtomicUsize::new(0),
            offered: Condvar::new(),
            finished: Condvar::new(),
        };
        static ACROSS_FORK: LazyHolder = LazyHolder::new(|| {
            let mut state = CREW.state.lock();
            Box::new(move |side| {
                if side == Side::Child {
                    *state = State::EMPTY;
                    CREW.publish(&state);
                }
            })
        });
        ACROSS_FORK.add();
        &CREW
    }

    fn publish(&self, state: &State) {
        self.offer_count.store(state.offers.len(), Ordering::Relaxed);
    }

    fn share(&'static self, mut state: Locked, seats: usize, is_promised: bool, work: Work<'_>) {
        /// Also on a panic, since helpers borrow from the frames above.
        struct Posted(&'static Crew, Arc<Job>);
        impl Drop for Posted {
            fn drop(&mut self) {
                self.0.withdraw(&self.1);
            }
        }

        // SAFETY: `Posted` keeps this call from returning while another thread can reach the work.
        let work = unsafe { std::mem::transmute::<Work<'_>, Work<'static>>(work) };
        let posted = Posted(self, Arc::new(Job { work, helpers: 0.into() }));
        let place = if is_promised { 0 } else { state.offers.len() };
        state.offers.insert(place, Offer { job: posted.1.clone(), seats, is_promised });
        self.publish(&state);
        let sleeping = state.sleeping_helpers;
        drop(state);
        match sleeping {
            0 => {}
            _ if sleeping <= seats => self.offered.notify_all(),
            _ => (0..seats).for_each(|_| self.offered.notify_one()),
        }
        work(0);
    }

    fn withdraw(&self, job: &Arc<Job>) {
        let mut state = self.state.lock();
        state.offers.retain(|offer| !Arc::ptr_eq(&offer.job, job));
        self.publish(&state);
        drop(state);
        let is_done = || job.helpers.load(Ordering::Acquire) == 0;
        linger(is_done);
        if !is_done() {
            let mut state = self.state.lock();
            state.sleeping_launchers += 1;
            unpoisoned(self.finished.wait_while(state, |_| !is_done())).sleeping_launchers -= 1;
        }
    }

    fn spawn(&'static self, state: &mut State) -> io::Result<()> {
        let number = (1..).find(|number| !state.threads.contains(number)).expect("the set is finite");
        // Kernels run on fibers, not on this stack.
        thread::spawn(c"offload-crew", thread::PLAIN_STACK, move || self.serve(number))?;
        state.threads.insert(number);
        Ok(())
    }

    fn serve(&'static self, number: usize) {
        thread::use_first_processors();
        loop {
            // Launches often come in series, and then nobody has to be woken for the next.
            linger(|| self.offer_count.load(Ordering::Relaxed) > 0);
            let mut state = self.state.lock();
            if state.offers.is_empty() {
                state.sleeping_helpers += 1;
                let (woken, wait) = unpoisoned(self.offered.wait_timeout(state, IDLE_LIFETIME));
                state = woken;
                state.sleeping_helpers -= 1;
                if wait.timed_out() && state.offers.is_empty() {
                    state.threads.remove(&number);
                    return;
                }
            }
            self.help(state, number);
        }
    }

    fn help(&self, mut state: Locked, number: usize) {
        let Some(offer) = state.offers.front_mut() else { return };
        let job = offer.job.clone();
        offer.seats -= 1;
        state.offers.pop_front_if(|offer| offer.seats == 0);
        self.publish(&state);
        job.helpers.fetch_add(1, Ordering::Relaxed);
        state.at_work += 1;
        drop(state);

        (job.work)(number);

        let mut state = self.state.lock();
        state.at_work -= 1;
        if job.helpers.fetch_sub(1, Ordering::Release) == 1 && state.sleeping_launchers > 0 {
            self.finished.notify_all();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    /// With more helpers than a test's machine may have processors.
    #[test]
    fn promised_helpers_come_while_other_launches_hold_theirs() {
        let launch = |helpers| {
            for _ in 0..50 {
                let all = Barrier::new(helpers + 1);
                all_at_once(helpers, &|_| _ = all.wait()).unwrap();
                let calls = AtomicUsize::new(0);
                with_help(helpers, &|_| _ = calls.fetch_add(1, Ordering::Relaxed));
                assert!((1..=helpers + 1).contains(&calls.into_inner()));
            }
        };
        std::thread::scope(|scope| [1, 3, 8, 16].map(|helpers| drop(scope.spawn(move || launch(helpers)))));
    }
}
