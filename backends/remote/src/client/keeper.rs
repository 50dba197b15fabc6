//! Looks after every connection of the process: while nobody waits on it, across a `fork`, and at exit.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Once};
use std::time::Duration;

use offload_hal::{Error, Result};
use offload_process::fork::{Side, hold_across_fork};
use offload_process::sync::Mutex;
use offload_process::thread;

use super::wire::Wire;
use crate::protocol::{Request, SLICE};

/// For a server to run the destructors of its images.
const LONGEST_GOODBYE: Duration = Duration::from_secs(10);

struct Kept {
    wires: Vec<Arc<Wire>>,
    has_thread: bool,
}

static KEPT: Mutex<Kept> = Mutex::new(Kept { wires: Vec::new(), has_thread: false });
/// The thread that has said goodbye to everybody, or 0.
static EXITING: AtomicU64 = AtomicU64::new(0);

/// This runs after the exit handlers and destructors of all that depends on the library, which may still offload.
#[used]
#[unsafe(link_section = ".fini_array")]
static AT_EXIT: extern "C" fn() = {
    extern "C" fn at_exit() {
        farewell();
    }
    at_exit
};

pub fn watch(wire: &Arc<Wire>) -> Result<()> {
    static FORK_HANDLER: Once = Once::new();
    FORK_HANDLER.call_once(|| {
        hold_across_fork(|| {
            let mut kept = KEPT.lock();
            Box::new(move |side| {
                if side == Side::Child {
                    kept.wires.drain(..).for_each(|wire| wire.connection.disown());
                    kept.has_thread = false;
                }
            })
        });
    });

    let mut kept = KEPT.lock();
    if !kept.has_thread {
        let started = thread::spawn(c"offload-peers", thread::PLAIN_STACK, keep);
        started.map_err(|cause| Error::system("start a thread for the peers", cause))?;
        kept.has_thread = true;
    }
    kept.wires.push(wire.clone());
    Ok(())
}

/// Takes in heartbeats and output, and notices a peer's end.
fn keep() {
    loop {
        std::thread::sleep(SLICE);
        let mut kept = KEPT.lock();
        if kept.wires.is_empty() {
            kept.has_thread = false;
            return;
        }
        let wires = kept.wires.clone();
        drop(kept);
        wires.iter().for_each(|wire| drop(wire.poll()));
    }
}

/// Ends the connections, all at once.
pub fn part_from(wires: &[Arc<Wire>]) {
    let leaving = wires.iter().filter(|wire| !wire.has_ended() && wire.send(&Request::Goodbye, &[]).is_ok());
    for wire in leaving.collect::<Vec<_>>() {
        wire.await_end(LONGEST_GOODBYE, "it does not answer a goodbye");
    }
    KEPT.lock().wires.retain(|kept| !wires.iter().any(|wire| Arc::ptr_eq(wire, kept)));
}

pub fn farewell() {
    let wires = KEPT.lock().wires.clone();
    if !wires.is_empty() {
        // SAFETY: it takes no arguments.
        EXITING.store(unsafe { libc::pthread_self() }, Ordering::Relaxed);
        part_from(&wires);
    }
}

/// A thread that loses its peer because another is ending the process should not get to report that.
pub fn give_way_to_exit() {
    let exiting = EXITING.load(Ordering::Relaxed);
    // SAFETY: it takes no arguments.
    if exiting != 0 && exiting != unsafe { libc::pthread_self() } {
        std::thread::sleep(Duration::from_secs(2));
    }
}
