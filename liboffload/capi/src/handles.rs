//! Handles: a kind, a generation and an index into a table.
//!
//! Each object is [`Published`], so a lookup takes no lock, and a racing destroy frees nothing in use.

use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::Arc;

use offload_process::published::{Published, Reading};
use offload_process::sync::Mutex;
use offload_process::sync::atomic::{AtomicU32, AtomicUsize, Ordering};
use offload_sys::*;

use crate::{Error, Result};

const INDEX_BITS: u32 = 24;
const FIRST_SLOTS: usize = 64;
const TAG_SHIFT: u32 = INDEX_BITS + u32::BITS;
/// No pointer starts with these bits, so none is taken for a handle, and dereferencing a handle faults.
const FIRST_TAG: usize = 0xa0;

pub trait Handle: Copy {
    const KIND: usize;
    /// What a bad handle of this kind is reported as.
    const INVALID: ol_errc_t;
    fn from_bits(bits: usize) -> Self;
    fn bits(self) -> usize;
}

macro_rules! kinds {
    ($($kind:literal $name:literal $handle:ident $invalid:ident,)*) => {
        const KIND_NAMES: &[&str] = &[$($name),*];
        $(impl Handle for $handle {
            const KIND: usize = $kind;
            const INVALID: ol_errc_t = ol_errc_t::$invalid;
            fn from_bits(bits: usize) -> Self {
                Self(bits)
            }
            fn bits(self) -> usize {
                self.0
            }
        })*
    };
}

kinds! {
    0 "platform" ol_platform_handle_t INVALID_PLATFORM,
    1 "device" ol_device_handle_t INVALID_DEVICE,
    2 "context" ol_context_handle_t INVALID_CONTEXT,
    3 "queue" ol_queue_handle_t INVALID_QUEUE,
    4 "event" ol_event_handle_t INVALID_EVENT,
    5 "program" ol_program_handle_t INVALID_ARGUMENT,
    6 "symbol" ol_symbol_handle_t INVALID_ARGUMENT,
    7 "subscriber" ol_subscriber_handle_t INVALID_ARGUMENT,
}

fn index_of(bits: usize) -> usize {
    bits & ((1 << INDEX_BITS) - 1)
}

/// An object, and the handle by which it is known.
pub struct Entry<T> {
    handle: usize,
    object: T,
}

impl<T> Deref for Entry<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.object
    }
}

/// An object that stays alive for as long as this does.
pub struct Live<T>(Reading<Entry<T>>);

impl<T> Deref for Live<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.0
    }
}

struct Slot<T: Send + Sync + 'static> {
    entry: Published<Entry<T>>,
    /// How many handles have had this index.
    issued: AtomicU32,
}

pub struct Table<H, T: Send + Sync + 'static> {
    /// Most programs need no more, and finding these takes no arithmetic.
    first: [Slot<T>; FIRST_SLOTS],
    rest: boxcar::Vec<Slot<T>>,
    vacant: Mutex<Vacant>,
    kind: PhantomData<H>,
}

struct Vacant {
    /// Slots that have been used and emptied.
    emptied: Vec<usize>,
    /// The first that has never been used.
    next: usize,
}

impl<T: Send + Sync> Slot<T> {
    const fn new<H: Handle>() -> Self {
        let is_short_lived = H::KIND == ol_event_handle_t::KIND || H::KIND == ol_queue_handle_t::KIND;
        let entry = if is_short_lived { Published::for_short_lives() } else { Published::empty() };
        Self { entry, issued: AtomicU32::new(0) }
    }
}

impl<H: Handle, T: Send + Sync> Table<H, T> {
    pub const fn new() -> Self {
        let first = [const { Slot::new::<H>() }; FIRST_SLOTS];
        let vacant = Vacant { emptied: Vec::new(), next: 0 };
        Self { first, rest: boxcar::Vec::new(), vacant: Mutex::new(vacant), kind: PhantomData }
    }

    #[inline(always)]
    fn slot(&self, index: usize) -> Option<&Slot<T>> {
        self.first.get(index).or_else(|| self.rest.get(index - FIRST_SLOTS))
    }

    pub fn insert(&self, object: T) -> Result<H> {
        let index = self.vacant_index()?;
        let slot = self.slot(index).expect("a vacant slot exists");
        let generation = slot.issued.fetch_add(1, Ordering::Relaxed) as usize;
        let handle = (FIRST_TAG + H::KIND) << TAG_SHIFT | generation << INDEX_BITS | index;
        slot.entry.replace(Some(Arc::new(Entry { handle, object })));
        Ok(H::from_bits(handle))
    }

    /// Holds up every insertion and removal until the result is dropped.
    pub fn lock(&self) -> impl Sized {
        self.vacant.lock()
    }

    fn vacant_index(&self) -> Result<usize> {
        let mut vacant = self.vacant.lock();
        match vacant.emptied.pop() {
            Some(index) => Ok(index),
            None if vacant.next < 1 << INDEX_BITS => {
                if vacant.next >= FIRST_SLOTS {
                    self.rest.push(Slot::new::<H>());
                }
                vacant.next += 1;
                Ok(vacant.next - 1)
            }
            None => {
                let message = format!("all {} {} handles are in use", 1 << INDEX_BITS, KIND_NAMES[H::KIND]);
                Err(Error::new(ol_errc_t::OUT_OF_RESOURCES, message))
            }
        }
    }

    #[inline(always)]
    pub fn get(&self, handle: H) -> Result<Live<T>> {
        match self.slot(index_of(handle.bits())).and_then(|slot| slot.entry.read()) {
            Some(entry) if entry.handle == handle.bits() => Ok(Live(entry)),
            _ => Err(self.diagnose(handle.bits())),
        }
    }

