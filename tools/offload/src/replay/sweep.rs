//! Tries counts of teams and threads, and reports the fastest.

use std::fmt;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use offload_recording::protocol::{Freedom, Shape, Summary};

use super::counts::Counts;
use super::trial::{Trial, progress_bar};
use super::worker::Worker;
use super::{Options, Verdict};
use crate::text::{harmless, write_table};

const USUAL_REPEAT: u32 = 5;

/// Empty if no sweep is asked for.
pub fn shapes(options: &Options, summary: &Summary) -> Result<Vec<Shape>> {
    let axis = |name: &str, given: &Option<Counts>, freedom: &Freedom| -> Result<Vec<Option<u32>>> {
        Ok(match (given, freedom) {
            (Some(_), Err(why)) => bail!("its {name} cannot change: {why}"),
            (Some(Counts(counts)), Ok(_)) => counts.iter().copied().map(Some).collect(),
            (None, Ok(usual)) if options.sweep && !usual.is_empty() => {
                usual.iter().copied().map(Some).collect()
            }
            (None, _) => vec![None],
        })
    };
    let (teams, threads) = (
        axis("teams", &options.teams, &summary.teams)?,
        axis("threads", &options.threads, &summary.threads)?,
    );
    let is_chosen = options.teams.is_some() || options.threads.is_some();
    let is_useful = |shape: &Shape| {
        u64::from(shape.teams.unwrap_or(1)) * u64::from(shape.threads.unwrap_or(1)) <= summary.useful_threads
    };
    let all = teams.iter().flat_map(|&teams| threads.iter().map(move |&threads| Shape { teams, threads }));
    let shapes: Vec<_> =
        all.filter(|shape| *shape != Shape::default() && (is_chosen || is_useful(shape))).collect();
    let why = |freedom: &Freedom| {
        freedom.clone().err().unwrap_or_else(|| "a bare kernel's change only if they are named".into())
    };
    ensure!(
        !options.sweep || !shapes.is_empty(),
        "there is nothing to sweep\n  teams: {}\n  threads: {}",
        why(&summary.teams),
        why(&summary.threads)
    );
    Ok(shapes)
}

/// `worker` runs the launch as it was recorded. A shape that fails is a result like any other, and the verdict is on the rest.
pub fn run(path: &Path, options: &Options, mut worker: Worker, shapes: &[Shape]) -> Result<Verdict> {
    let repeat = Some(options.repeat.unwrap_or(USUAL_REPEAT));
    let bar = progress_bar(1 + shapes.len(), repeat);
    let recorded = Trial::run(&mut worker, Shape::default(), repeat, options.verify, &bar)?;
    drop(worker);

    let (mut worker, mut trials) = (None, Vec::new());
    for &shape in shapes {
        let mut current = match worker.take() {
            Some(worker) => worker,
            None => Worker::start(path, options.device, shape)?.0,
        };
        let trial = Trial::run(&mut current, shape, repeat, options.verify, &bar);
        // After a failure its device may be lost.
        worker = trial.is_ok().then_some(current);
        trials.push(trial);
    }
    drop(bar);

    let mut rows =
        vec![["teams", "threads", "median", "fastest", ""].map(String::from), row(&recorded, "as recorded")];
    rows.extend(shapes.iter().zip(&trials).map(|(shape, trial)| match trial {
        Ok(trial) => row(trial, ""),
        Err(error) => {
            [count(shape.teams), count(shape.threads), "-".into(), "-".into(), harmless(&error.to_string())]
        }
    }));
    let table = fmt::from_fn(|out| write_table(out, "  ", &rows)).to_string();
    let table: String = table.lines().map(|line| line.trim_end().to_owned() + "\n").collect();

    let all = || [&recorded].into_iter().chain(trials.iter().flatten());
    let (wrong, right): (Vec<_>, Vec<_>) = all().partition(|trial| trial.verdict() == Verdict::Differs);
    let best = right.into_iter().min_by_key(|trial| trial.median()).map(|best| {
        match std::ptr::eq(best, &recorded) {
            true => "  best: as recorded\n".into(),
            false => {
                let gain = recorded.median().div_duration_f64(best.median());
                format!("  best: {}, {gain:.2} times as fast as recorded\n", describe(best.shape))
            }
        }
    });
    let findings = wrong.first().unwrap_or(&&recorded).findings();
    crate::print(&format!("{table}{findings}{}", best.unwrap_or_default()))?;
    ensure!(trials.iter().any(Result::is_ok), "it ran with none of those counts");
    Ok(if wrong.is_empty() { recorded.verdict() } else { Verdict::Differs })
}

fn row(trial: &Trial, note: &str) -> [String; 5] {
    let notes = [note, if trial.verdict() == Verdict::Differs { "differs" } else { "" }];
    [
        count(trial.shape.teams),
        count(trial.shape.threads),
        format!("{:.1?}", trial.median()),
        format!("{:.1?}", trial.fastest()),
        notes.into_iter().filter(|note| !note.is_empty()).collect::<Vec<_>>().join(", "),
    ]
}

fn count(count: Option<u32>) -> String {
    count.map_or_else(|| "-".into(), |count| count.to_string())
}

fn describe(Shape { teams, threads }: Shape) -> String {
    let parts =
        [teams.map(|count| format!("teams {count}")), threads.map(|count| format!("threads {count}"))];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}
