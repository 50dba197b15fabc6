//! Gives each team of a kernel's league one thread.
//!
//! libomp sizes those teams by their thread limit alone, and starts their threads whether or not they are used. OpenMP
//! leaves that limit to the runtime, up to what a clause says.

use std::cell::Cell;
use std::ffi::CStr;

use super::get;
use crate::abi::Source;

thread_local! {
    static IS_NARROW: Cell<bool> = const { Cell::new(false) };
}

/// A kernel calls this if its `teams` construct has clauses, and is given [`request_teams`] for it.
pub const REQUEST_TEAMS: &CStr = c"__kmpc_push_num_teams";

/// # Safety
/// `thread` is this thread's number, and it is about to start a league.
pub unsafe extern "C" fn request_teams(source: Source, thread: i32, teams: i32, thread_limit: i32) {
    if let Some(libomp) = get() {
        // SAFETY: as promised.
        unsafe {
            (libomp.request_teams)(source, thread, teams, if IS_NARROW.get() { 1 } else { thread_limit })
        }
    }
}

/// Makes the request that a kernel whose `teams` construct has no clauses leaves out.
pub fn request_open_teams() {
    if let Some(libomp) = get() {
        // SAFETY: it is this thread's own number.
        unsafe { request_teams(Source::RUNTIME, (libomp.thread)(Source::RUNTIME), 0, 0) }
    }
}

pub fn narrow_if<T>(is_narrow: bool, run: impl FnOnce() -> T) -> T {
    let before = IS_NARROW.replace(is_narrow);
    let outcome = run();
    IS_NARROW.set(before);
    outcome
}
