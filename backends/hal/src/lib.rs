//! What a back end implements.
//!
//! The core has checked handles, membership and bounds before a call arrives here, so a back end reports only
//! what a caller cannot foresee. Objects that come back to a back end inside a [`Command`] are its own, and it
//! may downcast them. The layout of the types that can be serialised is part of the remote protocol.

mod arguments;
mod command;
mod error;
mod guards;
mod limits;
mod reservation;

use std::alloc::Layout;
use std::any::Any;
use std::sync::Arc;

pub use arguments::OwnedArguments;
pub use command::{Arguments, Command, Geometry, HostCall, Launch, Location, Pitch, Shape};
pub use error::{Error, Result};
pub use guards::{Access, Fault, Guards};
pub use limits::{KernelLimits, check_cooperative_grid, check_cpu_launch};
use offload_sys::{ol_device_info_t, ol_dimensions_t, ol_kernel_parameter_t, ol_platform_backend_t};
pub use reservation::{RESERVATION_UNIT, Reservation};
use serde::{Deserialize, Serialize};

/// An address on a device. Only that device's back end dereferences it.
pub type Address = usize;

/// A CPU device does better than `memcpy` from this size on. A smaller copy may stay in the cache for whoever reads it next.
pub const BULK_COPY: usize = 16 << 20;

/// A family of devices behind one driver.
pub trait Platform: Send + Sync {
    fn backend(&self) -> ol_platform_backend_t;
    fn name(&self) -> &str;
    fn vendor(&self) -> &str;

    /// Whether some device of this family might load `image`. Must not load the driver.
    fn recognises(&self, image: &[u8]) -> bool;

    /// [`Device::check_image`], for a device elsewhere that has these [`targets`](Device::targets). Must not load the driver.
    fn check_image(&self, targets: &[String], image: &[u8]) -> Result<()>;

    /// Loads the driver and lists its devices. Having none is [`Error::Unavailable`], with the reason.
    fn start(&self) -> Result<Vec<Arc<dyn Device>>>;
}

/// The facts about a device that the core acts on.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Description {
    /// Unique among all devices; messages name the device by it.
    pub uid: String,
    /// The device is the host's own processor, and its addresses are the host's.
    pub is_host: bool,
    /// Only devices with equal values can share a context.
    pub driver_id: u32,
    pub memory_size: usize,
}

/// The answer to an info query.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub enum Value {
    Bool(bool),
    U32(u32),
    U64(u64),
    Word(usize),
    Dimensions(#[serde(with = "Dimensions")] ol_dimensions_t),
    Text(String),
}

#[derive(Deserialize, Serialize)]
#[serde(remote = "ol_dimensions_t")]
pub struct Dimensions {
    x: u32,
    y: u32,
    z: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum MemoryKind {
    Host,
    Device,
    Managed,
}

/// What a device sets aside for kernels, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Limit {
    /// For each thread.
    Stack,
    /// For `malloc` in all of them.
    Heap,
}

pub trait Device: Any + Send + Sync {
    fn description(&self) -> &Description;

    /// Answers the queries that [`Description`] does not; `None` if the back end has no value.
    fn property(&self, name: ol_device_info_t) -> Result<Option<Value>>;

    /// Devices whose addresses may equal each other's, or the host's, have different numbers. The host's is 0.
    fn address_space(&self) -> u32 {
        0
    }

    /// The architectures whose code it runs, if its platform has more than one.
    fn targets(&self) -> Vec<String> {
        Vec::new()
    }

    /// The vendor's handle for the context that this device's work runs in.
    fn native_context(&self) -> Result<usize> {
        Err(Error::Unsupported("that"))
    }

    fn limit(&self, _limit: Limit) -> Result<usize> {
        Err(Error::Unsupported("that"))
    }

    fn set_limit(&self, _limit: Limit, _value: usize) -> Result<()> {
        Err(Error::Unsupported("that"))
    }

    /// Whether kernels are known to reach a range that the core did not allocate.
    fn can_access(&self, _address: Address, _size: usize) -> Result<bool> {
        Ok(false)
    }

    /// Whether this device's commands may name memory of `other`, a different device.
    fn reaches(&self, other: &dyn Device) -> bool;

    /// Gets memory from the system. The core caches and subdivides it, so this need not be fast.
    fn allocate(&self, kind: MemoryKind, layout: Layout) -> Result<Address>;

    /// # Safety
    /// The arguments describe one whole result of [`allocate`](Self::allocate), which nothing uses any more.
    unsafe fn release(&self, kind: MemoryKind, address: Address, layout: Layout);

    /// Says that an allocation now sits in the cache, so the system may take its pages if it runs short.
    ///
    /// # Safety
    /// As for [`release`](Self::release), except that the memory may be written again.
    unsafe fn forget_contents(&self, _address: Address, _layout: Layout) {}

