//! Runs other programs, and names the one that failed.

use std::fmt::Display;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};

use anyhow::{Context, Result, ensure};

pub trait CommandExt {
    /// Runs to a successful end, on our own streams.
    fn run(&mut self) -> Result<()>;

    /// Runs to a successful end, and returns the standard output.
    fn read(&mut self) -> Result<String>;
}

impl CommandExt for Command {
    fn run(&mut self) -> Result<()> {
        let status = self.status().with_context(|| cannot_start(self))?;
        check(self, status)
    }

    fn read(&mut self) -> Result<String> {
        let output = self.stderr(Stdio::inherit()).output().with_context(|| cannot_start(self))?;
        check(self, output.status)?;
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}

fn cannot_start(command: &Command) -> String {
    format!("cannot start {}", name(command))
}

fn check(command: &Command, status: ExitStatus) -> Result<()> {
    ensure!(status.success(), "{} ended with {status}", name(command));
    Ok(())
}

fn name(command: &Command) -> impl Display {
    let program = command.get_program();
    Path::new(program).file_name().unwrap_or(program).display()
}
