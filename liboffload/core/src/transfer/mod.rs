//! Copies and fills: checked against the allocations that they touch, then routed to a device that can do them.

mod place;
mod plain;

use offload_hal::{Address, Command, MemoryKind, Shape};
pub use place::Place;
use place::{Needed, SOURCE};
pub use plain::copy_while_plain;

use crate::memory::Directory;
use crate::{Device, Error, Queue, Result};

/// The most that a copy between devices with no direct path holds on the host.
const STAGING_SIZE: usize = 8 << 20;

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
