//! The profile as text: a summary, the table, and the waste.

use std::cmp::Reverse;
use std::ffi::OsStr;
use std::fmt;
use std::time::Duration;

use offload_ledger::Operation;

use super::totals::{Amount, Totals};
use crate::text::{harmless, write_table};

const SHOWN_ROWS: usize = 20;
const SHOWN_FINDINGS: usize = 12;
/// In letters. A cell that is longer loses its middle, unless everything is shown.
const WIDEST: usize = 60;

pub struct Report<'a> {
    pub program: &'a OsStr,
    pub elapsed: Duration,
    pub totals: &'a Totals,
    pub shows_all: bool,
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let program = harmless(&self.program.to_string_lossy());
        write!(f, "\nProfile of {program}: {}", time(self.elapsed.as_nanos() as u64))?;
        if self.totals.processes > 1 {
            write!(f, " and {} processes", self.totals.processes)?;
        }
        if self.totals.rows.is_empty() {
            return writeln!(f, ", with nothing offloaded through this runtime.");
        }
        let spent = |operations: &[Operation]| {
            let rows = self.totals.rows.iter().filter(|(subject, _)| operations.contains(&subject.operation));
            time(rows.fold(Amount::default(), |sum, (_, &amount)| sum.plus(amount)).nanoseconds)
        };
        let (kernels, memory) = (spent(&[Operation::Kernel]), spent(&[Operation::Allocate, Operation::Free]));
        let copies = spent(&[Operation::CopyIn, Operation::CopyOut, Operation::Copy]);
        writeln!(f, ", with {kernels} in kernels, {copies} in copies and {memory} in allocation.\n")?;
        self.write_rows(f)?;
        self.write_waste(f)
    }
}

impl Report<'_> {
    fn limit(&self, usual: usize) -> usize {
        if self.shows_all { usize::MAX } else { usual }
    }

    fn cell(&self, text: &str) -> String {
        let letters: Vec<_> = text.chars().collect();
        match letters.len().checked_sub(self.limit(WIDEST)) {
            _ if text.is_empty() => "-".into(),
            Some(excess @ 1..) => {
                let (head, tail) = (&letters[..WIDEST / 3], &letters[WIDEST / 3 + excess + 3..]);
                head.iter().chain(&['.'; 3]).chain(tail).collect()
            }
            _ => text.into(),
        }
    }

    /// A wait's time is that of other rows over again, so only the trace shows it.
    fn write_rows(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut rows: Vec<_> =
            self.totals.rows.iter().filter(|(it, _)| it.operation != Operation::Wait).collect();
        rows.sort_by_key(|(_, amount)| Reverse(amount.nanoseconds));
        let rest = rows.split_off(rows.len().min(self.limit(SHOWN_ROWS)));

        let mut table =
            vec![["source", "operation", "name", "calls", "time", "bytes", "bandwidth"].map(String::from)];
        for (subject, &Amount { calls, bytes, nanoseconds }) in rows {
            let moves = matches!(
                subject.operation,
                Operation::CopyIn | Operation::CopyOut | Operation::Copy | Operation::Fill
            );
            table.push([
                self.cell(&subject.place),
                subject.operation.name().into(),
                self.cell(&subject.name),
                calls.to_string(),
                time(nanoseconds),
                if bytes > 0 { size(bytes as f64) } else { "-".into() },
                if moves && nanoseconds > 0 {
                    size(bytes as f64 * 1e9 / nanoseconds as f64) + "/s"
                } else {
                    "-".into()
                },
            ]);
        }
        for column in 3..7 {
            let width = table.iter().map(|row| row[column].len()).max().unwrap_or(0);
            table.iter_mut().for_each(|row| row[column] = format!("{:>width$}", row[column]));
        }
        write_table(f, "  ", &table)?;
        if !rest.is_empty() {
            let sum = rest.iter().fold(Amount::default(), |sum, &(_, &amount)| sum.plus(amount));
            writeln!(
                f,
                "  and {} more, with {} in all, which --all shows",
                rest.len(),
                time(sum.nanoseconds)
            )?;
        }
        Ok(())
    }

    fn write_waste(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut findings = self.totals.findings();
        if findings.is_empty() {
            return writeln!(f, "\nNo waste found.");
        }
        let rest = findings.split_off(findings.len().min(self.limit(SHOWN_FINDINGS)));
        writeln!(f, "\nWaste:")?;
        for finding in findings {
            let Amount { calls, bytes, nanoseconds } = finding.cost;
            let (place, name) = (self.cell(&finding.subject.place), self.cell(finding.variable()));
            write!(f, "\n  {place}: {}: {name}: ", finding.heading())?;
            writeln!(f, "{calls} of {} calls, {}, {}", finding.calls, size(bytes as f64), time(nanoseconds))?;
            writeln!(f, "    {}\n    Fix: {}.", finding.cause(), finding.remedy())?;
        }
        if !rest.is_empty() {
            writeln!(f, "\n  and {} more, which --all shows", rest.len())?;
        }
        Ok(())
    }
}

fn time(nanoseconds: u64) -> String {
    scaled(nanoseconds as f64, &["ns", "us", "ms", "s"])
}

fn size(bytes: f64) -> String {
    scaled(bytes, &["B", "kB", "MB", "GB", "TB"])
}

/// Three digits, in the largest unit that leaves at least 1.
fn scaled(mut value: f64, units: &[&str]) -> String {
    let mut unit = 0;
    while value >= 999.5 && unit + 1 < units.len() {
        (value, unit) = (value / 1000.0, unit + 1);
    }
    let decimals = if unit == 0 { 0 } else { usize::from(value < 99.95) + usize::from(value < 9.995) };
    format!("{value:.decimals$} {}", units[unit])
}
