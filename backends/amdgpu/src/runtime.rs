//! One reference to the running HSA runtime, and what all its GPUs share.

use std::sync::Arc;

use offload_hal::{Error, Result};
use offload_process::sync::Mutex;

use crate::agent::{Agent, Pool};
use crate::api::{self, Api};
use crate::bindings::*;
use crate::blocks::Blocks;
use crate::health::{self, Health};
use crate::memory::Ranges;
use crate::properties::Hardware;

pub struct Runtime {
    pub api: &'static Api,
    pub cpu: Agent,
    pub gpus: Vec<Hardware>,
    /// For each of them.
    pub healths: Vec<Arc<Health>>,
    /// Fine-grained: the host and the GPUs see each other's writes while a kernel runs.
    pub host_pool: Pool,
    /// Of the clock that timeouts and timestamps count in.
    pub ticks_per_second: u64,
    pub ranges: Ranges,
    pub staging: Blocks,
    pub kernargs: Blocks,
    pub idle_signals: Mutex<Vec<hsa_signal_t>>,
    _reference: Reference,
}

impl Runtime {
    pub fn start() -> Result<Arc<Self>> {
        let api = Api::get()?;
        let reference = Reference::take(api)?;
        let (mut cpus, mut gpus) = (Vec::new(), Vec::new());
        for agent in Agent::all(api)? {
            match agent.kind()? {
                HSA_DEVICE_TYPE_CPU => cpus.push((agent, agent.pools()?)),
                HSA_DEVICE_TYPE_GPU => gpus.extend(Hardware::describe(agent)?),
                _ => {}
            }
        }
        if gpus.is_empty() {
            return Err(no_gpu(""));
        }
        // A node that has processors may have no memory.
        let with_memory = cpus.into_iter().find_map(|(cpu, pools)| {
            let takes_arguments = |pool: &Pool| pool.has(HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT);
            let fine =
                pools.iter().copied().filter(|pool| pool.has(HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED));
            // The GPU does not cache the pool that is meant for arguments, so data goes there only if it must.
            Some((cpu, fine.min_by_key(takes_arguments)?, pools.iter().copied().find(takes_arguments)?))
        });
        let (cpu, host_pool, kernarg_pool) =
            with_memory.ok_or_else(|| Error::Unavailable("the HSA runtime offers no host memory".into()))?;
        // SAFETY: that is the attribute's type.
        let ticks_per_second = api::output(|ticks: *mut u64| unsafe {
            hsa!(api, hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, ticks.cast()))
        })?;
        health::watch_for_memory_faults(api)?;
        Ok(Arc::new(Self {
            api,
            cpu,
            healths: gpus.iter().map(|gpu| Health::new(api, gpu.agent.raw)).collect(),
            gpus,
            host_pool,
            ticks_per_second,
            ranges: Ranges::default(),
            staging: Blocks::new(host_pool),
            kernargs: Blocks::new(kernarg_pool),
            idle_signals: Mutex::default(),
            _reference: reference,
        }))
    }

    /// Work that is stuck behind a fault still names its memory, which therefore is never given back.
    pub fn has_stuck_work(&self) -> bool {
        self.healths.iter().any(|health| health.check().is_err())
    }

    pub fn gpu_agents(&self) -> Vec<hsa_agent_t> {
        self.gpus.iter().map(|gpu| gpu.agent.raw).collect()
    }
}

impl Drop for Runtime {
    fn drop(&mut self) {
        if api::is_forked() {
            return;
        }
        // SAFETY: every signal and block in use holds the runtime, so all are idle. Nobody is left to hear of a failure.
        unsafe {
            self.idle_signals
                .lock()
                .drain(..)
                .for_each(|signal| _ = self.api.required.hsa_signal_destroy(signal));
            self.staging.release_all(self);
            self.kernargs.release_all(self);
        }
    }
}

/// The runtime counts these, so the program's own use of it goes on when ours ends.
struct Reference(&'static Api);

impl Reference {
    fn take(api: &'static Api) -> Result<Self> {
        // SAFETY: it takes no arguments.
        match unsafe { hsa!(api, hsa_init()) } {
            Ok(()) => Ok(Self(api)),
            // That is its word for having no kernel driver to talk to.
            Err(error) if api::is(&error, HSA_STATUS_ERROR_OUT_OF_RESOURCES) => {
                Err(no_gpu(", or may not open /dev/kfd"))
            }
            Err(error) => Err(error),
        }
    }
}

impl Drop for Reference {
    fn drop(&mut self) {
        if !api::is_forked() {
            // SAFETY: it matches the call in `take`.
            unsafe { self.0.required.hsa_shut_down() };
        }
    }
}

fn no_gpu(or_else: &str) -> Error {
    let filter =
        std::env::var_os("ROCR_VISIBLE_DEVICES").map(|value| format!(" with ROCR_VISIBLE_DEVICES={value:?}"));
    Error::Unavailable(format!("the HSA runtime finds no GPU{}{or_else}", filter.unwrap_or_default()))
}
