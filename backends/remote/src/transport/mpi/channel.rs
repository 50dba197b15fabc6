//! A stream of bytes between two ranks, made of messages.
//!
//! Small parts are gathered into a *letter*, which MPI sends at once. A large part is a *parcel*: a letter announces it,
//! and it goes from the sender's memory straight to the receiver's.

use std::io::{self, ErrorKind, IoSlice};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use offload_process::sync::Mutex;

use super::api::{Mpi, Rank, Request};
use super::wait::{self, Wait};
use super::{tags, warn};
use crate::transport::{Receiver, Sender};

/// With MPI's own header, it stays under the 4 KiB that Open MPI sends through shared memory unasked.
const LETTER: usize = 4000;
const SMALLEST_PARCEL: usize = 16 << 10;
const LARGEST_PARCEL: usize = 4 << 20;

/// MPI buffers letters without limit, so a sender keeps within two windows of its receiver.
const WINDOW: usize = 256 << 10;
/// About what MPI spends on keeping a letter, beside its bytes.
const POSTAGE: usize = 256;

const STALLED: Duration = Duration::from_secs(30);
const PARTING: Duration = Duration::from_secs(2);

/// A letter starts with the length of its text, and that of the parcel behind it.
const HEADER: usize = 8;
const EMPTY_LETTER: [u8; HEADER] = [0; HEADER];
const LAST_LETTER: [u8; HEADER] = [0xff; HEADER];

/// It is never freed, since MPI may hold on to its buffers.
pub struct Channel {
    mpi: &'static Mpi,
    pub peer: Rank,
    is_closed: AtomicBool,
    outbox: Mutex<Outbox>,
    inbox: Mutex<Inbox>,
}

#[derive(Default)]
struct Outbox {
    letter: Vec<u8>,
    sending_letter: Request,
    /// The length of a parcel that has not been reported as sent.
    parcel: usize,
    sending_parcel: Request,
    window_used: usize,
    receipt: Request,
    wait: Wait,
}

#[derive(Default)]
struct Inbox {
    /// The last letter, or a parcel that the reader had no room for.
    buffer: Vec<u8>,
    unread: Range<usize>,
    receiving_letter: Request,
    /// The length of the parcel that comes next.
    parcel: usize,
    has_ended: bool,
    wait: Wait,
}

