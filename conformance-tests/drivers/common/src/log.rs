//! The log of JSON lines.

use std::cell::RefCell;
use std::fs::File;
use std::io::Write;
use std::mem::ManuallyDrop;
use std::sync::OnceLock;

use serde_json::{Map, Value, json};

use crate::status::Code;
use crate::{report, variables};

static FILE: OnceLock<File> = OnceLock::new();

thread_local! {
    // Never dropped, because calls still arrive after a thread's destructors have run.
    static NOTES: ManuallyDrop<RefCell<Vec<(&'static str, Value)>>> =
        const { ManuallyDrop::new(RefCell::new(Vec::new())) };
}

/// Starts the log, if `LOG` asks for one.
pub fn open() {
    let Some(path) = variables::text("LOG") else { return };
    let path = path.replace("%p", &std::process::id().to_string());
    let file = File::options().create(true).append(true).open(&path);
    _ = FILE.set(file.unwrap_or_else(|error| report::end(&format!("cannot open {path}: {error}"))));
}

pub fn is_on() -> bool {
    FILE.get().is_some()
}

pub fn write(record: impl FnOnce() -> Value) {
    // One write to a file in append mode keeps the lines of several threads and processes whole.
    if let Some(mut file) = FILE.get()
        && let Err(error) = file.write_all(format!("{}\n", record()).as_bytes())
    {
        report::end(&format!("cannot write the log: {error}"));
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

fn take_notes() -> Map<String, Value> {
    NOTES.with(|notes| notes.take()).into_iter().rev().map(|(name, value)| (name.into(), value)).collect()
}

/// A call's parameters by name, with the values that can be shown.
pub type Arguments = Vec<(&'static str, Option<i128>)>;

/// The record of the call that is ending on this thread.
pub fn call(n: Option<u64>, name: &str, result: Code, injected: bool, arguments: Arguments) -> Value {
    arguments.into_iter().for_each(|(name, word)| note(name, || word));
    // SAFETY: `gettid` has no preconditions.
    let thread = unsafe { libc::gettid() };
    json!({
        "event": "call", "n": n, "name": name, "result": result, "thread": thread, "injected": injected,
        "args": take_notes(),
    })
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
