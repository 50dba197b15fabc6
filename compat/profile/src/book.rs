//! Keeps the ledger: its names, its rows and its findings. What no longer fits is added up under one name.

use offload_ledger::{Finding, Mapped, Operation, Row, Style, Text, Waste};
use rustc_hash::FxHashMap;

use crate::Spelling;

/// In bytes. A template's name can be far longer than anybody reads.
const LONGEST_NAME: usize = 1024;
const MOST_SPELLINGS: usize = 16 << 10;

pub type RowId = u16;

/// All that tells rows apart.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Subject {
    pub operation: Operation,
    pub style: Style,
    pub place: Text,
    pub name: Text,
}

pub struct Book {
    pub ledger: Mapped,
    texts: FxHashMap<Box<str>, Text>,
    /// By content, since an address means something else once its library is unloaded.
    spellings: FxHashMap<Box<[u8]>, Option<Text>>,
    rows: FxHashMap<Subject, RowId>,
    findings: FxHashMap<(Waste, RowId), usize>,
    other: Text,
}

impl Book {
    pub fn new(ledger: Mapped) -> Self {
        let (texts, spellings, rows, findings, other) = Default::default();
        let mut book = Self { ledger, texts, spellings, rows, findings, other };
        book.other = book.text("<other>");
        // So each operation's number is also that of its row for the rest.
        for &operation in Operation::ALL {
            book.row(Subject { operation, style: Style::Api, place: book.other, name: book.other });
        }
        book
    }

    pub fn text(&mut self, text: &str) -> Text {
        let text = &text[..text.floor_char_boundary(LONGEST_NAME)];
        if let Some(&known) = self.texts.get(text) {
            return known;
        }
        let Some(start) = self.ledger.text.extend(text.as_bytes()) else { return self.other };
        *self.texts.entry(text.into()).or_insert(Text { start: start as u32, length: text.len() as u32 })
    }

    pub fn spelled(&mut self, spelling: Spelling<'_>) -> Option<Text> {
        if let Some(&known) = self.spellings.get(spelling.raw) {
            return known;
        }
        if self.spellings.len() == MOST_SPELLINGS {
            self.spellings.clear();
        }
        let text = (spelling.decode)().map(|text| self.text(&text));
        *self.spellings.entry(spelling.raw.into()).or_insert(text)
    }

    pub fn row(&mut self, subject: Subject) -> RowId {
        if let Some(&known) = self.rows.get(&subject) {
            return known;
        }
        let Subject { place, name, .. } = subject;
        let (operation, style) = (subject.operation as u32, subject.style as u32);
        match self.ledger.rows.extend(&[Row {
            operation,
            style,
            place,
            name,
            calls: 0,
            bytes: 0,
            nanoseconds: 0,
        }]) {
            Some(index) => *self.rows.entry(subject).or_insert(index as RowId),
            None => operation as RowId,
        }
    }

    pub fn count(&mut self, row: RowId, bytes: usize, nanoseconds: u64) {
        if let Some(row) = self.ledger.rows.items_mut().get_mut(usize::from(row)) {
            row.calls += 1;
            row.bytes = row.bytes.saturating_add(bytes as u64);
            row.nanoseconds = row.nanoseconds.saturating_add(nanoseconds);
        }
    }

    /// Counts one call of `row` as waste.
    pub fn blame(&mut self, waste: Waste, row: RowId, other: RowId, bytes: usize) {
        let new = Finding { waste: waste as u32, row, other, calls: 0, bytes: 0 };
        let known = self.findings.get(&(waste, row)).copied();
        let Some(index) = known.or_else(|| self.ledger.findings.extend(&[new])) else { return };
        self.findings.insert((waste, row), index);
        let finding = &mut self.ledger.findings.items_mut()[index];
        finding.calls += 1;
        finding.bytes = finding.bytes.saturating_add(bytes as u64);
    }
}
