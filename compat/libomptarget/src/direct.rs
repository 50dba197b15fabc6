//! The short way through a [plain](Plain) construct on a device in this process, or an allocation, when nobody watches.
//!
//! It has no lane to wait for and no witness to tell. Each function gives `None` if it has left the construct alone.

use offload::{Address, Grid, MemoryKind};
use offload_support::{Direction, Flags, Watch};

use crate::abi::{Launch, LaunchSlot, Maps, Plain, PlainArguments};
use crate::construct::Kind;
use crate::device::Started;
use crate::error::Result;
use crate::witness::Witness;
use crate::{devices, info, libomp};

#[inline(always)]
fn suits(device: &Started) -> bool {
    device.runs_in_process() && info::is_off() && Witness::is_nobody()
}

/// # Safety
/// As for [`region::run`](crate::region::run).
#[inline(always)]
pub unsafe fn region(device: &'static Started, key: usize, launch: &Launch) -> Option<Result<()>> {
    if !suits(device) || launch.nowait {
        return None;
    }
    let (kernel, sees_its_thread) = device.programs.plain_kernel(key)?;
    if sees_its_thread && !libomp::is_alone() {
        return None;
    }
    let (mut plain, mut arguments) = (Plain::new(), PlainArguments::new());
    if launch.slot == LaunchSlot::First {
        arguments.words.push(0);
    }
    // SAFETY: as promised.
    unsafe { plain.decode(&launch.maps, device.common_flags(), Some(&mut arguments)) }?;

    let (Plain { items, attaches }, environment) = (&mut plain, device.environment);
    // SAFETY: as promised, and each step blocks.
    let outcome = attempt(
        #[inline(always)]
        || unsafe {
            let lane = environment.lane();
            if !items.is_empty() {
                environment.begin_region(&lane, items, attaches, Watch::default())?;
                arguments.translate(items);
            }
            kernel.launch_words(None, Grid::SINGLE, &arguments.words, launch.passing)?;
            if !items.is_empty() {
                environment.end_region(&lane, items, Watch::default())?;
            }
            Ok(())
        },
    );
    Some(outcome)
}

/// A `try` block.
#[inline(always)]
fn attempt(steps: impl FnOnce() -> Result<()>) -> Result<()> {
    steps()
}

/// # Safety
/// As for [`Construct::move_data`](crate::construct::Construct::move_data).
#[inline(always)]
pub unsafe fn data(kind: Kind, device: &Started, maps: &Maps) -> Option<Result<()>> {
    if !suits(device) {
        return None;
    }
    let mut plain = Plain::new();
    // SAFETY: as promised.
    unsafe { plain.decode(maps, device.common_flags(), None) }?;
    let (Plain { items, attaches }, environment, watch) = (&mut plain, device.environment, Watch::default());
    // SAFETY: as promised.
    let outcome = unsafe {
        match kind {
            Kind::Region | Kind::EnterData => environment.enter(items, attaches, watch),
            Kind::ExitData => environment.exit(items, watch),
            Kind::Update => match items.iter().fold(Flags::empty(), |all, item| all | item.flags)
                & (Flags::TO | Flags::FROM)
            {
                Flags::TO => environment.update(items, Direction::ToDevice, watch),
                Flags::FROM => environment.update(items, Direction::ToHost, watch),
                _ => return None,
            },
        }
    };
    Some(outcome.map_err(Into::into))
}

#[inline(always)]
fn unwatched(number: i32) -> Option<&'static Started> {
    devices::if_ready(number.into()).filter(|device| device.ledger.is_none() && Witness::is_nobody())
}

/// It leaves a failure to the general way too, which may find room.
#[inline(always)]
pub fn allocate(number: i32, kind: MemoryKind, size: usize) -> Option<Address> {
    let device = unwatched(number).filter(|_| size > 0)?;
    let address = device.environment.context().allocate(device.handle, kind, size, 1).ok()?;
    device.heap.insert(address, (size, kind));
    Some(address)
}

/// Gives the kind of memory that it was.
#[inline(always)]
pub fn free(number: i32, address: Address) -> Option<Result<MemoryKind>> {
    let device = unwatched(number)?;
    let (_, kind) = device.heap.remove(address)?;
    Some(device.environment.context().free(address).map(|()| kind).map_err(Into::into))
}
