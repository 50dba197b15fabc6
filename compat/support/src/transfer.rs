//! Makes the copies of a plan.
//!
//! An attached pointer never crosses: each side keeps its own value. Where pointers lie close together, their
//! stretch goes through a buffer in one copy, rather than in one copy per gap.

use arrayvec::ArrayVec;
use offload::{Address, Device, Piece, Place};
use offload_process::aside;
use smallvec::SmallVec;

use crate::plan::{Direction, Plan, Pointer, Span, WORD};
use crate::{Action, Error, Lane, Operation, Rectangle, Result, Section, Watch};

/// A stretch without pointers that is this long is worth a copy of its own.
const DIRECT: usize = 4096;
/// With [`DIRECT`], this bounds the buffer.
const MOST_POINTERS_AT_ONCE: usize = 4096;

/// Enough that the call costs little beside its copies.
const BATCH: usize = 64;

/// Copies each section, with its device address, before it returns.
///
/// # Safety
/// The sections are valid.
#[inline(always)]
pub(crate) unsafe fn copy_at_once<'a>(
    device: Device,
    direction: Direction,
    copies: impl Iterator<Item = (&'a Section, Address)> + Clone,
) -> Result<()> {
    let (to, from) = direction.ends(Some(device), None);
    let send = move |batch: &[Piece]| {
        // SAFETY: as promised; the library checks the device's side.
        batch.is_empty() || unsafe { offload::copy_batch(None, to, from, batch) }.is_ok()
    };
    let (mut batch, mut is_sent) = (ArrayVec::<_, BATCH>::new(), true);
    for (host, address) in copies.clone() {
        if batch.is_full() {
            let full = &batch;
            is_sent = is_sent && aside(move || send(full));
            batch.clear();
        }
        let (to, from) = direction.ends(address, host.start);
        batch.push(Piece::new(to, from, host.size));
    }
    // SAFETY: as promised.
    if is_sent && send(&batch) { Ok(()) } else { unsafe { copy_one_by_one(device, direction, copies) } }
}

/// Starts a failed batch again, so that the error names its item.
///
/// # Safety
/// The sections are valid.
#[cold]
unsafe fn copy_one_by_one<'a>(
    device: Device,
    direction: Direction,
    mut copies: impl Iterator<Item = (&'a Section, Address)>,
) -> Result<()> {
    copies.try_for_each(|(host, address)| {
        let (to, from) = direction.ends(Place::on(device, address), Place::host(host.start));
        // SAFETY: as promised.
        unsafe { offload::copy(None, to, from, host.size) }.map_err(Error::on(*host))
    })
}

/// Every method needs the host sections that it is given to be valid, and done with by other threads, until the lane
/// is finished.
#[derive(Clone, Copy)]
pub(crate) struct Mover<'a> {
    pub device: Device,
    pub direction: Direction,
    pub lane: &'a Lane<'a>,
    pub watch: Watch<'a>,
}

