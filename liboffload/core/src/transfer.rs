//! Copies and fills: checked against the allocations that they touch, then routed to a device that can do them.

use offload_hal::{Address, Command, Location, MemoryKind, Shape};

use crate::memory::{Block, Directory, Space, Use, program_holding};
use crate::work::Resource;
use crate::{Device, Error, Queue, Result};

/// The only side of a command that is not written.
const SOURCE: &str = "source";

/// The most that a copy between devices with no direct path holds on the host.
const STAGING_SIZE: usize = 8 << 20;

/// What a queue must keep until it has run a command.
enum Needed<'a> {
    Nothing,
    SlabOf(Block<'a>),
    Program(Resource),
}

#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub address: Address,
    /// `None`, like a host device, means the host's memory.
    pub device: Option<&'a Device>,
}

impl<'a> Place<'a> {
    /// The device, if this is not the host's memory.
    #[inline]
    fn accelerator(self) -> Option<&'a Device> {
        self.device.filter(|device| !device.description().is_host)
    }

    #[inline]
    fn location(self) -> Location<'a> {
        Location { address: self.address, device: self.accelerator().map(|device| &*device.hal) }
    }

    fn at(self, offset: usize) -> Self {
        Self { address: self.address + offset, ..self }
    }

    #[inline]
    fn is_reached_by(self, device: &Device) -> bool {
        self.accelerator().is_none_or(|owner| owner == device || device.hal.reaches(&*owner.hal))
    }

    #[inline]
    fn space(self) -> Space {
        self.device.map_or(Space::HOST, |device| device.space)
    }

    /// Memory that the library knows nothing about passes: it is the caller's own. `other` is the copy's other end.
    #[inline(always)]
    fn check<'d>(
        self,
        side: &'static str,
        size: usize,
        other: Self,
        queue: Option<&Queue>,
        directory: &'d Directory,
    ) -> Result<Needed<'d>> {
        let (address, space) = (self.address, self.space());
        let block = match directory.block(space, address) {
            Some(block) => block,
            None => {
                if size > isize::MAX as usize || address.checked_add(size).is_none() {
                    return Err(Error::Overflow(side).into());
                }
                let may_be_global =
                    self.device.is_some() || queue.is_some_and(|queue| queue.device.description().is_host);
                if may_be_global
                    && let Some(program) = program_holding(side, side != SOURCE, space, address, size)?
                {
                    return Ok(Needed::Program(program));
                }
                let Some(block) = self.block_elsewhere(other, queue, directory) else {
                    return Ok(Needed::Nothing);
                };
                block
            }
        };
        let (owner, offset) = (block.owner(), address - block.base);
        let object = || format!("the allocation at {:#x}", block.base);
        let private = owner.kind == MemoryKind::Device;
        let home = Place { address, device: Some(&owner.device) }.accelerator();
        let problem = match block.usage() {
            Use::Never => Error::BetweenAllocations { side, address },
            Use::Freed => Error::UseAfterFree { side, address },
            Use::Live(length) if size > length.saturating_sub(offset) => {
                Error::PastEnd { side, size, offset, object: object(), length }
            }
            Use::Live(_) if private && home != self.accelerator() => {
                let given = self.device.map_or_else(|| "the host".into(), Device::uid);
                Error::WrongDevice { what: object(), owner: owner.device.uid(), given }
            }
            Use::Live(_) if private && queue.is_some_and(|queue| queue.context.id != owner.context) => {
                Error::WrongContext(object())
            }
            Use::Live(_) => return Ok(Needed::SlabOf(block)),
        };
        Err(problem.into())
    }

    /// The block in another address space that this most likely means, whether rightly or not.
    #[inline(always)]
    fn block_elsewhere<'d>(
        self,
        other: Self,
        queue: Option<&Queue>,
        directory: &'d Directory,
    ) -> Option<Block<'d>> {
        if self.space() != Space::HOST {
            return directory.block(Space::HOST, self.address);
        }
        let far = other.space().max(queue.map_or(Space::HOST, |queue| queue.device.space));
        let block = (far != Space::HOST).then(|| directory.block(far, self.address))?;
        // The host may well have memory of its own at the same address.
        block.filter(|_| !offload_process::memory::is_mapped(self.address, 1))
    }
}

