//! Reserved addresses and physical allocations. Neither belongs to a context.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Mutex;

use crate::abi::{Address, Handle};
use crate::lock;
use crate::objects::{Leak, new_handle};
use crate::status::{OUT_OF_MEMORY, Result, breach, require};

pub const GRANULARITY: usize = 2 << 20;

/// By start: the size, and the host's mapping that keeps the addresses, since host and devices share one space.
static RESERVATIONS: Mutex<BTreeMap<Address, (usize, Range<usize>)>> = Mutex::new(BTreeMap::new());
static ALLOCATIONS: Mutex<BTreeMap<Handle, Physical>> = Mutex::new(BTreeMap::new());

#[derive(Clone, Copy)]
pub struct Physical {
    pub device: usize,
    pub size: usize,
    pub was_mapped: bool,
}

fn hold(hint: usize, size: usize) -> Result<Range<usize>> {
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    // SAFETY: a new anonymous mapping disturbs nothing.
    let start = unsafe { libc::mmap(hint as *mut _, size, libc::PROT_NONE, flags, -1, 0) };
    if start == libc::MAP_FAILED {
        Err(OUT_OF_MEMORY.into())
    } else {
        Ok(start as usize..start as usize + size)
    }
}

fn let_go(held: Range<usize>) {
    // SAFETY: `hold` mapped exactly this.
    unsafe { libc::munmap(held.start as *mut _, held.len()) };
}

/// A hint that cannot be followed is no error.
pub fn reserve(size: usize, alignment: usize, hint: Address) -> Result<Address> {
    let mut held = hold(hint as usize, size)?;
    if !held.start.is_multiple_of(alignment) {
        let_go(held);
        held = hold(0, size.saturating_add(alignment))?;
    }
    let start = held.start.next_multiple_of(alignment) as Address;
    lock(&RESERVATIONS).insert(start, (size, held));
    Ok(start)
}

pub fn free(start: Address, size: usize) -> Result {
    let mut reservations = lock(&RESERVATIONS);
    let is_whole = reservations.get(&start).is_some_and(|(whole, _)| *whole == size);
    require!(is_whole, INVALID_VALUE, "{size} bytes at {start:#x} are not one reservation");
    reservations.remove(&start).into_iter().for_each(|(_, held)| let_go(held));
    Ok(())
}

pub fn is_reserved(address: Address, size: usize) -> bool {
    let reservations = lock(&RESERVATIONS);
    let nearest = reservations.range(..=address).next_back();
    nearest.is_some_and(|(start, (whole, _))| ((address - start) as usize).saturating_add(size) <= *whole)
}

pub fn create(device: usize, size: usize) -> Handle {
    let handle = new_handle();
    lock(&ALLOCATIONS).insert(handle, Physical { device, size, was_mapped: false });
    handle
}

/// Gives the allocation as it was before.
pub fn note_mapping(handle: Handle) -> Result<Physical> {
    let mut allocations = lock(&ALLOCATIONS);
    let allocation = allocations.get_mut(&handle).ok_or_else(|| stale(handle))?;
    Ok(std::mem::replace(allocation, Physical { was_mapped: true, ..*allocation }))
}

pub fn release(handle: Handle) -> Result {
    lock(&ALLOCATIONS).remove(&handle).map(drop).ok_or_else(|| stale(handle))
}

fn stale(handle: Handle) -> crate::status::Failure {
    breach!(INVALID_VALUE, "{handle:#x} is not a live physical allocation")
}

pub fn leaks() -> Vec<Leak> {
    let (reservations, allocations) = (lock(&RESERVATIONS), lock(&ALLOCATIONS));
    let reserved = reservations
        .iter()
        .map(|(start, (size, _))| Leak { kind: "reservation", what: format!("{size} bytes at {start:#x}") });
    let physical = allocations.values().map(|Physical { device, size, .. }| Leak {
        kind: "physical allocation",
        what: format!("{size} bytes on device {device}"),
    });
    reserved.chain(physical).collect()
}
