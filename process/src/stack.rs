//! This thread's call stack: where it lies, and a walk over it with the system's unwinder. That is slow.

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::Range;

unsafe extern "C" {
    fn _Unwind_Backtrace(
        visit: unsafe extern "C" fn(*mut c_void, *mut c_void) -> c_int,
        data: *mut c_void,
    ) -> c_int;
    fn _Unwind_GetIP(frame: *mut c_void) -> usize;
    fn _Unwind_GetCFA(frame: *mut c_void) -> usize;
    fn _Unwind_GetGR(frame: *mut c_void, register: c_int) -> usize;
    fn _Unwind_GetRegionStart(frame: *mut c_void) -> usize;
}

/// About where the caller's frame is.
#[inline(always)]
pub fn pointer() -> usize {
    let local = MaybeUninit::<u8>::uninit();
    local.as_ptr().addr()
}

/// The addresses that this thread's own stack may use.
pub fn extent() -> Option<Range<usize>> {
    thread_local! {
        /// For the main thread, the C library has to read a file.
        static KNOWN: Cell<Option<(usize, usize)>> = const { Cell::new(None) };
    }
    let ask = || {
        let (mut attributes, mut start, mut size) = (MaybeUninit::uninit(), std::ptr::null_mut(), 0);
        // SAFETY: the attributes are used only once they are initialised, and the other pointers are outputs.
        unsafe {
            (libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) == 0).then(|| {
                libc::pthread_attr_getstack(attributes.as_ptr(), &mut start, &mut size);
                libc::pthread_attr_destroy(attributes.as_mut_ptr());
                (start.addr(), start.addr() + size)
            })
        }
    };
    KNOWN.set(KNOWN.get().or_else(ask));
    KNOWN.get().map(|(start, end)| start..end)
}

/// A function that is waiting for a call to return.
pub struct Frame<'walk>(*mut c_void, PhantomData<&'walk ()>);

impl Frame<'_> {
    /// DWARF's numbers for the registers that a call preserves on x86-64.
    pub const KEPT_REGISTERS: [u16; 6] = [3, 6, 12, 13, 14, 15];
    pub const STACK_POINTER: u16 = 7;

    /// Their values in this frame.
    pub fn kept_registers(&self) -> [usize; 6] {
        // SAFETY: the unwinder is at this frame, and has saved each of them itself if no callee has.
        Self::KEPT_REGISTERS.map(|register| unsafe { _Unwind_GetGR(self.0, register.into()) })
    }

    /// Where the function starts.
    pub fn function(&self) -> usize {
        // SAFETY: the unwinder is at this frame.
        unsafe { _Unwind_GetRegionStart(self.0) }
    }

    /// The call's return address.
    pub fn resumes_at(&self) -> usize {
        // SAFETY: the unwinder is at this frame.
        unsafe { _Unwind_GetIP(self.0) }
    }

    /// The frame's lowest address. It ends where the next one starts.
    pub fn stack_pointer(&self) -> usize {
        // SAFETY: the unwinder is at this frame.
        unsafe { _Unwind_GetCFA(self.0) }
    }
}

/// Goes outwards until `answer` gives one.
pub fn search<T>(mut answer: impl FnMut(Frame<'_>) -> Option<T>) -> Option<T> {
    type Visit<'a> = &'a mut dyn FnMut(Frame<'_>) -> bool;

    /// # Safety
    /// `frame` is the unwinder's current context, and `visit` points to a `Visit` that nothing else is using.
    unsafe extern "C" fn step(frame: *mut c_void, visit: *mut c_void) -> c_int {
        const GO_ON: c_int = 0;
        const STOP: c_int = 4;
        // SAFETY: the data is the closure below.
        let visit = unsafe { &mut *visit.cast::<Visit<'_>>() };
        if visit(Frame(frame, PhantomData)) { STOP } else { GO_ON }
    }

    let mut found = None;
    let mut visit: Visit<'_> = &mut |frame| {
        found = answer(frame);
        found.is_some()
    };
    // SAFETY: the callback gets the data that it expects.
    unsafe { _Unwind_Backtrace(step, (&raw mut visit).cast()) };
    found
}
