//! Interop objects. A CPU device's foreign runtime is liboffload itself, so the handles in them are `ol*` handles.

use std::ffi::{CStr, c_int, c_void};
use std::sync::atomic::{AtomicBool, Ordering};

use offload::Queue;
use offload_process::sync::Mutex;

use crate::device::Started;
use crate::error::Result;

/// Beyond the identifiers that OpenMP assigns.
const FOREIGN_RUNTIME_ID: isize = 0x1000;

pub type Completion = unsafe extern "C" fn(*const Interop, *mut c_void);

pub struct Interop {
    device: &'static Started,
    /// For `targetsync`.
    queue: Option<Queue>,
    completions: Mutex<Vec<(Completion, usize)>>,
}

pub enum Value {
    Int(isize),
    Pointer(usize),
    Text(&'static CStr),
    Missing,
}

/// The name and C type of each property, from -1 down.
const PROPERTIES: [(&CStr, &CStr); 9] = [
    (c"fr_id", c"omp_interop_fr_t"),
    (c"fr_name", c"const char *"),
    (c"vendor", c"int"),
    (c"vendor_name", c"const char *"),
    (c"device_num", c"int"),
    (c"platform", c"ol_platform_handle_t"),
    (c"device", c"ol_device_handle_t"),
    (c"device_context", c"ol_context_handle_t"),
    (c"targetsync", c"ol_queue_handle_t"),
];

pub fn name_and_type(property: c_int) -> Option<(&'static CStr, &'static CStr)> {
    PROPERTIES.get(usize::try_from(!property).ok()?).copied()
}

impl Interop {
    pub fn new(device: &'static Started, with_queue: bool) -> Result<Self> {
        let queue =
            with_queue.then(|| Queue::new(device.environment.context(), device.handle)).transpose()?;
        Ok(Self { device, queue, completions: Mutex::default() })
    }

    pub fn property(&self, property: c_int) -> Option<Value> {
        let handle = |handle: Option<usize>| handle.map_or(Value::Missing, Value::Pointer);
        Some(match name_and_type(property)?.0.to_bytes() {
            b"fr_id" => Value::Int(FOREIGN_RUNTIME_ID),
            b"fr_name" => Value::Text(c"liboffload"),
            b"vendor" => Value::Int(0),
            b"vendor_name" => Value::Text(c"unknown"),
            b"device_num" => Value::Int(self.device.number as isize),
            b"platform" => handle(self.device.handle.platform().ok().map(|platform| platform.as_raw().0)),
            b"device" => Value::Pointer(self.device.handle.as_raw().0),
            b"device_context" => Value::Pointer(self.device.environment.context().as_raw().0),
            _ => handle(self.queue.as_ref().map(|queue| queue.as_raw().0)),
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
