//! Copies and fills, with the timing that NVIDIA gives under "API synchronization behavior".

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use crate::abi::{Address, Handle};
use crate::context::Context;
use crate::memory::{self, Block};
use crate::settings::SETTINGS;
use crate::status::{Result, breach, ensure, require};
use crate::storage;
use crate::stream::Stream;

/// Bytes in a row, rows and slices.
pub type Extent = [usize; 3];

/// What the caller says that an address is.
#[derive(Clone, Copy)]
pub enum Space {
    Host,
    Device,
    /// Device memory of the given context.
    Peer(Handle),
    Unified,
}

#[derive(Clone, Copy)]
pub enum Order {
    Synchronous,
    On(Handle),
}

impl Order {
    fn stream(self) -> Result<Arc<Stream>> {
        Stream::with_any_context(if let Self::On(stream) = self { stream } else { 0 })
    }
}

#[derive(Clone, Copy)]
pub struct Place {
    pub space: Space,
    pub address: Address,
    /// Bytes from one row, and from one slice, to the next.
    pub pitches: [usize; 2],
}

impl Space {
    pub fn at(self, address: Address) -> Place {
        Place { space: self, address, pitches: [0; 2] }
    }
}

/// A place whose range has been checked. Pageable memory has no block.
struct View {
    block: Option<Arc<Block>>,
    start: usize,
    pitches: [usize; 2],
}

impl Place {
    fn view(self, role: &str, [width, height, depth]: Extent) -> Result<View> {
        let Self { space, address, pitches } = self;
        let span = width as u128
            + (height - 1) as u128 * pitches[0] as u128
            + (depth - 1) as u128 * pitches[1] as u128;
        require!(address != 0, INVALID_VALUE, "the {role} is null");
        let Some(block) = memory::find(address) else {
            let may_be_pageable = matches!(space, Space::Host | Space::Unified);
            require!(
                may_be_pageable && !storage::is_device_address(address),
                INVALID_VALUE,
                "the {role}, {address:#x}, is in no live allocation"
            );
            return Ok(View { block: None, start: address as usize, pitches });
        };
        let kind = block.kind.name();
        require!(
            block.is_accessible.load(SeqCst),
            INVALID_VALUE,
            "the {role} is a mapping with no access set"
        );
        if span > u128::from(block.end() - address) {
            // The program may have registered a part of a buffer without the caller's knowledge.
            ensure!(block.kind != memory::Kind::Registered, INVALID_VALUE);
            let offset = address - block.address;
            let size = block.size;
            return Err(breach!(
                INVALID_VALUE,
                "the {role}, {span} bytes at offset {offset}, overruns a {kind} of {size}"
            ));
        }
        match space {
            Space::Host => {
                require!(!block.kind.is_device(), INVALID_VALUE, "the {role} is {kind}, not host memory")
            }
            Space::Peer(owner) => require!(
                Context::get(owner)? == block.context || !block.kind.is_device(),
                INVALID_VALUE,
                "the {role} belongs to another context than the one named"
            ),
            Space::Device | Space::Unified => {}
        }
        Ok(View { start: block.host(address), block: Some(block), pitches })
    }
}

impl View {
    fn is_host(&self) -> bool {
        self.block.as_ref().is_none_or(|block| block.kind.is_host())
    }

    fn rows(&self, [_, height, depth]: Extent) -> impl Iterator<Item = *mut u8> {
        let row = move |y, z| (self.start + y * self.pitches[0] + z * self.pitches[1]) as *mut u8;
        (0..depth).flat_map(move |z| (0..height).map(move |y| row(y, z)))
    }

    fn copy_from(&self, source: &Self, extent: Extent) {
        for (to, from) in self.rows(extent).zip(source.rows(extent)) {
            // SAFETY: a block's rows were checked and the view keeps it alive. The caller vouches for pageable memory.
            unsafe { to.copy_from(from, extent[0]) };
        }
    }
}

pub fn copy_bytes(destination: Place, source: Place, size: usize, order: Order) -> Result {
    copy(destination, source, [size, 1, 1], order)
}

pub fn copy(destination: Place, source: Place, extent: Extent, order: Order) -> Result {
    let stream = order.stream()?;
    if extent.contains(&0) {
        return Ok(());
    }
    let (to, from) = (destination.view("destination", extent)?, source.view("source", extent)?);
    let synchronous = matches!(order, Order::Synchronous);
    let stages = from.block.is_none() && !to.is_host() && !SETTINGS.quick;
    if stages {
        if synchronous {
            stream.wait()?;
        }
        // The source is read now, whatever earlier work would write to it, and the data arrives late.
        let mut bytes = vec![0u8; extent.iter().product()];
        let staged = View {
            block: None,
            start: bytes.as_mut_ptr() as usize,
            pitches: [extent[0], extent[0] * extent[1]],
        };
        staged.copy_from(&from, extent);
        stream.submit(move || {
            to.copy_from(&staged, extent);
            drop(bytes);
        });
        return Ok(());
    }
    let waits = to.block.is_none()
        || (to.is_host() && from.is_host())
        || (synchronous && (to.is_host() || from.is_host()));
    stream.submit(move || to.copy_from(&from, extent));
    if waits { stream.wait() } else { Ok(()) }
}

/// Fills `height` rows of `count` elements.
pub fn fill<const N: usize>(
    address: Address,
    pitch: usize,
    element: [u8; N],
    [count, height]: [usize; 2],
    order: Order,
) -> Result {
    let stream = order.stream()?;
    require!(address.is_multiple_of(N as u64), INVALID_VALUE, "{address:#x} is not aligned to {N} bytes");
    let extent = [count.saturating_mul(N), height, 1];
    require!(
        height <= 1 || (pitch >= extent[0] && pitch.is_multiple_of(N)),
        INVALID_VALUE,
        "a pitch of {pitch} does not suit rows of {count} elements of {N} bytes"
    );
    if extent.contains(&0) {
        return Ok(());
    }
    let to = Place { space: Space::Device, address, pitches: [pitch, 0] }.view("destination", extent)?;
    let reachable = to.block.as_ref().is_some_and(|block| block.is_reachable_from(&stream.context));
    require!(reachable, INVALID_VALUE, "the stream's context has no access to the destination's");
    let waits = matches!(order, Order::Synchronous) && to.is_host();
    stream.submit(move || {
        for row in to.rows(extent) {
            // SAFETY: the row was checked to lie in the block, which the view keeps alive.
            unsafe { std::slice::from_raw_parts_mut(row.cast::<[u8; N]>(), count) }.fill(element);
        }
    });
    if waits { stream.wait() } else { Ok(()) }
}
