use std::alloc::Layout;
use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use offload_hal::{self as hal, Address, Command, Description, Error, Limit, MemoryKind, Result, Value};
use offload_process::sync::Mutex;
use offload_sys::ol_device_info_t;

use crate::api;
use crate::flight::Flight;
use crate::health::Health;
use crate::lookout::Lookout;
use crate::program::{self, AmdProgram};
use crate::properties::Hardware;
use crate::ring::Ring;
use crate::runtime::Runtime;
use crate::step::Step;
use crate::stream::AmdQueue;

/// The hardware serves only a few queues at once, and takes turns among any more.
const MOST_RINGS: u32 = 4;
/// For a kernel whose need the compiler cannot tell.
const USUAL_STACK: u32 = 16 << 10;
/// A wavefront's 64 stacks must fit in the 8 MiB that the hardware can give it.
const LARGEST_STACK: usize = (128 << 10) - 16;

/// What a GPU's streams and programs share.
pub struct Gpu {
    /// Among the runtime's GPUs.
    pub index: usize,
    pub health: Arc<Health>,
    pub lookout: Lookout,
    pub stack_size: AtomicU32,
    rings: Mutex<Vec<Arc<Ring>>>,
    pub runtime: Arc<Runtime>,
}

impl Gpu {
    pub fn hardware(&self) -> &Hardware {
        &self.runtime.gpus[self.index]
    }

    /// A ring that no stream has, or a new one, or else the one that the fewest share.
    pub fn choose_ring(&self) -> Result<Arc<Ring>> {
        let mut rings = self.rings.lock();
        let quietest = rings.iter().min_by_key(|ring| Arc::strong_count(ring));
        let is_full = rings.len() as u32 >= MOST_RINGS.min(self.hardware().max_queues);
        if let Some(ring) = quietest.filter(|ring| is_full || Arc::strong_count(ring) == 1) {
            return Ok(ring.clone());
        }
        let quietest = quietest.cloned();
        match Ring::new(&self.runtime, self.hardware(), &self.health) {
            Ok(ring) => Ok(rings.push_mut(Arc::new(ring)).clone()),
            Err(error) => quietest.ok_or(error),
        }
    }

    /// Runs a command to its end on this thread, even if it fails half-way.
    ///
    /// # Safety
    /// As for [`hal::Device::execute`].
    pub unsafe fn execute(self: &Arc<Self>, command: Command<'_>) -> Result<()> {
        self.health.check()?;
        let flight = Flight::new(self);
        // SAFETY: as promised, until the wait below.
        let started = unsafe { Step::new(&flight, command)?.take(&flight) };
        started.and(flight.finish())
    }
}

pub struct AmdDevice {
    pub gpu: Arc<Gpu>,
    description: Description,
}

impl AmdDevice {
    pub fn new(runtime: &Arc<Runtime>, index: usize) -> Self {
        let Hardware { uid, pool, .. } = &runtime.gpus[index];
        let gpu = Gpu {
            index,
            health: runtime.healths[index].clone(),
            lookout: Lookout::default(),
            stack_size: AtomicU32::new(USUAL_STACK),
            rings: Mutex::default(),
            runtime: runtime.clone(),
        };
        Self {
            gpu: Arc::new(gpu),
            description: Description {
                uid: uid.clone(),
                is_host: false,
                driver_id: 0,
                memory_size: pool.size,
            },
        }
    }

    pub fn of(device: &dyn hal::Device) -> &Self {
        (device as &dyn Any).downcast_ref().expect("the core passes only devices that this one reaches")
    }

    fn runtime(&self) -> Result<&Runtime> {
        api::refuse_if_forked().map(|()| &*self.gpu.runtime)
    }
}

impl hal::Device for AmdDevice {
    fn description(&self) -> &Description {
        &self.description
    }

    fn property(&self, name: ol_device_info_t) -> Result<Option<Value>> {
        self.runtime()?.gpus[self.gpu.index].property(name)
    }

    /// There is no heap: a kernel's `malloc` is the business of its own runtime.
    fn limit(&self, limit: Limit) -> Result<usize> {
        match limit {
            Limit::Stack => Ok(self.gpu.stack_size.load(Ordering::Relaxed) as usize),
            Limit::Heap => Err(Error::Unsupported("that")),
        }
    }

    fn set_limit(&self, limit: Limit, value: usize) -> Result<()> {
        self.limit(limit)?;
        if value > LARGEST_STACK {
            return Err(Error::InvalidValue(format!("the most is {LARGEST_STACK}")));
        }
        self.gpu.stack_size.store(value.next_multiple_of(4) as u32, Ordering::Relaxed);
        Ok(())
    }

    fn can_access(&self, address: Address, size: usize) -> Result<bool> {
        self.runtime()?.can_access(self.gpu.index, address, size)
    }

    /// Where the hardware has no path, this back end stages the copy itself, and the stream need not wait.
    fn reaches(&self, other: &dyn hal::Device) -> bool {
        (other as &dyn Any).is::<Self>()
    }

    fn allocate(&self, kind: MemoryKind, layout: Layout) -> Result<Address> {
        self.gpu.health.check()?;
        self.gpu.runtime.allocate(self.gpu.index, kind, layout)
    }

    unsafe fn release(&self, _kind: MemoryKind, address: Address, _layout: Layout) {
        if !self.gpu.runtime.has_stuck_work() {
            // SAFETY: the same contract.
            unsafe { self.gpu.runtime.release(address) }
        }
    }

    fn pin(&self, address: usize, size: usize, lock: bool) -> Result<Option<Address>> {
        self.runtime()?.pin(address, size, lock)
    }

    fn unpin(&self, address: usize) -> Result<()> {
        self.runtime()?.unpin(address)
    }

    fn targets(&self) -> Vec<String> {
        self.gpu.hardware().target_ids.clone()
    }

    fn check_image(&self, image: &[u8]) -> Result<()> {
        program::parse(image, &self.gpu.hardware().target_ids).map(drop)
    }

    fn load(&self, image: &[u8], imports: &[(&[u8], usize)]) -> Result<Box<dyn hal::Program>> {
        if !imports.is_empty() {
            return Err(Error::Unsupported("calling into the host"));
        }
        Ok(Box::new(AmdProgram::load(&self.gpu, image)?))
    }

    fn create_queue(&self) -> Result<Box<dyn hal::Queue>> {
        self.gpu.health.check()?;
        Ok(Box::new(AmdQueue::new(&self.gpu)))
    }

    unsafe fn execute(&self, command: Command<'_>) -> Result<()> {
        // SAFETY: the same contract.
        unsafe { self.gpu.execute(command) }
    }
}
