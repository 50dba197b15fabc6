//! The ways by which bytes get to the other end. Each is a reliable stream in both directions.

pub mod local;
pub mod mpi;
mod process;
mod ring;
pub mod ssh;
pub mod streams;

use std::fs::File;
use std::io::{self, IoSlice};
use std::sync::Arc;
use std::time::Duration;

/// One end of a connection. Its two halves are used by different threads at once.
pub struct Link {
    pub sender: Box<dyn Sender>,
    pub receiver: Box<dyn Receiver>,
    pub connection: Box<dyn Connection>,
    /// A file that both ends can map.
    pub shared_file: Option<File>,
}

pub trait Sender: Send {
    /// Sends the start of `parts`, and gives how many bytes that was: 0 if `patience` ran out first.
    ///
    /// After a short count, the next call is for the rest of the same bytes, which have not moved.
    fn send(&mut self, parts: &[IoSlice<'_>], patience: Duration) -> io::Result<usize>;
}

pub trait Receiver: Send {
    /// Gives how many bytes it put in `into`: 0 if `patience` ran out first. The stream's end is an error.
    fn receive(&mut self, into: &mut [u8], patience: Duration) -> io::Result<usize>;
}

pub trait Connection: Send + Sync {
    /// Called at most once. A client ends its server if need be, and says how that ended if it can tell. A server's
    /// process ends next.
    fn close(&self, ending: Ending) -> Option<String>;

    /// In the child of a `fork`: lets go of whatever would keep the server alive.
    fn disown(&self) {}

    /// The server's number in its [`Mesh`], if it has one.
    fn rank(&self) -> Option<u32> {
        None
    }

    /// Only on a server.
    fn mesh(&self) -> Option<Arc<dyn Mesh>> {
        None
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    /// The client said goodbye, and the server answered.
    Agreed,
    Broken,
}

/// Direct paths between the servers of one job. Any number of threads may use it at once.
///
/// Both calls block. They match by rank and tag, in order, and have the same length. Tags are below 32,000.
pub trait Mesh: Send + Sync {
    fn send(&self, to: u32, tag: u16, bytes: &[u8]) -> io::Result<()>;
    fn receive(&self, from: u32, tag: u16, into: &mut [u8]) -> io::Result<()>;
}
