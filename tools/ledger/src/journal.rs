//! The file to which the processes under `offload check` append what they find, a line at a time.

use std::fmt;

#[derive(Clone, Copy, PartialEq)]
pub enum Event {
    /// An OpenMP library has registered.
    Start,
    /// The process's first region runs on a checked device.
    Launch,
    Error,
    Warning,
}

pub struct Entry<'a> {
    pub event: Event,
    pub process: u32,
    pub parent: u32,
    /// One word that identifies the process's standard error.
    pub stream: &'a str,
}

impl Event {
    const ALL: [Self; 4] = [Self::Start, Self::Launch, Self::Error, Self::Warning];

    pub fn name(self) -> &'static str {
        match self {
            Self::Start => "start",
            Self::Launch => "launch",
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

impl<'a> Entry<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let [event, process, parent, stream] = *line.split(' ').collect::<Vec<_>>() else { return None };
        let event = Event::ALL.into_iter().find(|it| it.name() == event)?;
        Some(Self { event, process: process.parse().ok()?, parent: parent.parse().ok()?, stream })
    }
}

impl fmt::Display for Entry<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{} {} {} {}", self.event.name(), self.process, self.parent, self.stream)
    }
}
