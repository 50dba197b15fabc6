//! Whether a GPU has stopped, and which kernel stopped it.
//!
//! The runtime reports a fault on a thread of its own, and the signals behind it never complete. So every wait looks here.

use std::ffi::c_void;
use std::fmt::Display;
use std::sync::{Arc, Once, OnceLock, Weak};

use offload_hal::{Error, Result};
use offload_process::sync::Mutex;

use crate::api::{self, Api};
use crate::bindings::*;
use crate::signal::Signal;

/// The GPUs that have had work.
static WATCHED: Mutex<Vec<Weak<Health>>> = Mutex::new(Vec::new());

/// Stuck work keeps the runtime from shutting down, so a GPU that has stopped stays so when the library starts again.
static STOPPED: Mutex<Vec<(hsa_agent_t, Error)>> = Mutex::new(Vec::new());

pub struct Health {
    api: &'static Api,
    agent: hsa_agent_t,
    watching: Once,
    fault: OnceLock<Error>,
    dispatches: Mutex<Vec<Dispatch>>,
}

struct Dispatch {
    kernel: Arc<str>,
    after: Weak<Signal>,
    done: Weak<Signal>,
}

impl Health {
    pub fn new(api: &'static Api, agent: hsa_agent_t) -> Arc<Self> {
        let earlier =
            STOPPED.lock().iter().find(|(stopped, _)| *stopped == agent).map(|(_, fault)| fault.clone());
        Arc::new(Self {
            api,
            agent,
            watching: Once::new(),
            fault: earlier.map_or_else(OnceLock::new, OnceLock::from),
            dispatches: Mutex::default(),
        })
    }

    #[inline]
    pub fn check(&self) -> Result<()> {
        api::refuse_if_forked()?;
        self.fault.get().map_or(Ok(()), |fault| Err(fault.clone()))
    }

    /// From now on a memory fault on this GPU becomes an error, where the runtime would end the process.
    pub fn watch(self: &Arc<Self>) {
        self.watching.call_once(|| {
            let mut watched = WATCHED.lock();
            watched.retain(|health| health.strong_count() > 0);
            watched.push(Arc::downgrade(self));
        });
    }

    pub fn note_dispatch(&self, kernel: &Arc<str>, after: Option<&Arc<Signal>>, done: &Arc<Signal>) {
        let mut dispatches = self.dispatches.lock();
        // Sweeping only when the list would grow keeps the cost per launch constant.
        if dispatches.len() == dispatches.capacity() {
            dispatches.retain(|dispatch| dispatch.done.strong_count() > 0);
        }
        let after = after.map_or_else(Weak::new, Arc::downgrade);
        dispatches.push(Dispatch { kernel: kernel.clone(), after, done: Arc::downgrade(done) });
    }

    /// Blames the kernels that were free to start and have not ended.
    fn kernel_faulted(&self, cause: &str) {
        let is_pending = |signal: &Weak<Signal>| signal.upgrade().is_some_and(|signal| signal.is_pending());
        self.stop(|| {
            let dispatches = self.dispatches.lock();
            let running = dispatches.iter().filter(|it| is_pending(&it.done) && !is_pending(&it.after));
            Error::fault(running.map(|it| &it.kernel), cause)
        });
    }

    /// Gives the fault, unless there was an earlier one.
    pub fn copy_failed(&self, why: impl Display) -> Error {
        self.stop(|| Error::Fault(format!("work is stuck behind a copy that {why}")))
    }

    fn stop(&self, why: impl FnOnce() -> Error) -> Error {
        self.fault.get_or_init(|| STOPPED.lock().push_mut((self.agent, why())).1.clone()).clone()
    }

    /// A hardware queue's callback.
    ///
    /// # Safety
    /// `health` outlives the queue.
    pub unsafe extern "C" fn on_queue_error(
        status: hsa_status_t,
        _queue: *mut hsa_queue_t,
        health: *mut c_void,
    ) {
        // SAFETY: as promised.
        let health = unsafe { &*health.cast::<Self>() };
        health.kernel_faulted(&health.api.text(status));
    }
}

/// The runtime keeps the handler until it shuts down for good. Having it twice does no harm.
pub fn watch_for_memory_faults(api: &Api) -> Result<()> {
    // SAFETY: the handler takes no data, and stays mapped.
    unsafe { hsa!(api, hsa_amd_register_system_event_handler(Some(on_system_event), std::ptr::null_mut())) }
}

/// Success tells the runtime that the event is dealt with.
///
/// # Safety
/// `event` is one that the runtime made, and is valid for this call.
unsafe extern "C" fn on_system_event(event: *const hsa_amd_event_t, _data: *mut c_void) -> hsa_status_t {
    // SAFETY: the event is the runtime's, and its type says which member holds.
    let (agent, cause) = unsafe {
        let details = &(*event).__bindgen_anon_1;
        match (*event).event_type {
            HSA_AMD_GPU_MEMORY_FAULT_EVENT => (details.memory_fault.agent, describe(details.memory_fault)),
            HSA_AMD_GPU_HW_EXCEPTION_EVENT => (details.hw_exception.agent, "the GPU was reset".into()),
            _ => return HSA_STATUS_ERROR,
        }
    };
    let watched: Vec<_> =
        WATCHED.lock().iter().filter_map(Weak::upgrade).filter(|it| it.agent == agent).collect();
    watched.iter().for_each(|health| health.kernel_faulted(&cause));
    if watched.is_empty() { HSA_STATUS_ERROR } else { HSA_STATUS_SUCCESS }
}

fn describe(fault: hsa_amd_gpu_memory_fault_info_t) -> String {
    const REASONS: [(hsa_amd_memory_fault_reason_t, &str); 6] = [
        (HSA_AMD_MEMORY_FAULT_PAGE_NOT_PRESENT, "is not mapped"),
        (HSA_AMD_MEMORY_FAULT_READ_ONLY, "is read-only"),
        (HSA_AMD_MEMORY_FAULT_NX, "holds no code"),
        (HSA_AMD_MEMORY_FAULT_HOST_ONLY, "only the host may use"),
        (HSA_AMD_MEMORY_FAULT_DRAMECC, "has an ECC error"),
        (HSA_AMD_MEMORY_FAULT_SRAMECC, "has an ECC error"),
    ];
    let reason = REASONS.iter().find(|(bit, _)| fault.fault_reason_mask & bit.0 != 0);
    let reason = reason.map(|(_, text)| format!(", which {text}")).unwrap_or_default();
    format!("an illegal memory access in the page at {:#x}{reason}", fault.virtual_address)
}