impl Mover<'_> {
    /// # Safety
    /// See the type.
    #[inline(always)]
    pub unsafe fn run(self, plan: &Plan) -> Result<()> {
        let is_batched = self.watch.0.is_none() && !self.lane.is_queued();
        // SAFETY: as promised.
        unsafe {
            if is_batched {
                copy_at_once(
                    self.device,
                    self.direction,
                    plan.plain_spans().map(|span| (&span.host, span.device)),
                )?;
            }
            if is_batched && !plan.has_pointers() { Ok(()) } else { self.run_in_turn(plan, is_batched) }
        }
    }

    /// # Safety
    /// See the type.
    #[inline(never)]
    unsafe fn run_in_turn(self, plan: &Plan, is_batched: bool) -> Result<()> {
        for (span, pointers) in plan.spans() {
            // SAFETY: as promised.
            unsafe {
                match pointers {
                    [] if is_batched => Ok(()),
                    [] => self.copy(span.host, span.device, span.host.start),
                    _ => self.copy_around(span, pointers),
                }
            }?;
        }
        Ok(())
    }

    /// Returns, even after an error, only when nothing more is being copied.
    ///
    /// # Safety
    /// See the type.
    #[inline(always)]
    pub unsafe fn run_to_end(self, plan: &Plan) -> Result<()> {
        // SAFETY: as promised.
        let queued = unsafe { self.run(plan) };
        queued.and(self.lane.finish().map_err(Error::queue))
    }

    /// Copies `host`, whose bytes on this side are at `bytes`.
    ///
    /// # Safety
    /// `bytes` is valid for the section's size.
    #[inline(always)]
    pub unsafe fn copy(self, host: Section, device: Address, bytes: usize) -> Result<()> {
        let (to, from) = self.ends(device, bytes);
        // SAFETY: as promised.
        self.observed(host, device, || unsafe { self.lane.copy(to, from, host.size) })
    }

    /// Copies `bytes` to the device in place of those of `host`.
    pub fn send(self, host: Section, device: Address, bytes: &[u8]) -> Result<()> {
        self.observed(host, device, || self.lane.send(device, bytes))
    }

    /// # Safety
    /// See the type.
    pub unsafe fn copy_rectangle(self, host: Section, device: Address, rectangle: &Rectangle) -> Result<()> {
        let (to, from) = self.ends(device, host.start);
        self.lane.finish().map_err(Error::queue)?;
        // SAFETY: as promised; the library checks the device's side.
        self.observed(Section { size: rectangle.bytes(), ..host }, device, || unsafe {
            rectangle.copy(to, from)
        })
    }

    #[inline]
    fn ends(self, device: Address, host: usize) -> (Place, Place) {
        self.direction.ends(Place::on(self.device, device), Place::host(host))
    }

    #[inline(always)]
    fn observed(
        self,
        host: Section,
        device: Address,
        copy: impl FnOnce() -> offload::Result<()>,
    ) -> Result<()> {
        let action = if self.direction == Direction::ToDevice { Action::ToDevice } else { Action::ToHost };
        self.watch.around(Operation { action, host, device }, |_| copy()).map_err(Error::on(host))
    }

    /// # Safety
    /// See the type.
    #[inline(never)]
    unsafe fn copy_around(self, span: &Span, pointers: &[Pointer]) -> Result<()> {
        let whole = span.host;
        let part = |start: usize, end: usize| {
            (Section { start, size: end - start, ..whole }, span.device + (start - whole.start))
        };
        let direct = |start, end| {
            let (host, device) = part(start, end);
            // SAFETY: a part of the span.
            if start < end { unsafe { self.copy(host, device, start) } } else { Ok(()) }
        };
        let close = |left: &Pointer, right: &Pointer| right.host - left.host < DIRECT;
        let mut clusters =
            pointers.chunk_by(close).flat_map(|run| run.chunks(MOST_POINTERS_AT_ONCE)).peekable();
        let mut done = whole.start;
        while let Some(cluster) = clusters.next() {
            let (first, last) = (cluster[0].host, cluster[cluster.len() - 1].host);
            let start = if first < done + DIRECT { done } else { first };
            let takes_tail = clusters.peek().is_none() && whole.end() < last + DIRECT;
            let end = if takes_tail { whole.end() } else { whole.end().min(last + WORD) };
            direct(done, start)?;
            let (host, device) = part(start, end);
            // SAFETY: a part of the span.
            unsafe { self.copy_staged(host, device, cluster) }?;
            done = end;
        }
        direct(done, whole.end())
    }

    /// # Safety
    /// See the type.
    pub unsafe fn copy_staged(self, host: Section, device: Address, pointers: &[Pointer]) -> Result<()> {
        // A word of margin at each end takes the pointers that the section cuts through.
        let mut buffer = SmallVec::<[u8; 256]>::from_elem(0, host.size + 2 * WORD);
        let origin = buffer.as_mut_ptr().wrapping_add(WORD);
        let staged = |address: usize| origin.wrapping_add(address.wrapping_sub(host.start));
        let real = std::ptr::with_exposed_provenance_mut::<u8>;
        // SAFETY: the host's section is valid, and every pointer touches it, so it lies within the buffer.
        unsafe {
            if self.direction == Direction::ToDevice {
                origin.copy_from_nonoverlapping(real(host.start), host.size);
                pointers.iter().for_each(|it| staged(it.host).cast::<Address>().write_unaligned(it.value));
                return self.send(host, device, &buffer[WORD..][..host.size]);
            }
            self.copy(host, device, origin.expose_provenance())?;
            self.lane.finish().map_err(Error::queue)?;
            let mut from = host.start;
            for until in pointers.iter().map(|pointer| pointer.host).chain([host.end()]) {
                real(from).copy_from_nonoverlapping(staged(from), until.saturating_sub(from));
                from = until + WORD;
            }
        }
        Ok(())
    }
}
