//! Ways to test concurrency whose verdict does not depend on timing.

use std::sync::{Arc, Barrier, OnceLock};
use std::thread;
use std::time::Duration;

use crate::{Outcome, Queue, Result};

/// A host function that holds back the rest of its queue until the gate is opened or dropped.
#[must_use = "dropping a gate opens it"]
pub struct Gate(Arc<Latches>);

#[derive(Default)]
struct Latches {
    reached: OnceLock<()>,
    open: OnceLock<()>,
}

impl Queue {
    pub fn gate(self) -> Result<Gate> {
        let gate = Gate(Arc::default());
        let latches = Arc::clone(&gate.0);
        self.call(move || {
            latches.reached.get_or_init(|| ());
            latches.open.wait();
        })?;
        Ok(gate)
    }
}

impl Gate {
    pub fn wait_until_reached(&self) {
        self.0.reached.wait();
    }

    pub fn open(self) {}

    /// Opens the gate from another thread, after a [`pause`].
    pub fn open_soon(self) {
        thread::spawn(move || {
            pause();
            self.open();
        });
    }

    /// Opens the gate soon, and asserts that `call` does not return before then.
    #[track_caller]
    pub fn blocks<T>(self, call: impl FnOnce() -> T) -> T {
        let latches = Arc::clone(&self.0);
        self.open_soon();
        let result = call();
        assert!(latches.open.get().is_some(), "the call returned while the gate was shut");
        result
    }
}

impl Drop for Gate {
    fn drop(&mut self) {
        self.0.open.get_or_init(|| ());
    }
}

/// Gives something that must not happen the chance to. A correct library passes however long this takes.
pub fn pause() {
    thread::sleep(Duration::from_millis(20));
}

/// Polls until `condition` holds. If it never does, the case's time limit makes that a failure.
pub fn eventually(mut condition: impl FnMut() -> Result<bool>) -> Result {
    while !condition()? {
        thread::sleep(Duration::from_millis(1));
    }
    Ok(())
}

/// Runs `work` on `count` threads that start together, and returns their results in order.
pub fn on_threads<T: Send>(count: usize, work: impl Fn(usize) -> Outcome<T> + Sync) -> Outcome<Vec<T>> {
    let start = Barrier::new(count);
    let run = |index| {
        start.wait();
        work(index)
    };
    thread::scope(|scope| {
        let threads: Vec<_> = (0..count).map(|index| scope.spawn(move || run(index))).collect();
        threads.into_iter().map(|thread| thread.join().expect("a panic ends the process")).collect()
    })
}
