//! Warnings about the two copies of a mapping drifting apart: changes of the host's that a kernel does not see, and
//! changes of a kernel's that nobody sees.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hasher};
use std::sync::Arc;

use offload::{Address, Place as End};
use offload_names::readable;
use offload_support::{Item, Section};

use super::launch::Launch;
use super::ledger::{About, Block, Books, Origin, Place};
use super::{findings, host, poison};
use crate::device::Started;

const WORD: usize = size_of::<usize>();
/// Device memory is read in pieces of this size.
const PIECE: usize = 1 << 18;

/// The two sides of a `declare target` variable start alike, but for pointers. So until a kernel has run, the device's side
/// tells what the host's was.
pub fn list_globals(device: &Started, books: &mut Books) {
    let loads = device.programs.loads();
    if books.loads_seen == loads {
        return;
    }
    let (mut old, mut listed) = (std::mem::take(&mut books.globals), Vec::new());
    for (_, library, _) in device.programs.modules() {
        for entry in library.globals.iter().filter(|entry| entry.size > 0 && entry.refers_to.is_none()) {
            let Some(address) = device.environment.mapping_at(entry.address).map(|it| it.device) else {
                continue;
            };
            listed.push(address);
            if old.extract_if(.., |known| *known == address).count() == 0 && books.at(address).is_none() {
                let name = Some(readable(&entry.name.to_string_lossy()));
                let block =
                    books.add(address, About { origin: Origin::Global, name, size: entry.size, place: None });
                block.original = first_value(device, address, entry.address, entry.size);
                block.has_host_data = true;
            }
        }
    }
    old.into_iter().for_each(|address| drop(books.live.remove(&address)));
    (books.globals, books.loads_seen) = (listed, loads);
}

fn first_value(device: &Started, address: Address, host: usize, size: usize) -> Option<(usize, Vec<u8>)> {
    const POINTERS: std::ops::Range<usize> = 1 << 44..1 << 47;
    let (now, mut first) = (host::read(host, size)?, vec![0; size]);
    fetch(device, address, &mut first)?;
    for (first, now) in first.as_chunks_mut::<WORD>().0.iter_mut().zip(now.as_chunks().0) {
        if POINTERS.contains(&usize::from_ne_bytes(*first)) {
            *first = *now;
        }
    }
    Some((host, first))
}

fn fetch(device: &Started, address: Address, bytes: &mut [u8]) -> Option<()> {
    let to = End::host(bytes.as_mut_ptr().expose_provenance());
    // SAFETY: the buffer has that size, and the library checks the device's side.
    let copy = || unsafe { offload::copy(None, to, End::on(device.handle, address), bytes.len()) };
    offload_profile::ignoring(copy).ok()
}

/// Takes the host's bytes of a section as the ones that the device knows of. Gives them.
pub fn refresh(block: &mut Block, section: Section) -> Option<&[u8]> {
    let (start, bytes) = block.original.as_mut()?;
    let bytes = bytes.get_mut(section.start.checked_sub(*start)?..)?.get_mut(..section.size)?;
    host::read_into(section.start, bytes).map(|()| &*bytes)
}

pub fn note_copy_in(block: &mut Block, section: Section) {
    block.has_host_poison |= refresh(block, section).is_none_or(poison::is_in);
    (block.has_host_data, block.digest) = (true, None);
}

/// Of a block that the clauses name, only the sections that they name count. `made` are too new to be stale.
pub fn warn_of_stale_data(
    books: &mut Books,
    launch: &Launch,
    named: &[(&Item, Address)],
    made: &BTreeSet<Address>,
) {
    let sections = named.iter().map(|&(item, block)| (block, Some(item.section).filter(|it| it.size > 0)));
    let are_named: BTreeSet<_> = named.iter().map(|(_, block)| block).collect();
    let others = launch.blocks.iter().chain(&books.globals).filter(|block| !are_named.contains(block));
    for (address, section) in sections.chain(others.map(|&block| (block, None))) {
        let Some(block) = books.live.get_mut(&address).filter(|_| !made.contains(&address)) else { continue };
        let Some((start, known)) = &mut block.original else { continue };
        let offset = |host: usize| host.saturating_sub(*start).min(known.len());
        let part = section.map_or(0..known.len(), |it| offset(it.start)..offset(it.end()));
        let Some(change) = host::update(*start + part.start, &mut known[part.clone()]) else { continue };
        let about = &block.about;
        let headline = format!("the host has changed {about}, and the kernel gets the device's older copy");
        findings::warning(launch.place.as_deref(), headline, || {
            let advice = "`target update to` or `map(always, to:)` sends the change";
            let place = format!("it {}, and differs from byte {} on", about.birth(), part.start + change);
            vec![launch.to_string(), format!("{place}; {advice}")]
        });
    }
}

fn digest(device: &Started, address: Address, size: usize) -> Option<u64> {
    let (mut hasher, mut buffer) = (DefaultHasher::new(), vec![0; size.min(PIECE)]);
    for offset in (0..size).step_by(PIECE) {
        let piece = &mut buffer[..PIECE.min(size - offset)];
        fetch(device, address + offset, piece)?;
        hasher.write_u64(quick_hash(piece));
    }
    Some(hasher.finish())
}

fn quick_hash(bytes: &[u8]) -> u64 {
    let mut hasher = rustc_hash::FxHasher::default();
    hasher.write(bytes);
    hasher.finish()
}

pub fn before_kernel(device: &Started, books: &mut Books, blocks: &[Address]) {
    for &address in blocks {
        if let Some(block) = books.live.get_mut(&address).filter(|it| it.about.origin == Origin::Mapped) {
            block.digest = block.digest.or_else(|| digest(device, address, block.about.size));
        }
    }
}

/// A kernel that leaves a block as it was is taken to have read it.
pub fn after_kernel(device: &Started, books: &mut Books, launch: &Arc<Launch>, blocks: &[Address]) {
    for &address in blocks {
        if let Some(block) = books.live.get_mut(&address).filter(|block| block.digest.is_some()) {
            let before = std::mem::replace(&mut block.digest, digest(device, address, block.about.size));
            block.unread_since = block.digest.filter(|&now| Some(now) != before).map(|_| launch.clone());
        }
    }
}

pub fn warn_of_dropped_results(block: &Block, place: &Place) {
    let (Some(launch), about) = (&block.unread_since, &block.about) else { return };
    findings::warning(place.as_deref(), format!("what a kernel wrote to {about} is dropped unread"), || {
        let advice = "`map(from:)` or `target update from` brings it back";
        vec![launch.to_string(), format!("it {}; {advice}", about.birth())]
    });
}
