//! Atomics before whose every operation another thread may run.

use std::ops::{Deref, DerefMut};
use std::sync::atomic as real;
pub use std::sync::atomic::{Ordering, compiler_fence, fence};

#[derive(Debug, Default)]
#[repr(transparent)]
pub struct Atomic<A>(A);

impl<A> Deref for Atomic<A> {
    type Target = A;

    fn deref(&self) -> &A {
        super::step();
        &self.0
    }
}

impl<A> DerefMut for Atomic<A> {
    fn deref_mut(&mut self) -> &mut A {
        &mut self.0
    }
}

macro_rules! atomics {
    ($($name:ident $(<$pointee:ident>)?: $value:ty,)*) => {$(
        pub type $name$(<$pointee>)? = Atomic<real::$name$(<$pointee>)?>;

        impl$(<$pointee>)? $name$(<$pointee>)? {
            pub const fn new(value: $value) -> Self {
                Self(real::$name::new(value))
            }
        }

        impl$(<$pointee>)? From<$value> for $name$(<$pointee>)? {
            fn from(value: $value) -> Self {
                Self::new(value)
            }
        }
    )*};
}

atomics! {
    AtomicBool: bool,
    AtomicU8: u8,
    AtomicU32: u32,
    AtomicU64: u64,
    AtomicUsize: usize,
    AtomicIsize: isize,
    AtomicPtr<T>: *mut T,
}
