//! One OpenMP device. It starts, and loads the registered libraries, when it is used.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use offload_support::Environment;
use offload_process::sync::{Condvar, Mutex, unpoisoned};

use crate::error::Result;
use crate::heap::Heap;
use crate::library::Library;
use crate::loader::Object;
use crate::programs::Programs;
use crate::settings::SETTINGS;
use crate::{devices, registry};

pub struct Device {
    pub number: usize,
    pub handle: offload::Device,
    started: OnceLock<Started>,
    /// The registry's version when every library was last loaded.
    loaded: AtomicU64,
    turnstile: Turnstile,
}

pub struct Started {
    pub number: usize,
    pub handle: offload::Device,
    /// It runs on the host's processors, in this process.
    pub is_cpu: bool,
    pub environment: Environment,
    pub programs: Programs,
    pub heap: Heap,
    prefers_zero_copy: bool,
}

impl Started {
    /// Whether data that is not mapped is used where it is.
    #[inline]
    pub fn shares_memory(&self) -> bool {
        self.prefers_zero_copy || devices::share_memory()
    }
}

impl Device {
    pub fn new(number: usize, handle: offload::Device) -> Self {
        Self {
            number,
            handle,
            started: OnceLock::new(),
            loaded: AtomicU64::new(0),
            turnstile: Turnstile::default(),
        }
    }

    pub fn if_started(&self) -> Option<&Started> {
        self.started.get()
    }

    #[inline]
    pub fn ready(&self) -> Result<&Started> {
        let current = self.loaded.load(Ordering::Acquire) == registry::version();
        match self.started.get() {
            Some(started) if current => Ok(started),
            _ => self.catch_up(),
        }
    }

    #[cold]
    fn catch_up(&self) -> Result<&Started> {
        let turn = self.turnstile.enter();
        let started = self.start()?;
        // With no turn, this is an image's constructor calling back, in the middle of its own load.
        if turn.is_some() {
            let version = registry::version();
            // What a library requires must be known before it loads.
            devices::count();
            registry::libraries().iter().for_each(|library| started.programs.load(started, library));
            self.loaded.fetch_max(version, Ordering::Release);
        }
        Ok(started)
    }

    fn start(&self) -> Result<&Started> {
        if let Some(started) = self.started.get() {
            return Ok(started);
        }
        let Self { number, handle, .. } = *self;
        let started = Started {
            number,
            handle,
            is_cpu: handle.is_host()?,
            environment: Environment::new(handle, SETTINGS.pinning)?,
            programs: Programs::default(),
            heap: Heap::default(),
            prefers_zero_copy: handle.prefers_zero_copy().unwrap_or(false),
        };
        Ok(self.started.get_or_init(|| started))
    }

    pub fn unload(&self, library: &Arc<Library>, object: Option<&Object>) {
        let Some(started) = self.started.get() else { return };
        started.programs.unload(started, library);
        if let Some(object) = object {
            // Mappings outlive the library that made them, but their names are its strings.
            started.environment.forget_labels(|label| object.addresses.contains(&label.0));
        }
    }
}

/// Lets one thread at a time load a device's images, so that their constructors run once.
///
/// It cannot be a lock. The thread whose turn it is needs the dynamic loader's lock, which a waiting thread holds
/// if it is offloading from a constructor. So a thread that has waited long enough goes ahead too, and whichever
/// finishes an image second drops its copy.
#[derive(Default)]
struct Turnstile {
    inside: Mutex<Vec<libc::pthread_t>>,
    emptied: Condvar,
}

struct Turn<'a>(&'a Turnstile, libc::pthread_t);

impl Turnstile {
    const PATIENCE: Duration = Duration::from_secs(1);

    /// `None` if this thread is inside already.
    fn enter(&self) -> Option<Turn<'_>> {
        // SAFETY: it takes no arguments.
        let me = unsafe { libc::pthread_self() };
        let inside = self.inside.lock();
        if inside.contains(&me) {
            return None;
        }
        let waited = self.emptied.wait_timeout_while(inside, Self::PATIENCE, |inside| !inside.is_empty());
        unpoisoned(waited).0.push(me);
        Some(Turn(self, me))
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.0.inside.lock().retain(|&thread| thread != self.1);
        self.0.emptied.notify_all();
    }
}
