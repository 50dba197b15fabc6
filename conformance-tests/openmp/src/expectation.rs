//! What a run must show from the outside. By default: exit status 0, and no output at all.

use std::process::Output;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

const MESSAGE_PREFIX: &str = "libomptarget: ";

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Expectation {
    status: i32,
    /// Every line of the standard output.
    stdout: Vec<String>,
    /// Words that the runtime's error must contain.
    error: Option<Vec<String>>,
    /// Words that the runtime's warning must contain.
    warning: Option<Vec<String>>,
    /// How often that error or warning comes, if not once.
    times: Option<usize>,
}

impl Expectation {
    pub(crate) fn also_mention(&mut self, words: String) -> Result<()> {
        let message = self.error.as_mut().or(self.warning.as_mut());
        message.with_context(|| format!("no error or warning is expected to mention {words}"))?.push(words);
        Ok(())
    }

    /// Puts the number that the program's `SECOND` has in place of `{second}`.
    pub(crate) fn with_second_device(&self, device: usize) -> Self {
        let mut expectation = self.clone();
        for words in expectation.error.iter_mut().chain(&mut expectation.warning).flatten() {
            *words = words.replace("{second}", &device.to_string());
        }
        expectation
    }

    /// For a run that was stopped on the way: it may not have complained of anything else.
    pub(crate) fn check_so_far(&self, output: &Output) -> Result<()> {
        let stderr = String::from_utf8_lossy(&output.stderr);
        if stderr.is_empty() {
            return Ok(());
        }
        self.check_messages(&stderr).map_err(|error| anyhow::anyhow!("{error}\n--- stderr\n{stderr}"))
    }

    pub fn check(&self, output: &Output) -> Result<()> {
        self.check_with(output, |stderr| self.check_messages(stderr))
    }

    /// Only the status and the standard output.
    pub(crate) fn check_outcome(&self, output: &Output) -> Result<()> {
        self.check_with(output, |_| Ok(()))
    }

    /// A fatal error gives status 1, even where the case keeps the message to itself.
    pub(crate) fn is_of_a_mistake(&self) -> bool {
        self.error.is_some() || self.status == 1
    }

    fn check_with(&self, output: &Output, check_stderr: impl Fn(&str) -> Result<()>) -> Result<()> {
        let stdout = String::from_utf8_lossy(&output.stdout);
        let stderr = String::from_utf8_lossy(&output.stderr);
        let check = || {
            let (status, expected) = (output.status, self.status);
            ensure!(status.code() == Some(expected), "ended with {status}, expected {expected}");
            ensure!(stdout.lines().eq(&self.stdout), "expected on stdout: {:?}", self.stdout);
            check_stderr(&stderr)
        };
        check().map_err(|error| anyhow::anyhow!("{error}\n--- stdout\n{stdout}--- stderr\n{stderr}"))
    }

    fn check_messages(&self, stderr: &str) -> Result<()> {
        let mut messages = stderr.split(MESSAGE_PREFIX);
        ensure!(messages.next() == Some(""), "stderr holds something other than the runtime's messages");

        let (mut errors, mut warnings) = (0, 0);
        for message in messages {
            let (expected, count) = match message.split_once(": ") {
                Some(("error", _)) => (self.error.as_ref(), &mut errors),
                Some(("warning", _)) => (self.warning.as_ref(), &mut warnings),
                _ => anyhow::bail!("a message is neither an error nor a warning"),
            };
            for words in expected.context("unexpected message")? {
                ensure!(mentions(message, words), "a message does not mention `{words}`");
            }
            *count += 1;
        }

        for (kind, expected, count) in
            [("errors", &self.error, errors), ("warnings", &self.warning, warnings)]
        {
            let times = expected.as_ref().map_or(0, |_| self.times.unwrap_or(1));
            ensure!(count == times, "{count} {kind}, expected {times}");
        }
        Ok(())
    }
}

/// Matches whole words only, so that a byte count is not found inside an address. `*part*` matches anywhere.
fn mentions(text: &str, words: &str) -> bool {
    if let Some(part) = words.strip_prefix('*').and_then(|rest| rest.strip_suffix('*')) {
        return text.contains(part);
    }
    let in_word = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices(words)
        .any(|(at, _)| !text[..at].ends_with(in_word) && !text[at + words.len()..].starts_with(in_word))
}

#[cfg(test)]
mod tests {
    use std::os::unix::process::ExitStatusExt;
    use std::process::ExitStatus;

    use super::*;

    fn accepts(settings: &str, code: i32, stdout: &str, stderr: &str) -> bool {
        let status = ExitStatus::from_raw(code << 8);
        let output = Output { status, stdout: stdout.into(), stderr: stderr.into() };
        toml::from_str::<Expectation>(settings).unwrap().check(&output).is_ok()
    }

    #[test]
    fn by_default_only_silent_success_passes() {
        assert!(accepts("", 0, "", ""));
        assert!(!accepts("", 1, "", ""));
        assert!(!accepts("", 0, "fell back to the host\n", ""));
        assert!(!accepts("", 0, "", "noise\n"));
        assert!(!accepts("", 0, "", "libomptarget: warning: noise\n"));
    }

    #[test]
    fn stars_match_a_part_of_a_word() {
        assert!(accepts("error = ['*solve*']", 0, "", "libomptarget: error: kernel_solve_l7\n"));
        assert!(!accepts("error = ['*solve*']", 0, "", "libomptarget: error: kernel_l7\n"));
    }

    #[test]
    fn a_message_must_come_once_with_its_severity_and_whole_words() {
        let settings = "status = 1\nerror = ['64']";
        assert!(accepts(settings, 1, "", "libomptarget: error: 64 bytes\n"));
        assert!(!accepts(settings, 1, "", ""));
        assert!(!accepts(settings, 1, "", "libomptarget: error: at 0x7f640\n"));
        assert!(!accepts(settings, 1, "", "libomptarget: warning: 64 bytes\n"));
        assert!(!accepts(settings, 1, "", &"libomptarget: error: 64 bytes\n".repeat(2)));
    }
}
