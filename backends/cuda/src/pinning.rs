//! Host memory that this back end has locked.
//!
//! The core counts uses for each device, but the driver locks a range once for them all, so the devices are counted here.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};

use cudarc::driver::sys::{CU_MEMHOSTREGISTER_DEVICEMAP, CU_MEMHOSTREGISTER_PORTABLE};
use offload_hal::{Address, Result};
use offload_process::sync::Mutex;
use smallvec::SmallVec;

use crate::context::Context;
use crate::driver;

struct Locked {
    end: usize,
    uses: usize,
}

/// Disjoint ranges, by their first byte.
static LOCKED: Mutex<BTreeMap<usize, Locked>> = Mutex::new(BTreeMap::new());
/// Spares copies the lock in a program that pins nothing.
static ANY_LOCKED: AtomicBool = AtomicBool::new(false);

pub fn pin(context: &Context, address: usize, size: usize, lock: bool) -> Result<Option<Address>> {
    let translate = || device_address_of(context, address);
    let (end, mut ranges) = (address + size, LOCKED.lock());
    if let Some((_, locked)) =
        ranges.range_mut(..=address).next_back().filter(|(_, locked)| end <= locked.end)
    {
        return translate().inspect(|_| locked.uses += 1).map(Some);
    }
    if let Some(known) = context.look_up(address)?.filter(|known| known.is_pinned && end <= known.range.end) {
        return Ok(known.device_address.or(Some(address)));
    }
    if !lock {
        return Ok(None);
    }
    let flags = CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP;
    // SAFETY: the driver checks the range.
    context.within(|driver| unsafe { driver.cuMemHostRegister_v2(address, size, flags) })?;
    let device_address = translate().inspect_err(|_| drop(unlock(context, address)))?;
    ranges.insert(address, Locked { end, uses: 1 });
    ANY_LOCKED.store(true, Ordering::Relaxed);
    Ok(Some(device_address))
}

/// Memory that was adopted is its owner's to unlock.
pub fn unpin(context: &Context, address: usize) -> Result<()> {
    let mut ranges = LOCKED.lock();
    match ranges.range_mut(..=address).next_back().filter(|(_, locked)| address < locked.end) {
        Some((&start, Locked { uses: 1, .. })) => {
            unlock(context, start)?;
            ranges.remove(&start);
            ANY_LOCKED.store(!ranges.is_empty(), Ordering::Relaxed);
        }
        Some((_, locked)) => locked.uses -= 1,
        None => {}
    }
    Ok(())
}

fn device_address_of(context: &Context, address: usize) -> Result<Address> {
    // SAFETY: the only pointer is an output.
    context.within(|driver| unsafe {
        driver::output(|out| driver.cuMemHostGetDevicePointer_v2(out, address, 0))
    })
}

fn unlock(context: &Context, start: usize) -> Result<()> {
    // SAFETY: the range was registered by `pin`.
    context.within(|driver| unsafe { driver.cuMemHostUnregister(start) })
}

/// Gives `copy` the offset and size of each piece of a host range that lies within one locked range, or outside all.
/// The driver refuses a copy that runs out of one.
#[inline(always)]
pub fn each_piece(start: usize, size: usize, copy: impl Fn(usize, usize) -> Result<()>) -> Result<()> {
    if !ANY_LOCKED.load(Ordering::Relaxed) || driver::is_forked() {
        return copy(0, size);
    }
    each_of_several_pieces(start, size, &copy)
}

#[inline(never)]
fn each_of_several_pieces(
    start: usize,
    size: usize,
    copy: &dyn Fn(usize, usize) -> Result<()>,
) -> Result<()> {
    let mut cuts = SmallVec::<[usize; 8]>::from_slice(&[0, size]);
    for (&first, locked) in
        LOCKED.lock().range(..start + size).rev().take_while(|(_, locked)| locked.end > start)
    {
        cuts.extend([first.saturating_sub(start), size.min(locked.end - start)]);
    }
    cuts.sort_unstable();
    cuts.dedup();
    cuts.windows(2).try_for_each(|piece| copy(piece[0], piece[1] - piece[0]))
}
