//! Driver objects that wait to be used again.

use offload_process::sync::Mutex;

use crate::driver;

/// In a child of `fork` it is always empty.
pub struct Pool<T>(Mutex<Vec<T>>);

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Pool<T> {
    #[inline]
    pub fn take(&self) -> Option<T> {
        if driver::is_forked() { None } else { self.0.lock().pop() }
    }

    #[inline]
    pub fn put(&self, object: T) {
        if !driver::is_forked() {
            self.0.lock().push(object);
        }
    }
}
