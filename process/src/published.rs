//! A value that is read all the time and replaced seldom.
//!
//! A reader takes no lock and writes no shared cache line: it notes the value's address in a slot of its own thread.
//! Whoever replaces the value turns each such note into a reference, so the value lives until its last reader is done.
//! `arc-swap` works the same way, but also promises that a read never retries, and so takes three times the instructions.

use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::Deref;
use std::ptr::{self, NonNull};
use std::sync::Arc;

use crate::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use crate::sync::atomic::{AtomicBool, AtomicPtr};
use crate::sync::thread_local;

pub struct Published<T: Send + Sync + 'static>(AtomicPtr<T>, PhantomData<Arc<T>>);

/// A value that stays alive for as long as this does.
pub struct Reading<T> {
    value: NonNull<T>,
    /// `None` if this owns a reference instead.
    slot: Option<&'static Slot>,
}

/// Null, the address of a value that is being read, or a boxed [`Keeper`] of that value.
type Slot = AtomicPtr<()>;
type Keeper = Arc<dyn Send + Sync>;

/// One thread's slots. They are never freed, but go to another thread when theirs ends.
#[derive(Default)]
#[repr(align(128))]
struct Desk {
    slots: [Slot; 8],
    is_taken: AtomicBool,
    next: Option<&'static Desk>,
}

static DESKS: AtomicPtr<Desk> = AtomicPtr::new(ptr::null_mut());

thread_local! {
    static OWN: Cell<Option<&'static Desk>> = const { Cell::new(None) };
    /// Apart from the desk, since a thread-local with a destructor costs every use a test.
    static TENANCY: Tenancy = const { Tenancy };
}

impl<T: Send + Sync> Default for Published<T> {
    fn default() -> Self {
        Self::empty()
    }
}

impl<T: Send + Sync> Published<T> {
    pub const fn empty() -> Self {
        Self(AtomicPtr::new(ptr::null_mut()), PhantomData)
    }

    #[inline(always)]
    pub fn read(&self) -> Option<Reading<T>> {
        if let Some(slot) = OWN.get().and_then(Desk::free_slot)
            && let Ok(reading) = self.try_read(slot)
        {
            return reading;
        }
        self.read_slowly().map(|value| Reading { value, slot: None })
    }

    /// Fails if the value is replaced meanwhile.
    #[inline(always)]
    fn try_read(&self, slot: &'static Slot) -> Result<Option<Reading<T>>, ()> {
        let Some(seen) = NonNull::new(self.0.load(Acquire)) else { return Ok(None) };
        // Either the second load sees a replacement, or whoever makes one sees the note.
        slot.store(seen.as_ptr().cast(), SeqCst);
        match NonNull::new(self.0.load(SeqCst)) {
            Some(value) if value == seen => Ok(Some(Reading { value, slot: Some(slot) })),
            _ => {
                clear(slot, seen.as_ptr().cast());
                Err(())
            }
        }
    }

    /// Takes a reference, for a thread that is new, ending or out of slots, or that has lost a race.
    #[cold]
    #[inline(never)]
    fn read_slowly(&self) -> Option<NonNull<T>> {
        let (desk, slot) = Desk::take();
        let reading = std::iter::repeat_with(|| self.try_read(slot)).find_map(Result::ok).flatten();
        let value = reading.map(|reading| reading.to_arc());
        if OWN.get().is_none() && TENANCY.try_with(|_| ()).is_ok() {
            OWN.set(Some(desk));
        } else {
            desk.is_taken.store(false, Release);
        }
        NonNull::new(into_raw(value))
    }

    pub fn replace(&self, new: Option<Arc<T>>) -> Option<Arc<T>> {
        // SAFETY: the reference that was published.
        unsafe { withdraw(self.0.swap(into_raw(new), SeqCst)) }
    }

    /// The same, if the value is still `seen`. Otherwise the error gives `new` back.
    pub fn replace_if(
        &self,
        seen: Option<&Reading<T>>,
        new: Option<Arc<T>>,
    ) -> Result<Option<Arc<T>>, Option<Arc<T>>> {
        let (seen, new) = (seen.map_or(ptr::null_mut(), |it| it.value.as_ptr()), into_raw(new));
        // SAFETY: the reference that was published, or the one that was not.
        unsafe {
            self.0
                .compare_exchange(seen, new, SeqCst, Relaxed)
                .map(|old| withdraw(old))
                .map_err(|_| from_raw(new))
        }
    }
}

impl<T: Send + Sync> Drop for Published<T> {
    fn drop(&mut self) {
        self.replace(None);
    }
}

fn into_raw<T>(value: Option<Arc<T>>) -> *mut T {
    value.map_or(ptr::null(), Arc::into_raw).cast_mut()
}

/// # Safety
/// `value` came from [`into_raw`], and is the caller's.
unsafe fn from_raw<T>(value: *mut T) -> Option<Arc<T>> {
    // SAFETY: as promised.
    (!value.is_null()).then(|| unsafe { Arc::from_raw(value) })
}

