//! Launches on a GPU.

use offload::{Code, Grid, LaunchLimits, Limit, WordPassing};
use offload_support::launch::{self, Request, State};

use crate::abi::{Launch, LaunchSlot};
use crate::cpu_launch::Words;
use crate::error::{Error, Result};
use crate::image::Kernel;
use crate::info;
use crate::region::Region;
use crate::settings::{GPU_SETTINGS, GpuSettings};

pub struct Gpu {
    limits: LaunchLimits,
    /// Its driver serves the `malloc` of kernels.
    pub has_heap: bool,
    settings: &'static GpuSettings,
}

impl Gpu {
    pub fn start(device: offload::Device) -> Result<Self> {
        let settings = &*GPU_SETTINGS;
        settings.stack_size.map_or(Ok(()), |bytes| device.set_limit(Limit::STACK_SIZE, bytes))?;
        let heap = settings.heap_size.map_or_else(
            || device.limit(Limit::HEAP_SIZE).map(drop),
            |bytes| device.set_limit(Limit::HEAP_SIZE, bytes),
        );
        let has_heap = match heap {
            Err(error) if error.code() == Code::UNSUPPORTED => false,
            heap => heap.map(|()| true)?,
        };
        Ok(Self { limits: device.launch_limits()?, has_heap, settings })
    }

    /// The teams, and the threads in each.
    #[inline]
    pub fn geometry(&self, kernel: &launch::Kernel, launch: &Launch) -> Result<([u32; 3], [u32; 3])> {
        Ok(kernel.geometry(&self.limits, &self.settings.tuning, &launch.request()).map_err(Error::Launch)?)
    }
}

/// Enters the region and launches its kernel, on the region's lane if that is in use or the launch `must_not_wait`.
///
/// # Safety
/// As for [`Region::enter`], and `key` stands for `kernel`, which is that of `launch`.
pub unsafe fn launch(
    region: &mut Region,
    key: usize,
    kernel: &Kernel,
    launch: &Launch,
    must_not_wait: bool,
) -> Result<()> {
    let device = region.construct.device;
    let (gpu @ Gpu { limits, settings, .. }, traits) =
        device.gpu.as_ref().zip(kernel.gpu.as_ref()).expect("both are a GPU's");
    let request = launch.request();
    let request = Request { group_memory: request.group_memory.max(settings.group_memory), ..request };
    let (groups, group_size) = gpu.geometry(traits, launch)?;
    let state = State::new(limits, traits, &request, groups, launch.layout()).map_err(Error::Launch)?;
    let grid = Grid {
        groups,
        group_size,
        shared_memory: state.shared_memory as usize,
        is_cooperative: launch.is_cooperative(),
    };

    let mut words = Words::new();
    if launch.slot == LaunchSlot::First {
        words.push(0);
    }
    // SAFETY: as promised.
    unsafe { region.enter(launch, &mut words) }?;
    let slot = match launch.slot {
        LaunchSlot::None => None,
        LaunchSlot::First => words.first_mut(),
        LaunchSlot::Last => words.last_mut(),
    };
    if let Some(slot) = slot {
        let provided = if state.size > 0 { region.lane.provide(&state) } else { Ok(State::ABSENT) };
        *slot = provided.inspect_err(|_| region.abandon()).map_err(Error::LaunchState)?;
    }

    info::describe_gpu_launch(&region.construct, key, traits.environment.mode, &grid, &words);
    // SAFETY: as promised, and the region keeps what the arguments name until it is finished.
    let submitted = region.submit(launch.teams[0], must_not_wait, |queue| unsafe {
        kernel.handle.launch_words(queue, grid, &words, WordPassing::Parameters)
    });
    submitted.inspect_err(|_| region.abandon())
}
