//! What each kind of handle stands for: a core object, and the handles that its info queries give back.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use offload_core::{Context, Device, Event, Global, Kernel, Program, Queue};
use offload_hal::{self as hal, SymbolKind};
use offload_process::aside;
use offload_process::sync::Mutex;
use offload_sys::*;

use crate::activity::{self, Clock, Subscriber};
use crate::handles::{Entry, Handle, Live, Roll, Table};
use crate::settings::Settings;
use crate::{Error, Result, lifecycle};

pub static PLATFORMS: Table<ol_platform_handle_t, PlatformObject> = Table::new();
pub static DEVICES: Table<ol_device_handle_t, DeviceObject> = Table::new();
/// The devices whose memory is this process's.
pub static CPUS: Roll<ol_device_handle_t> = Roll::new();
pub static CONTEXTS: Table<ol_context_handle_t, ContextObject> = Table::new();
pub static QUEUES: Table<ol_queue_handle_t, QueueObject> = Table::new();
pub static EVENTS: Table<ol_event_handle_t, EventObject> = Table::new();
pub static PROGRAMS: Table<ol_program_handle_t, ProgramObject> = Table::new();
pub static SYMBOLS: Table<ol_symbol_handle_t, SymbolObject> = Table::new();
pub static SUBSCRIBERS: Table<ol_subscriber_handle_t, Arc<Subscriber>> = Table::new();

/// Objects whose handles are no longer valid. Dropping this waits for all their queued work, then frees them.
pub struct Remains {
    queues: Vec<Arc<Entry<QueueObject>>>,
    contexts: Vec<Arc<Entry<ContextObject>>>,
    _events: Vec<Arc<Entry<EventObject>>>,
    programs: Vec<Arc<Entry<ProgramObject>>>,
}

impl Remains {
    /// Takes everything that belongs to one of `contexts`, which `owns` knows by their handles.
    pub fn of(contexts: Vec<Arc<Entry<ContextObject>>>, owns: impl Fn(ol_context_handle_t) -> bool) -> Self {
        Self {
            queues: QUEUES.remove_where(|queue| owns(queue.context)),
            contexts,
            _events: EVENTS.remove_where(|event| owns(event.context)),
            programs: PROGRAMS.remove_where(|program| owns(program.context)),
        }
    }
}

impl Drop for Remains {
    fn drop(&mut self) {
        // A queue that failed has stopped, which is all that matters here.
        self.queues.iter().for_each(|object| drop(object.queue.synchronize()));
        self.contexts.iter().for_each(|object| object.context.drain());
        activity::deliver_all();
        self.programs.iter().for_each(|object| object.withdraw_symbols());
    }
}

/// Gives a handle to something that was made in `context`. If another thread has destroyed that meanwhile, and so may
/// have missed it, the handle is already stale.
pub fn adopt<H: Handle, T: Send + Sync>(
    table: &Table<H, T>,
    context: ol_context_handle_t,
    object: T,
) -> Result<H> {
    let handle = table.insert(object)?;
    if CONTEXTS.get(context).is_err() {
        drop(table.remove(handle));
    }
    Ok(handle)
}

/// Invalidates every handle.
pub fn withdraw_all() -> impl Sized {
    CPUS.clear();
    let remains = Remains::of(CONTEXTS.remove_where(|_| true), |_| true);
    (
        remains,
        SYMBOLS.remove_where(|_| true),
        DEVICES.remove_where(|_| true),
        PLATFORMS.remove_where(|_| true),
    )
}

pub fn lock_all() -> impl Sized {
    (
        PLATFORMS.lock(),
        DEVICES.lock(),
        CONTEXTS.lock(),
        QUEUES.lock(),
        EVENTS.lock(),
        PROGRAMS.lock(),
        SYMBOLS.lock(),
    )
}

pub struct PlatformObject {
    pub platform: Box<dyn hal::Platform>,
    allowed: bool,
    started: OnceLock<hal::Result<Vec<ol_device_handle_t>>>,
}

impl PlatformObject {
    pub fn new(platform: Box<dyn hal::Platform>, settings: &Settings) -> Self {
        let allowed =
            settings.backends.as_ref().is_none_or(|backends| backends.contains(&platform.backend()));
        Self { platform, allowed, started: OnceLock::new() }
    }

    pub fn is_active(&self) -> bool {
        matches!(self.started.get(), Some(Ok(_)))
    }

