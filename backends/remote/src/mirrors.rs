//! Memory that both ends have a copy of, because they cannot share it.
//!
//! Each end keeps a twin: the contents as last agreed. A patch is the exclusive-or of memory and twin, so it touches only the
//! bytes that changed, and patches that cross on the way still leave both ends alike.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use offload_process::sync::Mutex;

use crate::pages;

const BLOCK: usize = 64 << 10;

#[derive(Default)]
pub struct Mirrors {
    is_used: AtomicBool,
    /// Held for a whole pass, so that a thread which finds no change knows that the patch has gone.
    sending: Mutex<()>,
    /// Never held while sending, since the thread that receives needs it.
    twins: Mutex<BTreeMap<usize, Twin>>,
}

struct Twin {
    /// Where this end has the memory. Patches go by the client's address.
    here: usize,
    bytes: Box<[u8]>,
}

impl Mirrors {
    #[inline]
    pub fn is_used(&self) -> bool {
        self.is_used.load(Ordering::Acquire)
    }

    /// Both ends agree that it holds zeros.
    ///
    /// # Safety
    /// As many bytes at `here` are valid until it is removed.
    pub unsafe fn add(&self, range: Range<usize>, here: usize) {
        let mut twins = self.twins.lock();
        twins.insert(range.start, Twin { here, bytes: vec![0; range.len()].into() });
        self.is_used.store(true, Ordering::Release);
    }

    pub fn remove(&self, start: usize) {
        let (_sending, mut twins) = (self.sending.lock(), self.twins.lock());
        twins.remove(&start);
        self.is_used.store(!twins.is_empty(), Ordering::Release);
    }

    #[inline]
    pub fn overlap(&self, range: Range<usize>) -> bool {
        let last_end =
            || self.twins.lock().range(..range.end).next_back().map(|(start, twin)| start + twin.bytes.len());
        self.is_used() && last_end().is_some_and(|end| end > range.start)
    }

    /// Gives `send` the address and bytes of each patch that the other end needs.
    pub fn send_changes<E>(&self, mut send: impl FnMut(usize, &[u8]) -> Result<(), E>) -> Result<(), E> {
        let (_sending, mut patch) = (self.sending.lock(), Vec::new());
        let ranges: Vec<_> =
            self.twins.lock().iter().map(|(&start, twin)| (start, twin.bytes.len())).collect();
        for (start, size) in ranges {
            for offset in (0..size).step_by(BLOCK) {
                let mut twins = self.twins.lock();
                let Twin { here, bytes } = twins.get_mut(&start).expect("removal waits for the pass");
                let twin = &mut bytes[offset..][..BLOCK.min(size - offset)];
                // SAFETY: promised to `add`. A byte that changes meanwhile is read once below, and found by the next pass.
                let memory = unsafe { pages::bytes(*here + offset, twin.len()) };
                if memory == twin {
                    continue;
                }
                patch.clear();
                patch.extend_from_slice(memory);
                twin.iter_mut().zip(&mut patch).for_each(|(old, new)| (*old, *new) = (*new, *old ^ *new));
                drop(twins);
                let first = patch.iter().position(|&byte| byte != 0).unwrap_or(0);
                let last = patch.iter().rposition(|&byte| byte != 0).unwrap_or(0);
                send(start + offset + first, &patch[first..=last])?;
            }
        }
        Ok(())
    }

    /// A patch that fits no mirror was on its way when that was removed.
    pub fn apply(&self, address: usize, patch: &[u8]) {
        let mut twins = self.twins.lock();
        let Some((start, Twin { here, bytes })) = twins.range_mut(..=address).next_back() else { return };
        let Some(twin) = bytes.get_mut(address - start..).and_then(|rest| rest.get_mut(..patch.len())) else {
            return;
        };
        let here = *here + (address - start);
        for (offset, (agreed, change)) in twin.iter_mut().zip(patch).enumerate().filter(|(_, it)| *it.1 != 0)
        {
            *agreed ^= change;
            // SAFETY: promised to `add`.
            unsafe { std::ptr::with_exposed_provenance_mut::<u8>(here + offset).write_volatile(*agreed) };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct End {
        start: usize,
        mirrors: Mirrors,
    }

    impl End {
        const SIZE: usize = BLOCK + 100;

        fn new() -> Self {
            let (start, mirrors) =
                (vec![0_u8; Self::SIZE].leak().as_mut_ptr().expose_provenance(), Mirrors::default());
            // SAFETY: the memory is never freed.
            unsafe { mirrors.add(start..start + Self::SIZE, start) };
            Self { start, mirrors }
        }

        fn memory(&mut self) -> &mut [u8] {
            // SAFETY: the memory is this end's.
            unsafe { pages::bytes_mut(self.start, Self::SIZE) }
        }

        fn changes(&self) -> Vec<(usize, Vec<u8>)> {
            let mut patches = Vec::new();
            let note = |address, patch: &[u8]| {
                patches.push((address - self.start, patch.into()));
                Ok::<_, ()>(())
            };
            self.mirrors.send_changes(note).unwrap();
            patches
        }
    }

    #[test]
    fn patches_that_cross_merge_and_are_not_sent_back() {
        let mut ends = [End::new(), End::new()];
        ends[0].memory()[..3].copy_from_slice(&[1, 0, 3]);
        ends[1].memory()[1] = 2;
        ends[1].memory()[End::SIZE - 1] = 9;
        let crossing = [ends[1].changes(), ends[0].changes()];
        assert_eq!(crossing[0], [(1, vec![2]), (End::SIZE - 1, vec![9])]);
        for (end, patches) in ends.iter_mut().zip(crossing) {
            patches.iter().for_each(|(offset, patch)| end.mirrors.apply(end.start + offset, patch));
            assert_eq!((end.memory()[..4].to_vec(), end.memory()[End::SIZE - 1]), (vec![1, 2, 3, 0], 9));
            assert_eq!(end.changes(), []);
        }
    }

    #[test]
    fn a_patch_that_leaves_its_mirror_writes_nothing() {
        let mut end = End::new();
        end.mirrors.apply(end.start + End::SIZE - 1, &[1, 1]);
        end.mirrors.apply(end.start - 1, &[1, 1]);
        assert!(end.memory().iter().all(|&byte| byte == 0));
    }
}
