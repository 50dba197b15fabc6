//! Remembers which loops are over sooner than a team could start.
//!
//! A loop's first run gets a team. If that is quick, the next tries one thread, and stays with it while it is brief. A trial
//! that takes long is paid off by runs with a team before there is another, so trials cost a small part of the time.

use std::hash::BuildHasher;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use rustc_hash::FxBuildHasher;

/// About what a team costs, among other threads that spin.
const BRIEF: Duration = Duration::from_micros(40);
/// A run with a team that takes longer has too much work for one thread.
const WORTH_A_TRIAL: Duration = Duration::from_micros(200);
const INTEREST: u64 = 8;
const UNTRIED: u64 = u64::MAX;

/// The nanoseconds that a loop has to run with a team before its next trial, or 0 if it runs on one thread.
pub struct Brevity(AtomicU64);

/// Loops that share a record only get each other's number of threads now and then.
static RECORDS: [Brevity; 1024] = [const { Brevity::new() }; _];

impl Brevity {
    const fn new() -> Self {
        Self(AtomicU64::new(UNTRIED))
    }

    /// A kernel has a record for each order of size.
    pub fn of(key: usize, trip_count: u64) -> &'static Self {
        &RECORDS[FxBuildHasher.hash_one((key, trip_count.leading_zeros())) as usize % RECORDS.len()]
    }

    pub fn is_brief(&self) -> bool {
        self.0.load(Relaxed) == 0
    }

    /// `proof` is the least debt after a run that was not quick, and before the first.
    pub fn note(&self, had_team: bool, took: Duration, proof: Duration) {
        let nanoseconds = |time: Duration| time.as_nanos() as u64;
        let least = nanoseconds(proof).max(1);
        let debt = if had_team {
            let owed = Some(self.0.load(Relaxed)).filter(|&debt| debt != UNTRIED).unwrap_or(least);
            owed.saturating_sub(nanoseconds(took)).max(if took > WORTH_A_TRIAL { least } else { 0 })
        } else {
            nanoseconds(took.saturating_sub(BRIEF)) * INTEREST
        };
        // Many threads may run the loop, and a store takes the line from them all.
        if debt != self.0.load(Relaxed) {
            self.0.store(debt, Relaxed);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many of 10,000 runs get one thread, for a loop that takes these microseconds.
    fn runs_alone(alone: u64, with_team: u64) -> usize {
        runs_alone_after(0, alone, with_team)
    }

    fn runs_alone_after(proof: u64, alone: u64, with_team: u64) -> usize {
        let brevity = Brevity::new();
        let run = |_: &u32| {
            let is_brief = brevity.is_brief();
            brevity.note(
                !is_brief,
                Duration::from_micros(if is_brief { alone } else { with_team }),
                Duration::from_micros(proof),
            );
            is_brief
        };
        (0..10_000).filter(run).count()
    }

    #[test]
    fn a_brief_loop_has_a_team_only_once() {
        assert_eq!(runs_alone(2, 30), 9_999);
    }

    #[test]
    fn or_for_as_long_as_its_proof_takes() {
        assert_eq!(runs_alone_after(900, 2, 30), 9_970);
    }

    #[test]
    fn a_long_loop_always_has_a_team() {
        assert_eq!(runs_alone(1_000, 500), 0);
    }

    #[test]
    fn trials_take_little_of_a_loop_that_many_threads_make_quick() {
        let trials = runs_alone(6_000, 100);
        assert!(trials > 0 && trials * 6_000 < 10_000 * 100 / 7, "{trials} trials");
    }
}
