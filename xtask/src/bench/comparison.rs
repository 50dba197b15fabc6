//! The table of results: each runtime's best time for each operation.

use std::fmt;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::process::CommandExt;

#[derive(Clone)]
pub struct Timing {
    pub name: String,
    pub nanoseconds: f64,
}

impl Timing {
    /// Reads `name nanoseconds`.
    pub fn parse(row: &str) -> Result<Self> {
        row.split_once(' ')
            .and_then(|(name, time)| Some(Self { name: name.to_owned(), nanoseconds: time.parse().ok()? }))
            .with_context(|| format!("cannot read the row {row:?}"))
    }

    /// Runs a program that prints such rows.
    pub fn read_all(command: &mut Command) -> Result<Vec<Self>> {
        command.read()?.lines().map(Self::parse).collect()
    }
}

pub struct Comparison {
    peer: &'static str,
    rows: Vec<Row>,
}

struct Row {
    name: String,
    theirs: f64,
    ours: f64,
    /// The same work with no offload.
    floor: Option<f64>,
}

impl Row {
    fn ratio(&self) -> f64 {
        // The program prints whole nanoseconds, so it can print 0.
        self.theirs / self.ours.max(1.0)
    }
}

impl Comparison {
    pub fn against(peer: &'static str) -> Self {
        Self { peer, rows: Vec::new() }
    }

    pub fn record(&mut self, theirs: Vec<Timing>, ours: Vec<Timing>) -> Result<()> {
        let same_rows = theirs.iter().map(|timing| &timing.name).eq(ours.iter().map(|timing| &timing.name));
        ensure!(same_rows, "the benchmark printed different rows on the two runtimes");

        for (theirs, ours) in theirs.into_iter().zip(ours) {
            let new =
                Row { name: theirs.name, theirs: theirs.nanoseconds, ours: ours.nanoseconds, floor: None };
            match self.rows.iter_mut().find(|row| row.name == new.name) {
                Some(row) => (row.theirs, row.ours) = (row.theirs.min(new.theirs), row.ours.min(new.ours)),
                None => self.rows.push(new),
            }
        }
        Ok(())
    }

    pub fn record_floor(&mut self, floor: &Timing) {
        for row in self.rows.iter_mut().filter(|row| row.name == floor.name) {
            row.floor = Some(row.floor.unwrap_or(f64::INFINITY).min(floor.nanoseconds));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// The names of the rows whose ratio is below `ratio`.
    pub fn short_of(&self, ratio: f64) -> Vec<&str> {
        self.rows.iter().filter(|row| row.ratio() < ratio).map(|row| row.name.as_str()).collect()
    }

    fn geometric_mean(&self) -> f64 {
        (self.rows.iter().map(|row| row.ratio().ln()).sum::<f64>() / self.rows.len() as f64).exp()
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:32}{:>14}{:>14}{:>9}", "", format!("{}, ns", self.peer), "ours, ns", "ratio")?;
        if self.rows.iter().any(|row| row.floor.is_some()) {
            write!(f, "{:>14}", "floor, ns")?;
        }
        for row in &self.rows {
            write!(f, "\n{:32}{:14.0}{:14.0}{:9.2}", row.name, row.theirs, row.ours, row.ratio())?;
            row.floor.map_or(Ok(()), |floor| write!(f, "{floor:14.0}"))?;
        }
        writeln!(f, "\n{:60}{:9.2}", "geometric mean", self.geometric_mean())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn timings(rows: &[&str]) -> Vec<Timing> {
        rows.iter().map(|row| Timing::parse(row).unwrap()).collect()
    }

    #[test]
    fn ratios_come_from_each_sides_best_pass() -> Result<()> {
        let mut comparison = Comparison::against("LLVM");
        comparison.record(timings(&["a 200", "b 900"]), timings(&["a 150", "b 100"]))?;
        comparison.record(timings(&["a 300", "b 800"]), timings(&["a 100", "b 400"]))?;

        assert!(comparison.short_of(2.0).is_empty());
        assert_eq!(comparison.short_of(2.1), ["a"]);
        assert_eq!(comparison.short_of(8.1), ["a", "b"]);
        assert!((comparison.geometric_mean() - 4.0).abs() < 1e-9);
        Ok(())
    }

    #[test]
    fn a_row_that_one_side_lacks_is_an_error() {
        assert!(Comparison::against("LLVM").record(timings(&["a 1", "b 1"]), timings(&["a 1"])).is_err());
    }
}
