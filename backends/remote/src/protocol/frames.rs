//! Turns a stream of bytes into messages, and back.
//!
//! Each end starts with a line of text that gives its version and processor. A frame is the lengths of a message and of its
//! payload, as two little-endian `u32`, and then those two.

use std::env::consts::ARCH;
use std::io::{self, IoSlice};
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::VERSION;
use crate::transport::{Receiver, Sender};

/// The most bytes of a message and its payload together.
pub const LARGEST_FRAME: usize = 16 << 20;

const HEADER: usize = 8;
const GREETING: &str = "offload-remote ";
/// A login script may print before the server starts.
const MOST_NOISE: usize = 64 << 10;
/// A longer payload goes straight between its place and the transport.
const BUFFERED: usize = 4 << 10;
/// The longest that a thread waits for the transport before it looks around.
pub const SLICE: Duration = Duration::from_millis(100);

/// Why a connection cannot go on. "It" is the other end.
#[derive(Debug, thiserror::Error)]
pub enum Broken {
    #[error("the connection was closed")]
    Closed,
    #[error("the connection failed: {0}")]
    Transport(io::Error),
    #[error("it has been silent for {} ms", .0.as_millis())]
    Silent(Duration),
    #[error("it sent a frame of {0} bytes, and the most is {LARGEST_FRAME}")]
    TooLarge(usize),
    #[error("it sent a malformed frame: {0}")]
    Malformed(&'static str),
    #[error(
        "it speaks version {0:?} of the protocol, and this end version {VERSION}; install the same release on both"
    )]
    Version(String),
    #[error("its architecture is {0:?}, and this end's is {ARCH}")]
    Architecture(String),
    #[error("it sent {0:?} in place of a greeting")]
    NoGreeting(String),
}

impl From<io::Error> for Broken {
    fn from(error: io::Error) -> Self {
        use io::ErrorKind::*;
        match error.kind() {
            UnexpectedEof | BrokenPipe | ConnectionReset => Self::Closed,
            _ => Self::Transport(error),
        }
    }
}

pub struct Outbox {
    sender: Box<dyn Sender>,
    buffer: Vec<u8>,
}

impl Outbox {
    /// The greeting goes with the first frame.
    pub fn new(sender: Box<dyn Sender>) -> Self {
        Self { sender, buffer: format!("{GREETING}{VERSION} {ARCH}\n").into_bytes() }
    }

    /// Holds a small frame back until the next flush. Gives false, and sends nothing, if the frame is too large.
    #[inline]
    pub fn post<E: From<io::Error>>(
        &mut self,
        message: &impl Serialize,
        payload: &[u8],
        on_stall: impl FnMut() -> Result<(), E>,
    ) -> Result<bool, E> {
        let (start, mut room, long) = (self.buffer.len(), [0; 48], &mut Vec::new());
        let message: &[u8] = match postcard::to_slice(message, &mut room) {
            Ok(short) => short,
            Err(_) => postcard::to_io(message, long).expect("every message can be written to memory"),
        };
        if message.len() + payload.len() > LARGEST_FRAME {
            return Ok(false);
        }
        self.buffer.extend_from_slice(&(message.len() as u64 | (payload.len() as u64) << 32).to_le_bytes());
        self.buffer.extend_from_slice(message);
        if start + payload.len() > BUFFERED {
            return self.send(payload, on_stall).map(|()| true);
        }
        self.buffer.extend_from_slice(payload);
        Ok(true)
    }

    /// Calls `on_stall` now and then while the other end takes nothing.
    #[inline]
    pub fn flush<E: From<io::Error>>(&mut self, on_stall: impl FnMut() -> Result<(), E>) -> Result<(), E> {
        self.send(&[], on_stall)
    }

    fn send<E: From<io::Error>>(
        &mut self,
        tail: &[u8],
        mut on_stall: impl FnMut() -> Result<(), E>,
    ) -> Result<(), E> {
        /// Setting a timer that ends before the next clock tick is costly.
        const STALL: Duration = Duration::from_millis(20);
        let mut parts = [IoSlice::new(&self.buffer), IoSlice::new(tail)];
        let mut parts = &mut parts[usize::from(self.buffer.is_empty())..1 + usize::from(!tail.is_empty())];
        let mut send_all = || {
            while !parts.is_empty() {
                match self.sender.send(parts, STALL)? {
                    0 => on_stall()?,
                    count => IoSlice::advance_slices(&mut parts, count),
                }
            }
            Ok(())
        };
        let outcome = send_all();
        self.buffer.clear();
        outcome
    }
}

pub struct Inbox {
    receiver: Box<dyn Receiver>,
    /// `start..end` has been received and not yet used.
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    /// What came before the greeting, until that has.
    noise: Option<Vec<u8>>,
    silence: Silence,
}

/// Counts only the time in which somebody kept looking, so a process that was stopped blames nobody when it goes on.
struct Silence {
    limit: Option<Duration>,
    so_far: Duration,
    last_look: Option<Instant>,
}

