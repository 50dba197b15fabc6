//! Where the calling thread stands with libomp: its team, its settings, and the end of the process.

use std::cell::Cell;
use std::ffi::c_int;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::LocalKey;

use offload_process::arch::thread_pointer;

use super::{Libomp, get, may_have_helpers, write_off_lost_helpers};
use crate::abi::Source;

/// The thread that called `exit`, or 0.
static EXITING: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static DEFAULT_DEVICE: Cell<Option<c_int>> = const { Cell::new(None) };
    static IS_ALONE: Cell<Option<bool>> = const { Cell::new(None) };
}

/// Sees this thread's `nowait` constructs out first. libomp's destructor may hang if it finds some unfinished.
pub fn prepare_for_exit() {
    write_off_lost_helpers();
    // SAFETY: the calls take only this thread's own number.
    unsafe {
        if let Some(libomp) = get()
            && may_have_helpers()
            && is_alone()
        {
            (libomp.wait_for_children)(Source::RUNTIME, (libomp.thread)(Source::RUNTIME));
        }
    }
    note_exit();
}

/// All that `exit` needs if no library is left to unregister.
pub extern "C" fn note_exit() {
    write_off_lost_helpers();
    EXITING.store(thread_pointer(), Ordering::Relaxed);
}

pub fn is_exiting() -> bool {
    EXITING.load(Ordering::Relaxed) != 0
}

#[inline]
pub fn is_another_thread_exiting() -> bool {
    let exiting = EXITING.load(Ordering::Relaxed);
    exiting != 0 && exiting != thread_pointer()
}

/// The device of a construct that names none.
#[inline(always)]
pub fn default_device() -> i64 {
    let ask = |libomp: &Libomp| {
        // `recall_or_ask` needs to know.
        if IS_ALONE.get() != Some(true) {
            is_alone();
        }
        // SAFETY: it takes no arguments.
        unsafe { (libomp.default_device)() }
    };
    recall_or_ask(&DEFAULT_DEVICE, ask).unwrap_or(0).into()
}

/// Whether this thread is outside any team of several.
#[inline(always)]
pub fn is_alone() -> bool {
    // SAFETY: it takes no arguments.
    recall_or_ask(&IS_ALONE, |libomp| unsafe { (libomp.team_size)() } == 1).unwrap_or(true)
}

/// For a helper that has left a [seat](super::Seat), and must not remember the answer that it got there.
pub(super) fn note_return_to_team() {
    IS_ALONE.set(Some(false));
}

/// libomp aborts if it is called after its destructor. So while one thread exits, the program's other threads make
/// do with what they last heard. A thread in a team is libomp's, and works only while that does.
#[inline(always)]
fn recall_or_ask<T: Copy>(
    last: &'static LocalKey<Cell<Option<T>>>,
    ask: impl FnOnce(&Libomp) -> T,
) -> Option<T> {
    if is_another_thread_exiting() && last.get().is_some() && IS_ALONE.get() == Some(true) {
        return last.get();
    }
    Some(ask(get()?)).inspect(|&answer| last.set(Some(answer)))
}

/// While this lives, the thread is a team of one.
pub struct Alone(&'static Libomp, i32);

/// A region starts a team of its own: its worksharing and barriers must not involve the host's threads. Those keep
/// the processors busy, so the region forks only where it asks for a number of threads.
///
/// `open_teams` says that the region is a `teams` construct with no `num_teams`.
pub fn leave_team(open_teams: bool) -> Option<Alone> {
    let libomp = get()?;
    // SAFETY: the calls take only this thread's own number, and `Alone` makes the matching one, which restores
    // the settings.
    unsafe {
        let thread = (libomp.thread)(Source::RUNTIME);
        (libomp.begin_serial)(Source::RUNTIME, thread);
        (libomp.set_max_active_levels)((libomp.active_level)() + 1);
        (libomp.set_team_size)(1);
        if open_teams {
            // A thread that once served in a league remembers its size, and libomp takes that for a request.
            super::request_open_teams();
        }
        Some(Alone(libomp, thread))
    }
}

impl Drop for Alone {
    fn drop(&mut self) {
        // SAFETY: it matches the call in `leave_team`.
        unsafe { (self.0.end_serial)(Source::RUNTIME, self.1) }
    }
}

pub fn default_team_size() -> usize {
    // SAFETY: it takes no arguments.
    get().map_or(1, |libomp| unsafe { (libomp.default_team_size)() } as usize)
}

pub fn set_default_team_size(threads: usize) {
    if let Some(libomp) = get() {
        // SAFETY: it takes any number.
        unsafe { (libomp.set_team_size)(threads as c_int) }
    }
}

/// The teams, and the most threads in each, of a `teams` construct with no clauses. 0 leaves one open.
pub fn default_league() -> (u32, u32) {
    // SAFETY: they take no arguments.
    get().map_or((0, 0), |libomp| unsafe {
        ((libomp.default_teams)() as u32, (libomp.teams_thread_limit)() as u32)
    })
}

/// 0 leaves one as it is.
pub fn set_default_league(teams: u32, thread_limit: u32) {
    if let Some(libomp) = get() {
        // SAFETY: they take any number.
        unsafe {
            (libomp.set_default_teams)(teams as c_int);
            (libomp.set_teams_thread_limit)(thread_limit as c_int);
        }
    }
}

/// That of libomp's own threads, which `OMP_STACKSIZE` sets.
pub fn stack_size() -> usize {
    // SAFETY: it takes no arguments.
    get().map_or(0, |libomp| unsafe { (libomp.stack_size)() })
}
