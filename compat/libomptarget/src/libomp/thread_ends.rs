//! Keeps libomp's helper threads alive when one of the program's threads ends, and through a hard pause.
//!
//! libomp learns of a thread's end from the destructor of its one thread-specific key. That stops the helpers for good,
//! though libomp goes on giving them tasks. So the key's values are kept here instead, and once the helpers have started
//! libomp is not told: the thread's small record stays.

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::{Duration, Instant};

use libc::pthread_key_t as Key;

use super::{get, helpers_are_lost, is_exiting, set_default_team_size};
use crate::abi::Source;
use crate::loader;
use crate::settings::SETTINGS;

/// libomp starts the helpers' leader as number 1, and waits for this one before it counts them as started.
const FIRST_HELPER: isize = 2;
/// An ending thread takes microseconds, unless the program's own destructors hold it up.
const PATIENCE: Duration = Duration::from_secs(2);

/// Its destructor is [`thread_ends`].
static ALARM: OnceLock<Key> = OnceLock::new();
static HELPERS_STARTED: AtomicBool = AtomicBool::new(false);
/// The threads of whose end libomp is being told. The helpers must not start meanwhile.
static LEAVING: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    /// libomp's key and its value: one more than the thread's number.
    static KEPT: Cell<Option<(Key, *mut c_void)>> = const { Cell::new(None) };
    static IS_LEAVING: Cell<bool> = const { Cell::new(false) };
}

/// Holds for the threads that libomp meets from now on. `libomp` is an address in that library.
pub fn watch_thread_ends(libomp: usize) {
    let mut alarm = 0;
    // SAFETY: this library is never unloaded, and the replacements have the signatures of the originals.
    unsafe {
        if libc::pthread_key_create(&mut alarm, Some(thread_ends)) == 0 && ALARM.set(alarm).is_ok() {
            loader::rebind(libomp, c"__kmpc_pause_resource", pause as *const ());
            // Values can be kept here only if libomp looks for them here.
            let _ = loader::rebind(libomp, c"pthread_getspecific", get_value as *const ())
                && loader::rebind(libomp, c"pthread_key_delete", delete_key as *const ())
                && loader::rebind(libomp, c"pthread_setspecific", set_value as *const ());
        }
    }
}

fn number_in(value: *mut c_void) -> isize {
    (value.addr() as isize).wrapping_sub(1)
}

fn set_alarm() -> c_int {
    // SAFETY: the key is never deleted, and its value is never followed.
    ALARM.get().map_or(0, |&alarm| unsafe { libc::pthread_setspecific(alarm, std::ptr::dangling()) })
}

extern "C" fn get_value(key: Key) -> *mut c_void {
    match KEPT.get() {
        Some((kept, value)) if kept == key => value,
        // SAFETY: libomp's own call.
        _ => unsafe { libc::pthread_getspecific(key) },
    }
}

extern "C" fn set_value(key: Key, value: *mut c_void) -> c_int {
    KEPT.set(Some((key, value)));
    if number_in(value) == FIRST_HELPER && SETTINGS.helper_threads > 0 && !helpers_are_lost() {
        HELPERS_STARTED.store(true, SeqCst);
        let start = Instant::now();
        while LEAVING.load(SeqCst) > 0 && start.elapsed() < PATIENCE {
            std::thread::sleep(Duration::from_micros(50));
        }
    }
    set_alarm()
}

extern "C" fn delete_key(key: Key) -> c_int {
    // libomp does this only when no other thread is left to it.
    KEPT.set(None);
    // SAFETY: libomp's own call.
    unsafe { libc::pthread_key_delete(key) }
}

/// A hard pause would stop the helpers too. And with runners or ended threads on its books, libomp would not start afresh,
/// but crash at this thread's next call. So it gets a soft one.
extern "C" fn pause(kind: c_int) -> c_int {
    const RESUME: c_int = 0;
    const SOFT: c_int = 1;
    const HARD: c_int = 2;
    let libomp = get().expect("libomp is the caller");
    // SAFETY: it takes any number.
    unsafe {
        if kind != HARD || !HELPERS_STARTED.load(SeqCst) {
            return (libomp.pause)(kind);
        }
        // It refuses to pause twice.
        (libomp.pause)(RESUME);
        (libomp.pause)(SOFT)
    }
}

fn has_helpers() -> bool {
    HELPERS_STARTED.load(SeqCst) && !helpers_are_lost()
}

extern "C" fn thread_ends(_: *mut c_void) {
    if IS_LEAVING.replace(false) {
        LEAVING.fetch_sub(1, SeqCst);
        return;
    }
    let Some((key, value)) = KEPT.get().filter(|&(_, value)| number_in(value) >= 0) else { return };
    LEAVING.fetch_add(1, SeqCst);
    if has_helpers() && !(1..FIRST_HELPER + SETTINGS.helper_threads as isize).contains(&number_in(value)) {
        LEAVING.fetch_sub(1, SeqCst);
        return retire(number_in(value) as i32);
    }
    // Destructors run in rounds while any key has a value, so libomp's comes before the next call of this one.
    IS_LEAVING.set(true);
    // SAFETY: the call that libomp made.
    unsafe { libc::pthread_setspecific(key, value) };
    set_alarm();
}

/// What libomp would have done, but for freeing the record.
fn retire(thread: i32) {
    let Some(libomp) = get().filter(|_| !is_exiting()) else { return };
    // SAFETY: it takes only this thread's own number.
    unsafe { (libomp.wait_for_children)(Source::RUNTIME, thread) };
    // The threads of its last team go back to libomp's pool when the size changes to a smaller one.
    set_default_team_size(2);
    set_default_team_size(1);
}