    #[inline(always)]
    pub fn get_optional(&self, handle: Option<H>) -> Result<Option<Live<T>>> {
        handle.map(|handle| self.get(handle)).transpose()
    }

    /// Of two threads that remove one handle, only one succeeds.
    pub fn remove(&self, handle: H) -> Result<Arc<Entry<T>>> {
        let Live(seen) = self.get(handle)?;
        self.vacate(&seen).ok_or_else(|| self.diagnose(handle.bits()))
    }

    pub fn remove_where(&self, doomed: impl Fn(&T) -> bool) -> Vec<Arc<Entry<T>>> {
        let entries = self
            .first
            .iter()
            .chain(self.rest.iter().map(|(_, slot)| slot))
            .filter_map(|slot| slot.entry.read());
        entries.filter(|seen| doomed(seen)).filter_map(|it| self.vacate(&it)).collect()
    }

    /// Empties the slot of `seen`, if it is still there.
    fn vacate(&self, seen: &Reading<Entry<T>>) -> Option<Arc<Entry<T>>> {
        let handle = seen.handle;
        let slot = self.slot(index_of(handle))?;
        let entry = slot.entry.replace_if(Some(seen), None).ok()??;
        // A slot that has run out of generations is retired, so that no handle is ever issued twice.
        if slot.issued.load(Ordering::Relaxed) < u32::MAX {
            self.vacant.lock().emptied.push(index_of(handle));
        }
        Some(entry)
    }

    #[cold]
    fn diagnose(&self, bits: usize) -> Error {
        let wanted = KIND_NAMES[H::KIND];
        if bits == 0 {
            return Error::new(ol_errc_t::INVALID_NULL_HANDLE, format_args!("the {wanted} handle is null"));
        }
        let generation = (bits >> INDEX_BITS) as u32;
        let issued = self.slot(index_of(bits)).map_or(0, |slot| slot.issued.load(Ordering::Relaxed));
        let problem = match KIND_NAMES.get((bits >> TAG_SHIFT).wrapping_sub(FIRST_TAG)) {
            Some(&kind) if kind != wanted => format!("is of another kind: {kind}"),
            Some(_) if generation < issued => {
                "is stale: it was destroyed, with its owner, or by olShutDown".into()
            }
            _ => "was never issued".into(),
        };
        Error::new(H::INVALID, format_args!("the {wanted} handle {bits:#x} {problem}"))
    }
}

/// Some handles of a table, for a caller that needs nothing of their objects. It may miss one, but holds no stale one.
pub struct Roll<H>([AtomicUsize; FIRST_SLOTS], PhantomData<H>);

impl<H: Handle> Roll<H> {
    pub const fn new() -> Self {
        Self([const { AtomicUsize::new(0) }; FIRST_SLOTS], PhantomData)
    }

    pub fn add(&self, handle: H) {
        self.0[handle.bits() % FIRST_SLOTS].store(handle.bits(), Ordering::Relaxed);
    }

    #[inline(always)]
    pub fn has(&self, handle: H) -> bool {
        handle.bits() != 0 && self.0[handle.bits() % FIRST_SLOTS].load(Ordering::Relaxed) == handle.bits()
    }

    /// Call it before any of them is removed from its table.
    pub fn clear(&self) {
        self.0.iter().for_each(|place| place.store(0, Ordering::Relaxed));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    type Queues = Table<ol_queue_handle_t, Arc<()>>;

    #[test]
    fn a_removed_object_lives_until_its_last_user_is_done() {
        let (table, object) = (Queues::new(), Arc::new(()));
        let handle = table.insert(object.clone()).unwrap();
        let in_use = table.get(handle).unwrap();
        drop(table.remove(handle).unwrap());
        assert_eq!(Arc::strong_count(&object), 2);
        drop(in_use);
        assert_eq!(Arc::strong_count(&object), 1);
    }

    #[test]
    fn every_object_is_found_and_removed_however_many_there_are() {
        let table = Table::<ol_queue_handle_t, usize>::new();
        let handles: Vec<_> = (0..3 * FIRST_SLOTS).map(|number| table.insert(number).unwrap()).collect();
        assert!(handles.iter().map(|&handle| *table.get(handle).unwrap()).eq(0..handles.len()));
        assert_eq!(table.remove_where(|_| true).len(), handles.len());
    }

    #[test]
    fn a_full_table_refuses_more_until_a_handle_is_removed() {
        let table = Queues::new();
        let first = table.insert(Arc::default()).unwrap();
        table.vacant.lock().next = 1 << INDEX_BITS;
        let refusal = table.insert(Arc::default()).err().unwrap();
        assert_eq!(refusal.message(), "all 16777216 queue handles are in use");
        table.remove(first).unwrap();
        assert!(table.insert(Arc::default()).is_ok());
    }

    #[test]
    fn a_slot_is_used_again_under_a_new_handle_until_its_generations_run_out() {
        let table = Queues::new();
        let first = table.insert(Arc::default()).unwrap();
        table.remove(first).unwrap();
        table.first[0].issued.store(u32::MAX - 1, Ordering::Relaxed);
        let last = table.insert(Arc::default()).unwrap();
        assert_eq!(index_of(last.0), index_of(first.0));
        assert!(table.get(first).err().unwrap().message().contains("stale"));
        table.remove(last).unwrap();
        assert_ne!(index_of(table.insert(Arc::default()).unwrap().0), index_of(first.0));
    }
}
