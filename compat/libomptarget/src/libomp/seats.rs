//! Lets a helper thread run a kernel as if it were a thread that is in no team.
//!
//! A helper cannot step out of its team: libomp aborts if another thread makes a task meanwhile. But libomp knows a thread
//! only by the number in one thread-local word. So a thread is started just to be given a number, and sleeps for good while
//! the helpers borrow it.

use std::cell::OnceCell;
use std::time::Duration;

use offload_process::sync::{Condvar, Mutex, unpoisoned};
use offload_process::{loaded, thread};

use super::{default_team_size, get, note_return_to_team};
use crate::abi::Source;

/// libomp may never admit another thread, so a helper waits only this long, and only once for each seat.
const PATIENCE: Duration = Duration::from_millis(100);

struct Seats {
    /// The last one back goes out first, since its team may still be awake.
    free: Vec<i32>,
    all: usize,
    on_order: bool,
}

/// Only `nowait` work on helpers leads here, and the child of a `fork` has no helpers.
static SEATS: Mutex<Seats> = Mutex::new(Seats { free: Vec::new(), all: 0, on_order: false });
static LENT: Condvar = Condvar::new();

thread_local! {
    static NUMBER: OnceCell<Option<*mut i32>> = const { OnceCell::new() };
}

/// While this lives, libomp takes the thread for another.
pub struct Seat {
    number: *mut i32,
    own: i32,
}

impl Seat {
    /// For a helper thread. `None` if this libomp keeps its threads' numbers some other way.
    pub fn take() -> Option<Self> {
        let number = NUMBER.with(|number| *number.get_or_init(find_number))?;
        let borrowed = free_number()?;
        // SAFETY: the word is this thread's, and no other thread answers to that number meanwhile.
        Some(Self { number, own: unsafe { number.replace(borrowed) } })
    }

    pub fn taken() -> usize {
        let seats = SEATS.lock();
        seats.all - seats.free.len()
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        // SAFETY: the word is this thread's, since a pointer keeps the seat from leaving it.
        let borrowed = unsafe { self.number.replace(self.own) };
        SEATS.lock().free.push(borrowed);
        note_return_to_team();
    }
}

/// The word is the only one of libomp's thread-locals that does not start as zero, so it comes first.
fn find_number() -> Option<*mut i32> {
    /// The program's first thread, which is sure to have a record.
    const TRIAL: i32 = 0;
    let libomp = get()?;
    // SAFETY: the call only reads. The loader gave the word, and nothing but that call sees the trial.
    unsafe {
        let ask = || (libomp.thread)(Source::RUNTIME);
        let own = ask();
        let data = loaded::search(|it| {
            it.addresses().contains(&(libomp.thread as usize)).then(|| it.thread_data())
        })??;
        let number = (data.len() == size_of::<i32>()).then(|| data.cast::<i32>())?;
        if number.read() != own {
            return None;
        }
        number.write(TRIAL);
        let is_heeded = ask() == TRIAL;
        number.write(own);
        is_heeded.then_some(number)
    }
}

fn free_number() -> Option<i32> {
    let mut seats = SEATS.lock();
    if seats.free.is_empty() && !seats.on_order {
        thread::spawn(c"offload-seat", thread::PLAIN_STACK, lend).ok()?;
        seats.on_order = true;
        seats = unpoisoned(LENT.wait_timeout_while(seats, PATIENCE, |seats| seats.on_order)).0;
    }
    seats.free.pop()
}

fn lend() {
    let Some(libomp) = get() else { return };
    // libomp binds a thread to its processors here, and would otherwise bind the first borrower.
    default_team_size();
    // SAFETY: it takes only a location.
    let number = unsafe { (libomp.thread)(Source::RUNTIME) };
    let mut seats = SEATS.lock();
    seats.free.push(number);
    seats.all += 1;
    seats.on_order = false;
    drop(seats);
    LENT.notify_all();
    loop {
        // SAFETY: it takes no arguments.
        unsafe { libc::pause() };
    }
}
