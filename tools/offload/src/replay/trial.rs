//! The runs of one recording with one count of teams and threads.

use std::fmt::Write;
use std::time::Duration;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use offload_recording::protocol::{Request, Run, Shape};
use offload_recording::{Comparison, Difference};

use super::Verdict;
use super::worker::Worker;
use crate::text::harmless;

/// A kernel that goes wrong in linked data may do so in every node.
const MOST_DIFFERENCES: usize = 20;

pub struct Trial {
    /// What the kernel got.
    pub shape: Shape,
    /// In order, and never empty.
    times: Vec<Duration>,
    /// That of the first run that differs, or else of the last.
    comparison: Option<Comparison>,
    runs: u64,
    differing_runs: u64,
}

/// It shows only on a terminal, and only for more than one run.
pub fn progress_bar(trials: usize, repeat: Option<u32>) -> ProgressBar {
    let style = ProgressStyle::with_template("  {bar:40} {pos}/{len} runs, {eta} left")
        .expect("the template is valid");
    match trials as u64 * runs_for(repeat) {
        1 => ProgressBar::hidden(),
        runs => ProgressBar::new(runs).with_style(style).with_finish(ProgressFinish::AndClear),
    }
}

fn runs_for(repeat: Option<u32>) -> u64 {
    1 + u64::from(repeat.unwrap_or(0))
}

impl Trial {
    /// Every run is verified, since a race need not show in each.
    pub fn run(
        worker: &mut Worker,
        shape: Shape,
        repeat: Option<u32>,
        verify: bool,
        bar: &ProgressBar,
    ) -> Result<Self> {
        let mut trial =
            Self { shape, times: Vec::new(), comparison: None, runs: runs_for(repeat), differing_runs: 0 };
        for index in 0..trial.runs {
            let run: Run = worker.ask(&Request::Run(shape))?;
            trial.shape = run.shape;
            trial.times.extend((index > 0 || repeat.is_none()).then_some(run.time));
            if verify {
                let comparison: Comparison = worker.ask(&Request::Compare)?;
                let differs = !comparison.differences.is_empty();
                if trial.differing_runs == 0 {
                    trial.comparison = Some(comparison);
                }
                trial.differing_runs += u64::from(differs);
            }
            bar.inc(1);
        }
        trial.times.sort_unstable();
        Ok(trial)
    }

    pub fn fastest(&self) -> Duration {
        self.times[0]
    }

    pub fn median(&self) -> Duration {
        (self.times[(self.times.len() - 1) / 2] + self.times[self.times.len() / 2]) / 2
    }

    pub fn timing(&self) -> String {
        let (median, fastest) = (self.median(), self.fastest());
        match self.times[..] {
            [only] if self.runs == 1 => format!("ran once, cold, in {only:.1?}"),
            [only] => format!("ran once, warm, in {only:.1?}"),
            ref all => {
                let (count, slowest) = (all.len(), all[all.len() - 1]);
                format!("{count} runs: median {median:.1?}, fastest {fastest:.1?}, slowest {slowest:.1?}")
            }
        }
    }

    pub fn verdict(&self) -> Verdict {
        match &self.comparison {
            None | Some(Comparison { compared: 0, .. }) => Verdict::Unchecked,
            Some(_) if self.differing_runs == 0 => Verdict::Matches,
            Some(_) => Verdict::Differs,
        }
    }

    /// Whole lines; none unless it was verified.
    pub fn findings(&self) -> String {
        let Some(Comparison { compared, changed, differences }) = &self.comparison else {
            return String::new();
        };
        let mut text = match (self.verdict(), changed) {
            (Verdict::Unchecked, _) => "  nothing to compare: the device had no live memory\n".into(),
            (Verdict::Matches, 0) => {
                format!("  verified {compared} bytes, but the kernel changes none of them\n")
            }
            (Verdict::Matches, _) => {
                format!("  verified {compared} bytes, of which the kernel changes {changed}\n")
            }
            (Verdict::Differs, _) if self.runs == 1 => String::new(),
            (Verdict::Differs, _) => {
                format!("  {} of {} runs differ; in the first:\n", self.differing_runs, self.runs)
            }
        };
        let hexadecimal = |bytes: &[u8]| bytes.iter().map(|byte| format!(" {byte:02x}")).collect::<String>();
        for difference in differences.iter().take(MOST_DIFFERENCES) {
            let Difference { title, size, count, first, last, sample_offset, recorded, replayed } =
                difference;
            let (title, recorded, replayed) = (harmless(title), hexadecimal(recorded), hexadecimal(replayed));
            let _ = writeln!(
                text,
                "  {title} differs in {count} of its {size} bytes, from offset {first} to {last}"
            );
            let _ = writeln!(text, "    at {sample_offset}: recorded{recorded}, replayed{replayed}");
        }
        if let Some(more @ 1..) = differences.len().checked_sub(MOST_DIFFERENCES) {
            let _ = writeln!(text, "  and {more} more pieces of memory differ");
        }
        text
    }
}
