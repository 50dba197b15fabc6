//! Puts shuttle in charge of the libraries' locks, atomics, thread-locals and threads.
//!
//! It explores interleavings, and finds deadlocks. Every atomic operation is sequentially consistent here, so it does
//! not find an ordering that is too weak.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::{panic, process};

use offload_process::model::{CHECKER, Checker};
use shuttle::rand::RngCore;
use shuttle::scheduler::RandomScheduler;
use shuttle::sync::mpsc::{Sender, channel};
use shuttle::thread::{self, ThreadId};
use shuttle::{Config, FailurePersistence, Runner};

/// The state of one schedule.
#[derive(Default)]
struct Shuttle {
    /// The schedule's number. Nobody is interrupted in the first, so that it sets the libraries' statics up.
    schedule: Cell<usize>,
    /// A thread is interrupted once in about this many steps. Some faults need short turns, and others long ones.
    turn: Cell<u32>,
    random: RefCell<fastrand::Rng>,
    waiters: RefCell<Vec<Waiter>>,
    locals: RefCell<Vec<Local>>,
    library_threads: Cell<usize>,
}

struct Waiter {
    key: usize,
    thread: ThreadId,
    has_timeout: bool,
    /// Takes whether it was woken in time.
    alarm: Sender<bool>,
}

struct Local {
    key: usize,
    thread: ThreadId,
    value: Rc<dyn Any>,
}

thread_local!(static SHUTTLE: &'static Shuttle = Box::leak(Box::default()));

fn shuttle() -> &'static Shuttle {
    SHUTTLE.with(|shuttle| *shuttle)
}

/// Ends the process at the first failure.
pub fn check(model: fn(), seed: u64, schedules: usize) {
    // The C API would catch a panic, and nothing can be trusted after one.
    panic::set_hook(Box::new(|panic| {
        eprintln!("in schedule {}: {panic}", shuttle().schedule.get());
        process::abort();
    }));
    let mut config = Config::new();
    (config.stack_size, config.failure_persistence) = (1 << 20, FailurePersistence::None);
    Runner::new(RandomScheduler::new_from_seed(seed, schedules), config).run(move || shuttle().run(model));
}

/// Runs each of `bodies` on a thread of its own, and waits for them.
pub fn together(bodies: &[&(dyn Fn() + Sync)]) {
    thread::scope(|scope| bodies.iter().for_each(|body| drop(scope.spawn(move || shuttle().live(body)))));
}

/// A point in a model's own code at which another thread may run.
pub fn step() {
    shuttle().step();
}

impl Shuttle {
    fn run(&'static self, model: fn()) {
        let mut random = fastrand::Rng::with_seed(shuttle::rand::thread_rng().next_u64());
        self.schedule.update(|number| number + 1);
        self.turn.set(1 << random.u32(2..8));
        self.random.replace(random);
        CHECKER.set(Some(self));
        self.live(model);
        // Time passes, until the library's idle threads have left. If one never does, shuttle runs out of steps.
        while self.library_threads.get() > 0 {
            self.ring(usize::MAX, false, |waiter| waiter.has_timeout);
            thread::yield_now();
        }
        CHECKER.set(None);
    }

    /// A thread's life, which ends with the destructors of its thread-locals. The last one used goes first.
    fn live(&self, body: impl FnOnce()) {
        body();
        let me = thread::current().id();
        let last = || {
            let mut locals = self.locals.borrow_mut();
            locals.iter().rposition(|local| local.thread == me).map(|index| locals.remove(index))
        };
        std::iter::from_fn(last).for_each(drop);
    }

    fn ring(&self, count: usize, was_woken: bool, is_due: impl Fn(&Waiter) -> bool) {
        let due: Vec<_> = self.waiters.borrow_mut().extract_if(.., |it| is_due(it)).take(count).collect();
        due.into_iter().for_each(|waiter| waiter.alarm.send(was_woken).unwrap());
    }

    fn once_in(&self, times: u32) -> bool {
        self.schedule.get() > 1 && self.random.borrow_mut().u32(..times) == 0
    }
}

impl Checker for Shuttle {
    fn step(&self) {
        let turn = self.turn.get();
        if self.once_in(turn) {
            // Now and then a thread stalls, for long enough that others get through whole calls.
            let turns_missed = if self.once_in(3) { turn / 4 } else { 1 };
            (0..turns_missed).for_each(|_| thread::yield_now());
        }
    }

    fn give_way(&self) {
        thread::yield_now();
    }

    fn wait(&self, key: usize, has_timeout: bool, release: &mut dyn FnMut()) -> bool {
        let ((alarm, sleep), thread) = (channel(), thread::current().id());
        self.waiters.borrow_mut().push(Waiter { key, thread, has_timeout, alarm });
        release();
        // If every timeout came, a lost wake-up would only be a delay.
        if has_timeout && self.once_in(3) {
            thread::spawn(move || shuttle().ring(1, false, |it| it.thread == thread && it.has_timeout));
        }
        sleep.recv().unwrap()
    }

    fn wake(&self, key: usize, count: usize) {
        self.ring(count, true, |waiter| waiter.key == key);
        // What follows an unlock may be unprotected, and need not begin with a step of its own.
        self.step();
    }

    fn spawn(&self, body: Box<dyn FnOnce() + Send>) {
        self.library_threads.update(|count| count + 1);
        thread::spawn(|| {
            shuttle().live(body);
            shuttle().library_threads.update(|count| count - 1);
        });
    }

    fn local(&self, key: usize, new: &dyn Fn() -> Rc<dyn Any>) -> Rc<dyn Any> {
        let (mut locals, thread) = (self.locals.borrow_mut(), thread::current().id());
        match locals.iter().find(|local| (local.key, local.thread) == (key, thread)) {
            Some(local) => local.value.clone(),
            None => locals.push_mut(Local { key, thread, value: new() }).value.clone(),
        }
    }
}
