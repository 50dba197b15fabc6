//! A value that is read all the time and replaced seldom.
//!
//! A reader takes no lock and writes no shared cache line: it notes the value's address in a slot of its own thread.
//! Whoever replaces the value lends a reference to each such slot, so the value lives until its last reader is done.
//! `arc-swap` works in a like way, but its readers run two atomic instructions, and these run none.

mod desk;

use std::marker::PhantomData;
use std::ops::Deref;
use std::ptr::{self, NonNull};
use std::sync::Arc;

use self::desk::{Desk, Slot};
use crate::fence;
use crate::sync::atomic::AtomicPtr;
use crate::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};

pub struct Published<T: Send + Sync + 'static> {
    value: AtomicPtr<T>,
    /// Readers fence for themselves.
    is_short_lived: bool,
    owned: PhantomData<Arc<T>>,
}

/// A value that stays alive for as long as this does.
pub struct Reading<T> {
    value: NonNull<T>,
    /// `None` if this owns a reference instead.
    slot: Option<&'static Slot>,
}

impl<T: Send + Sync> Default for Published<T> {
    fn default() -> Self {
        Self::empty()
    }
}

impl<T: Send + Sync> Published<T> {
    /// Where other threads read too, replacing a value takes a system call.
    pub const fn empty() -> Self {
        Self { value: AtomicPtr::new(ptr::null_mut()), is_short_lived: false, owned: PhantomData }
    }

    /// For values that are read only a few times each. A read runs one atomic instruction, and spares that call.
    pub const fn for_short_lives() -> Self {
        Self { value: AtomicPtr::new(ptr::null_mut()), is_short_lived: true, owned: PhantomData }
    }

    #[inline(always)]
    pub fn read(&self) -> Option<Reading<T>> {
        if let Some(slot) = Desk::own().and_then(Desk::free_slot)
            && let Ok(reading) = self.try_read(slot)
        {
            return reading;
        }
        self.read_slowly().map(|value| Reading { value, slot: None })
    }

    /// Fails if the value is replaced meanwhile.
    #[inline(always)]
    fn try_read(&self, slot: &'static Slot) -> Result<Option<Reading<T>>, ()> {
        let Some(seen) = NonNull::new(self.value.load(Acquire)) else { return Ok(None) };
        // Either the second load sees a replacement, or whoever makes one sees the note.
        if self.is_short_lived {
            slot.note.store(seen.as_ptr().cast(), SeqCst);
        } else {
            slot.note.store(seen.as_ptr().cast(), Release);
            fence::light();
        }
        match NonNull::new(self.value.load(SeqCst)) {
            Some(value) if value == seen => Ok(Some(Reading { value, slot: Some(slot) })),
            _ => {
                slot.clear();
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
        desk.keep_or_leave();
        NonNull::new(into_raw(value))
    }

    pub fn replace(&self, new: Option<Arc<T>>) -> Option<Arc<T>> {
        // SAFETY: the reference that was published.
        unsafe { self.withdraw(self.value.swap(into_raw(new), SeqCst)) }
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
            self.value
                .compare_exchange(seen, new, SeqCst, Relaxed)
                .map(|old| self.withdraw(old))
                .map_err(|_| from_raw(new))
        }
    }

    /// Lends a reference to everybody who is still reading a value that no new reader can find.
    ///
    /// # Safety
    /// As for [`from_raw`].
    unsafe fn withdraw(&self, address: *mut T) -> Option<Arc<T>> {
        // SAFETY: as promised.
        let value = unsafe { from_raw(address) }?;
        if !self.is_short_lived && Desk::are_others_taken() {
            fence::heavy();
        }
        desk::lend_to_readers(&value);
        Some(value)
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
            Some(slot) => slot.clear(),
            // SAFETY: the reference that `read_slowly` took.
            None => drop(unsafe { from_raw(self.value.as_ptr()) }),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicBool, AtomicUsize};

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
