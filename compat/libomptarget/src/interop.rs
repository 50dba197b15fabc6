//! Interop objects, which hold the handles of a device's foreign runtime.

use std::ffi::{CStr, c_int, c_void};
use std::sync::atomic::{AtomicBool, Ordering};

use offload::{Backend, Queue};
use offload_process::sync::Mutex;

use crate::device::Started;
use crate::error::Result;

/// The identifiers and names are those of OpenMP's additional definitions.
struct ForeignRuntime {
    id: isize,
    name: &'static CStr,
    vendor: isize,
    vendor_name: &'static CStr,
    /// The C types of its platform, device, context and queue.
    types: [&'static CStr; 4],
    /// Its handles are the vendor's, not `ol*` ones.
    is_native: bool,
}

/// For a device whose vendor has no runtime that a program could use. Its identifier lies beyond OpenMP's.
const LIBOFFLOAD: ForeignRuntime = ForeignRuntime {
    id: 0x1000,
    name: c"liboffload",
    vendor: 0,
    vendor_name: c"unknown",
    types: [c"ol_platform_handle_t", c"ol_device_handle_t", c"ol_context_handle_t", c"ol_queue_handle_t"],
    is_native: false,
};

const CUDA_DRIVER: ForeignRuntime = ForeignRuntime {
    id: 2,
    name: c"cuda_driver",
    vendor: 11,
    vendor_name: c"nvidia",
    types: [c"N/A", c"CUdevice", c"CUcontext", c"CUstream"],
    is_native: true,
};

const HSA: ForeignRuntime = ForeignRuntime {
    id: 7,
    name: c"hsa",
    vendor: 1,
    vendor_name: c"amd",
    types: [c"N/A", c"hsa_agent_t", c"N/A", c"N/A"],
    is_native: true,
};

pub type Completion = unsafe extern "C" fn(*const Interop, *mut c_void);

pub struct Interop {
    device: &'static Started,
    runtime: &'static ForeignRuntime,
    /// For `targetsync`.
    queue: Option<Queue>,
    completions: Mutex<Vec<(Completion, usize)>>,
}

pub enum Value {
    Int(isize),
    Pointer(usize),
    /// A handle that is an integer. OpenMP has it read as one, and LLVM as a pointer, so it may be read as either.
    Number(usize),
    Text(&'static CStr),
    Missing,
}

/// From -1 down.
const PROPERTIES: [&CStr; 9] = [
    c"fr_id",
    c"fr_name",
    c"vendor",
    c"vendor_name",
    c"device_num",
    c"platform",
    c"device",
    c"device_context",
    c"targetsync",
];

/// Those of the properties that do not depend on the foreign runtime.
const TYPES: [&CStr; 5] = [c"omp_interop_fr_t", c"const char *", c"int", c"const char *", c"int"];

pub fn name_of(property: c_int) -> Option<&'static CStr> {
    PROPERTIES.get(usize::try_from(!property).ok()?).copied()
}

impl Interop {
    pub fn new(device: &'static Started, with_queue: bool) -> Result<Self> {
        let queue =
            with_queue.then(|| Queue::new(device.environment.context(), device.handle)).transpose()?;
        let runtime = match device.handle.platform()?.backend()? {
            Backend::CUDA => &CUDA_DRIVER,
            Backend::AMDGPU => &HSA,
            _ => &LIBOFFLOAD,
        };
        Ok(Self { device, runtime, queue, completions: Mutex::default() })
    }

    pub fn type_of(&self, property: c_int) -> Option<&'static CStr> {
        TYPES.iter().chain(&self.runtime.types).nth(usize::try_from(!property).ok()?).copied()
    }

    pub fn property(&self, property: c_int) -> Option<Value> {
        let (runtime, device, context) =
            (self.runtime, self.device.handle, self.device.environment.context());
        let handle = |handle: Option<usize>| handle.map_or(Value::Missing, Value::Pointer);
        Some(match (name_of(property)?.to_bytes(), runtime.is_native) {
            (b"fr_id", _) => Value::Int(runtime.id),
            (b"fr_name", _) => Value::Text(runtime.name),
            (b"vendor", _) => Value::Int(runtime.vendor),
            (b"vendor_name", _) => Value::Text(runtime.vendor_name),
            (b"device_num", _) => Value::Int(self.device.number as isize),
            (b"platform", true) => Value::Missing,
            (b"platform", false) => handle(device.platform().ok().map(|platform| platform.as_raw().0)),
            (b"device", true) => device.native_handle().map_or(Value::Missing, Value::Number),
            (b"device", false) => Value::Pointer(device.as_raw().0),
            (b"device_context", true) => handle(context.native_handle().ok()),
            (b"device_context", false) => Value::Pointer(context.as_raw().0),
            (_, true) => handle(self.queue.as_ref().and_then(|queue| queue.native_handle().ok())),
            (_, false) => handle(self.queue.as_ref().map(|queue| queue.as_raw().0)),
        })
    }

    /// # Safety
    /// The function may be called with `data` at the next [`synchronize`](Self::synchronize).
    pub unsafe fn on_completion(&self, function: Completion, data: *mut c_void) {
        self.completions.lock().push((function, data.expose_provenance()));
    }

    pub fn synchronize(&self) -> Result<()> {
        self.queue.as_ref().map_or(Ok(()), Queue::synchronize)?;
        let completions = std::mem::take(&mut *self.completions.lock());
        for (function, data) in completions {
            // SAFETY: promised when it was added.
            unsafe { function(self, std::ptr::with_exposed_provenance_mut(data)) };
        }
        Ok(())
    }
}

/// The objects that `dispatch` constructs use, by libomp's thread number. They are kept for the thread's next one.
static IMPLICIT: Mutex<Vec<(i32, &Interop)>> = Mutex::new(Vec::new());
static ANY_IMPLICIT: AtomicBool = AtomicBool::new(false);

pub fn implicit(thread: i32, device: &'static Started, with_queue: bool) -> Result<&'static Interop> {
    let fits = |it: &Interop| it.device.number == device.number && it.queue.is_some() == with_queue;
    if let Some(object) = implicit_of(thread).into_iter().find(|object| fits(object)) {
        return Ok(object);
    }
    let object = Box::leak(Box::new(Interop::new(device, with_queue)?));
    IMPLICIT.lock().push((thread, object));
    ANY_IMPLICIT.store(true, Ordering::Relaxed);
    Ok(object)
}

/// libomp asks at every barrier, so having none takes no lock.
pub fn implicit_of(thread: i32) -> Vec<&'static Interop> {
    if !ANY_IMPLICIT.load(Ordering::Relaxed) {
        return Vec::new();
    }
    IMPLICIT.lock().iter().filter(|(owner, _)| *owner == thread).map(|&(_, object)| object).collect()
}

pub fn is_implicit(object: *const Interop) -> bool {
    IMPLICIT.lock().iter().any(|&(_, kept)| std::ptr::eq(kept, object))
}