    fn guards(&self) -> Option<&dyn Guards> {
        None
    }

    /// What stopped the device, once a call has failed because of it.
    fn fault(&self) -> Option<Fault> {
        None
    }

    /// Sets addresses aside: at `address`, or anywhere. Both numbers are multiples of [`RESERVATION_UNIT`].
    fn reserve(&self, _address: Option<Address>, _size: usize) -> Result<Box<dyn Reservation>> {
        Err(Error::Unsupported("that"))
    }

    /// Gives the address by which the device reaches host memory. If nobody has locked it yet, that takes `lock`.
    fn pin(&self, address: usize, size: usize, lock: bool) -> Result<Option<Address>>;

    /// Undoes a [`pin`](Self::pin) that gave an address.
    fn unpin(&self, address: usize) -> Result<()>;

    /// The size of an image that there cannot be room for is refused before anything is copied.
    fn largest_image(&self) -> usize {
        self.description().memory_size
    }

    /// Says why [`load`](Self::load) would refuse `image`, as far as can be told without loading it.
    fn check_image(&self, image: &[u8]) -> Result<()>;

    /// `imports` gives host addresses for symbols that the image lacks.
    fn load(&self, image: &[u8], imports: &[(&[u8], usize)]) -> Result<Box<dyn Program>>;

    /// Loads two or more images as one program.
    fn link(&self, _images: &[&[u8]]) -> Result<Box<dyn Program>> {
        Err(Error::Unsupported("linking"))
    }

    fn create_queue(&self) -> Result<Box<dyn Queue>>;

    /// Runs `command` to its end, outside any queue.
    ///
    /// # Safety
    /// The memory that the command names is valid for it, and a kernel's arguments are the ones it expects.
    unsafe fn execute(&self, command: Command<'_>) -> Result<()>;
}

/// Runs commands in order. Dropping it neither waits nor cancels.
///
/// A failure of queued work sticks: every later wait on the queue, or on an event behind it, reports it.
pub trait Queue: Send + Sync {
    /// Copies what the command borrows, and returns without waiting.
    ///
    /// # Safety
    /// As for [`Device::execute`], until the command has run.
    unsafe fn submit(&self, command: Command<'_>) -> Result<()>;

    /// An event that completes with the work submitted so far.
    fn record(&self, timed: bool) -> Result<Box<dyn Event>>;

    /// Moves an event of this queue that is not timed to the end of the work submitted so far.
    fn record_again(&self, event: &dyn Event) -> Result<()>;

    /// Waits for the work submitted so far.
    fn synchronize(&self) -> Result<()>;
    fn is_idle(&self) -> Result<bool>;

    fn native_handle(&self) -> Option<usize> {
        None
    }
}

/// Stays usable after its queue is dropped.
pub trait Event: Any + Send + Sync {
    fn synchronize(&self) -> Result<()>;
    fn is_complete(&self) -> Result<bool>;

    /// Both events are timed, complete and of one device. The result is negative if `start` came later.
    fn milliseconds_since(&self, start: &dyn Event) -> Result<f64>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub enum SymbolKind {
    Kernel,
    Global,
}

/// A loaded image. Dropping it runs its destructors and unloads it; the core keeps it until its kernels and their
/// queued work are done with.
pub trait Program: Send + Sync {
    /// Runs the constructors, unless loading had to.
    fn construct(&mut self) -> Result<()> {
        Ok(())
    }

    /// Runs the destructors early, unless the end of the process is going to.
    fn destruct(&self) -> Result<()> {
        Ok(())
    }

    fn names(&self, kind: SymbolKind) -> Result<Vec<Box<[u8]>>>;
    fn kernel(&self, name: &[u8]) -> Result<Option<Box<dyn Kernel>>>;
    fn global(&self, name: &[u8]) -> Result<Option<Global>>;
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Global {
    pub address: Address,
    pub size: usize,
    /// Where the image holds the initial value, if it does.
    pub image_offset: Option<usize>,
    pub is_writable: bool,
}

pub trait Kernel: Any + Send + Sync {
    fn static_shared_memory(&self) -> u32;
    fn max_group_size(&self) -> u32;

    /// `None` if the image does not tell.
    fn parameters(&self) -> Option<&[ol_kernel_parameter_t]> {
        None
    }

    /// `None` on a CPU, whose rules are those of [`check_cpu_launch`].
    fn limits(&self) -> Option<KernelLimits> {
        None
    }

    /// `None` on a GPU.
    fn address(&self) -> Option<Address> {
        None
    }

    fn best_group_size(&self, _shared_memory: usize) -> Result<usize> {
        Err(Error::Unsupported("occupancy calculation"))
    }

    fn max_cooperative_groups(&self, _group_size: ol_dimensions_t, _shared_memory: usize) -> Result<u32> {
        Err(Error::Unsupported("cooperative launch"))
    }
}
