//! Which teams and threads a replay gets.

use std::iter::successors;

use offload_recording::protocol::{Freedom, Shape};
use offload_recording::{Launch, Setup};
use offload_support::launch::Mode;

use super::Replay;
use crate::error::Result;
use crate::libomp;

/// How many teams for each of a GPU's multiprocessors a sweep goes up to.
const MOST_TEAMS_PER_UNIT: u32 = 32;

impl Replay {
    /// For teams and for threads, and the most threads in all that can be of use.
    pub(super) fn freedom(&self) -> Result<(Freedom, Freedom, u64)> {
        let (units, asked) = (self.device.handle.compute_units()?, &self.record.launch);
        let bound = |why: &str| Err(why.into());
        let only_team = "the region has no `teams` construct, or asks for one team";
        let Some(traits) = self.kernel.gpu else {
            let is_clangs = self.kernel.league.is_none();
            let teams = match asked.teams[0] {
                1 => bound(only_team),
                2.. if is_clangs => bound("on a CPU, clang compiles its `num_teams` into the kernel"),
                _ => Ok(doublings(1, units)),
            };
            let threads = match asked.threads[0] {
                1.. if is_clangs => bound("on a CPU, clang compiles its count of threads into the kernel"),
                _ => Ok(doublings(1, units)),
            };
            return Ok((teams, threads, units.into()));
        };
        let limits = self.device.handle.launch_limits()?;
        let most = [traits.environment.max_threads, limits.max_group_size].into_iter().filter(|&it| it > 0);
        let threads = doublings(limits.warp_size, most.fold(traits.max_group_size, u32::min));
        let (teams, threads) = match traits.environment.mode {
            // Its code may count on its grid, so that changes only on request.
            Mode::Bare => (Ok(Vec::new()), Vec::new()),
            Mode::NoLoop => (bound("the kernel needs a thread for each iteration"), threads),
            _ if asked.teams[0] == 1 => (bound(only_team), threads),
            _ => (Ok(doublings(units, units * MOST_TEAMS_PER_UNIT)), threads),
        };
        Ok((teams, Ok(threads), u64::MAX))
    }

    /// A count that is given acts as a clause would. With none, the launch is as it was recorded.
    pub(super) fn reshape(&self, launch: &mut Launch, shape: Shape) {
        match self.record.device.setup {
            Setup::Gpu { grid, block } if shape == Shape::default() => {
                (launch.teams, launch.threads, launch.strict_teams, launch.strict_threads) =
                    (grid, block, true, true);
            }
            Setup::Gpu { .. } => {}
            // clang's kernels ask libomp.
            Setup::Cpu { threads, teams, teams_thread_limit, .. } => {
                let is_league = self.kernel.league.is_some() && launch.teams[0] != 1;
                // flang's league shares that many threads among its teams.
                let threads = match (shape.teams, shape.threads) {
                    (Some(teams), each) if is_league => teams.saturating_mul(each.unwrap_or(1)).max(threads),
                    (_, each) => each.unwrap_or(threads),
                };
                libomp::set_default_team_size(threads.clamp(1, i16::MAX as u32) as usize);
                libomp::set_default_league(
                    shape.teams.unwrap_or(teams),
                    shape.threads.unwrap_or(teams_thread_limit),
                );
            }
        }
        launch.teams[0] = shape.teams.unwrap_or(launch.teams[0]);
        launch.threads[0] = shape.threads.unwrap_or(launch.threads[0]);
    }
}

/// `first`, twice that, and so on, and then `last`.
fn doublings(first: u32, last: u32) -> Vec<u32> {
    let counts = successors(Some(first.max(1)), |count| count.checked_mul(2));
    counts.take_while(|&count| count < last).chain([last]).collect()
}
