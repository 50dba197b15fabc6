//! One CPU device, once a thread has used it.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use offload::Address;
use offload_process::sync::Mutex;
use offload_support::{Environment, Origin, Pinning, Stream, Transfers};

use crate::acc_prof::{self, Construct, Details, Event};
use crate::call::Call;
use crate::error::{Error, Result};
use crate::globals::Globals;
use crate::queues::SYNCHRONOUS;

pub struct Device {
    pub number: usize,
    pub handle: offload::Device,
    /// OpenMP uses it too.
    pub environment: &'static Environment,
    pub globals: Globals,
    /// By their async arguments. All threads share them.
    pub streams: Mutex<BTreeMap<i32, Arc<Stream>>>,
    /// The sizes of what `acc_malloc` gave.
    pub heap: Mutex<BTreeMap<Address, usize>>,
    is_initialised: AtomicBool,
}

impl Device {
    pub fn new(number: usize, handle: offload::Device) -> Result<Self> {
        Ok(Self {
            number,
            handle,
            environment: Environment::shared(handle, Pinning::Off, Transfers::Blocking)?,
            globals: Globals::default(),
            streams: Mutex::default(),
            heap: Mutex::default(),
            is_initialised: AtomicBool::new(false),
        })
    }

    pub fn origin(&self) -> acc_prof::Origin {
        acc_prof::Origin { device: self.number, construct: Construct::Routine, queue: SYNCHRONOUS }
    }

    pub fn make_ready(&self) -> Result<()> {
        let load = || self.declare_globals();
        if self.is_initialised.load(Ordering::Relaxed) || self.is_initialised.swap(true, Ordering::Relaxed) {
            return load();
        }
        self.origin().around(Event::InitStart, Details::Other, load)
    }

    /// Waits for the queues, then gives up all data but declared variables. The next use starts it again.
    pub fn shut_down(&'static self) -> Result<()> {
        if !self.is_initialised.swap(false, Ordering::Relaxed) {
            return Ok(());
        }
        let (call, environment) = (Call::new(self, Construct::Routine, SYNCHRONOUS)?, self.environment);
        call.origin.around(Event::ShutdownStart, Details::Other, || {
            let mappings = environment.mappings();
            if let Some(held) = mappings.iter().find(|mapping| mapping.counts.structured > 0) {
                return Err(Error::from(Box::new(offload_support::Error::Held(held.host))));
            }
            call.wait(None)?;
            let streams = std::mem::take(&mut *self.streams.lock());
            drop(streams);
            environment.clear(call.watch())?;
            for mapping in mappings.iter().filter(|mapping| mapping.origin == Origin::Associated) {
                environment.disassociate(mapping.host.start, Origin::Associated)?;
            }
            let heap = std::mem::take(&mut *self.heap.lock());
            heap.into_iter().try_for_each(|(address, size)| environment.retire(address, size))?;
            Ok(environment.context().trim()?)
        })
    }

    pub fn lock(&self) -> impl Sized {
        (self.globals.lock(), self.streams.lock(), self.heap.lock())
    }
}
