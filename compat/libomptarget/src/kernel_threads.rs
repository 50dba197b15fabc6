//! How many threads a CPU kernel gets when it has company: a host team, or the helpers and other `nowait` kernels.

use std::time::{Duration, Instant};

use offload_support::launch::Request;

use crate::abi::Launch;
use crate::brevity::Brevity;
use crate::cpu_image::ThreadUse;
use crate::image::Kernel;
use crate::{libomp, runners};

/// With no trip count, nothing tells a large run from the small ones before it. So a few of those must not decide.
const PROOF_OF_UNKNOWN_SIZE: Duration = Duration::from_millis(1);

#[derive(Clone, Copy)]
pub struct KernelThreads {
    /// A kernel that may count on its threads has none.
    brevity: Option<&'static Brevity>,
    /// For how long its runs with a team must all have been quick, before it tries one thread.
    proof: Duration,
    /// libomp makes its league. flang's kernels make their own, and would leave a request to the next kernel.
    is_libomps: bool,
    has_open_teams: bool,
}

/// The settings of the task that a kernel leaves behind.
#[derive(Clone, Copy)]
pub struct OfTask {
    threads: usize,
    limit: i32,
}

impl OfTask {
    pub fn current() -> Self {
        Self { threads: libomp::default_team_size(), limit: libomp::thread_limit() }
    }
}

impl KernelThreads {
    pub fn of(key: usize, kernel: &Kernel, launch: &Launch) -> Self {
        let trips = launch.request().trip_count;
        let may_be_narrow = may_be_narrow(launch.request(), launch.nowait, kernel.thread_use);
        Self {
            brevity: may_be_narrow.then(|| Brevity::of(key, trips)),
            proof: if trips > 0 { Duration::ZERO } else { PROOF_OF_UNKNOWN_SIZE },
            is_libomps: kernel.league.is_none(),
            has_open_teams: launch.teams[0] == 0,
        }
    }

    /// The host's threads keep the processors busy, so a loop that asks for nothing gets no more.
    pub fn in_host_team<T>(self, run: impl FnOnce() -> T) -> T {
        if self.has_open_teams && self.brevity.is_some() {
            return libomp::narrow_if(self.is_libomps, run);
        }
        self.timed(|_| run())
    }

    /// On a seat or a runner. Kernels that run together share the threads that their task would have had.
    pub fn apart<T>(self, OfTask { threads, limit }: OfTask, run: impl FnOnce() -> T) -> T {
        self.timed(|is_brief| {
            let share = || threads / (runners::running() + libomp::Seat::taken());
            libomp::set_default_team_size(if is_brief { 1 } else { share().max(1) });
            if is_brief && self.is_libomps && self.has_open_teams {
                libomp::request_open_teams();
            }
            libomp::with_thread_limit(limit, run)
        })
    }

    fn timed<T>(self, run: impl FnOnce(bool) -> T) -> T {
        let Some(brevity) = self.brevity else { return run(false) };
        let (is_brief, start) = (brevity.is_brief(), Instant::now());
        let outcome = libomp::narrow_if(is_brief && self.is_libomps, || run(is_brief));
        brevity.note(!is_brief, start.elapsed(), self.proof);
        outcome
    }
}

/// Whether one thread would do for the kernel.
fn may_be_narrow(
    Request { teams, threads, trip_count, .. }: Request,
    nowait: bool,
    thread_use: ThreadUse,
) -> bool {
    // Only a loop that teams share has a trip count. Of another region, the image has to tell.
    let only_shares_work = trip_count > 0 || (nowait && teams[0] == 1 && thread_use == ThreadUse::SharesWork);
    only_shares_work && threads[0] == 0 && thread_use < ThreadUse::NamesANumber
}

#[cfg(test)]
mod tests {
    use super::ThreadUse::{NamesANumber, SharesWork, TellsThemApart};
    use super::*;

    /// The uses with which a launch may get one thread.
    fn narrow_with(teams: u32, threads: u32, trip_count: u64, nowait: bool) -> Vec<ThreadUse> {
        let request =
            Request { teams: [teams, 0, 0], threads: [threads, 0, 0], trip_count, ..Request::default() };
        [SharesWork, TellsThemApart, NamesANumber]
            .into_iter()
            .filter(|&it| may_be_narrow(request, nowait, it))
            .collect()
    }

    #[test]
    fn only_a_kernel_that_cannot_count_on_its_threads_may_lose_them() {
        assert_eq!(narrow_with(0, 0, 64, false), [SharesWork, TellsThemApart]);
        assert_eq!(narrow_with(1, 0, 0, true), [SharesWork]);
        for (teams, threads, trips, nowait) in
            [(1, 0, 0, false), (0, 0, 0, true), (1, 2, 0, true), (0, 2, 64, true)]
        {
            assert_eq!(narrow_with(teams, threads, trips, nowait), []);
        }
    }
}
