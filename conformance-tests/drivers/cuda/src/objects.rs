//! What handles stand for.

use std::sync::{Arc, Mutex};

pub use common::abi::new_handle;
pub use common::report::Leak;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::abi::Handle;
use crate::context::Context;
use crate::lock;
use crate::status::{Result, breach};

/// Something that belongs to a context and dies with it.
pub trait Owned {
    fn context(&self) -> &Context;
}

pub struct Table<T> {
    kind: &'static str,
    entries: Mutex<FxHashMap<Handle, Arc<T>>>,
}

impl<T> Table<T> {
    pub const fn new(kind: &'static str) -> Self {
        Self { kind, entries: Mutex::new(FxHashMap::with_hasher(FxBuildHasher)) }
    }

    pub fn insert(&self, handle: Handle, object: impl Into<Arc<T>>) -> Handle {
        lock(&self.entries).insert(handle, object.into());
        handle
    }

    pub fn find(&self, handle: Handle) -> Option<Arc<T>> {
        lock(&self.entries).get(&handle).cloned()
    }

    pub fn remove(&self, handle: Handle) {
        lock(&self.entries).remove(&handle);
    }

    pub fn all(&self) -> Vec<Arc<T>> {
        lock(&self.entries).values().cloned().collect()
    }
}

impl<T: Owned> Table<T> {
    /// The object, unless the handle is stale or a kernel has faulted in its context.
    pub fn get(&self, handle: Handle) -> Result<Arc<T>> {
        let stale = || breach!(INVALID_HANDLE, "{handle:#x} is not a live {}", self.kind);
        let object = self.find(handle).ok_or_else(stale)?;
        object.context().check()?;
        Ok(object)
    }

    /// Removes what `context` owns.
    pub fn sweep(&self, context: &Context) -> Vec<Leak> {
        let leak =
            |(handle, _)| Leak { kind: self.kind, what: format!("{handle:#x} on device {}", context.device) };
        lock(&self.entries).extract_if(|_, object| object.context() == context).map(leak).collect()
    }
}