    /// Starts the platform, whose own handle is `handle`, unless that has been tried.
    ///
    /// Threads that race here repeat each other's work rather than wait: loading a driver takes the dynamic loader's lock,
    /// which a caller inside `dlopen` holds.
    pub fn start(&self, handle: ol_platform_handle_t) -> &hal::Result<Vec<ol_device_handle_t>> {
        if let Some(outcome) = self.started.get() {
            return outcome;
        }
        let devices = if self.allowed {
            let devices = self.platform.start();
            lifecycle::install_process_handlers();
            devices
        } else {
            Err(hal::Error::Unavailable("OFFLOAD_BACKENDS leaves it out".into()))
        };
        self.started.get_or_init(|| {
            let register = |device| {
                let device = Arc::new(Device::new(self.platform.backend(), device));
                let is_cpu = device.description().is_host;
                DEVICES
                    .insert(DeviceObject { device, platform: handle, clock: Clock::default() })
                    .inspect(|&device| {
                        if is_cpu {
                            CPUS.add(device)
                        }
                    })
                    .map_err(|_| hal::Error::OutOfMemory)
            };
            devices?.into_iter().map(register).collect()
        })
    }

    pub fn devices(&self, handle: ol_platform_handle_t) -> Result<&[ol_device_handle_t]> {
        match self.start(handle) {
            Ok(devices) => Ok(devices),
            Err(hal::Error::Unavailable(_)) => Ok(&[]),
            Err(error) => Err(Error::new(
                error.code(),
                format_args!("platform {} cannot start: {error}", self.platform.name()),
            )),
        }
    }
}

pub struct DeviceObject {
    pub device: Arc<Device>,
    pub platform: ol_platform_handle_t,
    pub clock: Clock,
}

/// Saves the lookup if the device is a `known` one, which another argument has led to. Otherwise `found` keeps it alive.
#[inline(always)]
pub fn device_of<'a>(
    handle: ol_device_handle_t,
    known: Option<(ol_device_handle_t, &'a Device)>,
    found: &'a mut Option<Live<DeviceObject>>,
) -> Result<&'a Device> {
    match known {
        Some((known, device)) if known == handle => Ok(device),
        _ => Ok(&found.insert(DEVICES.get(handle)?).device),
    }
}

pub struct ContextObject {
    pub context: Arc<Context>,
    pub platform: ol_platform_handle_t,
    pub devices: Vec<(ol_device_handle_t, Arc<Device>)>,
}

impl ContextObject {
    pub fn handle_of(&self, device: &Device) -> Option<ol_device_handle_t> {
        self.devices.iter().find(|(_, member)| **member == *device).map(|&(handle, _)| handle)
    }

    /// Searching the context's few devices is quicker than a second lookup.
    #[inline(always)]
    pub fn device(&self, handle: ol_device_handle_t) -> Result<&Device> {
        match self.devices.iter().find(|(member, _)| *member == handle) {
            Some((_, device)) => Ok(device),
            None => aside(move || Ok(&**self.context.device(&DEVICES.get(handle)?.device)?)),
        }
    }
}

pub struct QueueObject {
    pub queue: Queue,
    pub context: ol_context_handle_t,
    pub device: ol_device_handle_t,
}

pub struct EventObject {
    pub event: Event,
    pub context: ol_context_handle_t,
    pub device: ol_device_handle_t,
    pub queue: ol_queue_handle_t,
}

/// The symbol handles given out so far.
pub type Symbols = HashMap<(SymbolKind, Box<[u8]>), ol_symbol_handle_t>;

pub struct ProgramObject {
    pub program: Arc<Program>,
    pub context: ol_context_handle_t,
    pub device: ol_device_handle_t,
    /// `None` once the program is destroyed.
    pub symbols: Mutex<Option<Symbols>>,
}

impl ProgramObject {
    pub fn withdraw_symbols(&self) {
        let symbols = self.symbols.lock().take();
        // A racing `olShutDown` may have taken some already.
        symbols.into_iter().flatten().for_each(|(_, symbol)| drop(SYMBOLS.remove(symbol)));
    }
}

pub struct SymbolObject {
    pub symbol: Symbol,
    pub name: Box<[u8]>,
    pub device: ol_device_handle_t,
}

pub enum Symbol {
    Kernel(Kernel),
    Global(Global),
}

impl SymbolObject {
    #[inline]
    pub fn kernel(&self) -> Result<&Kernel> {
        match &self.symbol {
            Symbol::Kernel(kernel) => Ok(kernel),
            Symbol::Global(_) => Err(self.wrong_kind("a global variable, not a kernel")),
        }
    }

    pub fn global(&self) -> Result<&Global> {
        match &self.symbol {
            Symbol::Global(global) => Ok(global),
            Symbol::Kernel(_) => Err(self.wrong_kind("a kernel, not a global variable")),
        }
    }

    #[cold]
    fn wrong_kind(&self, what: &str) -> Error {
        Error::new(
            ol_errc_t::SYMBOL_KIND,
            format_args!("{:?} is {what}", String::from_utf8_lossy(&self.name)),
        )
    }
}
