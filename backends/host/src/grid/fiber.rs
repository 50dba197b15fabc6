//! A call of a kernel on a stack of its own, which stops at each barrier.

use std::ffi::c_char;

use corosensei::{Coroutine, Yielder};

use super::contract::Work;
use super::group::Call;
use super::stacks::LentStack;
use crate::memory::pointer;

/// An item at a barrier.
#[derive(Clone, Copy)]
pub struct Arrival {
    pub group: u32,
    pub item: u32,
    pub file: *const c_char,
    pub line: u32,
}

pub struct Fiber(Coroutine<(), *const Arrival, (), LentStack>);

/// What a kernel's `work` really points to.
#[repr(C)]
struct Context<'a> {
    work: Work,
    yielder: &'a Yielder<(), *const Arrival>,
}

impl Fiber {
    /// # Safety
    /// The call stays valid while the fiber lives, and `work` lies in its grid.
    #[inline]
    pub unsafe fn new(stack: LentStack, &Call { entry, arguments, .. }: &Call<'_>, work: Work) -> Self {
        Self(Coroutine::with_stack(stack, move |yielder, ()| {
            let context = Context { work, yielder };
            // SAFETY: as promised.
            unsafe { entry(pointer(arguments).cast(), (&raw const context).cast()) }
        }))
    }

    /// `None` once it has returned.
    #[inline]
    pub fn resume(&mut self) -> Option<&Arrival> {
        // SAFETY: it lies on the fiber's stack, until that is resumed.
        self.0.resume(()).as_yield().map(|arrival| unsafe { &*arrival })
    }
}

impl Drop for Fiber {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: C cannot be unwound, so a failed group's frames are abandoned. Ours among them own nothing.
        unsafe { self.0.force_reset() }
    }
}

/// # Safety
/// A kernel calls it on its [`Fiber`], with the `work` that it was given.
pub unsafe extern "C" fn barrier(work: *const Work, group: u32, item: u32, file: *const c_char, line: u32) {
    // SAFETY: as promised, so `work` is the start of a context.
    unsafe { &*work.cast::<Context<'_>>() }.yielder.suspend(&Arrival { group, item, file, line });
}
