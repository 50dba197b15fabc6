//! Transports that stay in memory: a tape, and a loop from a client to a server that records one.

use std::io::{self, IoSlice};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use offload_hal::{Access, Fault};
use offload_remote::protocol::{Failure, Inbox, Outbox, Reply, Stream};
use offload_remote::{Connection, Ending, Link, Receiver, Sender, Server};

use crate::{client, server};

/// Gives bytes only to a reader that waits, and never two frames at once, so that no reply comes before its order.
pub struct Tape {
    bytes: Vec<u8>,
    position: usize,
    end_of_frame: usize,
    step: usize,
}

impl Tape {
    /// It gives at most `step` bytes at a time, unless that is 0.
    pub fn new(bytes: &[u8], step: u8) -> Self {
        let end_of_frame = bytes.iter().position(|&byte| byte == b'\n').map_or(bytes.len(), |at| at + 1);
        Self {
            bytes: bytes.into(),
            position: 0,
            end_of_frame,
            step: if step == 0 { usize::MAX } else { step.into() },
        }
    }
}

impl Receiver for Tape {
    fn receive(&mut self, into: &mut [u8], patience: Duration) -> io::Result<usize> {
        let rest = &self.bytes[self.position..];
        if patience.is_zero() {
            return Ok(0);
        } else if rest.is_empty() {
            return Err(io::ErrorKind::UnexpectedEof.into());
        } else if self.position == self.end_of_frame {
            let lengths = rest.as_chunks().0.iter().take(2).map(|&it| u32::from_le_bytes(it) as usize);
            self.end_of_frame += 8 + lengths.sum::<usize>();
        }
        let count = self.step.min(into.len()).min(rest.len()).min(self.end_of_frame - self.position);
        into[..count].copy_from_slice(&rest[..count]);
        self.position += count;
        Ok(count)
    }
}

/// Keeps all that is sent, and how much of it has been received.
#[derive(Clone, Default)]
pub struct Pipe(Arc<Mutex<(Vec<u8>, usize)>>);

impl Pipe {
    fn all(&self) -> Vec<u8> {
        self.0.lock().unwrap().0.clone()
    }
}

impl Sender for Pipe {
    fn send(&mut self, parts: &[IoSlice<'_>], _: Duration) -> io::Result<usize> {
        self.0.lock().unwrap().0.extend_from_slice(&parts[0]);
        Ok(parts[0].len())
    }
}

impl Receiver for Pipe {
    fn receive(&mut self, into: &mut [u8], _: Duration) -> io::Result<usize> {
        let (bytes, received) = &mut *self.0.lock().unwrap();
        let count = io::Read::read(&mut &bytes[*received..], into)?;
        *received += count;
        Ok(count)
    }
}

pub struct Nowhere;

impl Sender for Nowhere {
    fn send(&mut self, parts: &[IoSlice<'_>], _: Duration) -> io::Result<usize> {
        Ok(parts[0].len())
    }
}

impl Connection for Nowhere {
    fn close(&self, _: Ending) -> Option<String> {
        None
    }
}

/// What is sent on it is lost.
pub fn link(receiver: impl Receiver + 'static) -> Link {
    Link {
        sender: Box::new(Nowhere),
        receiver: Box::new(receiver),
        connection: Box::new(Nowhere),
        shared_file: None,
    }
}

/// A server that works while its client waits.
struct Loop {
    server: Server,
    requests: Inbox,
    replies: Pipe,
}

impl Receiver for Loop {
    fn receive(&mut self, into: &mut [u8], patience: Duration) -> io::Result<usize> {
        if patience.is_zero() {
            return Ok(0);
        }
        server::answer_all(&self.server, &mut self.requests);
        // The client waits with nothing to come only after its goodbye.
        Some(self.replies.receive(into, patience)?)
            .filter(|&count| count > 0)
            .ok_or(io::ErrorKind::UnexpectedEof.into())
    }
}

/// The requests and the replies.
pub fn conversation() -> (Vec<u8>, Vec<u8>) {
    let (requests, replies) = (Pipe::default(), Pipe::default());
    let far_end = Loop {
        server: server::new(replies.clone()),
        requests: Inbox::new(Box::new(requests.clone()), None),
        replies: replies.clone(),
    };
    client::work(Link { sender: Box::new(requests.clone()), ..link(far_end) }).unwrap();
    (requests.all(), replies.all())
}

/// A stream for each.
pub fn unprompted() -> Vec<Vec<u8>> {
    let fault = Fault { cause: "SIGSEGV".into(), access: Some((Access::Write, 16)), call_stack: vec![32] };
    let replies = [
        (Reply::Patch(0x1000), &b"patch"[..]),
        (Reply::Printed(Stream::Buffered), b"text"),
        (Reply::Failed(0, Failure::Other(4, "no".into())), b""),
        (Reply::Faulted(fault.into()), b""),
        (Reply::Crashed("why".into()), b""),
    ];
    let stream = |(reply, payload)| {
        let pipe = Pipe::default();
        let mut outbox = Outbox::new(Box::new(pipe.clone()));
        outbox.post(&reply, payload, || io::Result::Ok(())).and_then(|_| outbox.flush(|| Ok(()))).unwrap();
        pipe.all()
    };
    replies.map(stream).into()
}
