//! The log of JSON lines.

use std::cell::RefCell;
use std::fs::File;
use std::io::Write;
use std::mem::ManuallyDrop;
use std::sync::LazyLock;

use serde_json::{Map, Value};

use crate::process;
use crate::settings::SETTINGS;

static FILE: LazyLock<Option<File>> = LazyLock::new(|| {
    let path = SETTINGS.log.as_ref()?.replace("%p", &std::process::id().to_string());
    let file = File::options().create(true).append(true).open(&path);
    Some(file.unwrap_or_else(|error| process::end(&format!("cannot open {path}: {error}"))))
});

thread_local! {
    // Never dropped, because calls still arrive after a thread's destructors have run.
    static NOTES: ManuallyDrop<RefCell<Vec<(&'static str, Value)>>> =
        const { ManuallyDrop::new(RefCell::new(Vec::new())) };
}

pub fn is_on() -> bool {
    SETTINGS.log.is_some()
}

pub fn write(record: impl FnOnce() -> Value) {
    // One write to a file in append mode keeps the lines of several threads and processes whole.
    if let Some(mut file) = FILE.as_ref()
        && let Err(error) = file.write_all(format!("{}\n", record()).as_bytes())
    {
        process::end(&format!("cannot write the log: {error}"));
    }
}

/// Adds to the `args` of the call in progress. The first value of a name stays.
pub fn note<T: Into<Noted>>(name: &'static str, value: impl FnOnce() -> Option<T>) {
    if is_on()
        && let Some(value) = value()
    {
        NOTES.with(|notes| notes.borrow_mut().push((name, value.into().0)));
    }
}

pub fn take_notes() -> Map<String, Value> {
    NOTES.with(|notes| notes.take()).into_iter().rev().map(|(name, value)| (name.into(), value)).collect()
}

pub struct Noted(Value);

impl From<i128> for Noted {
    fn from(word: i128) -> Self {
        Self(if word < 0 { (word as i64).into() } else { (word as u64).into() })
    }
}

impl From<&String> for Noted {
    fn from(text: &String) -> Self {
        Self(text.as_str().into())
    }
}

pub fn hex(bytes: &[u8]) -> String {
    let digit = |value: u8| char::from(b"0123456789abcdef"[usize::from(value)]);
    bytes.iter().flat_map(|byte| [digit(byte >> 4), digit(byte & 15)]).collect()
}
