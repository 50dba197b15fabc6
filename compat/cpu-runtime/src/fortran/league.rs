//! How many teams a kernel gets, and how they share the cores.

use core::num::NonZero;

/// What the program asks for.
#[derive(Clone, Copy)]
pub struct Request {
    pub teams: Option<NonZero<u32>>,
    /// flang passes the lesser of `thread_limit` and, in a combined construct, `num_threads`.
    pub thread_limit: Option<NonZero<u32>>,
    /// Whether each team is known to start a parallel region.
    pub forks: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct League {
    pub teams: u32,
    /// How many teams run at once. Each runner takes its share of the teams in turn.
    pub runners: u32,
    /// The size of a parallel region that has no `num_threads`.
    pub default_threads: u32,
}

impl Request {
    /// Never has more threads at work than `cores`, unless `num_threads` asks for them.
    pub fn fit(self, cores: u32) -> League {
        let widest = self.thread_limit.filter(|_| self.forks).map_or(1, NonZero::get);
        let room = (cores / widest).max(1);
        let teams = self.teams.map_or(room, NonZero::get);
        // Teams that were asked for overlap, however wide they may be.
        let runners = teams.min(room.max(2)).min(cores);
        League { teams, runners, default_threads: cores / runners }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Teams, runners and default threads.
    fn fit(teams: u32, thread_limit: u32, forks: bool, cores: u32) -> (u32, u32, u32) {
        let request = Request { teams: NonZero::new(teams), thread_limit: NonZero::new(thread_limit), forks };
        let League { teams, runners, default_threads } = request.fit(cores);
        (teams, runners, default_threads)
    }

    #[test]
    fn an_open_request_fills_the_cores() {
        assert_eq!(fit(0, 0, true, 16), (16, 16, 1));
        assert_eq!(fit(0, 4, true, 16), (4, 4, 4));
        assert_eq!(fit(0, 128, true, 16), (1, 1, 16));
    }

    #[test]
    fn a_thread_limit_costs_no_teams_where_no_threads_start() {
        assert_eq!(fit(0, 128, false, 16), (16, 16, 1));
    }

    #[test]
    fn teams_that_are_asked_for_all_exist() {
        assert_eq!(fit(2, 0, true, 16), (2, 2, 8));
        assert_eq!(fit(1000, 0, true, 16), (1000, 16, 1));
        assert_eq!(fit(1000, 128, true, 16), (1000, 2, 8));
        assert_eq!(fit(1000, 128, true, 1), (1000, 1, 1));
    }
}
