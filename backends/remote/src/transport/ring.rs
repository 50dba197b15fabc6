//! A ring of records in shared memory, for each direction.
//!
//! A record starts on a cache line, with its length, so a small one crosses in the very line that the reader is watching. The
//! length of the record after the last is zero. A reader that has waited a while sleeps on a socket, which also tells it when
//! the other process has ended.

use std::fs::File;
use std::io::{self, IoSlice};
use std::os::fd::OwnedFd;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use offload_process::sync::linger;
use rustix::event::PollFlags;
use rustix::mm::{self, MapFlags, ProtFlags};
use rustix::net::{self, RecvFlags, SendFlags};

use super::streams::is_ready;
use super::{Receiver, Sender};

const LINE: usize = 64;
const HEADER: usize = size_of::<usize>();
const CAPACITY: usize = 512 << 10;
/// The reader empties one record while the writer fills the next.
const LARGEST_RECORD: usize = 64 << 10;

pub const FILE_SIZE: usize = size_of::<[Ring; 2]>();

#[repr(C, align(128))]
struct Apart(AtomicUsize);

#[repr(C)]
struct Ring {
    /// How far the reader has come. Positions only grow.
    consumed: Apart,
    reader_sleeps: Apart,
    words: [AtomicUsize; CAPACITY / HEADER],
}

impl Ring {
    #[inline]
    fn header(&self, position: usize) -> &AtomicUsize {
        &self.words[position % CAPACITY / HEADER]
    }

    /// A record never wraps around.
    #[inline]
    fn contents(&self, position: usize) -> *mut u8 {
        self.words.as_ptr().cast::<u8>().cast_mut().wrapping_add(position % CAPACITY + HEADER)
    }
}

#[derive(Clone, Copy)]
pub enum End {
    Client,
    Server,
}

struct Mapping {
    address: usize,
    socket: Arc<OwnedFd>,
}

impl Mapping {
    #[inline]
    fn ring(&self, index: usize) -> &Ring {
        // SAFETY: the mapping holds two, for which any bytes are valid.
        unsafe { &(*std::ptr::with_exposed_provenance::<[Ring; 2]>(self.address))[index] }
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: both halves are gone.
        unsafe { crate::pages::unmap(self.address..self.address + FILE_SIZE) }
    }
}

pub fn open(file: &File, socket: Arc<OwnedFd>, end: End) -> io::Result<(Box<dyn Sender>, Box<dyn Receiver>)> {
    let access = ProtFlags::READ | ProtFlags::WRITE;
    // SAFETY: a new mapping at an address of the kernel's choice disturbs nothing.
    let start = unsafe { mm::mmap(std::ptr::null_mut(), FILE_SIZE, access, MapFlags::SHARED, file, 0) }?;
    let mapping = Arc::new(Mapping { address: start.expose_provenance(), socket });
    let writer =
        Writer { mapping: mapping.clone(), ring: end as usize, position: 0, limit: 0, cleared: CAPACITY };
    Ok((Box::new(writer), Box::new(Reader { mapping, ring: 1 - end as usize, position: 0, taken: 0 })))
}

/// Asks `is_done` for as long as sleeping would not pay.
#[inline]
fn watch(is_done: impl Fn() -> bool) -> bool {
    /// A few microseconds, in which a short order is answered.
    const SPINS: usize = 128;
    for _ in 0..SPINS {
        if is_done() {
            return true;
        }
        std::hint::spin_loop();
    }
    linger(&is_done);
    is_done()
}

struct Writer {
    mapping: Arc<Mapping>,
    ring: usize,
    position: usize,
    /// How far the reader was last known to have made room.
    limit: usize,
    /// Every line from `position` up to here starts with zero.
    cleared: usize,
}

impl Writer {
    /// Lines that stay free, so that their headers can be cleared ahead.
    const MARGIN: usize = 2 * LINE;

    #[cold]
    fn wait_for_room(&mut self, end: usize, patience: Duration) -> io::Result<bool> {
        const NAP: Duration = Duration::from_micros(100);
        let ring = self.mapping.ring(self.ring);
        let limit = || ring.consumed.0.load(Ordering::Acquire).wrapping_add(CAPACITY - Self::MARGIN);
        if !watch(|| limit() >= end) {
            for _ in 0..patience.as_micros() / NAP.as_micros() {
                if limit() < end && is_ready(&self.mapping.socket, PollFlags::RDHUP, NAP) {
                    return Err(io::ErrorKind::BrokenPipe.into());
                }
            }
        }
        self.limit = limit();
        Ok(self.limit >= end)
    }
}

