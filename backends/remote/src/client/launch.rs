//! A launch, as an order.

use offload_hal::{Geometry, Launch, Result};
use smallvec::SmallVec;

use super::device::Target;
use super::landing::Landing;
use super::lane::LaneRef;
use super::ledger::After;
use super::program::RemoteKernel;
use crate::protocol::{self, Order, Request};

const WORD: usize = size_of::<usize>();

/// Checks the launch, and lends its order and payload.
#[inline(always)]
pub fn with_order<T>(
    target: &Target,
    launch: &Launch<'_>,
    then: impl FnOnce(Order, &[u8]) -> Result<T>,
) -> Result<T> {
    let Launch { geometry, arguments, cooperative, word_arguments, float_arguments, .. } = *launch;
    let kernel = RemoteKernel::checked(launch)?;
    target.peer.memory.mirror_what_is_named(target, arguments)?;
    let (mut words, mut others) = (SmallVec::<[[u8; WORD]; 32]>::new(), Vec::new());
    let are_words = arguments.values().all(|value| value.try_into().map(|word| words.push(word)).is_ok());
    let (sizes, payload) = if are_words {
        (Box::default(), words.as_flattened())
    } else {
        arguments.values().for_each(|value| others.extend_from_slice(value));
        (arguments.values().map(|value| value.len() as u32).collect(), &*others)
    };
    let geometry = (geometry != Geometry::SINGLE).then(|| Box::new(geometry));
    then(
        Order::Launch(protocol::Launch {
            kernel,
            geometry,
            cooperative,
            word_arguments,
            float_arguments,
            sizes,
        }),
        payload,
    )
}

/// A kernel may read mirrored memory, and replies may have yet to write it.
#[inline]
pub fn comes_after(lane: LaneRef<'_>) -> After {
    if lane.wire.mirrors.is_used() { After::Landings(0..usize::MAX) } else { After::Nothing }
}

#[inline(always)]
pub fn send(lane: LaneRef<'_>, order: Order, payload: &[u8]) -> Result<()> {
    if lane.wire.mirrors.is_used() {
        send_changes(lane)?;
    }
    lane.send(order, payload, Landing::Nowhere)
}

#[cold]
fn send_changes(lane: LaneRef<'_>) -> Result<()> {
    lane.wait_for_room(&comes_after(lane))?;
    lane.wire.mirrors.send_changes(|address, patch| lane.wire.send(&Request::Patch(address), patch))
}
