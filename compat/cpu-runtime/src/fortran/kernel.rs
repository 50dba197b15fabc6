//! The start and end of a kernel: one call becomes one per team.

use core::num::NonZero;

use super::host::{self, Source, ask, count};
use super::launch::Launch;
use super::league::{League, Request};
use super::reduction::Lock;
use super::share::share;
use super::team::{Levels, Team};
use crate::Function;

/// A kernel's `_kernel_environment`, as flang 22 lays it out.
#[repr(C)]
struct KernelEnvironment {
    _flags: [u8; 2],
    mode: u8,
    _bounds_and_sizes: [i32; 6],
    source: Source,
}

/// The bit of the mode that says that the teams do their work in a parallel region.
const SPMD: u8 = 0x2;

const RUN_THE_BODY: i32 = -1;
const SKIP_THE_BODY: i32 = 0;

pub const FUNCTIONS: &[Function] = by_name![__kmpc_target_init, __kmpc_target_deinit];

/// # Safety
/// A kernel calls it first, with the launch environment that it was given. If told to run its body, the kernel
/// calls `__kmpc_target_deinit` before it returns.
#[unsafe(no_mangle)]
unsafe extern "C" fn __kmpc_target_init(kernel: &KernelEnvironment, launch: Option<&Launch<'_>>) -> i32 {
    // A call from `run_teams`, which has put the thread in its team.
    let Some(launch) = launch else { return RUN_THE_BODY };
    let (teams, thread_limit) = (NonZero::new(launch.teams), NonZero::new(launch.threads));
    let (is_one_team, hidden) = (launch.teams == 1, Levels::here());
    // Under an active region of the host's, even one team needs the settings that `run_teams` gives it.
    if is_one_team && hidden.active == 0 {
        // SAFETY: the launch outlives the kernel, which leaves its team at its end.
        unsafe {
            let team = (*launch.only_team.as_ptr()).insert(Team { hidden, ..Team::alone(thread_limit) });
            Team::switch_to(team);
        }
        return RUN_THE_BODY;
    }
    let request = Request {
        teams: teams.or_else(|| NonZero::new(count(|it| it.max_teams))),
        // One team may well be a region with no `teams` construct, to which that setting does not apply.
        thread_limit: thread_limit
            .or_else(|| NonZero::new(count(|it| it.teams_thread_limit)).filter(|_| !is_one_team)),
        forks: kernel.mode & SPMD != 0,
    };
    let league = request.fit(count(|it| it.max_threads).min(count(|it| it.thread_limit)));
    let lock = Lock::new();
    // SAFETY: every thread has left its team by the time that this function returns.
    let reduction_lock = Some(unsafe { &*core::ptr::from_ref(&lock) });
    let team = Team { count: league.teams, reduction_lock, ..Team::alone(request.thread_limit) };
    launch.prepare_more_calls();
    // SAFETY: this is the kernel that `launch` started, and its teams are written to run at once.
    unsafe {
        host::get()
            .parallel(kernel.source, league.runners, |_| run_teams(launch, kernel.source, league, team))
    };
    SKIP_THE_BODY
}

#[unsafe(no_mangle)]
extern "C" fn __kmpc_target_deinit() {
    // SAFETY: null is no team.
    unsafe { Team::switch_to(core::ptr::null()) };
}

/// Runs this runner's share of the teams, which are like `team` but for their numbers.
///
/// # Safety
/// The kernel is running, and received `launch` as its launch environment.
unsafe fn run_teams(launch: &Launch<'_>, source: Source, league: League, team: Team) {
    let host = host::get();
    let numbers = share(0..league.teams.into(), count(|it| it.thread_num), count(|it| it.num_threads));
    let run = |number| {
        let hidden = Levels::here();
        // SAFETY: as promised. The settings last until the region around this closure ends.
        Team::within(Some(Team { number, hidden, ..team }), || unsafe {
            (host.set_num_threads)(league.default_threads.cast_signed());
            (host.set_max_active_levels)(ask(|it| it.max_active_levels).saturating_add(hidden.active));
            launch.call_again();
        });
    };
    for number in numbers {
        // A region of its own makes the runner thread 0 of 1, and keeps the team's barriers from the others.
        // SAFETY: there is one thread.
        unsafe { host.parallel(source, 1, |_| run(number as u32)) };
    }
}
