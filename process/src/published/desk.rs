//! Where each thread notes the values that it is reading.

use std::cell::Cell;
use std::ptr;
use std::sync::Arc;

use crate::fence;
use crate::sync::atomic::Ordering::{Relaxed, Release, SeqCst};
use crate::sync::atomic::{AtomicBool, AtomicPtr};
use crate::sync::thread_local;

/// One thread's slots. They are never freed, but go to another thread when theirs ends.
#[derive(Default)]
#[repr(align(128))]
pub struct Desk {
    slots: [Slot; 8],
    is_taken: AtomicBool,
    next: Option<&'static Desk>,
}

#[derive(Default)]
pub struct Slot {
    /// Null, or the address of a value that is being read.
    pub note: AtomicPtr<()>,
    /// A stack of `Arc`s, which the reader empties when it is done.
    loans: AtomicPtr<Loan>,
}

/// A reference to a value that was replaced under a reader. Its lender ends it, if the reader may have been done already.
struct Loan {
    /// Null once it has ended.
    value: AtomicPtr<Arc<dyn Send + Sync>>,
    next: AtomicPtr<Loan>,
}

static DESKS: AtomicPtr<Desk> = AtomicPtr::new(ptr::null_mut());

thread_local! {
    static OWN: Cell<Option<&'static Desk>> = const { Cell::new(None) };
    /// Apart from the desk, since a thread-local with a destructor costs every use a test.
    static TENANCY: Tenancy = const { Tenancy };
}

/// Every reader of `value` has noted it where this thread can see.
pub fn lend_to_readers<T: Send + Sync + 'static>(value: &Arc<T>) {
    let is_reading = |slot: &Slot| slot.note.load(SeqCst).addr() == Arc::as_ptr(value).addr();
    let mut to_others = Vec::new();
    for desk in Desk::all() {
        for slot in desk.slots.iter().filter(|slot| is_reading(slot)) {
            let loan = slot.lend(value.clone());
            to_others.extend((!desk.is_own()).then_some((slot, loan)));
        }
    }
    if !to_others.is_empty() {
        // Either a reader sees its loan, or this sees that it is done.
        fence::heavy();
        to_others.iter().filter(|(slot, _)| !is_reading(slot)).for_each(|(_, loan)| loan.end());
    }
}

impl Slot {
    #[inline(always)]
    pub fn clear(&self) {
        self.note.store(ptr::null_mut(), Release);
        fence::light();
        if !self.loans.load(Relaxed).is_null() {
            self.end_loans();
        }
    }

    fn lend(&self, value: Arc<dyn Send + Sync>) -> Arc<Loan> {
        let loan =
            Arc::new(Loan { value: Box::into_raw(Box::new(value)).into(), next: AtomicPtr::default() });
        let top = Arc::into_raw(loan.clone()).cast_mut();
        self.loans.update(SeqCst, SeqCst, |below| {
            loan.next.store(below, Relaxed);
            top
        });
        loan
    }

    #[cold]
    #[inline(never)]
    fn end_loans(&self) {
        let mut next = self.loans.swap(ptr::null_mut(), SeqCst);
        while !next.is_null() {
            // SAFETY: the reference that `lend` put on the stack, which is now this thread's.
            let loan = unsafe { Arc::from_raw(next) };
            next = loan.next.load(Relaxed);
            loan.end();
        }
    }
}

impl Loan {
    fn end(&self) {
        let value = self.value.swap(ptr::null_mut(), SeqCst);
        if !value.is_null() {
            // SAFETY: the box that `lend` made, which only one swap finds.
            drop(unsafe { Box::from_raw(value) });
        }
    }
}

impl Desk {
    pub fn all() -> impl Iterator<Item = &'static Self> {
        // SAFETY: desks are never freed.
        std::iter::successors(unsafe { DESKS.load(SeqCst).as_ref() }, |desk| desk.next)
    }

    #[inline(always)]
    pub fn own() -> Option<&'static Self> {
        OWN.get()
    }

    fn is_own(&self) -> bool {
        Self::own().is_some_and(|own| ptr::eq(own, self))
    }

    pub fn are_others_taken() -> bool {
        Self::all().any(|desk| desk.is_taken.load(SeqCst) && !desk.is_own())
    }

    /// It becomes this thread's own, unless that has one or is ending.
    pub fn keep_or_leave(&'static self) {
        if Self::own().is_none() && TENANCY.try_with(|_| ()).is_ok() {
            OWN.set(Some(self));
        } else {
            self.is_taken.store(false, Release);
        }
    }

    /// Only the desk's thread fills a slot, so a free one stays free.
    #[inline(always)]
    pub fn free_slot(&self) -> Option<&Slot> {
        self.slots.iter().find(|slot| slot.note.load(Relaxed).is_null())
    }

    /// A thread that ended in the middle of a call has left its notes behind.
    pub fn take() -> (&'static Self, &'static Slot) {
        let mut taken =
            Self::all().filter(|desk| !desk.is_taken.load(Relaxed) && !desk.is_taken.swap(true, SeqCst));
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
