//! The processes that a test has caused, as `/proc` shows them.

use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{fs, thread};

pub use rustix::process::Signal;
use rustix::process::{Pid, kill_process};

/// Far beyond any honest wait, so that only a hang reaches it.
pub const TIME_LIMIT: Duration = Duration::from_secs(30);

/// Polls until `condition` holds, and gives whether it did in time.
pub fn eventually(mut condition: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !condition() {
        if start.elapsed() > TIME_LIMIT {
            return false;
        }
        thread::sleep(Duration::from_millis(3));
    }
    true
}

#[derive(Clone, Debug)]
pub struct Process {
    id: u32,
    /// Tells it from a later process with the same id.
    started: Option<String>,
}

impl Process {
    pub fn new(id: u32) -> Self {
        Self { id, started: stat(id).map(|fields| fields[19].clone()) }
    }

    /// One that waits to be reaped has ended, once its other threads have.
    pub fn is_alive(&self) -> bool {
        stat(self.id)
            .is_some_and(|it| (it[0] != "Z" || it[17] != "1") && Some(&it[19]) == self.started.as_ref())
    }

    pub fn signal(&self, signal: Signal) {
        if self.is_alive() {
            _ = kill_process(Pid::from_raw(self.id as i32).unwrap(), signal);
        }
    }

    /// Returns when every thread has stopped.
    pub fn stop(&self) {
        self.signal(Signal::STOP);
        let is_stopped = |thread: &PathBuf| {
            fs::read_to_string(thread.join("status")).map_or(true, |it| it.contains("State:\tT"))
        };
        assert!(eventually(|| self.entries("task").iter().all(is_stopped)));
    }

    /// Its children, theirs, and so on.
    pub fn descendants(&self) -> Vec<Self> {
        let ids = fs::read_dir("/proc").unwrap().filter_map(|it| it.ok()?.file_name().to_str()?.parse().ok());
        let children =
            ids.filter(|&id| stat(id).is_some_and(|it| it[1] == self.id.to_string())).map(Self::new);
        children.flat_map(|child| [child.descendants(), vec![child]].concat()).collect()
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(format!("/proc/{}/{file}", self.id)).unwrap()
    }

    /// The most memory that it has had, in bytes.
    pub fn peak_memory(&self) -> usize {
        let status = self.read("status");
        let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
        kibibytes.unwrap().trim().parse::<usize>().unwrap() << 10
    }

    /// Such as `/dev/null` or `socket:[123]`.
    pub fn open_files(&self) -> Vec<String> {
        let target = |link| Some(fs::read_link(link).ok()?.display().to_string());
        self.entries("fd").iter().filter_map(target).collect()
    }

    fn entries(&self, folder: &str) -> Vec<PathBuf> {
        let entries = fs::read_dir(format!("/proc/{}/{folder}", self.id)).into_iter().flatten();
        entries.filter_map(|entry| Some(entry.ok()?.path())).collect()
    }

    /// Kills it if it does not end, so that a failed test leaves nothing.
    #[track_caller]
    pub fn assert_ends(&self) {
        let has_ended = eventually(|| !self.is_alive());
        self.signal(Signal::KILL);
        assert!(has_ended, "process {} is still there", self.id);
    }
}

/// Kills a process when a test ends, in case that fails while the process is stopped.
pub struct KillOnDrop(pub Process);

impl Drop for KillOnDrop {
    fn drop(&mut self) {
        self.0.signal(Signal::KILL);
    }
}

/// The fields after the name: the state, the parent, and so on.
fn stat(id: u32) -> Option<Vec<String>> {
    let text = fs::read_to_string(format!("/proc/{id}/stat")).ok()?;
    Some(text.rsplit_once(") ")?.1.split(' ').map(Into::into).collect())
}
