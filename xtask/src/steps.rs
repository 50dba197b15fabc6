//! Runs independent checks to the end, so that one failure does not hide the next.

use std::process::Command;

use anyhow::{Result, ensure};

use crate::process::Background;
use crate::registrations;

#[derive(Default)]
#[must_use = "failures are reported by `finish`"]
pub struct Steps {
    failed: Vec<String>,
    started: Vec<(String, Result<Background>)>,
}

impl Steps {
    pub fn run(&mut self, name: &str, step: impl FnOnce() -> Result<()>) {
        eprintln!("==> {name}");
        registrations::sweep();
        if let Err(error) = step() {
            eprintln!("error: {error:#}");
            self.failed.push(name.to_owned());
        }
    }

    /// Lets `command` run beside the steps that follow. Its output comes last.
    pub fn start(&mut self, name: &str, command: Result<Command>) {
        self.started.push((name.to_owned(), command.and_then(Background::start)));
    }

    pub fn finish(mut self) -> Result<()> {
        for (name, started) in std::mem::take(&mut self.started) {
            self.run(&name, || started?.finish());
        }
        ensure!(self.failed.is_empty(), "failed: {}", self.failed.join(", "));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use anyhow::bail;

    use super::*;

    #[test]
    fn every_failure_is_reported() {
        let mut steps = Steps::default();
        steps.run("first", || bail!("no"));
        steps.start("second", Ok(Command::new("false")));
        steps.start("third", Ok(Command::new("true")));
        steps.run("fourth", || Ok(()));
        steps.run("fifth", || bail!("no"));
        assert_eq!(steps.finish().unwrap_err().to_string(), "failed: first, fifth, second");
    }
}
