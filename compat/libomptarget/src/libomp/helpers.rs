//! How many helper threads libomp starts for `nowait` tasks.

use crate::settings::{HELPER_THREADS, USUAL_HELPER_THREADS};

/// Asks libomp for one working helper per processor, if that is fewer than usual and the user has not chosen.
///
/// Helpers spin while any task is outstanding, so surplus ones only take turns from those with work; and since some
/// always stay free, few are enough. libomp takes the number only from the environment, when it starts.
pub fn fit_helpers_to_processors() {
    unsafe extern "C" {
        static __libc_single_threaded: u8;
    }
    let helpers =
        rustix::thread::sched_getaffinity(None).map_or(usize::MAX, |set| set.count().max(2) as usize);
    // SAFETY: with one thread, nothing else reads the environment or writes the flag.
    unsafe {
        if helpers < USUAL_HELPER_THREADS
            && __libc_single_threaded != 0
            && std::env::var_os(HELPER_THREADS).is_none()
        {
            std::env::set_var(HELPER_THREADS, helpers.to_string());
        }
    }
}