impl Inbox {
    pub fn new(receiver: Box<dyn Receiver>, longest_silence: Option<Duration>) -> Self {
        let silence = Silence { limit: longest_silence, so_far: Duration::ZERO, last_look: None };
        Self { receiver, buffer: vec![0; 4 * BUFFERED], start: 0, end: 0, noise: Some(Vec::new()), silence }
    }

    /// The next message and the length of its payload, which the caller must take. `None` if `patience` ran out.
    #[inline]
    pub fn next<T: DeserializeOwned>(&mut self, patience: Duration) -> Result<Option<(T, usize)>, Broken> {
        if self.noise.is_some() && !self.hear_greeting(patience)? || !self.fill(HEADER, patience)? {
            return Ok(None);
        }
        let (length, payload) = self.lengths();
        if length + payload > LARGEST_FRAME {
            return Err(Broken::TooLarge(length + payload));
        }
        if !self.fill(HEADER + length, patience)? {
            return Ok(None);
        }
        self.start += HEADER + length;
        match postcard::take_from_bytes(&self.buffer[self.start - length..self.start]) {
            Ok((message, [])) => Ok(Some((message, payload))),
            _ => Err(Broken::Malformed("its message cannot be read")),
        }
    }

    /// Whether a whole frame is here already.
    #[inline]
    pub fn has_frame(&self) -> bool {
        let unused = self.end - self.start;
        unused >= HEADER && unused >= HEADER + self.lengths().0 + self.lengths().1
    }

    #[inline]
    pub fn payload_into(&mut self, into: &mut [u8]) -> Result<(), Broken> {
        let mut done = into.len().min(self.end - self.start);
        into[..done].copy_from_slice(&self.buffer[self.start..][..done]);
        self.start += done;
        while done < into.len() {
            done +=
                self.silence.note(self.receiver.receive(&mut into[done..], SLICE)?, self.noise.is_none())?;
        }
        Ok(())
    }

    #[inline]
    pub fn payload(&mut self, length: usize) -> Result<Vec<u8>, Broken> {
        if let Some(whole) = self.buffer[self.start..self.end].get(..length) {
            self.start += length;
            return Ok(whole.to_vec());
        }
        let mut payload = vec![0; length];
        self.payload_into(&mut payload).map(|()| payload)
    }

    #[inline]
    fn lengths(&self) -> (usize, usize) {
        let header =
            u64::from_le_bytes(*self.buffer[self.start..].first_chunk().expect("the header is here"));
        (header as u32 as usize, (header >> 32) as usize)
    }

    /// Whether `needed` bytes are here now.
    #[inline(always)]
    fn fill(&mut self, needed: usize, patience: Duration) -> Result<bool, Broken> {
        while self.end - self.start < needed {
            if self.start < self.end {
                self.buffer.copy_within(self.start..self.end, 0);
            }
            (self.start, self.end) = (0, self.end - self.start);
            if needed > self.buffer.len() {
                self.buffer.resize(needed, 0);
            }
            let count = self.receiver.receive(&mut self.buffer[self.end..], patience)?;
            if self.silence.note(count, self.noise.is_none())? == 0 {
                return Ok(false);
            }
            self.end += count;
        }
        Ok(true)
    }

    #[cold]
    fn hear_greeting(&mut self, patience: Duration) -> Result<bool, Broken> {
        let quote =
            |noise: &[u8]| Broken::NoGreeting(String::from_utf8_lossy(&noise[..noise.len().min(200)]).into());
        loop {
            let filled = self.fill(1, patience);
            let noise = self.noise.as_mut().expect("the greeting is yet to come");
            match filled {
                Ok(true) if noise.len() < MOST_NOISE => noise.push(self.buffer[self.start]),
                Ok(false) => return Ok(false),
                Err(broken) if noise.is_empty() => return Err(broken),
                _ => return Err(quote(noise)),
            }
            self.start += 1;
            let Some(text) = noise.strip_suffix(b"\n") else { continue };
            let line = String::from_utf8_lossy(text.rsplit(|&byte| byte == b'\n').next().unwrap_or(text));
            let Some((_, facts)) = line.rsplit_once(GREETING) else { continue };
            match facts.split_once(' ').unwrap_or((facts, "")) {
                (version, _) if version.parse() != Ok(VERSION) => {
                    return Err(Broken::Version(version.into()));
                }
                (_, architecture) if architecture != ARCH => {
                    return Err(Broken::Architecture(architecture.into()));
                }
                _ => self.noise = None,
            }
            return Ok(true);
        }
    }
}

impl Silence {
    /// Passes on the `count` of bytes that a look gave.
    #[inline]
    fn note(&mut self, count: usize, has_greeted: bool) -> Result<usize, Broken> {
        /// Logging in takes longer than a heartbeat, and may take a password.
        const BEFORE_GREETING: u32 = 40;
        if count > 0 {
            (self.so_far, self.last_look) = (Duration::ZERO, None);
        } else if let Some(limit) = self.limit {
            let (now, limit) = (Instant::now(), if has_greeted { limit } else { limit * BEFORE_GREETING });
            self.so_far +=
                self.last_look.replace(now).map_or(Duration::ZERO, |then| (now - then).min(2 * SLICE));
            if self.so_far >= limit {
                return Err(Broken::Silent(limit));
            }
        }
        Ok(count)
    }
}
