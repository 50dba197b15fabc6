//! Worksharing loops. flang passes the body as a function of the iteration's number, counted from 0.
//!
//! Each team and thread gets one contiguous block. flang 22 passes no schedule: every chunk size is 0. The last
//! parameter promises that no thread has more than one iteration, which a loop need not know.

use core::ops::Range;

use super::host::{self, Opaque, Source, count};
use super::share::share;
use super::team::Team;
use crate::Function;

#[inline]
fn of_team(iterations: Range<u64>) -> Range<u64> {
    let (number, teams) = Team::current().map_or((0, 1), |team| (team.number, team.count));
    share(iterations, number, teams)
}

#[inline]
fn of_thread(iterations: Range<u64>) -> Range<u64> {
    share(iterations, count(|it| it.thread_num), count(|it| it.num_threads))
}

/// A negative count is a loop that does not run.
#[inline]
fn all(trips: impl TryInto<u64>) -> Range<u64> {
    0..trips.try_into().unwrap_or(0)
}

macro_rules! loops {
    ($($index:ty: $for:ident, $distribute:ident, $distribute_for:ident;)*) => {
        pub const FUNCTIONS: &[Function] = by_name![$($for, $distribute, $distribute_for),*];

        $(
            /// # Safety
            /// `body` takes `shared` and any index below `trips`. Every thread of the innermost region calls this.
            #[unsafe(no_mangle)]
            unsafe extern "C" fn $for(
                source: Source,
                body: unsafe extern "C" fn($index, Opaque),
                shared: Opaque,
                trips: $index,
                _threads: $index,
                _chunk: $index,
                _once: u8,
            ) {
                // SAFETY: the arguments are flang's; every thread of a region meets its loops.
                unsafe {
                    of_thread(all(trips)).for_each(|index| body(index as $index, shared));
                    // flang leaves out the barrier that ends the construct, and does not say if it had `nowait`.
                    host::get().wait_for_all(source);
                }
            }

            /// # Safety
            /// `body` takes `shared` and any index below `trips`.
            #[unsafe(no_mangle)]
            unsafe extern "C" fn $distribute(
                _: Source,
                body: unsafe extern "C" fn($index, Opaque),
                shared: Opaque,
                trips: $index,
                _chunk: $index,
                _once: u8,
            ) {
                // SAFETY: the arguments are flang's.
                of_team(all(trips)).for_each(|index| unsafe { body(index as $index, shared) });
            }

            /// # Safety
            /// `body` takes `shared` and any index below `trips`.
            #[unsafe(no_mangle)]
            unsafe extern "C" fn $distribute_for(
                _: Source,
                body: unsafe extern "C" fn($index, Opaque),
                shared: Opaque,
                trips: $index,
                _threads: $index,
                _team_chunk: $index,
                _thread_chunk: $index,
                _once: u8,
            ) {
                // SAFETY: the arguments are flang's.
                of_thread(of_team(all(trips))).for_each(|index| unsafe { body(index as $index, shared) });
            }
        )*
    };
}

loops! {
    i32: __kmpc_for_static_loop_4, __kmpc_distribute_static_loop_4, __kmpc_distribute_for_static_loop_4;
    u32: __kmpc_for_static_loop_4u, __kmpc_distribute_static_loop_4u, __kmpc_distribute_for_static_loop_4u;
    i64: __kmpc_for_static_loop_8, __kmpc_distribute_static_loop_8, __kmpc_distribute_for_static_loop_8;
    u64: __kmpc_for_static_loop_8u, __kmpc_distribute_static_loop_8u, __kmpc_distribute_for_static_loop_8u;
}