/// Gives a reference to everybody who is still reading a value that no new reader can find.
///
/// # Safety
/// As for [`from_raw`].
unsafe fn withdraw<T: Send + Sync + 'static>(address: *mut T) -> Option<Arc<T>> {
    // SAFETY: as promised.
    let value = unsafe { from_raw(address) }?;
    for slot in Desk::all().flat_map(|desk| &desk.slots).filter(|slot| slot.load(SeqCst) == address.cast()) {
        let keeper = Box::into_raw(Box::new(value.clone() as Keeper));
        if slot.compare_exchange(address.cast(), keeper.cast(), SeqCst, SeqCst).is_err() {
            // SAFETY: the reader was done, so the box is still ours.
            drop(unsafe { Box::from_raw(keeper) });
        }
    }
    Some(value)
}

#[inline(always)]
fn clear(slot: &Slot, noted: *mut ()) {
    #[cold]
    #[inline(never)]
    unsafe fn let_go(keeper: *mut ()) {
        // SAFETY: see the caller.
        drop(unsafe { Box::from_raw(keeper.cast::<Keeper>()) });
    }
    let found = slot.swap(ptr::null_mut(), SeqCst);
    if found != noted {
        // SAFETY: only `withdraw` changes a note. Its box is not at the noted address, where the value is still alive.
        unsafe { let_go(found) };
    }
}

impl<T> Reading<T> {
    pub fn to_arc(&self) -> Arc<T> {
        // SAFETY: the value is in an `Arc`, which this keeps alive.
        unsafe {
            Arc::increment_strong_count(self.value.as_ptr());
            Arc::from_raw(self.value.as_ptr())
        }
    }
}

impl<T> Deref for Reading<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: the note or the reference keeps it alive.
        unsafe { self.value.as_ref() }
    }
}

impl<T> Drop for Reading<T> {
    #[inline(always)]
    fn drop(&mut self) {
        match self.slot {
            Some(slot) => clear(slot, self.value.as_ptr().cast()),
            // SAFETY: the reference that `read_slowly` took.
            None => drop(unsafe { from_raw(self.value.as_ptr()) }),
        }
    }
}

impl Desk {
    fn all() -> impl Iterator<Item = &'static Self> {
        // SAFETY: desks are never freed.
        std::iter::successors(unsafe { DESKS.load(SeqCst).as_ref() }, |desk| desk.next)
    }

    /// Only the desk's thread fills a slot, so a free one stays free.
    #[inline(always)]
    fn free_slot(&self) -> Option<&Slot> {
        self.slots.iter().find(|slot| slot.load(Relaxed).is_null())
    }

    /// A thread that ended in the middle of a call has left its notes behind.
    fn take() -> (&'static Self, &'static Slot) {
        let mut taken =
            Self::all().filter(|desk| !desk.is_taken.load(Relaxed) && !desk.is_taken.swap(true, Acquire));
        taken.find_map(|desk| Some((desk, desk.free_slot()?))).unwrap_or_else(|| {
            let new = Box::into_raw(Box::new(Self { is_taken: true.into(), ..Self::default() }));
            // SAFETY: the new desk is ours until it is in the list, and desks are never freed.
            unsafe {
                DESKS.update(SeqCst, SeqCst, |first| {
                    (*new).next = first.as_ref();
                    new
                });
                (&*new, &(*new).slots[0])
            }
        })
    }
}

struct Tenancy;

impl Drop for Tenancy {
    fn drop(&mut self) {
        OWN.take().inspect(|desk| desk.is_taken.store(false, Release));
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicUsize;

    use super::*;

    #[test]
    fn a_replaced_value_lives_until_its_last_reader_is_done_however_many_there_are() {
        let (cell, value) = (Published::empty(), Arc::new(7));
        assert!(cell.read().is_none() && cell.replace(Some(value.clone())).is_none());
        let mut readings: Vec<_> = (0..20).filter_map(|_| cell.read()).collect();
        drop(cell.replace_if(readings.first(), Some(Arc::new(8))).unwrap());
        assert_eq!(cell.replace_if(readings.first(), Some(Arc::new(9))), Err(Some(Arc::new(9))));
        while let Some(reading) = readings.pop() {
            assert_eq!((*reading, Arc::strong_count(&value)), (7, readings.len() + 2));
        }
        assert_eq!((Arc::strong_count(&value), cell.read().map(|it| *it)), (1, Some(8)));
    }

    #[test]
    fn racing_readers_see_no_dropped_value_and_every_value_is_dropped() {
        static LIVE: AtomicUsize = AtomicUsize::new(0);
        struct Value(AtomicBool);
        impl Drop for Value {
            fn drop(&mut self) {
                self.0.store(false, SeqCst);
                LIVE.fetch_sub(1, SeqCst);
            }
        }
        let cell = Published::empty();
        let work = || {
            for _ in 0..20_000 {
                let reading: Option<Reading<Value>> = cell.read();
                LIVE.fetch_add(1, SeqCst);
                cell.replace(Some(Arc::new(Value(true.into()))));
                assert!(reading.is_none_or(|value| value.0.load(SeqCst)));
            }
        };
        std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(work))));
        drop(cell);
        assert_eq!(LIVE.load(SeqCst), 0);
    }

    #[test]
    fn threads_that_come_and_go_share_their_desks() {
        static CELL: Published<u8> = Published::empty();
        (0..200).for_each(|_| std::thread::spawn(|| assert!(CELL.read().is_none())).join().unwrap());
        assert!(Desk::all().count() < 20);
    }
}
