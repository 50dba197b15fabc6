//! A recording's memory, back on a device.

use std::ops::Range;

use offload::{Address, Code, Context, Device, MemoryKind, Place};
use offload_recording::{Comparison, Kind, Memory, Recording, Relocation, Setup};

use crate::device::Started;
use crate::error::{Error, Result};
use crate::image::Kernel;
use crate::record::module::cpu_image_of;
use crate::record::read;
use crate::record::recorder::explain;

const UNIT: usize = Context::RESERVATION_UNIT;
/// Memory that moves keeps its place within this many bytes, and so its alignment.
const PAGE: usize = 4096;

pub struct Stage {
    device: &'static Started,
    /// It is not the device's usual one, whose allocations would have to fit in the reserved range.
    _context: Context,
    pieces: Vec<Piece>,
    pub relocation: Relocation,
}

/// Its contents are relocated.
struct Piece {
    title: String,
    address: Address,
    before: Vec<u8>,
    after: Option<Vec<u8>>,
}

/// Gives a context that has memory at all the fixed addresses.
pub fn place_fixed(device: Device, memory: &[Memory]) -> Result<Context> {
    let context = Context::new(&[device])?;
    let spans = spans(memory.iter().filter(|it| it.kind == Kind::Fixed).map(Memory::addresses).collect());
    let Some((first, last)) = spans.first().zip(spans.last()) else { return Ok(context) };
    let start = first.start / UNIT * UNIT;
    context.reserve(device, Some(start), last.end - start).map_err(|error| match error.code() {
        Code::UNSUPPORTED => explain(error),
        _ => Error::routine(format_args!("its memory cannot have the addresses that it had: {error}")),
    })?;
    spans.iter().try_for_each(|span| context.allocate_at(device, span.start, span.len()))?;
    Ok(context)
}

/// Joins the ranges that may share a page.
fn spans(mut ranges: Vec<Range<Address>>) -> Vec<Range<Address>> {
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, span| {
        let is_near = next.start < span.end.next_multiple_of(UNIT);
        if is_near {
            span.end = span.end.max(next.end);
        }
        is_near
    });
    ranges
}

impl Stage {
    /// The image has just been loaded, and `context` is from [`place_fixed`].
    pub fn new(
        device: &'static Started,
        context: Context,
        kernel: &Kernel,
        recording: &Recording,
    ) -> Result<Self> {
        let (record, mut relocation) = (&recording.record, Relocation::default());
        let old_image = match record.device.setup {
            Setup::Cpu { image_address, image_size, .. } if device.is_cpu() => {
                let (old, new) =
                    (image_address.0..image_address.0 + image_size, cpu_image_of(kernel.handle)?);
                relocation.add(old.clone(), new.start);
                // Where clang does not look a function up, the kernel had called the program's own.
                for target in device.programs.indirect_targets().iter() {
                    relocation.add(target.host..target.host + target.size, target.device);
                }
                old.start..old.start + new.len()
            }
            Setup::Gpu { .. } if !device.is_cpu() => 0..0,
            _ => return Err(Error::routine("its \"setup\" is for another kind of device than its image")),
        };
        let mut addresses = Vec::new();
        for memory in &record.memory {
            let old = memory.addresses();
            let allocate = |kind| -> Result<_> {
                let padding = old.start % PAGE;
                Ok(context.allocate(device.handle, kind, padding + memory.size, PAGE)? + padding)
            };
            let new = match memory.kind {
                Kind::Fixed => old.start,
                Kind::Variable if old_image.start <= old.start && old.end <= old_image.end => {
                    relocation.word(old.start)
                }
                Kind::Variable => variable_address(device, memory)?,
                Kind::Device => allocate(MemoryKind::Device)?,
                Kind::Managed => allocate(MemoryKind::Managed)?,
                Kind::Host => allocate(MemoryKind::Host)?,
            };
            if memory.kind != Kind::Fixed && !old_image.contains(&old.start) {
                relocation.add(old, new);
            }
            addresses.push(new);
        }

        let placed = || record.memory.iter().zip(addresses.iter().copied());
        for (memory, address) in placed() {
            if let Some(loaded) = &memory.loaded {
                let is_known = |word| record.memory.iter().any(|it| it.addresses().contains(&word));
                let now = read(device, address, memory.size)?;
                relocation.learn(memory.address.0, recording.bytes(memory, loaded), &now, is_known);
            }
        }
        let pieces = placed().map(|(memory, address)| {
            let relocated = |piece| relocation.bytes(memory.address.0, recording.bytes(memory, piece));
            let (before, after) = (relocated(&memory.before), memory.after.as_ref().map(relocated));
            Piece { title: memory.title(), address, before, after }
        });
        Ok(Self { device, _context: context, pieces: pieces.collect(), relocation })
    }

    /// Puts back what the kernel started with.
    pub fn reset(&self) -> Result<()> {
        // SAFETY: each piece was given that much memory.
        self.pieces.iter().try_for_each(|piece| unsafe { write(self.device, piece.address, &piece.before) })
    }

    pub fn compare(&self) -> Result<Comparison> {
        let mut comparison = Comparison::default();
        for Piece { title, address, before, after } in &self.pieces {
            let after =
                after.as_ref().ok_or_else(|| Error::routine(format_args!("it has no output for {title}")))?;
            comparison.add(title.clone(), before, after, &read(self.device, *address, after.len())?);
        }
        Ok(comparison)
    }
}

fn variable_address(device: &Started, memory: &Memory) -> Result<Address> {
    let name = super::symbol(memory.name.as_deref().unwrap_or_default())?;
    let program = device.programs.modules().first().and_then(|(module, ..)| device.programs.program(*module));
    let global = program.ok_or_else(|| Error::routine("its image is not loaded"))?.global(&name)?;
    if global.size != memory.size {
        return Err(Error::routine(format_args!(
            "{name:?} has {} bytes in its image, not {}",
            global.size, memory.size
        )));
    }
    Ok(global.address)
}

/// # Safety
/// The device has that many bytes at `address`.
pub unsafe fn write(device: &Started, address: Address, bytes: &[u8]) -> Result<()> {
    let (to, from) = (Place::on(device.handle, address), Place::host(bytes.as_ptr().expose_provenance()));
    // SAFETY: as promised.
    Ok(unsafe { offload::copy(None, to, from, bytes.len()) }?)
}
