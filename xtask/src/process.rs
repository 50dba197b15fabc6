//! Runs other programs, and names the one that failed.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Seek};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};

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

/// A program whose output is held back until it is waited for.
pub struct Background {
    command: Command,
    child: Child,
    output: File,
}

impl Background {
    pub fn start(mut command: Command) -> Result<Self> {
        let output = tempfile::tempfile()?;
        command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output.try_clone()?);
        let child = command.spawn().with_context(|| cannot_start(&command))?;
        Ok(Self { command, child, output })
    }

    pub fn finish(mut self) -> Result<()> {
        let status = self.child.wait()?;
        self.output.rewind()?;
        io::copy(&mut self.output, &mut io::stdout())?;
        check(&self.command, status)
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
