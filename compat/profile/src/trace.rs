//! Writes events in Chrome's trace format, with a track for each thread and each queue.

use std::ffi::CStr;
use std::fmt::{self, Write};

use offload::Device;
use offload::sys::ol_queue_handle_t;
use offload_ledger::trace::TraceFile;
use offload_ledger::{Ledger, Text};
use rustc_hash::FxHashMap;

use crate::profiler::{ENVIRONMENT, thread_id};

/// Above every thread's id.
const FIRST_QUEUE: u32 = 1 << 23;
/// A program may make threads and queues without end. One that is forgotten and met again is named again.
const MOST_KEPT: usize = 16 << 10;
/// In nanoseconds: how stale the file may get, where nobody adds the last events after a crash.
const PATIENCE: u64 = 50_000_000;

pub struct Trace {
    file: &'static TraceFile,
    process: u32,
    /// The command is waiting for this process, and will add what it leaves in its ledger.
    is_attended: bool,
    /// An event that ends after this time goes to the file at once.
    due: u64,
    /// The tracks that have their names, and for a queue's, when its last event ended.
    tracks: FxHashMap<u32, u64>,
    queues: FxHashMap<ol_queue_handle_t, u32>,
    queues_made: u32,
    /// How events start, by category, name and place. Formatting all of each would be a third of its cost.
    heads: FxHashMap<(&'static str, Text, Text), String>,
    line: String,
}

pub struct Event {
    /// A queue's, or else this thread's.
    pub track: Option<u32>,
    pub category: &'static str,
    pub name: Text,
    pub place: Text,
    pub bytes: usize,
    pub start: u64,
    pub end: u64,
    pub has_failed: bool,
}

impl Trace {
    pub fn new(file: &'static TraceFile, is_attended: bool) -> Self {
        let (tracks, queues, heads, line) = Default::default();
        let (process, due) = (std::process::id(), if is_attended { u64::MAX } else { 1 });
        let mut trace = Self { file, process, is_attended, due, tracks, queues, queues_made: 0, heads, line };
        let program = std::env::current_exe().unwrap_or_default();
        trace.name("process_name", process, &program.file_name().unwrap_or_default().to_string_lossy());
        trace
    }

    pub fn queue_track(&mut self, ledger: &mut Ledger, queue: ol_queue_handle_t, device: Device) -> u32 {
        if let Some(&known) = self.queues.get(&queue) {
            return known;
        }
        self.queues_made = self.queues_made % (i32::MAX as u32 - FIRST_QUEUE) + 1;
        let track = FIRST_QUEUE + self.queues_made;
        self.add_track(track, &format!("queue {} ({})", self.queues_made, device.name().unwrap_or_default()));
        self.queues.insert(queue, track);
        self.keep_line(ledger);
        track
    }

    fn thread_track(&mut self) -> u32 {
        let track = thread_id();
        if !self.tracks.contains_key(&track) {
            let mut name = [0_u8; 17];
            // SAFETY: it writes at most 16 bytes.
            unsafe { libc::prctl(libc::PR_GET_NAME, name.as_mut_ptr()) };
            let name = CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy();
            self.add_track(track, &format!("thread {track} ({name})"));
        }
        track
    }

    fn add_track(&mut self, track: u32, name: &str) {
        if self.tracks.len() == MOST_KEPT {
            self.tracks.clear();
            self.queues.clear();
        }
        self.tracks.insert(track, 0);
        self.name("thread_name", track, name);
    }

    fn name(&mut self, what: &str, track: u32, name: &str) {
        let (process, name) = (self.process, Escaped(name));
        let _ = write!(
            self.line,
            ",\n{{\"ph\":\"M\",\"name\":\"{what}\",\"pid\":{process},\"tid\":{track},\"ts\":0,\"args\":{{\"name\":\"{name}\"}}}}"
        );
    }

    pub fn add(&mut self, ledger: &mut Ledger, event: &Event) {
        let &Event { category, name, place, bytes, mut start, mut end, .. } = event;
        // A device's clock is coarse, and viewers drop events that overlap without nesting.
        if let Some(previous_end) = event.track.and_then(|track| self.tracks.get_mut(&track)) {
            start = start.max(*previous_end);
            end = end.max(start);
            *previous_end = end;
        }
        let track = event.track.unwrap_or_else(|| self.thread_track());
        if self.heads.len() == MOST_KEPT {
            self.heads.clear();
        }
        let (line, mut digits) = (&mut self.line, itoa::Buffer::new());
        *line += self.heads.entry((category, name, place)).or_insert_with(|| {
            let (name, place, process) = (Escaped(ledger.read(name)), Escaped(ledger.read(place)), self.process);
            let gap = if name.0.is_empty() { "" } else { " " };
            format!(
                ",\n{{\"ph\":\"X\",\"cat\":\"{category}\",\"name\":\"{category}{gap}{name}\",\"pid\":{process},\
                 \"args\":{{\"source\":\"{place}\",\"bytes\":"
            )
        });
        *line += digits.format(bytes);
        *line += if event.has_failed { ",\"failed\":true},\"tid\":" } else { "},\"tid\":" };
        *line += digits.format(track);
        for (key, nanoseconds) in [(",\"ts\":", start), (",\"dur\":", end.saturating_sub(start))] {
            line.extend([key, digits.format(nanoseconds / 1000), "."]);
            *line += &digits.format(1000 + nanoseconds % 1000)[1..];
        }
        *line += "}";
        self.keep_line(ledger);
        if end >= self.due {
            self.write(ledger);
            self.due = if self.due == 0 { 0 } else { end + PATIENCE };
        }
    }

    fn keep_line(&mut self, ledger: &mut Ledger) {
        if ledger.trace.extend(self.line.as_bytes()).is_none() {
            self.write(ledger);
            ledger.trace.extend(self.line.as_bytes());
        }
        self.line.clear();
    }

    /// Writes what there is, and from now on each event at once.
    pub fn write_through(&mut self, ledger: &mut Ledger) {
        self.due = 0;
        self.write(ledger);
    }

    fn write(&self, ledger: &mut Ledger) {
        if ledger.trace_error == 0
            && let Err(error) = self.file.add(ledger.trace.items())
        {
            ledger.trace_error = error.raw_os_error().unwrap_or(libc::EIO).into();
            if !self.is_attended {
                ENVIRONMENT.warn(format_args!("the trace in {:?} ends early: {error}", self.file.path()));
            }
        }
        ledger.trace.clear();
    }
}

/// The inside of a JSON string, in printable ASCII that is also inert in a web page.
struct Escaped<'a>(&'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_special =
            |letter| !matches!(letter, ' '..='~') || matches!(letter, '"' | '\\' | '<' | '>' | '&');
        let mut done = 0;
        for (at, special) in self.0.match_indices(is_special) {
            out.write_str(&self.0[done..at])?;
            special.encode_utf16().try_for_each(|unit| write!(out, "\\u{unit:04x}"))?;
            done = at + special.len();
        }
        out.write_str(&self.0[done..])
    }
}
