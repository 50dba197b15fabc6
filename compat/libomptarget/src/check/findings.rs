//! Tells the user of each finding once, and tells the command, which decides the exit status.

use std::collections::BTreeSet;
use std::io::Write;
use std::sync::Once;

use offload_ledger::journal::Entry;
pub use offload_ledger::journal::Event;
use offload_process::sync::Mutex;

use crate::settings::SETTINGS;

/// The journal is opened each time, since the program may close any descriptor.
pub fn record(event: Event) {
    let Some(settings) = &SETTINGS.check else { return };
    let (device, inode) = rustix::fs::fstat(std::io::stderr()).map_or((0, 0), |it| (it.st_dev, it.st_ino));
    let (process, parent) = (std::process::id(), std::os::unix::process::parent_id());
    let line = Entry { event, process, parent, stream: &format!("{device}:{inode}") }.to_string();
    // The command is gone, and with it any use for the line.
    let _ = std::fs::File::options()
        .append(true)
        .open(&settings.journal)
        .and_then(|mut it| it.write_all(line.as_bytes()));
}

pub fn record_launch() {
    static RECORDED: Once = Once::new();
    RECORDED.call_once(|| record(Event::Launch));
}

pub fn error(place: Option<&str>, headline: String, details: impl FnOnce() -> Vec<String>) {
    tell(Event::Error, place, headline, details);
}

pub fn warning(place: Option<&str>, headline: String, details: impl FnOnce() -> Vec<String>) {
    tell(Event::Warning, place, headline, details);
}

/// Something that the checker cannot do, through no fault of the program.
pub fn limit(text: &str) {
    warning(None, text.into(), Vec::new);
}

pub fn tell(event: Event, place: Option<&str>, headline: String, details: impl FnOnce() -> Vec<String>) {
    static TOLD: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

    let place = place.map(|place| format!("{place}: ")).unwrap_or_default();
    let first_line = format!("offload check: {}: {place}{headline}", event.name());
    if !TOLD.lock().insert(first_line.clone()) {
        return;
    }
    let lines = [first_line].into_iter().chain(details().into_iter().map(|line| format!("  {line}")));
    let text: String = lines.map(|line| harmless(&line) + "\n").collect();
    record(event);
    // In one write, so that the lines of different threads do not mix. A closed stderr is no reason to fail.
    let _ = std::io::stderr().write_all(text.as_bytes());
}

/// Names may hold anything, including what would steer a terminal or turn the text around.
fn harmless(line: &str) -> String {
    let is_shown = |letter: char| matches!(letter, ' '..='~') || letter.escape_debug().len() == 1;
    line.replace(|letter| !is_shown(letter), "?")
}