/// With no queue, returns when the copy is done.
///
/// # Safety
/// Memory that the library did not allocate is valid, and all memory stays so until the copy is done.
#[inline]
pub unsafe fn copy(queue: Option<&Queue>, to: Place<'_>, from: Place<'_>, size: usize) -> Result<()> {
    if size == 0 {
        return Ok(());
    }
    let directory = Directory::now();
    let written = to.check("destination", size, from, queue, &directory)?;
    let read = from.check(SOURCE, size, to, queue, &directory)?;
    let command = Command::Copy { to: to.location(), from: from.location(), size };
    // SAFETY: checked above, or promised.
    unsafe {
        if !route(queue, to, from, command)? {
            copy_through_host(to, from, size)?;
        }
    }
    keep(queue, written);
    keep(queue, read);
    Ok(())
}

/// # Safety
/// As for [`copy`].
pub unsafe fn copy_strided(
    queue: Option<&Queue>,
    to: Place<'_>,
    from: Place<'_>,
    shape: &Shape,
) -> Result<()> {
    if shape.is_empty() {
        return Ok(());
    }
    let directory = Directory::now();
    let check = |side, place: Place<'_>, other, pitch| {
        place.check(side, shape.span(pitch).ok_or(Error::Overflow(side))?, other, queue, &directory)
    };
    let (written, read) = (check("destination", to, from, shape.to)?, check(SOURCE, from, to, shape.from)?);
    let command = Command::StridedCopy { to: to.location(), from: from.location(), shape };
    // SAFETY: checked above, or promised.
    unsafe {
        if !route(queue, to, from, command)? {
            for (there, here) in shape.row_offsets() {
                copy_through_host(to.at(there), from.at(here), shape.width)?;
            }
        }
    }
    keep(queue, written);
    keep(queue, read);
    Ok(())
}

/// # Safety
/// As for [`copy`].
pub unsafe fn fill(queue: &Queue, address: Address, pattern: &[u8], size: usize) -> Result<()> {
    if size.checked_rem(pattern.len()) != Some(0) {
        return Err(Error::UnevenFill { pattern: pattern.len(), size }.into());
    }
    if size == 0 {
        return Ok(());
    }
    let directory = Directory::now();
    let place = Place { address, device: Some(&queue.device) };
    let resource = place.check("fill", size, place, Some(queue), &directory)?;
    // SAFETY: checked above, or promised.
    let filled = unsafe { queue.submit(Command::Fill { address, pattern, size }) };
    filled.map_err(queue.device.cannot(format_args!("fill {size} bytes at {address:#x}")))?;
    keep(Some(queue), resource);
    Ok(())
}

/// A range that cannot move is no error.
pub fn prefetch(queue: &Queue, address: Address, size: usize, to_host: bool) -> Result<()> {
    let directory = Directory::now();
    let block = directory.block_seen_from(queue.device.space, address);
    let may_move = block.is_none_or(|block| block.owner().kind == MemoryKind::Managed);
    if size == 0 || !may_move || queue.device.description().is_host {
        return Ok(());
    }
    let place = Place { address, device: Some(&queue.device) };
    let Ok(resource) = place.check(SOURCE, size, place, Some(queue), &directory) else { return Ok(()) };
    // SAFETY: a prefetch changes no memory's contents.
    let hinted = unsafe { queue.submit(Command::Prefetch { address, size, to_host }) };
    hinted.map_err(queue.device.cannot(format_args!("prefetch {size} bytes at {address:#x}")))?;
    keep(Some(queue), resource);
    Ok(())
}

