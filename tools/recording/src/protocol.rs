//! What `offload replay` asks of the process that runs one recording: a line of JSON each way, over a socket.
//!
//! Both ends come from one release, so this may change, along with the name of the [entry point](ENTRY_POINT).

use std::ffi::{CStr, OsString, c_int};
use std::io::{self, BufRead, BufReader, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// libomptarget's. It serves the socket that it is given, and ends the process when that closes.
pub const ENTRY_POINT: &CStr = c"__offload_replay_1";
pub type EntryPoint = unsafe extern "C" fn(socket: c_int) -> !;

/// It comes first, and once. The answer is a [`Summary`].
#[derive(Deserialize, Serialize)]
pub struct Open {
    pub path: OsString,
    pub device: Option<u32>,
    /// Limits that the program ran under must then be lifted.
    pub varies_teams: bool,
    pub varies_threads: bool,
}

#[derive(Deserialize, Serialize)]
pub enum Request {
    /// Puts the memory back and runs the kernel. The answer is a [`Run`].
    Run(Shape),
    /// The answer is a [`Comparison`](crate::Comparison).
    Compare,
}

pub type Answer<T> = Result<T, String>;

/// `None` leaves a count to the recording.
#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize)]
pub struct Shape {
    pub teams: Option<u32>,
    pub threads: Option<u32>,
}

#[derive(Deserialize, Serialize)]
pub struct Summary {
    pub kernel: String,
    pub source: Option<String>,
    pub device: usize,
    pub architecture: String,
    pub has_outputs: bool,
    pub teams: Freedom,
    pub threads: Freedom,
    /// The most threads in all that a sweep should try unasked.
    pub useful_threads: u64,
}

/// The counts that are worth trying, or why the count cannot change.
pub type Freedom = Result<Vec<u32>, String>;

#[derive(Deserialize, Serialize)]
pub struct Run {
    pub time: Duration,
    /// On a GPU, what the kernel got. On a CPU, what it was offered.
    pub shape: Shape,
}

pub struct Channel(BufReader<UnixStream>);

impl Channel {
    pub fn new(socket: UnixStream) -> Self {
        Self(BufReader::new(socket))
    }

    pub fn send(&mut self, message: &impl Serialize) -> io::Result<()> {
        self.0.get_mut().write_all((serde_json::to_string(message)? + "\n").as_bytes())
    }

    pub fn receive<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        let mut line = String::new();
        self.0.read_line(&mut line)?;
        Ok(serde_json::from_str(&line)?)
    }

    pub fn hang_up(&self) {
        // It fails only if the other end has.
        let _ = self.0.get_ref().shutdown(Shutdown::Both);
    }
}
