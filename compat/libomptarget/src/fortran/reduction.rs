//! Reductions across teams.
//!
//! flang reduces over teams with the calls that reduce over threads. libomp then keeps the threads of one team from
//! updating the result at once, and the league's lock does the same for the teams.

use std::cell::Cell;
use std::mem::ManuallyDrop;

use offload::Import;
use offload_process::sync::MutexGuard;

use super::host::{self, Opaque, ThreadId};
use super::team::Team;
use crate::abi::Source;

/// libomp's answer to a thread that is to update the result with plain loads and stores, then end the reduction.
const COMBINE: i32 = 1;

thread_local! {
    /// Has no destructor, so that it still works in exit handlers.
    static TURN: Cell<Option<ManuallyDrop<MutexGuard<'static, ()>>>> = const { Cell::new(None) };
}

fn take_turn(verdict: i32) -> i32 {
    if verdict == COMBINE
        && let Some(lock) = Team::current().and_then(|team| team.reduction_lock)
    {
        TURN.set(Some(ManuallyDrop::new(lock.lock())));
    }
    verdict
}

fn end_turn() {
    drop(TURN.take().map(ManuallyDrop::into_inner));
}

macro_rules! reductions {
    ($($begin:ident = $libomp_begin:ident, $end:ident = $libomp_end:ident;)*) => {
        pub fn imports() -> Vec<Import<'static>> {
            by_name![$($begin, $end),*]
        }

        $(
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
