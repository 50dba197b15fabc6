//! Copies and fills. What the copy engines do not reach goes through staging buffers, a part at a time.

use std::sync::Arc;

use offload_hal::{Address, Pitch, Result, Shape};

use crate::api::pointer;
use crate::bindings::*;
use crate::blocks::Block;
use crate::flight::{Flight, Needs};
use crate::memory::Place;
use crate::signal::Signal;

/// Small enough that the engine moves one part while the host moves the next.
const PART: usize = 1 << 20;
/// The engines take a rectangle only if its start and its pitches are multiples of this.
const ALIGNMENT: usize = 4;

/// One side of a copy that an engine makes.
#[derive(Clone, Copy)]
struct End {
    address: Address,
    agent: hsa_agent_t,
    gpu: Option<usize>,
}

/// A part that is on its way through a buffer to memory that is not pinned.
struct Arriving {
    filled: Option<Arc<Signal>>,
    block: Arc<Block>,
    target: usize,
    shape: Shape,
}

/// Every method needs both sides to be valid until the copy is done.
#[allow(clippy::missing_safety_doc, reason = "stated once, above")]
impl Flight {
    /// A copy to memory that is not pinned is done when this returns.
    pub unsafe fn copy(&self, to: Place, from: Place, shape: Shape) -> Result<()> {
        let shape = shape.flattened();
        // SAFETY: as promised; each plane lies within the box.
        unsafe {
            if let Some((to, from)) = to.on_host().zip(from.on_host()) {
                return self.finish().map(|()| shape.copy_on_host(to, from));
            }
            if let Place::Pageable(source) = from
                && self.gpu.runtime.is_exposed(source, shape.span(shape.from).unwrap_or(0))
            {
                // It is read at once, so the work that may write it has to end first.
                self.finish()?;
            }
            (0..shape.planes).try_for_each(|plane| {
                self.copy_plane(
                    to.at(plane * shape.to.plane),
                    from.at(plane * shape.from.plane),
                    Shape { planes: 1, ..shape },
                )
            })
        }
    }

    /// Writes `seed` once, and then doubles it.
    ///
    /// # Safety
    /// The range is valid until it is filled. `seed` is a whole number of patterns, and no longer than the range.
    pub unsafe fn fill(&self, to: Place, seed: &[u8], size: usize) -> Result<()> {
        let mut filled = seed.len();
        // SAFETY: as promised, and memory that is not pinned is read at once.
        unsafe {
            self.copy(to, Place::Pageable(seed.as_ptr().expose_provenance()), Shape::range(filled))?;
            while filled < size {
                let step = filled.min(size - filled);
                self.copy(to.at(filled), to, Shape::range(step))?;
                filled += step;
            }
        }
        Ok(())
    }

    unsafe fn copy_plane(&self, to: Place, from: Place, shape: Shape) -> Result<()> {
        let runtime = &self.gpu.runtime;
        let is_direct = match (to, from) {
            (Place::Pageable(_), _) | (_, Place::Pageable(_)) => false,
            (Place::Device { gpu: there, address: to }, Place::Device { gpu: here, address: from })
                if there != here =>
            {
                runtime.share(to, here)? && runtime.share(from, there)?
            }
            _ => true,
        };
        // SAFETY: as promised; each part lies within the plane, and fits its buffer.
        unsafe {
            if is_direct {
                return self.start_rows(self.end(to), self.end(from), shape, None).map(drop);
            }
            let mut arriving = None;
            for (there, here, part) in parts(shape) {
                let (to, from) = (to.at(there), from.at(here));
                let row = part.width.next_multiple_of(ALIGNMENT);
                let packed = Pitch { row, plane: row * part.rows };
                let block = Arc::new(Block::take(runtime, |runtime| &runtime.staging, packed.plane)?);
                let buffer = End { address: block.address, agent: runtime.cpu.raw, gpu: None };
                let (inward, outward) = (Shape { to: packed, ..part }, Shape { from: packed, ..part });
                let filled = match from {
                    Place::Pageable(source) => {
                        inward.copy_on_host(buffer.address, source);
                        None
                    }
                    _ => self.start_rows(buffer, self.end(from), inward, Some(&block))?,
                };
                match to {
                    Place::Pageable(target) => {
                        self.deliver(arriving.replace(Arriving { filled, block, target, shape: outward }))?
                    }
                    _ => drop(self.start_rows(self.end(to), buffer, outward, Some(&block))?),
                }
            }
            self.deliver(arriving)
        }
    }

    /// Waits for a part to reach its buffer, and copies it on to the target.
    unsafe fn deliver(&self, part: Option<Arriving>) -> Result<()> {
        let Some(Arriving { filled, block, target, shape }) = part else { return Ok(()) };
        filled.map_or(Ok(()), |filled| self.wait_for(&filled))?;
        // SAFETY: as promised, and the engine is done with the buffer.
        unsafe { shape.copy_on_host(target, block.address) };
        Ok(())
    }

