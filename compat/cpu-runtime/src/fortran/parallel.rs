//! A parallel region inside a kernel.

use super::host::{self, Opaque, Outlined, Source, ThreadId, ask, count};
use super::team::Team;
use crate::Function;

pub const FUNCTIONS: &[Function] = by_name![__kmpc_parallel_60];

/// flang gives libomp the `proc_bind` clause itself, and gathers all shared variables in one argument.
///
/// # Safety
/// `arguments` has `argument_count` elements, and many threads may call `body` with them at once.
#[unsafe(no_mangle)]
unsafe extern "C" fn __kmpc_parallel_60(
    source: Source,
    _: ThreadId,
    if_clause: i32,
    num_threads: i32,
    _proc_bind: i32,
    body: Outlined,
    _wrapper: Opaque,
    arguments: *const Opaque,
    argument_count: usize,
    _strict: i32,
) {
    let shared = match argument_count {
        0 => core::ptr::null_mut(),
        // SAFETY: the arguments are flang's.
        1 => unsafe { *arguments },
        _ => crate::fatal(format_args!("a parallel region has {argument_count} arguments, but may have one")),
    };
    let wanted = match (if_clause, num_threads) {
        (0, _) => 1,
        (_, 1..) => num_threads.cast_unsigned(),
        _ => count(|it| it.max_threads),
    };
    let (host, team) = (host::get(), Team::current());
    let run = |id| {
        let threads = count(|it| it.num_threads);
        let team = team.map(|team| Team { allowance: team.allowance / threads, ..team });
        // SAFETY: the arguments are flang's; every thread of the region comes here.
        Team::within(team, || unsafe {
            body(&id, &ask(|it| it.thread_num), shared);
            // Tasks that are still pending have to run while the threads know their team.
            (host.barrier)(source, id);
        });
    };
    // SAFETY: the body is written for many threads.
    unsafe { host.parallel(source, team.map_or(wanted, |team| wanted.min(team.allowance)), run) };
}
