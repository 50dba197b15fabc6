//! Gets the child of a `fork` past the loss of libomp's helper threads.
//!
//! libomp starts afresh in the child, except that it believes its helpers to be there still. It would crash giving them a
//! task. And once, when the first of the program's threads ends or else at exit, it would wait for ever for them to end.

use std::ffi::CString;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering};
use std::time::{Duration, Instant};

use offload_process::fork::{Release, Side};
use offload_process::thread;

use super::{default_team_size, get, may_have_helpers};
use crate::settings::{SETTINGS, USE_HELPERS};

/// The decoy takes well under a millisecond on an idle machine.
const PATIENCE: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_micros(100);

static ARE_LOST: AtomicBool = AtomicBool::new(false);
static NEEDS_DECOY: AtomicBool = AtomicBool::new(false);

#[inline]
pub fn helpers_are_lost() -> bool {
    ARE_LOST.load(Ordering::Relaxed)
}

/// In the child, `nowait` constructs become ordinary tasks. This cannot be put off, as libomp sees them before we do.
pub fn watch_fork() -> Release {
    let had_helpers = may_have_helpers() && SETTINGS.helper_threads > 0;
    Box::new(move |side| {
        let Some(libomp) = get().filter(|_| side == Side::Child && had_helpers) else { return };
        NEEDS_DECOY.fetch_or(!ARE_LOST.swap(true, Ordering::Relaxed), Ordering::Relaxed);
        let setting = CString::new(format!("{USE_HELPERS}=0")).expect("the name has no NUL");
        // SAFETY: the child has one thread, and the setting is a C string.
        unsafe {
            // libomp's own handler may come after this one, and reads the environment again.
            if std::env::var_os(USE_HELPERS).is_some() {
                std::env::set_var(USE_HELPERS, "0");
            }
            (libomp.set_defaults)(setting.as_ptr());
        }
    })
}

/// Spends libomp's one wait for the lost helpers on a thread that nobody needs.
///
/// Most children only call `exec`, and some must stay single-threaded, so this waits for the first construct or for `exit`.
pub fn write_off_lost_helpers() {
    if !NEEDS_DECOY.swap(false, Ordering::Relaxed) {
        return;
    }
    let ending = Arc::new(AtomicI32::new(0));
    let announce = ending.clone();
    let decoy = thread::spawn(c"offload-decoy", thread::PLAIN_STACK, move || {
        // A thread's first call is its admission.
        default_team_size();
        announce.store(rustix::thread::gettid().as_raw_pid(), Ordering::Release);
    });
    let (start, mut times_still) = (Instant::now(), 0);
    // Once is not enough, since it may only have been waiting for a lock.
    while decoy.is_ok() && times_still < 3 && start.elapsed() < PATIENCE {
        std::thread::sleep(POLL);
        let id = ending.load(Ordering::Acquire);
        times_still = if id != 0 && is_asleep_or_gone(id) { times_still + 1 } else { 0 };
    }
}

fn is_asleep_or_gone(thread: i32) -> bool {
    let status = std::fs::read_to_string(format!("/proc/self/task/{thread}/status"));
    status.map_or(true, |status| status.contains("State:\tS"))
}
