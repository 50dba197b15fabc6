//! A queue that belongs to the program, on which a directive leaves its work and returns.

use std::sync::Arc;

use offload::Queue;

/// Unlike a [`Lane`](crate::Lane), it outlasts the directive. Its environment frees no memory under its work.
pub struct Stream(pub(crate) Queue);

impl Stream {
    pub fn queue(&self) -> &Queue {
        &self.0
    }

    /// Keeps `value` until the work queued so far is done.
    pub(crate) fn hold<T: Send + Sync + ?Sized + 'static>(&self, value: Arc<T>) -> offload::Result<()> {
        self.0.call(move || drop(value))
    }
}
