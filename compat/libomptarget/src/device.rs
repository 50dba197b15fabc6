//! One OpenMP device. It starts, and loads the registered libraries, when it is used.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use offload::Backend;
use offload_process::fork::Release;
use offload_support::{Environment, Flags, Transfers, Watch};

use crate::check::{self, Ledger};
use crate::error::Result;
use crate::gpu::Gpu;
use crate::heap::Heap;
use crate::library::Library;
use crate::ompt::{self, Announced, Session};
use crate::programs::Programs;
use crate::runtime_image::RuntimeImage;
use crate::settings::SETTINGS;
use crate::turnstile::Turnstile;
use crate::{devices, record, registry};

pub struct Device {
    pub number: usize,
    pub handle: offload::Device,
    started: OnceLock<Started>,
    /// The registry's version when every library was last loaded.
    loaded: AtomicU64,
    /// So that an image's constructors run once.
    loading: Turnstile,
}

pub struct Started {
    pub number: usize,
    pub handle: offload::Device,
    /// `None` for a CPU device.
    pub gpu: Option<Gpu>,
    /// Its kernels run in another process, whose addresses may equal any others.
    pub is_remote: bool,
    pub environment: &'static Environment,
    pub programs: Programs,
    pub runtime_image: RuntimeImage,
    pub heap: Heap,
    pub announced: Announced,
    /// Under `offload check`.
    pub ledger: Option<Box<Ledger>>,
    prefers_zero_copy: bool,
}

impl Device {
    pub fn new(number: usize, handle: offload::Device) -> Self {
        Self {
            number,
            handle,
            started: OnceLock::new(),
            loaded: AtomicU64::new(0),
            loading: Turnstile::new(),
        }
    }

    pub fn if_started(&self) -> Option<&Started> {
        self.started.get()
    }

    /// If it has every registered library. Then the list of devices is complete, too.
    #[inline(always)]
    pub fn if_ready(&self) -> Option<&Started> {
        let current = self.loaded.load(Ordering::Acquire) == registry::version();
        self.started.get().filter(|_| current)
    }

    #[inline]
    pub fn ready(&'static self) -> Result<&'static Started> {
        self.if_ready().map_or_else(|| self.catch_up(), Ok)
    }

    #[cold]
    fn catch_up(&'static self) -> Result<&'static Started> {
        ompt::connect();
        let turn = self.loading.enter();
        let started = self.start()?;
        // With no turn, this is an image's constructor calling back, in the middle of its own load.
        if turn.is_some() {
            let version = registry::version();
            // What a library requires must be known before it loads.
            devices::count();
            record::device_started(started);
            registry::libraries().iter().for_each(|library| started.programs.load(started, library));
            started.runtime_image.inform(started)?;
            record::images_loaded(started);
            self.loaded.fetch_max(version, Ordering::Release);
        }
        Ok(started)
    }

    fn start(&self) -> Result<&Started> {
        if let Some(started) = self.started.get() {
            return Ok(started);
        }
        let Self { number, handle, .. } = *self;
        let gpu = if handle.backend()? == Backend::HOST { None } else { Some(Gpu::start(handle)?) };
        let is_remote = handle.peer()?.is_some();
        let transfers = if gpu.is_some() || is_remote { Transfers::Queued } else { Transfers::Blocking };
        let environment = Environment::shared(handle, SETTINGS.pinning, transfers)?;
        let ledger = check::start(environment, is_remote && gpu.is_none())?;
        let started = Started {
            number,
            handle,
            gpu,
            is_remote,
            environment,
            programs: Programs::default(),
            runtime_image: RuntimeImage::default(),
            heap: Heap::default(),
            announced: Announced::default(),
            ledger,
            prefers_zero_copy: handle.prefers_zero_copy().unwrap_or(false),
        };
        Ok(self.started.get_or_init(|| started))
    }

    /// Gives back cached memory. A `hard` pause also gives up all data and images, which load again on the next use.
    pub fn pause(&'static self, hard: bool) -> Result<()> {
        let Some(started) = self.started.get() else { return Ok(()) };
        if hard {
            let tool = Session::for_routine(started);
            started.environment.clear(Watch(tool.as_deref().map(|tool| tool as _)))?;
            started.ledger.iter().for_each(|ledger| ledger.cleared());
            started.free_everything()?;
            drop(tool);
            self.loaded.store(0, Ordering::Release);
            registry::libraries().iter().for_each(|library| started.unload(library));
            ompt::retract(started);
        }
        started.environment.free_spares()?;
        Ok(started.environment.context().trim()?)
    }
}

impl Started {
    pub fn is_cpu(&self) -> bool {
        self.gpu.is_none()
    }

    /// Whether its kernels run on this process's threads, and not on a lane.
    #[inline]
    pub fn runs_in_process(&self) -> bool {
        self.is_cpu() && !self.is_remote
    }

    /// Whether data that is not mapped is used where it is.
    #[inline]
    pub fn shares_memory(&self) -> bool {
        (self.prefers_zero_copy || devices::share_memory()) && !self.is_remote
    }

    /// What every item of a construct gets.
    #[inline]
    pub fn common_flags(&self) -> Flags {
        if self.shares_memory() { Flags::IN_PLACE } else { Flags::empty() }
    }

    pub fn unload(&self, library: &Arc<Library>) {
        if let Some(module) = self.programs.unload(self, library) {
            ompt::retract_module(self, module);
        }
    }

    pub fn hold_across_fork(&'static self) -> Release {
        let locks = (self.programs.lock(), self.heap.lock_for_fork());
        let trace = self.announced.trace.hold_across_fork();
        Box::new(|side| {
            trace(side);
            drop(locks);
        })
    }
}
