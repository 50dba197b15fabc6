//! A pair of file descriptors: ssh's socket on the client, and the standard streams on the server.

use std::io::{self, IoSlice, IsTerminal};
use std::os::fd::{AsFd, OwnedFd};
use std::sync::Arc;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;
use rustix::net::{SendFlags, sendmsg};

use super::{Connection, Ending, Link, Receiver, Sender};

/// A descriptor that does not block.
#[derive(Clone)]
pub struct Stream {
    descriptor: Arc<OwnedFd>,
    /// A write to a broken pipe raises `SIGPIPE`, which only a server may ignore. A socket can be told not to.
    is_socket: bool,
}

impl Stream {
    pub fn new(descriptor: Arc<OwnedFd>) -> io::Result<Self> {
        rustix::io::ioctl_fionbio(&descriptor, true)?;
        let is_socket = widen(&descriptor);
        Ok(Self { descriptor, is_socket })
    }
}

/// Lets the descriptor's writer get well ahead of its reader, if the system allows. Tells whether it is a socket.
pub fn widen(descriptor: impl AsFd) -> bool {
    const ROOM: usize = 1 << 20;
    let _ = rustix::pipe::fcntl_setpipe_size(&descriptor, ROOM);
    rustix::net::sockopt::set_socket_send_buffer_size(&descriptor, ROOM).is_ok()
}

impl Sender for Stream {
    fn send(&mut self, parts: &[IoSlice<'_>], patience: Duration) -> io::Result<usize> {
        let attempt = || {
            nothing_if_blocked(if self.is_socket {
                sendmsg(&self.descriptor, parts, &mut Default::default(), SendFlags::NOSIGNAL)
            } else {
                rustix::io::writev(&self.descriptor, parts)
            })
        };
        match attempt()? {
            0 if is_ready(&self.descriptor, PollFlags::OUT, patience) => attempt(),
            count => Ok(count),
        }
    }
}

impl Receiver for Stream {
    fn receive(&mut self, into: &mut [u8], patience: Duration) -> io::Result<usize> {
        if !patience.is_zero() && !is_ready(&self.descriptor, PollFlags::IN, patience) {
            return Ok(0);
        }
        match rustix::io::read(&self.descriptor, into) {
            Ok(0) => Err(io::ErrorKind::UnexpectedEof.into()),
            outcome => nothing_if_blocked(outcome),
        }
    }
}

/// The other end's leaving counts as ready.
pub fn is_ready(descriptor: impl AsFd, events: PollFlags, patience: Duration) -> bool {
    poll(&mut [PollFd::new(&descriptor, events)], patience.try_into().ok().as_ref()) == Ok(1)
}

fn nothing_if_blocked(outcome: rustix::io::Result<usize>) -> io::Result<usize> {
    Ok(outcome
        .or_else(|error| if matches!(error, Errno::AGAIN | Errno::INTR) { Ok(0) } else { Err(error) })?)
}

/// A copy that cannot be taken for a standard stream, even where the program has closed one.
pub fn set_aside(descriptor: impl AsFd) -> io::Result<Arc<OwnedFd>> {
    Ok(Arc::new(rustix::io::fcntl_dupfd_cloexec(descriptor, 3)?))
}

/// The caller must point the standard streams elsewhere.
pub fn accept() -> io::Result<Link> {
    if io::stdin().is_terminal() {
        return Err(io::Error::other(
            "standard input is a terminal; a program starts its own server when OFFLOAD_REMOTE names a peer",
        ));
    }
    Ok(Link {
        sender: Box::new(Stream::new(set_aside(io::stdout())?)?),
        receiver: Box::new(Stream::new(set_aside(io::stdin())?)?),
        connection: Box::new(ToClient),
        shared_file: None,
    })
}

/// A connection that ends with the server's process.
pub struct ToClient;

impl Connection for ToClient {
    fn close(&self, _: Ending) -> Option<String> {
        None
    }
}
