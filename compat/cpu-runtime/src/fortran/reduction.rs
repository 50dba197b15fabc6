//! Reductions across teams.
//!
//! flang reduces over teams with the calls that reduce over threads. libomp then keeps the threads of one team from
//! updating the result at once, and the league's lock does the same for the teams.

use core::cell::UnsafeCell;

use super::host::{self, Opaque, Source, ThreadId};
use super::team::Team;
use crate::Function;

/// libomp's answer to a thread that is to update the result with plain loads and stores, then end the reduction.
const COMBINE: i32 = 1;

/// It checks its owner, so a thread that has not taken it may unlock it to no effect.
pub struct Lock(UnsafeCell<libc::pthread_mutex_t>);

impl Lock {
    pub fn new() -> Self {
        Self(UnsafeCell::new(libc::PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP))
    }

    fn of_league() -> Option<*mut libc::pthread_mutex_t> {
        Some(Team::current()?.reduction_lock?.0.get())
    }
}

fn take_turn(verdict: i32) -> i32 {
    if verdict == COMBINE
        && let Some(lock) = Lock::of_league()
    {
        // SAFETY: it stays in its place while the league runs.
        unsafe { libc::pthread_mutex_lock(lock) };
    }
    verdict
}

fn end_turn() {
    if let Some(lock) = Lock::of_league() {
        // SAFETY: as above.
        unsafe { libc::pthread_mutex_unlock(lock) };
    }
}

macro_rules! reductions {
    ($($begin:ident = $libomp_begin:ident, $end:ident = $libomp_end:ident;)*) => {
        pub const FUNCTIONS: &[Function] = by_name![$($begin, $end),*];

        $(
            /// # Safety
            /// The call would be valid for the libomp function that this stands in for.
            unsafe extern "C" fn $begin(
                source: Source,
                id: ThreadId,
                variables: i32,
                size: usize,
                values: Opaque,
                combiner: Opaque,
                lock: Opaque,
            ) -> i32 {
                // SAFETY: the call was meant for this function.
                take_turn(unsafe { (host::get().$libomp_begin)(source, id, variables, size, values, combiner, lock) })
            }

            /// # Safety
            /// The call would be valid for the libomp function that this stands in for.
            unsafe extern "C" fn $end(source: Source, id: ThreadId, lock: Opaque) {
                end_turn();
                // SAFETY: the call was meant for this function.
                unsafe { (host::get().$libomp_end)(source, id, lock) }
            }
        )*
    };
}

reductions! {
    __kmpc_reduce = reduce, __kmpc_end_reduce = end_reduce;
    __kmpc_reduce_nowait = reduce_nowait, __kmpc_end_reduce_nowait = end_reduce_nowait;
}
