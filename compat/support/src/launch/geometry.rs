//! How many teams and threads a launch gets. The choices are LLVM's, to which programs have been tuned.

use offload::LaunchLimits;

use super::{Fallback, Kernel, Mode, Refusal};

/// What one execution of a construct asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Request {
    /// 0 where the program leaves it open.
    pub teams: [u32; 3],
    pub threads: [u32; 3],
    /// The counts must be met, not just kept within.
    pub strict_teams: bool,
    pub strict_threads: bool,
    /// Of the loop that is spread over the teams; 0 if there is none, or the compiler cannot tell.
    pub trip_count: u64,
    /// The bytes of dynamic memory for each team.
    pub group_memory: u32,
    pub fallback: Fallback,
}

/// What the user's environment says about every launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tuning {
    pub max_teams: u32,
    pub max_threads: u32,
    /// A short loop gets smaller teams, so that it gets more of them, but none smaller than this.
    pub min_threads: u32,
    /// A long loop gets the usual number of teams, each with several turns, rather than a team for every part.
    pub reuses_teams: bool,
}

impl Default for Tuning {
    fn default() -> Self {
        Self { max_teams: u32::MAX, max_threads: u32::MAX, min_threads: 32, reuses_teams: true }
    }
}

impl Kernel {
    /// The teams, and the threads in each. A count that must be met is passed on, for the device to judge.
    #[inline]
    pub fn geometry(
        &self,
        device: &LaunchLimits,
        tuning: &Tuning,
        request: &Request,
    ) -> Result<([u32; 3], [u32; 3]), Refusal> {
        let is_bare = self.environment.mode == Mode::Bare;
        let strict = |flag: bool, count: u32| ((flag || is_bare) && count > 0).then_some(count);
        let threads = strict(request.strict_threads, request.threads[0])
            .unwrap_or_else(|| self.threads(device, tuning, request.threads[0]));
        let (teams, threads) = match strict(request.strict_teams, request.teams[0]) {
            Some(teams) => (teams, threads),
            None => self.teams(device, tuning, request, threads)?,
        };
        let axes = |first, asked: [u32; 3]| [first, asked[1].max(1), asked[2].max(1)];
        Ok((axes(teams, request.teams), axes(threads, request.threads)))
    }

    #[inline]
    fn threads(&self, device: &LaunchLimits, tuning: &Tuning, limit: u32) -> u32 {
        let environment = &self.environment;
        let wanted = match (limit, environment.mode) {
            (0, _) => environment.min_threads.max(device.default_group_size),
            // The limit counts the workers, not the warp that runs the serial code.
            (_, Mode::Generic) => limit.saturating_add(device.warp_size),
            _ => limit,
        };
        let bounds =
            [environment.max_threads, self.max_group_size, device.max_group_size, tuning.max_threads];
        bounds.into_iter().filter(|&bound| bound > 0).fold(wanted, u32::min).max(1)
    }

    /// It may take threads from each team to make more teams.
    #[inline]
    fn teams(
        &self,
        device: &LaunchLimits,
        tuning: &Tuning,
        request: &Request,
        mut threads: u32,
    ) -> Result<(u32, u32), Refusal> {
        let (trips, usual) = (request.trip_count, u64::from(device.default_groups.max(1)));
        let wanted = match self.environment.mode {
            _ if request.teams[0] > 0 => request.teams[0].into(),
            // The loop must be covered, whatever the environment would rather have.
            Mode::NoLoop => {
                let (teams, most) = (trips.div_ceil(threads.into()).max(1), most_teams(device, threads));
                let teams = u32::try_from(teams).ok().filter(|&teams| teams <= most);
                return Ok((teams.ok_or(Refusal::LoopTooLong { trips, groups: most, threads })?, threads));
            }
            _ if trips == 0 => usual,
            mode => {
                let one_turn_each = if matches!(mode, Mode::Generic | Mode::GenericSpmd) {
                    trips
                } else {
                    if request.threads[0] == 0 {
                        threads = thinned(threads, trips, usual, tuning.min_threads);
                    }
                    trips.div_ceil(threads.into())
                };
                if tuning.reuses_teams { one_turn_each.min(usual) } else { one_turn_each }
            }
        };
        let most = most_teams(device, threads).min(tuning.max_teams).max(1);
        Ok((wanted.min(most.into()) as u32, threads))
    }
}

/// The size of team with which a loop comes closest to filling the usual number of teams.
#[inline]
fn thinned(threads: u32, trips: u64, usual_teams: u64, min_threads: u32) -> u32 {
    let fewest = min_threads.clamp(1, threads);
    if trips >= usual_teams * u64::from(threads) {
        threads
    } else if trips >= usual_teams * u64::from(fewest) {
        // A power of two keeps the warps whole.
        trips.div_ceil(usual_teams).next_power_of_two().min(threads.into()) as u32
    } else {
        fewest
    }
}

#[inline]
fn most_teams(device: &LaunchLimits, threads: u32) -> u32 {
    match device.max_threads {
        0 => device.max_groups,
        all => (all / u64::from(threads)).min(device.max_groups.into()) as u32,
    }
}