#[inline(always)]
fn keep(queue: Option<&Queue>, needed: Needed<'_>) {
    match (queue, needed) {
        (Some(queue), Needed::SlabOf(block)) => queue.work.keep_borrowed(block.slab),
        (Some(queue), Needed::Program(program)) => queue.work.keep(program),
        _ => {}
    }
}

/// Gives a copy to a device that reaches both ends. Returns false, with the queue drained, if there is none.
///
/// # Safety
/// `command` is a valid copy between the two places.
#[inline(always)]
unsafe fn route(queue: Option<&Queue>, to: Place<'_>, from: Place<'_>, command: Command<'_>) -> Result<bool> {
    let reaches_both = |device: &&Device| to.is_reached_by(device) && from.is_reached_by(device);
    let (device, outcome) = match queue {
        // SAFETY: as promised.
        Some(queue) if reaches_both(&&*queue.device) => (&*queue.device, unsafe { queue.submit(command) }),
        _ => {
            queue.map_or(Ok(()), Queue::synchronize)?;
            let Some(device) = to.device.filter(reaches_both).or(from.device.filter(reaches_both)) else {
                return Ok(false);
            };
            // SAFETY: as promised.
            (device, unsafe { device.hal.execute(command) })
        }
    };
    outcome.map_err(device.cannot(format_args!("copy from {:#x} to {:#x}", from.address, to.address)))?;
    Ok(true)
}

/// What [`route`] leaves: both ends are on the host, or on two devices that cannot reach each other.
///
/// # Safety
/// Both ranges are valid.
#[cold]
unsafe fn copy_through_host(to: Place<'_>, from: Place<'_>, size: usize) -> Result<()> {
    if to.device.is_none() && from.device.is_none() {
        let source = std::ptr::with_exposed_provenance::<u8>(from.address);
        // SAFETY: as promised, and both are host addresses.
        unsafe { source.copy_to(std::ptr::with_exposed_provenance_mut(to.address), size) };
        return Ok(());
    }
    let mut buffer = vec![0_u8; size.min(STAGING_SIZE)];
    let staging = Place { address: buffer.as_mut_ptr().expose_provenance(), device: None };
    for offset in (0..size).step_by(STAGING_SIZE) {
        let size = STAGING_SIZE.min(size - offset);
        for (to, from) in [(staging, from.at(offset)), (to.at(offset), staging)] {
            // SAFETY: as promised, and the buffer holds `size` bytes. A device always reaches the host.
            unsafe {
                route(None, to, from, Command::Copy { to: to.location(), from: from.location(), size })
            }?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use offload_sys::ol_errc_t;

    use super::*;
    use crate::fake::Rig;

    fn host(bytes: &mut [u8]) -> Place<'static> {
        Place { address: bytes.as_mut_ptr().expose_provenance(), device: None }
    }

    #[test]
    fn devices_with_no_direct_path_copy_through_the_host_in_bounded_pieces() {
        let size = 2 * STAGING_SIZE + 5;
        let (first, second) = (Rig::new(1 << 30), Rig::new(1 << 30));
        let (here, there) = (first.place(size), second.place(size));
        let mut sent: Vec<u8> = (0..size).map(|index| (index % 251) as u8).collect();
        let mut received = vec![0; size];
        // SAFETY: every range has `size` bytes.
        unsafe {
            copy(None, here, host(&mut sent), size).unwrap();
            copy(None, there, here, size).unwrap();
            copy(None, host(&mut received), there, size).unwrap();
        }
        assert!(sent == received);
        assert_eq!(second.fake.copies(), [STAGING_SIZE, STAGING_SIZE, 5, size]);
    }

    #[test]
    fn an_accelerators_memory_is_not_taken_for_the_hosts() {
        let rig = Rig::new(1 << 20);
        let mislabelled = Place { device: None, ..rig.place(8) };
        // SAFETY: the copy is refused.
        let error = unsafe { copy(None, host(&mut [0; 8]), mislabelled, 8) }.unwrap_err();
        assert_eq!(error.code(), ol_errc_t::INVALID_DEVICE);
    }
}
