//! The ledgers of all the program's processes, added up.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use offload_ledger::{Ledger, Operation, Row, Style, Waste};

use crate::text::harmless;

/// What a row is about. Its texts are safe on a terminal.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Subject {
    pub place: String,
    pub operation: Operation,
    pub name: String,
    pub style: Style,
}

#[derive(Clone, Copy, Default)]
pub struct Amount {
    pub calls: u64,
    pub bytes: u64,
    pub nanoseconds: u64,
}

pub struct Finding<'a> {
    pub waste: Waste,
    pub subject: &'a Subject,
    pub other: &'a Subject,
    /// The calls of `subject` that were wasted, and the time of all that would go with them.
    pub cost: Amount,
    /// All its calls.
    pub calls: u64,
    /// Its line also copies results out of the variable.
    pub has_results: bool,
    /// Its line's copies in of the variable could go once the memory stayed.
    pub could_stay: bool,
}

#[derive(Default)]
pub struct Totals {
    pub processes: usize,
    pub rows: BTreeMap<Subject, Amount>,
    findings: BTreeMap<(Waste, Subject), (Subject, Amount)>,
}

impl Amount {
    pub fn plus(self, other: Self) -> Self {
        Self {
            calls: self.calls.saturating_add(other.calls),
            bytes: self.bytes.saturating_add(other.bytes),
            nanoseconds: self.nanoseconds.saturating_add(other.nanoseconds),
        }
    }

    /// The time that some of these bytes took, at their mean rate.
    fn time_of(self, bytes: u64) -> u64 {
        (self.nanoseconds as f64 * bytes.min(self.bytes) as f64 / self.bytes.max(1) as f64) as u64
    }
}

impl Subject {
    fn of(row: &Row, ledger: &Ledger) -> Option<Self> {
        Some(Self {
            place: harmless(ledger.read(row.place)),
            operation: Operation::numbered(row.operation)?,
            name: harmless(ledger.read(row.name)),
            style: Style::numbered(row.style)?,
        })
    }
}

impl Totals {
    pub fn add(&mut self, ledger: &Ledger) {
        self.processes += 1;
        let subjects: Vec<_> = ledger.rows.items().iter().map(|row| Subject::of(row, ledger)).collect();
        for (subject, &Row { calls, bytes, nanoseconds, .. }) in subjects.iter().zip(ledger.rows.items()) {
            if let Some(subject) = subject.clone().filter(|_| calls > 0) {
                let total = self.rows.entry(subject).or_default();
                *total = total.plus(Amount { calls, bytes, nanoseconds });
            }
        }
        let subject = |row: u16| subjects.get(usize::from(row)).cloned().flatten();
        for finding in ledger.findings.items() {
            if let (Some(waste), Some(row), Some(other)) =
                (Waste::numbered(finding.waste), subject(finding.row), subject(finding.other))
            {
                let (_, total) = self.findings.entry((waste, row)).or_insert((other, Amount::default()));
                *total = total.plus(Amount { calls: finding.calls, bytes: finding.bytes, nanoseconds: 0 });
            }
        }
    }

    /// Those that are habits rather than accidents, the dearest first.
    pub fn findings(&self) -> Vec<Finding<'_>> {
        let findings = self.findings.iter().filter_map(|(&(waste, ref subject), &(ref other, wasted))| {
            let row = *self.rows.get(subject)?;
            let is_habit = match waste {
                // A loop's last step often sends what a next one would have read.
                Waste::Unread => wasted.calls > row.calls / 2,
                Waste::AllocatedAgain if wasted.calls < 2 => false,
                _ => wasted.bytes >= row.bytes / 4,
            };
            let takes_the_other =
                matches!(waste, Waste::ReturnedAfterFree | Waste::AllocatedAgain | Waste::Unused)
                    && other != subject;
            let other_time =
                self.rows.get(other).filter(|_| takes_the_other).map_or(0, |it| it.time_of(wasted.bytes));
            let cost = Amount { nanoseconds: row.time_of(wasted.bytes).saturating_add(other_time), ..wasted };
            let [copy_in, copy_out] = [Operation::CopyIn, Operation::CopyOut]
                .map(|operation| Subject { operation, ..subject.clone() });
            let calls_wasted = |waste, subject: &Subject| {
                self.findings.get(&(waste, subject.clone())).map_or(0, |it| it.1.calls)
            };
            let has_results = self
                .rows
                .get(&copy_out)
                .is_some_and(|it| it.calls > calls_wasted(Waste::CameBack, &copy_out));
            let could_stay = calls_wasted(Waste::SentAfterFree, &copy_in)
                + calls_wasted(Waste::ReturnedAfterFree, &copy_in)
                >= wasted.calls;
            is_habit.then_some(Finding {
                waste,
                subject,
                other,
                cost,
                calls: row.calls,
                has_results,
                could_stay,
            })
        });
        let mut findings: Vec<_> = findings.collect();
        findings.sort_by_key(|finding| Reverse(finding.cost.nanoseconds));
        findings
    }
}
