//! The work that one stream has handed to the hardware. Each piece waits for the one before, so they end in order.
//!
//! A piece waits only for what the hardware already has, never for the host. So a ring is held up by no host function,
//! and streams can share it without a deadlock.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use offload_hal::Result;
use offload_process::sync::Mutex;
use smallvec::SmallVec;

use crate::api;
use crate::bindings::*;
use crate::blocks::Block;
use crate::device::Gpu;
use crate::ring::Ring;
use crate::signal::{Patience, Signal};

/// A stream that has this many pieces in flight, or this much in their buffers, waits for the oldest.
const MOST_PIECES: usize = 4096;
const MOST_BYTES: usize = 16 << 20;

/// A short wait spins, since waking up would take longer than the work.
pub const SPIN: Patience = Patience(Duration::from_millis(1), HSA_WAIT_STATE_ACTIVE);
/// How soon a sleeping waiter learns that the GPU has stopped.
pub const NAP: Patience = Patience(Duration::from_millis(20), HSA_WAIT_STATE_BLOCKED);

/// One thread at a time adds to it, and any may wait.
pub struct Flight {
    pub gpu: Arc<Gpu>,
    ring: OnceLock<Arc<Ring>>,
    pieces: Mutex<Pieces>,
}

#[derive(Default)]
struct Pieces {
    list: VecDeque<Piece>,
    bytes: usize,
}

struct Piece {
    done: Arc<Signal>,
    _after: After,
    needs: Needs,
}

/// What a piece depends on, besides the one before it.
#[derive(Default)]
pub struct Needs {
    pub signal: Option<Arc<Signal>>,
    pub block: Option<Arc<Block>>,
    /// Those whose memory a copy names. If one stops, so do its copy engines.
    pub gpus: [Option<usize>; 2],
}

impl Needs {
    fn bytes(&self) -> usize {
        self.block.as_ref().map_or(0, |block| block.size)
    }
}

/// The signals that a piece waits for.
pub struct After {
    pub previous: Option<Arc<Signal>>,
    raw: SmallVec<[hsa_signal_t; 2]>,
}

impl After {
    fn new(previous: Option<Arc<Signal>>, other: Option<&Arc<Signal>>) -> Self {
        Self { raw: previous.iter().chain(other).map(|signal| signal.raw).collect(), previous }
    }

    pub fn count(&self) -> u32 {
        self.raw.len() as u32
    }

    /// The runtime wants null for an empty list.
    pub fn list(&self) -> *const hsa_signal_t {
        if self.raw.is_empty() { std::ptr::null() } else { self.raw.as_ptr() }
    }
}

impl Flight {
    pub fn new(gpu: &Arc<Gpu>) -> Self {
        Self { gpu: gpu.clone(), ring: OnceLock::new(), pieces: Mutex::default() }
    }

    pub fn ring(&self) -> Result<&Ring> {
        match self.ring.get() {
            Some(ring) => Ok(ring),
            None => self.gpu.choose_ring().map(|ring| &**self.ring.get_or_init(|| ring)),
        }
    }

    /// Lets go of the pieces that have ended, and gives the signal of the last one that has not.
    pub fn last(&self) -> Result<Option<Arc<Signal>>> {
        self.gpu.health.check()?;
        let mut pieces = self.pieces.lock();
        while let Some(oldest) = pieces.list.front() {
            match oldest.done.value() {
                1.. => break,
                0 => pieces.bytes -= pieces.list.pop_front().map_or(0, |ended| ended.needs.bytes()),
                ..0 => return Err(self.gpu.health.copy_failed("failed")),
            }
        }
        let mut others = pieces.list.front().into_iter().flat_map(|oldest| oldest.needs.gpus).flatten();
        if let Some(fault) = others.find_map(|gpu| self.gpu.runtime.healths[gpu].check().err()) {
            return Err(self.gpu.health.copy_failed(format_args!("needs another GPU, on which {fault}")));
        }
        Ok(pieces.list.back().map(|piece| piece.done.clone()))
    }

    /// Has `start` give the hardware a piece, with the signals that it must wait for and the one that it completes.
    pub fn add(
        &self,
        needs: Needs,
        start: impl FnOnce(&After, &Arc<Signal>) -> Result<()>,
    ) -> Result<Arc<Signal>> {
        while let Some(oldest) = self.oldest_if_full() {
            self.wait_for(&oldest)?;
        }
        let after = After::new(self.last()?, needs.signal.as_ref());
        let done = Signal::take(&self.gpu.runtime)?;
        for gpu in needs.gpus.into_iter().flatten().chain([self.gpu.index]) {
            let health = &self.gpu.runtime.healths[gpu];
            health.check().map(|()| health.watch())?;
        }
        start(&after, &done)?;
        let mut pieces = self.pieces.lock();
        pieces.bytes += needs.bytes();
        pieces.list.push_back(Piece { done: done.clone(), _after: after, needs });
        Ok(done)
    }

    fn oldest_if_full(&self) -> Option<Arc<Signal>> {
        let pieces = self.pieces.lock();
        let is_full = pieces.list.len() >= MOST_PIECES || pieces.bytes >= MOST_BYTES;
        pieces.list.front().filter(|_| is_full).map(|piece| piece.done.clone())
    }

    /// Adds a piece that does nothing but end, after `other` too.
    pub fn join(&self, other: Option<Arc<Signal>>) -> Result<Arc<Signal>> {
        let ring = self.ring()?;
        // SAFETY: the piece holds the signals.
        self.add(Needs { signal: other, ..Needs::default() }, |after, done| unsafe {
            ring.join(&after.raw, done.raw)
        })
    }

    /// `signal` is that of one of the pieces.
    pub fn wait_for(&self, signal: &Signal) -> Result<()> {
        let mut patience = SPIN;
        while !self.has_reached(signal)? {
            signal.wait(patience);
            patience = NAP;
        }
        Ok(())
    }

    pub fn has_reached(&self, signal: &Signal) -> Result<bool> {
        api::refuse_if_forked()?;
        let is_pending = signal.is_pending();
        self.last().map(|_| !is_pending)
    }

    pub fn finish(&self) -> Result<()> {
        self.last()?.map_or(Ok(()), |last| self.wait_for(&last))
    }
}

impl Drop for Flight {
    fn drop(&mut self) {
        if !matches!(self.last(), Ok(None)) {
            // The GPU has stopped, and may yet touch what these hold. They keep the runtime from shutting down too.
            std::mem::forget(std::mem::take(&mut self.pieces));
        }
    }
}