    fn end(&self, place: Place) -> End {
        let runtime = &self.gpu.runtime;
        match place {
            Place::Device { gpu, address } => {
                End { address, agent: runtime.gpus[gpu].agent.raw, gpu: Some(gpu) }
            }
            Place::Pinned { agent: address, .. } | Place::Pageable(address) => {
                End { address, agent: runtime.cpu.raw, gpu: None }
            }
        }
    }

    /// Gives the signal of the last row.
    unsafe fn start_rows(
        &self,
        to: End,
        from: End,
        shape: Shape,
        block: Option<&Arc<Block>>,
    ) -> Result<Option<Arc<Signal>>> {
        // SAFETY: as promised, and the piece holds the signals.
        unsafe {
            // The call is provisional, and fails where there is no engine for it. Rows always work.
            if let Some(Ok(done)) = self.start_rectangle(to, from, shape, block) {
                return Ok(Some(done));
            }
            let api = self.gpu.runtime.api;
            shape.row_offsets().try_fold(None, |_, (there, here)| {
                let (target, source) = (pointer(to.address + there), pointer(from.address + here));
                let started = self.add(needs(to, from, block), |after, done| {
                    hsa!(
                        api,
                        hsa_amd_memory_async_copy(
                            target,
                            to.agent,
                            source,
                            from.agent,
                            shape.width,
                            after.count(),
                            after.list(),
                            done.raw
                        )
                    )
                });
                started.map(Some)
            })
        }
    }

    /// `None` if the rectangle is not one that an engine takes.
    unsafe fn start_rectangle(
        &self,
        to: End,
        from: End,
        shape: Shape,
        block: Option<&Arc<Block>>,
    ) -> Option<Result<Arc<Signal>>> {
        let (api, cpu) = (self.gpu.runtime.api, self.gpu.runtime.cpu.raw);
        let copy = api.optional.hsa_amd_memory_async_copy_rect.as_ref().ok().filter(|_| shape.rows > 1)?;
        let side = |end: End, Pitch { row, .. }| {
            let is_taken = (end.address | row).is_multiple_of(ALIGNMENT) && row >= shape.width;
            is_taken.then(|| hsa_pitched_ptr_t {
                base: pointer(end.address),
                pitch: row,
                slice: row * shape.rows,
            })
        };
        let (target, source, origin) = (side(to, shape.to)?, side(from, shape.from)?, hsa_dim3_t::default());
        let extent = hsa_dim3_t { x: shape.width.try_into().ok()?, y: shape.rows.try_into().ok()?, z: 1 };
        let (engine, direction) = match (to.agent == cpu, from.agent == cpu) {
            (false, true) => (to.agent, hsaHostToDevice),
            (true, false) => (from.agent, hsaDeviceToHost),
            _ => (from.agent, hsaDeviceToDevice),
        };
        Some(self.add(needs(to, from, block), |after, done| {
            // SAFETY: as promised, and the piece holds the signals.
            let status = unsafe {
                copy(
                    &target,
                    &origin,
                    &source,
                    &origin,
                    &extent,
                    engine,
                    direction,
                    after.count(),
                    after.list(),
                    done.raw,
                )
            };
            api.check("hsa_amd_memory_async_copy_rect", status)
        }))
    }

    /// Only a GPU with xnack has pages that move, and only those of ordinary host memory.
    pub fn prefetch(&self, place: Place, size: usize, to_host: bool) {
        let (runtime, hardware) = (&self.gpu.runtime, self.gpu.hardware());
        let (Place::Pageable(start), Ok(prefetch), true) =
            (place, &runtime.api.optional.hsa_amd_svm_prefetch_async, hardware.has_xnack)
        else {
            return;
        };
        let agent = if to_host { runtime.cpu.raw } else { hardware.agent.raw };
        // It is a hint, so a refusal is no error.
        let _ = self.add(Needs::default(), |after, done| {
            // SAFETY: it changes no contents, and the piece holds the signals.
            let status =
                unsafe { prefetch(pointer(start), size, agent, after.count(), after.list(), done.raw) };
            runtime.api.check("hsa_amd_svm_prefetch_async", status)
        });
    }
}

fn needs(to: End, from: End, block: Option<&Arc<Block>>) -> Needs {
    Needs { signal: None, block: block.cloned(), gpus: [to.gpu, from.gpu] }
}

/// Cuts a plane into parts that fit a buffer, and gives each with its offsets in the destination and in the source.
fn parts(shape: Shape) -> impl Iterator<Item = (usize, usize, Shape)> {
    let rows = (PART / shape.width.next_multiple_of(ALIGNMENT)).max(1);
    (0..shape.rows).step_by(rows).flat_map(move |row| {
        (0..shape.width).step_by(PART).map(move |column| {
            let part =
                Shape { width: PART.min(shape.width - column), rows: rows.min(shape.rows - row), ..shape };
            (row * shape.to.row + column, row * shape.from.row + column, part)
        })
    })
}
