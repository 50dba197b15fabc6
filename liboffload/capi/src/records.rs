//! The records that a failed call returns. Callers may keep them for ever, so none is freed.
//!
//! Messages hold addresses and sizes, so there is no end to distinct ones. Past a budget, a few records per
//! code take turns: a kept record stays readable and keeps its code, but may come to hold a later text.

use std::collections::BTreeMap;
use std::ffi::CString;
use std::sync::atomic::{AtomicU8, Ordering};

use offload_process::sync::Mutex;
use offload_sys::{ol_errc_t, ol_error_struct_t, ol_result_t};

const BUDGET: usize = 4 << 20;
const SPARES_PER_CODE: usize = 64;
const SPARE_LENGTH: usize = 1024;

static RECORDS: Mutex<Records> = Mutex::new(Records::new(BUDGET));

pub fn record(code: ol_errc_t, details: &str) -> ol_result_t {
    RECORDS.lock().get(code, &details.replace('\0', "\\0"))
}

pub fn lock() -> impl Sized {
    RECORDS.lock()
}

#[derive(Clone, Copy)]
struct Record(&'static ol_error_struct_t);

// SAFETY: a record is immutable, and its text is either immutable or written atomically.
unsafe impl Send for Record {}

impl Record {
    fn leak(code: ol_errc_t, details: *const u8) -> Self {
        Self(Box::leak(Box::new(ol_error_struct_t { code, details: details.cast() })))
    }
}

/// Its last byte is never written, so a reader always finds an end.
type SpareText = [AtomicU8; SPARE_LENGTH];

struct Records {
    budget: usize,
    shared: BTreeMap<(u32, &'static [u8]), Record>,
    /// For each code, next to be rewritten first.
    spares: BTreeMap<u32, Vec<(Record, &'static SpareText)>>,
}

impl Records {
    const fn new(budget: usize) -> Self {
        Self { budget, shared: BTreeMap::new(), spares: BTreeMap::new() }
    }

    fn get(&mut self, code: ol_errc_t, details: &str) -> ol_result_t {
        let shared: &BTreeMap<(u32, &[u8]), Record> = &self.shared;
        if let Some(record) = shared.get(&(code.0, details.as_bytes())) {
            return record.0;
        }
        let Some(left) = self.budget.checked_sub(details.len()) else {
            return self.rewrite_spare(code, details).0;
        };
        self.budget = left;
        let text = Box::leak(CString::new(details).unwrap_or_default().into_boxed_c_str());
        let record = Record::leak(code, text.as_ptr().cast());
        self.shared.insert((code.0, text.to_bytes()), record);
        record.0
    }

    fn rewrite_spare(&mut self, code: ol_errc_t, details: &str) -> Record {
        let spares = self.spares.entry(code.0).or_default();
        let (record, text) = if spares.len() == SPARES_PER_CODE {
            spares.remove(0)
        } else {
            let text: &SpareText = Box::leak(Box::new([const { AtomicU8::new(0) }; SPARE_LENGTH]));
            (Record::leak(code, text.as_ptr().cast()), text)
        };
        spares.push((record, text));
        let fitting = &details[..details.floor_char_boundary(SPARE_LENGTH - 1)];
        text.iter()
            .zip(fitting.bytes().chain([0]))
            .for_each(|(slot, byte)| slot.store(byte, Ordering::Relaxed));
        record
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::ffi::CStr;

    use super::*;

    fn read(result: ol_result_t) -> (ol_errc_t, String) {
        // SAFETY: records live for ever and hold C strings.
        unsafe { ((*result).code, CStr::from_ptr((*result).details).to_str().unwrap().to_owned()) }
    }

    #[test]
    fn endless_distinct_errors_take_bounded_memory_and_keep_their_text() {
        let mut records = Records::new(100);
        let early = records.get(ol_errc_t::NOT_FOUND, "early");
        let mut seen = HashSet::new();
        for number in 0..10_000 {
            let text = format!("error {number}");
            let result = records.get(ol_errc_t::NOT_FOUND, &text);
            assert_eq!(read(result), (ol_errc_t::NOT_FOUND, text));
            seen.insert(result);
        }
        assert!(seen.len() < SPARES_PER_CODE + 20);
        assert_eq!(records.get(ol_errc_t::NOT_FOUND, "early"), early);
        assert_eq!(read(early).1, "early");
    }

    #[test]
    fn a_long_text_is_cut_between_characters() {
        let result = Records::new(0).get(ol_errc_t::UNKNOWN, &"é".repeat(SPARE_LENGTH));
        assert_eq!(read(result).1, "é".repeat(SPARE_LENGTH / 2 - 1));
    }
}