impl Sender for Writer {
    fn send(&mut self, parts: &[IoSlice<'_>], patience: Duration) -> io::Result<usize> {
        let room = LARGEST_RECORD.min(CAPACITY - self.position % CAPACITY) - HEADER;
        let length = parts.iter().map(|part| part.len()).sum::<usize>().min(room);
        let end = self.position + (HEADER + length).next_multiple_of(LINE);
        if end > self.limit && !self.wait_for_room(end, patience)? {
            return Ok(0);
        }
        let (ring, mut written) = (self.mapping.ring(self.ring), 0);
        for part in parts {
            let count = part.len().min(length - written);
            // SAFETY: the record lies within the ring, in lines that the reader is done with.
            unsafe {
                ring.contents(self.position).add(written).copy_from_nonoverlapping(part.as_ptr(), count)
            };
            written += count;
        }
        if end >= self.cleared {
            ring.header(end).store(0, Ordering::Relaxed);
        }
        ring.header(self.position).store(length, Ordering::SeqCst);
        if ring.reader_sleeps.0.load(Ordering::SeqCst) != 0
            && ring.reader_sleeps.0.swap(0, Ordering::Relaxed) != 0
        {
            // A reader that has gone is found out by whoever waits for its answer.
            let _ = net::send(&self.mapping.socket, &[0], SendFlags::NOSIGNAL | SendFlags::DONTWAIT);
        }
        // Done now, this does not delay the next small record.
        ring.header(end + LINE).store(0, Ordering::Relaxed);
        (self.position, self.cleared) = (end, self.cleared.max(end + Self::MARGIN));
        Ok(length)
    }
}

struct Reader {
    mapping: Arc<Mapping>,
    ring: usize,
    position: usize,
    /// The bytes of the current record that have been given out.
    taken: usize,
}

impl Reader {
    #[cold]
    fn sleep(&self, patience: Duration) -> io::Result<()> {
        let (ring, socket) = (self.mapping.ring(self.ring), &self.mapping.socket);
        let is_empty = || ring.header(self.position).load(Ordering::SeqCst) == 0;
        ring.reader_sleeps.0.store((!patience.is_zero()).into(), Ordering::SeqCst);
        let is_rung = is_empty() && is_ready(socket, PollFlags::IN, patience);
        ring.reader_sleeps.0.store(0, Ordering::Relaxed);
        let has_ended = is_rung
            && matches!(
                net::recv(socket, &mut [0; 64], RecvFlags::DONTWAIT),
                Ok((0, _)) | Err(rustix::io::Errno::CONNRESET)
            );
        if has_ended && is_empty() { Err(io::ErrorKind::UnexpectedEof.into()) } else { Ok(()) }
    }
}

impl Receiver for Reader {
    fn receive(&mut self, into: &mut [u8], patience: Duration) -> io::Result<usize> {
        let ring = self.mapping.ring(self.ring);
        let length = || ring.header(self.position).load(Ordering::Acquire);
        if length() == 0 && (patience.is_zero() || !watch(|| length() != 0)) {
            self.sleep(patience)?;
        }
        let length = length();
        if length == 0 {
            return Ok(0);
        }
        // A wild kernel can write here too.
        if length <= self.taken || length > CAPACITY - self.position % CAPACITY - HEADER {
            return Err(io::Error::other("the shared memory is damaged"));
        }
        let count = into.len().min(length - self.taken);
        // SAFETY: the record lies within the ring, as checked, and its writer is done with it.
        unsafe {
            into.as_mut_ptr().copy_from_nonoverlapping(ring.contents(self.position).add(self.taken), count)
        };
        self.taken += count;
        if self.taken == length {
            (self.position, self.taken) = (self.position + (HEADER + length).next_multiple_of(LINE), 0);
            ring.consumed.0.store(self.position, Ordering::Release);
        }
        Ok(count)
    }
}
