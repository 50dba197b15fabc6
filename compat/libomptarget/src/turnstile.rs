//! Lets one thread at a time do work that calls the dynamic loader or the user's code.
//!
//! It cannot be a lock. The thread whose turn it is may need the loader's lock, which another thread holds if it is
//! offloading from a constructor. That one goes ahead without waiting, so the work must bear being done twice.

use std::time::Duration;

use offload_process::fork::{Release, Side};
use offload_process::sync::{Condvar, Mutex, unpoisoned};

use crate::stack;

/// For a wait that the stack cannot explain, such as on a thread that a `fork` left behind.
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Turnstile {
    inside: Mutex<Vec<libc::pthread_t>>,
    emptied: Condvar,
}

pub struct Turn<'a>(&'a Turnstile, libc::pthread_t);

impl Turnstile {
    pub const fn new() -> Self {
        Self { inside: Mutex::new(Vec::new()), emptied: Condvar::new() }
    }

    /// `None` if this thread is inside already.
    pub fn enter(&self) -> Option<Turn<'_>> {
        self.enter_within(PATIENCE)
    }

    pub fn enter_within(&self, patience: Duration) -> Option<Turn<'_>> {
        let (me, inside) = (this_thread(), self.inside.lock());
        if inside.contains(&me) {
            return None;
        }
        let patience = if inside.is_empty() || stack::is_inside_loader() { Duration::ZERO } else { patience };
        unpoisoned(self.emptied.wait_timeout_while(inside, patience, |inside| !inside.is_empty())).0.push(me);
        Some(Turn(self, me))
    }

    /// Waits as [`enter`](Self::enter) does, but stays outside. True if it ran out of patience.
    pub fn stays_busy(&self) -> bool {
        let inside = self.inside.lock();
        let must_wait = !inside.is_empty() && !inside.contains(&this_thread()) && !stack::is_inside_loader();
        must_wait
            && unpoisoned(self.emptied.wait_timeout_while(inside, PATIENCE, |it| !it.is_empty()))
                .1
                .timed_out()
    }

    /// A child does not wait for the threads that it lacks.
    pub fn hold_across_fork(&'static self) -> Release {
        let mut inside = self.inside.lock();
        Box::new(move |side| inside.retain(|&thread| side != Side::Child || thread == this_thread()))
    }
}

fn this_thread() -> libc::pthread_t {
    // SAFETY: it takes no arguments.
    unsafe { libc::pthread_self() }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.0.inside.lock().retain(|&thread| thread != self.1);
        self.0.emptied.notify_all();
    }
}
