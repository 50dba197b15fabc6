//! Thread-locals of which each of the checker's threads has its own, though they share a real thread.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::thread::{AccessError, LocalKey};

use super::{checker, key};

#[doc(hidden)]
#[macro_export]
macro_rules! modelled_thread_local {
    ($($(#[$attribute:meta])* $visibility:vis static $name:ident: $kind:ty = const $value:block;)*) => {$(
        $(#[$attribute])*
        $visibility static $name: $crate::model::Local<$kind> = {
            ::std::thread_local!(static REAL: $kind = const $value);
            $crate::model::Local { real: &REAL, new: || $value }
        };
    )*};
}

pub struct Local<T: 'static> {
    pub real: &'static LocalKey<T>,
    pub new: fn() -> T,
}

impl<T> Local<T> {
    pub fn try_with<R>(&'static self, work: impl FnOnce(&T) -> R) -> Result<R, AccessError> {
        let Some(checker) = checker() else { return self.real.try_with(work) };
        let value = checker.local(key(self), &|| Rc::new((self.new)()));
        Ok(work(value.downcast_ref().expect("a key has one type")))
    }

    pub fn with<R>(&'static self, work: impl FnOnce(&T) -> R) -> R {
        self.try_with(work).expect("the thread-local has not been destroyed")
    }
}

impl<T> Local<Cell<T>> {
    pub fn get(&'static self) -> T
    where
        T: Copy,
    {
        self.with(Cell::get)
    }

    pub fn take(&'static self) -> T
    where
        T: Default,
    {
        self.with(Cell::take)
    }

    pub fn replace(&'static self, value: T) -> T {
        self.with(|cell| cell.replace(value))
    }

    pub fn set(&'static self, value: T) {
        self.replace(value);
    }
}

impl<T> Local<RefCell<T>> {
    pub fn with_borrow<R>(&'static self, work: impl FnOnce(&T) -> R) -> R {
        self.with(|cell| work(&cell.borrow()))
    }

    pub fn with_borrow_mut<R>(&'static self, work: impl FnOnce(&mut T) -> R) -> R {
        self.with(|cell| work(&mut cell.borrow_mut()))
    }
}
