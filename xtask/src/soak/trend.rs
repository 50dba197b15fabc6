//! Judges whether what a program holds stays flat.

use std::fmt::{self, Display};

/// What is watched, with how much it may rise. Allocators and pools of threads breathe a little.
pub const GAUGES: [(&str, u64); 6] = [
    ("resident KiB", 512),
    ("heap KiB", 64),
    ("mappings", 8),
    ("descriptors", 0),
    ("threads", 2),
    ("processes", 0),
];

pub type Sample = [u64; GAUGES.len()];

/// The median of each gauge in each quarter of a run. The last is held against the second.
pub struct Trend([Sample; 4]);

impl Trend {
    /// `None` if there are too few samples to tell.
    pub fn of(samples: &[Sample]) -> Option<Self> {
        let quarter = Some(samples.len() / 4).filter(|&length| length >= 5)?;
        let median = |part: usize, gauge: usize| {
            let mut values: Vec<_> =
                samples[part * quarter..][..quarter].iter().map(|it| it[gauge]).collect();
            *values.select_nth_unstable(quarter / 2).1
        };
        Some(Self(std::array::from_fn(|part| std::array::from_fn(|gauge| median(part, gauge)))))
    }

    pub fn rising(&self) -> Vec<&'static str> {
        let [_, early, _, late] = self.0;
        let gauges = GAUGES.into_iter().enumerate();
        gauges
            .filter(|&(index, (_, room))| late[index] > early[index] + room)
            .map(|(_, (name, _))| name)
            .collect()
    }
}

impl Display for Trend {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "  {:14}{:>10}{:>10}{:>10}{:>10}", "quarter", 1, 2, 3, 4)?;
        GAUGES.iter().enumerate().try_for_each(|(index, (name, _))| {
            writeln!(out, "  {name:14}{}", self.0.map(|it| format!("{:>10}", it[index])).concat())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rising(sample: fn(u64) -> Sample) -> Vec<&'static str> {
        Trend::of(&Vec::from_iter((0..1000).map(sample))).unwrap().rising()
    }

    #[test]
    fn warming_up_and_a_spike_are_not_growth_but_a_slow_leak_is() {
        assert_eq!(
            rising(|round| [round.min(200) * 100, 7, 7, if round == 990 { 99 } else { 7 }, 7, 7]),
            [""; 0]
        );
        assert_eq!(rising(|round| [7, round / 4, 7, round / 400, 7, 7]), ["heap KiB", "descriptors"]);
        assert!(Trend::of(&[[0; _]; 19]).is_none());
    }
}
