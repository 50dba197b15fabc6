//! How many threads a CPU kernel gets when it has company: a host team, or the helpers and other `nowait` kernels.

use std::time::Instant;

use crate::abi::Launch;
use crate::brevity::Brevity;
use crate::cpu_image::ThreadUse;
use crate::image::Kernel;
use crate::{libomp, runners};

#[derive(Clone, Copy)]
pub struct KernelThreads {
    /// A kernel that may count on its threads has none.
    brevity: Option<&'static Brevity>,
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
        let leaves_threads_open = launch.threads[0] == 0 && kernel.thread_use < ThreadUse::NamesANumber;
        // Only a loop that teams share has a trip count. Of another region, the image has to tell.
        let only_shares_work =
            trips > 0 || (launch.teams[0] == 1 && kernel.thread_use == ThreadUse::SharesWork);
        Self {
            brevity: (only_shares_work && leaves_threads_open).then(|| Brevity::of(key, trips)),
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
        brevity.note(!is_brief, start.elapsed());
        outcome
    }
}