impl Channel {
    pub fn open(mpi: &'static Mpi, peer: Rank) -> &'static Self {
        let outbox = Mutex::new(Outbox { letter: Vec::with_capacity(LETTER), ..Outbox::default() });
        let inbox = Mutex::new(Inbox { buffer: vec![0; LETTER], ..Inbox::default() });
        Box::leak(Box::new(Self { mpi, peer, is_closed: AtomicBool::new(false), outbox, inbox }))
    }

    /// Fails the waits of both halves, now and later.
    pub fn close(&self) {
        self.is_closed.store(true, Ordering::Relaxed);
    }

    /// Closes it, and tells the other end.
    pub fn send_end(&self) -> io::Result<()> {
        self.close();
        let _outbox = self.outbox.lock();
        // SAFETY: the letter is a constant.
        let mut request = unsafe { self.mpi.send(self.peer, tags::LETTER, &LAST_LETTER) }?;
        wait::until(PARTING, 0, || self.mpi.has_ended(&mut request)).map(drop)
    }

    /// Discards all up to the other end's last letter: MPI should not be finalised with messages on their way.
    pub fn drain(&self) -> io::Result<()> {
        let inbox = &mut *self.inbox.lock();
        wait::until(PARTING, 0, || {
            while !inbox.has_ended && self.fetch(inbox)? {}
            Ok(inbox.has_ended)
        })?;
        self.mpi.cancel(&mut inbox.receiving_letter)?;
        self.mpi.has_ended(&mut self.outbox.lock().receipt).map(drop)
    }

    fn check_open(&self) -> io::Result<()> {
        if self.is_closed.load(Ordering::Relaxed) {
            return Err(io::Error::new(ErrorKind::BrokenPipe, "the connection is closed"));
        }
        Ok(())
    }

    #[inline]
    fn has_ended(&self, request: &mut Request) -> io::Result<bool> {
        self.check_open().and_then(|()| self.mpi.has_ended(request))
    }

    fn has_room(&self, outbox: &mut Outbox, patience: Duration) -> io::Result<bool> {
        if !outbox.wait.until(patience, 0, || self.has_ended(&mut outbox.sending_letter))? {
            return Ok(false);
        }
        if outbox.window_used >= WINDOW {
            if !outbox.wait.until(patience, 0, || self.has_ended(&mut outbox.receipt))? {
                return Ok(false);
            }
            outbox.receipt = self.mpi.send_for_receipt(self.peer, tags::LETTER, &EMPTY_LETTER)?;
            outbox.window_used = 0;
        }
        Ok(true)
    }

    /// Starts a letter, and perhaps a parcel. Gives the length of the letter's text.
    fn post(&self, outbox: &mut Outbox, parts: &[IoSlice<'_>]) -> io::Result<usize> {
        let letter = &mut outbox.letter;
        letter.clear();
        letter.extend_from_slice(&EMPTY_LETTER);
        let mut parcel: &[u8] = &[];
        for part in parts {
            if part.len() >= SMALLEST_PARCEL {
                parcel = &part[..part.len().min(LARGEST_PARCEL)];
                break;
            }
            let room = LETTER - letter.len();
            letter.extend_from_slice(&part[..part.len().min(room)]);
            if part.len() > room {
                break;
            }
        }
        let text = letter.len() - HEADER;
        letter[..HEADER].copy_from_slice(&(text as u64 | (parcel.len() as u64) << 32).to_le_bytes());

        // SAFETY: `has_room` waits for the request before the letter is written again.
        outbox.sending_letter = unsafe { self.mpi.send(self.peer, tags::LETTER, letter) }?;
        outbox.window_used += letter.len() + POSTAGE;
        if !parcel.is_empty() {
            // SAFETY: the caller keeps the bytes in place until they are reported as sent.
            outbox.sending_parcel = unsafe { self.mpi.send(self.peer, tags::PARCEL, parcel) }?;
            outbox.parcel = parcel.len();
        }
        Ok(text)
    }

    /// Puts the next parcel or letter in the buffer, if it has come.
    fn fetch(&self, inbox: &mut Inbox) -> io::Result<bool> {
        if inbox.parcel > 0 {
            let length = std::mem::take(&mut inbox.parcel);
            inbox.buffer.resize(length.max(inbox.buffer.len()), 0);
            self.receive_parcel(&mut inbox.buffer[..length])?;
            inbox.unread = 0..length;
            return Ok(true);
        }
        if !inbox.receiving_letter.is_pending() {
            let letter = &mut inbox.buffer[..LETTER];
            // SAFETY: the buffer is not touched until the request has ended.
            inbox.receiving_letter = unsafe { self.mpi.receive(Some(self.peer), tags::LETTER, letter) }?;
        }
        if !self.mpi.has_ended(&mut inbox.receiving_letter)? {
            return Ok(false);
        }
        let header = *inbox.buffer.first_chunk().expect("the buffer holds a letter");
        let lengths = u64::from_le_bytes(header);
        let (text, parcel) = (lengths as u32 as usize, (lengths >> 32) as usize);
        if header == LAST_LETTER {
            inbox.has_ended = true;
        } else if text > LETTER - HEADER || parcel > LARGEST_PARCEL {
            return Err(io::Error::new(ErrorKind::InvalidData, "a malformed MPI message came"));
        } else {
            (inbox.unread, inbox.parcel) = (HEADER..HEADER + text, parcel);
        }
        Ok(true)
    }

    /// It outlasts any patience: MPI cannot take back a receive that has begun.
    fn receive_parcel(&self, into: &mut [u8]) -> io::Result<()> {
        // SAFETY: the request ends here, or the process does.
        let mut request = unsafe { self.mpi.receive(Some(self.peer), tags::PARCEL, into) }?;
        if !wait::until(STALLED, into.len(), || self.mpi.has_ended(&mut request))? {
            warn(format_args!("MPI rank {} stopped in the middle of a message; ending the job", self.peer));
            self.mpi.end_job();
        }
        Ok(())
    }
}

impl Sender for &'static Channel {
    fn send(&mut self, parts: &[IoSlice<'_>], patience: Duration) -> io::Result<usize> {
        let outbox = &mut *self.outbox.lock();
        let mut sent = 0;
        if outbox.parcel == 0 {
            if !self.has_room(outbox, patience)? {
                return Ok(0);
            }
            sent = self.post(outbox, parts)?;
        }
        if outbox.parcel == 0 {
            // The letter is a copy, so it counts as sent either way.
            outbox.wait.until(patience, 0, || self.has_ended(&mut outbox.sending_letter))?;
        } else if outbox.wait.until(patience, outbox.parcel, || self.has_ended(&mut outbox.sending_parcel))? {
            sent += std::mem::take(&mut outbox.parcel);
        }
        Ok(sent)
    }
}

impl Receiver for &'static Channel {
    fn receive(&mut self, into: &mut [u8], patience: Duration) -> io::Result<usize> {
        let inbox = &mut *self.inbox.lock();
        while inbox.unread.is_empty() {
            self.check_open()?;
            if inbox.has_ended {
                return Err(io::Error::new(ErrorKind::UnexpectedEof, "the rank has left the job"));
            }
            if (1..=into.len()).contains(&inbox.parcel) {
                let length = std::mem::take(&mut inbox.parcel);
                return self.receive_parcel(&mut into[..length]).map(|()| length);
            }
            let mut wait = std::mem::take(&mut inbox.wait);
            if !wait.until(patience, 0, || self.check_open().and_then(|()| self.fetch(inbox)))? {
                inbox.wait = wait;
                return Ok(0);
            }
        }
        let length = inbox.unread.len().min(into.len());
        into[..length].copy_from_slice(&inbox.buffer[inbox.unread.start..][..length]);
        inbox.unread.start += length;
        Ok(length)
    }
}
