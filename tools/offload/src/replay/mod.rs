//! `offload replay`: runs recorded kernels again, to verify, time or tune them.

mod counts;
mod sweep;
mod trial;
pub mod worker;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use offload_recording::protocol::{Shape, Summary};

use self::counts::Counts;
use self::trial::{Trial, progress_bar};
use self::worker::Worker;
use crate::text::harmless;

// The statuses of `cmp` and `diff`.
const DIFFERS: u8 = 1;
const TROUBLE: u8 = 2;

#[derive(clap::Args)]
pub struct Options {
    /// Compare what each run leaves in memory with what the recorded launch left
    #[arg(long)]
    verify: bool,
    /// Time N runs, after one to warm up. Each starts from the recorded memory [default in a sweep: 5]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    repeat: Option<u32>,
    /// Try the counts of teams and threads that suit the device, and report the fastest
    #[arg(long)]
    sweep: bool,
    /// Try these counts of teams: a list such as 1,2,6, in which 32..256 doubles from 32 to 256
    #[arg(long, value_name = "COUNTS")]
    teams: Option<Counts>,
    /// Try these counts of threads in each team
    #[arg(long, value_name = "COUNTS")]
    threads: Option<Counts>,
    /// Run on the device with this number, among those that take the image [default: the recorded one]
    #[arg(long, value_name = "N")]
    device: Option<u32>,
    /// Descriptions that LIBOMPTARGET_RECORD=1 wrote. A recording holds code, which this runs
    #[arg(required = true, value_name = "RECORD.json")]
    records: Vec<PathBuf>,
}

/// What verifying one recording came to.
#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    /// It was not asked for, or the recording has no memory.
    Unchecked,
    Matches,
    Differs,
}

pub fn run(options: &Options) -> ExitCode {
    let report = |path: &Path, error: anyhow::Error| {
        let lines: Vec<_> = format!("{}: {error:#}", path.display()).split('\n').map(harmless).collect();
        crate::fail(&anyhow::Error::msg(lines.join("\n")), TROUBLE.into());
    };
    let verdicts: Vec<_> = options
        .records
        .iter()
        .map(|path| replay(path, options).map_err(|error| report(path, error)).ok())
        .collect();
    let count = |verdict| verdicts.iter().filter(|it| **it == verdict).count();
    let (matching, differing, failed) =
        (count(Some(Verdict::Matches)), count(Some(Verdict::Differs)), count(None));
    if options.verify && verdicts.len() > 1 {
        let rest = [
            (differing, "with differences"),
            (failed, "not replayed"),
            (count(Some(Verdict::Unchecked)), "with nothing to compare"),
        ];
        let rest: String =
            rest.iter().filter(|it| it.0 > 0).map(|(count, what)| format!(", {count} {what}")).collect();
        if let Err(error) =
            crate::print(&format!("{matching} of {} recordings verified{rest}\n", verdicts.len()))
        {
            return crate::fail(&error, TROUBLE.into());
        }
    }
    match (failed, differing) {
        (1.., _) => TROUBLE.into(),
        (0, 1..) => DIFFERS.into(),
        _ if options.verify && matching == 0 => crate::fail(
            &anyhow::anyhow!("nothing was verified: there is no memory to compare"),
            TROUBLE.into(),
        ),
        _ => ExitCode::SUCCESS,
    }
}

fn replay(path: &Path, options: &Options) -> Result<Verdict> {
    let (mut worker, summary) = Worker::start(path, options.device, Shape::default())?;
    ensure!(
        summary.has_outputs || !options.verify,
        "it has no outputs to verify: it was recorded with LIBOMPTARGET_RECORD_OUTPUT=0, or its kernel never ended"
    );
    let shapes = sweep::shapes(options, &summary)?;
    crate::print(&heading(path, &summary))?;
    if !shapes.is_empty() {
        return sweep::run(path, options, worker, &shapes);
    }
    let bar = progress_bar(1, options.repeat);
    let trial = Trial::run(&mut worker, Shape::default(), options.repeat, options.verify, &bar)?;
    drop(bar);
    crate::print(&format!("  {}\n{}", trial.timing(), trial.findings()))?;
    Ok(trial.verdict())
}

fn heading(path: &Path, Summary { kernel, source, device, architecture, .. }: &Summary) -> String {
    let source = source.as_ref().map(|place| format!(" at {place}")).unwrap_or_default();
    let what = format!("{kernel}{source}, on device {device} ({architecture})");
    format!("{}\n  {}\n", harmless(&path.to_string_lossy()), harmless(&what))
}
