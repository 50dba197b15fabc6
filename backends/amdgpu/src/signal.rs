//! Completion signals. One is 1 until its work is done, then 0, or negative if a copy failed.

use std::sync::Arc;
use std::time::Duration;

use offload_hal::Result;

use crate::api;
use crate::bindings::*;
use crate::runtime::Runtime;

/// About how long a wait may take, and whether it spins.
#[derive(Clone, Copy)]
pub struct Patience(pub Duration, pub hsa_wait_state_t);

/// It is used again once nobody holds it, so whatever waits for it holds it too.
pub struct Signal {
    pub raw: hsa_signal_t,
    runtime: Arc<Runtime>,
}

impl Signal {
    pub fn take(runtime: &Arc<Runtime>) -> Result<Arc<Self>> {
        let (api, idle) = (runtime.api, runtime.idle_signals.lock().pop());
        // SAFETY: nothing else has an idle signal, and the only pointer is an output.
        let raw = unsafe {
            match idle {
                Some(raw) => {
                    api.required.hsa_signal_store_relaxed(raw, 1);
                    raw
                }
                None => api::output(|raw| hsa!(api, hsa_signal_create(1, 0, std::ptr::null(), raw)))?,
            }
        };
        Ok(Arc::new(Self { raw, runtime: runtime.clone() }))
    }

    pub fn value(&self) -> hsa_signal_value_t {
        // SAFETY: the signal is alive.
        unsafe { self.runtime.api.required.hsa_signal_load_scacquire(self.raw) }
    }

    pub fn is_pending(&self) -> bool {
        self.value() > 0
    }

    /// For one that no work completes.
    pub fn set_pending(&self, is_pending: bool) {
        // SAFETY: the signal is alive.
        unsafe { self.runtime.api.required.hsa_signal_store_screlease(self.raw, is_pending.into()) }
    }

    /// Returns when the signal is no longer pending, or after about `limit`.
    pub fn wait(&self, Patience(limit, state): Patience) {
        // SAFETY: the signal is alive.
        unsafe {
            self.runtime.api.required.hsa_signal_wait_scacquire(
                self.raw,
                HSA_SIGNAL_CONDITION_LT,
                1,
                self.ticks_in(limit),
                state,
            )
        };
    }

    /// The same for whichever of them is first.
    pub fn wait_for_any(signals: &[Arc<Self>], Patience(limit, state): Patience) {
        let (Some(first), count) = (signals.first(), signals.len()) else { return };
        let mut raw: Vec<_> = signals.iter().map(|signal| signal.raw).collect();
        let (mut conditions, mut values) = (vec![HSA_SIGNAL_CONDITION_LT; count], vec![1; count]);
        // SAFETY: the signals are alive, each list has `count` entries, and the last pointer is an output.
        unsafe {
            first.runtime.api.required.hsa_amd_signal_wait_any(
                count as u32,
                raw.as_mut_ptr(),
                conditions.as_mut_ptr(),
                values.as_mut_ptr(),
                first.ticks_in(limit),
                state,
                &mut 0,
            )
        };
    }

    fn ticks_in(&self, time: Duration) -> u64 {
        (time.as_secs_f64() * self.runtime.ticks_per_second as f64) as u64
    }

    /// When the packet that it belongs to ended, in the runtime's ticks.
    pub fn end_time(&self, agent: hsa_agent_t) -> Result<u64> {
        // SAFETY: the signal is alive, and the only pointer is an output.
        let time = api::output(|time| unsafe {
            hsa!(self.runtime.api, hsa_amd_profiling_get_dispatch_time(agent, self.raw, time))
        });
        Ok(time?.end)
    }
}

impl Drop for Signal {
    fn drop(&mut self) {
        if !api::is_forked() {
            self.runtime.idle_signals.lock().push(self.raw);
        }
    }
}
