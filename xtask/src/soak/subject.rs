//! A program that does a round on request, and what it and its servers hold in between.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::trend::Sample;

/// Far beyond any honest round, so that only a hang reaches it.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Subject {
    child: Child,
    answers: Receiver<String>,
}

impl Subject {
    pub fn start(command: &mut Command) -> Result<Self> {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let output = BufReader::new(child.stdout.take().context("it has no output")?);
        let (sender, answers) = mpsc::channel();
        thread::spawn(move || output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Ok(Self { child, answers })
    }

    pub fn round(&mut self) -> Result<Sample> {
        writeln!(self.child.stdin.as_ref().context("it has no input")?)?;
        let heap: u64 = self.answers.recv_timeout(PATIENCE).context("it hangs or has ended")?.parse()?;
        let family = family_of(self.child.id())?;
        let read =
            |process: &u32, file| fs::read_to_string(format!("/proc/{process}/{file}")).unwrap_or_default();
        let entries = |folder| {
            let count =
                |process| fs::read_dir(format!("/proc/{process}/{folder}")).map_or(0, Iterator::count);
            family.iter().map(count).sum::<usize>() as u64
        };
        // The kernel's quick counts of pages lag, and this one does not.
        let resident = family.iter().filter_map(|it| field(&read(it, "smaps_rollup"), "Rss:")).sum();
        let mappings = family.iter().map(|it| read(it, "maps").lines().count() as u64).sum();
        Ok([resident, heap >> 10, mappings, entries("fd"), entries("task"), family.len() as u64])
    }

    pub fn finish(mut self) -> Result<()> {
        drop(self.child.stdin.take());
        let has_ended = self.answers.recv_timeout(PATIENCE) == Err(mpsc::RecvTimeoutError::Disconnected);
        ensure!(has_ended, "it does not end");
        let status = self.child.wait()?;
        ensure!(status.success(), "it ended with {status}");
        Ok(())
    }
}

impl Drop for Subject {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// The process and its children, dead ones included.
fn family_of(parent: u32) -> Result<Vec<u32>> {
    let all = fs::read_dir("/proc")?.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
    let parent_of =
        |process: u32| field(&fs::read_to_string(format!("/proc/{process}/status")).ok()?, "PPid:");
    Ok(all.filter(|&process| process == parent || parent_of(process) == Some(parent.into())).collect())
}

fn field(text: &str, name: &str) -> Option<u64> {
    text.lines().find_map(|line| line.strip_prefix(name)?.split_whitespace().next()?.parse().ok())
}
