//! What the journal adds up to.

use std::collections::HashMap;

use offload_ledger::journal::{Entry, Event};

const NOTHING_RAN: &str =
    "offload check: warning: nothing was checked, since no target region ran on a checked device
  that takes a program from clang or flang, built with -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu\n";

#[derive(Default)]
pub struct Tally {
    has_launched: bool,
    pub errors: usize,
    /// Those of a child whose stderr an OpenMP program has taken, as a test does that expects the child to fail.
    captured_errors: usize,
    warnings: usize,
}

impl Tally {
    /// A line that cannot be read counts as an error.
    pub fn of(journal: &str) -> Self {
        let (mut tally, mut streams) = (Self::default(), HashMap::new());
        for line in journal.lines() {
            match Entry::parse(line) {
                Some(Entry { event: Event::Start, process, stream, .. }) => {
                    streams.insert(process, stream);
                }
                Some(Entry { event: Event::Launch, .. }) => tally.has_launched = true,
                Some(Entry { event: Event::Warning, .. }) => tally.warnings += 1,
                Some(error) if streams.get(&error.parent).is_some_and(|&own| own != error.stream) => {
                    tally.captured_errors += 1;
                }
                _ => tally.errors += 1,
            }
        }
        tally
    }

    pub fn summary(&self) -> String {
        let count = |count, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let is_idle = !self.has_launched && self.errors + self.captured_errors == 0;
        let (errors, warnings) =
            (count(self.errors, "error"), count(self.warnings + usize::from(is_idle), "warning"));
        let captured = match self.captured_errors {
            0 => String::new(),
            some => format!(", and {} that the program has captured from its children", count(some, "error")),
        };
        format!("{}offload check: {errors}, {warnings}{captured}\n", if is_idle { NOTHING_RAN } else { "" })
    }
}
