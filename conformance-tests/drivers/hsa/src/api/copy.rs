use crate::abi::{Address, Handle, In, List, Out};
use crate::agent::Agent;
use crate::engine::{self, Engine};
use crate::memory;
use crate::status::{Result, breach, require};
use crate::transfer::{Extent, Side, Transfer};

const COPY_KERNELS: u32 = 0;
const TO_DEVICE: u32 = 1;
const FROM_DEVICE: u32 = 2;
/// Prefetches wait for nothing but their own signals.
const MIGRATION: u32 = u32::MAX;

/// `hsa_pitched_ptr_t`.
#[derive(Clone, Copy)]
#[repr(C)]
struct Pitched {
    base: Address,
    pitch: usize,
    slice: usize,
}

impl Pitched {
    fn side(self, offset: [u32; 3], extent: Extent, agent: Agent) -> Result<Side> {
        let (Self { base, pitch, slice }, [x, y, z]) = (self, offset.map(|it| it as usize));
        require!(
            (base as usize | pitch | slice).is_multiple_of(4),
            INVALID_ARGUMENT,
            "a base, pitch or slice is not a multiple of 4"
        );
        require!(x + extent[0] <= pitch, INVALID_ARGUMENT, "a row is wider than its pitch");
        let rows_fit = if slice == 0 { extent[2] == 1 } else { y + extent[1] <= slice / pitch };
        require!(rows_fit, INVALID_ARGUMENT, "a layer is larger than its slice");
        Side::new(base + (x + y * pitch + z * slice) as u64, [pitch, slice], extent, &[agent])
    }
}

/// The engine that ROCr picks: the source's, if that is a GPU.
fn engine_for(to: Agent, from: Agent) -> Engine {
    match from {
        _ if from == to => (from, COPY_KERNELS),
        Agent::CPU => (to, TO_DEVICE),
        _ => (from, FROM_DEVICE),
    }
}

/// Every GPU that the call names must reach both ends. Nobody asks that of the CPU, unless it does the copy.
fn linear(dst: Address, to: Agent, src: Address, from: Agent, size: usize) -> Result<Transfer> {
    require!(size > 0, INVALID_ARGUMENT, "an empty copy never completes its signal");
    let agents: Vec<_> = [to, from].into_iter().filter(|agent| agent.is_gpu() || to == from).collect();
    let side = |address| Side::new(address, [0; 2], [size, 1, 1], &agents);
    Transfer::new(side(src)?, side(dst)?, [size, 1, 1])
}

fn submit(engine: Engine, transfer: Transfer, dependencies: Vec<Handle>, completion: Handle) -> Result {
    require!(completion != 0, INVALID_ARGUMENT, "a copy needs a completion signal");
    engine::submit(engine, Some(transfer), dependencies, completion)
}

/// A gfx90a keeps its first engine for copies from the host.
fn free_engines(from: Agent) -> u32 {
    if from.is_gpu() && from.isa().processor == "gfx90a" { FROM_DEVICE } else { TO_DEVICE | FROM_DEVICE }
}

entry_points! {
    fn hsa_amd_memory_async_copy(
        dst: Address,
        dst_agent: Handle,
        src: Address,
        src_agent: Handle,
        size: usize,
        num_dep_signals: u32,
        dep_signals: List<Handle>,
        completion_signal: Handle,
    ) {
        let (to, from) = (Agent::get(dst_agent)?, Agent::get(src_agent)?);
        let dependencies = dep_signals.get(num_dep_signals as usize)?;
        submit(engine_for(to, from), linear(dst, to, src, from, size)?, dependencies, completion_signal)
    }

    fn hsa_amd_memory_async_copy_on_engine(
        dst: Address,
        dst_agent: Handle,
        src: Address,
        src_agent: Handle,
        size: usize,
        num_dep_signals: u32,
        dep_signals: List<Handle>,
        completion_signal: Handle,
        engine_id: u32,
        force_copy_on_sdma: bool,
    ) {
        let (to, from) = (Agent::get(dst_agent)?, Agent::get(src_agent)?);
        let (agent, usual) = engine_for(to, from);
        require!(agent.is_gpu(), INVALID_AGENT, "the CPU has no copy engines");
        require!(
            engine_id.is_power_of_two() && engine_id & free_engines(from) != 0,
            INVALID_ARGUMENT,
            "{engine_id:#x} is not one engine that can do this copy"
        );
        let engine = (agent, if usual == COPY_KERNELS && !force_copy_on_sdma { usual } else { engine_id });
        let dependencies = dep_signals.get(num_dep_signals as usize)?;
        submit(engine, linear(dst, to, src, from, size)?, dependencies, completion_signal)
    }

    fn hsa_amd_memory_copy_engine_status(dst_agent: Handle, src_agent: Handle, engine_ids_mask: Out<u32>) {
        let from = Agent::get(src_agent)?;
        require!(Agent::get(dst_agent)? != from, INVALID_AGENT, "the agents must differ");
        engine_ids_mask.set(free_engines(from))
    }

    fn hsa_amd_memory_async_copy_rect(
        dst: In<Pitched>,
        dst_offset: In<[u32; 3]>,
        src: In<Pitched>,
        src_offset: In<[u32; 3]>,
        range: In<[u32; 3]>,
        copy_agent: Handle,
        dir: u32,
        num_dep_signals: u32,
        dep_signals: List<Handle>,
        completion_signal: Handle,
    ) {
        let (agent, extent) = (Agent::get_gpu(copy_agent)?, range.get().map(|it| it as usize));
        require!((1..=3).contains(&dir), INVALID_ARGUMENT, "direction {dir} does not involve a device");
        require!(!extent.contains(&0), INVALID_ARGUMENT, "an empty copy never completes its signal");
        let from = src.get().side(src_offset.get(), extent, agent)?;
        let transfer = Transfer::new(from, dst.get().side(dst_offset.get(), extent, agent)?, extent)?;
        let engine = (agent, if dir == 1 { TO_DEVICE } else { FROM_DEVICE });
        submit(engine, transfer, dep_signals.get(num_dep_signals as usize)?, completion_signal)
    }

    fn hsa_amd_svm_prefetch_async(
        ptr: Address,
        size: usize,
        agent: Handle,
        num_dep_signals: u32,
        dep_signals: List<Handle>,
        completion_signal: Handle,
    ) {
        require!(memory::is_host_memory(ptr, size), INVALID_ARGUMENT, "{size} bytes at {ptr:#x} are not the host's");
        let dependencies = dep_signals.get(num_dep_signals as usize)?;
        engine::submit((Agent::get(agent)?, MIGRATION), None, dependencies, completion_signal)
    }

    /// Blocks, and needs no grant.
    fn hsa_memory_copy(dst: Address, src: Address, size: usize) {
        let side = |address| {
            let owner = memory::find(address, size).map_or(Agent::CPU, |block| block.pool.owner);
            Side::new(address, [0; 2], [size, 1, 1], &[owner])
        };
        if size == 0 { Ok(()) } else { Transfer::new(side(src)?, side(dst)?, [size, 1, 1])?.run() }
    }

    /// Blocks, and waits for nothing that is queued.
    fn hsa_amd_memory_fill(ptr: Address, value: u32, count: usize) {
        require!(ptr != 0 && ptr.is_multiple_of(4), INVALID_ARGUMENT, "{ptr:#x} is not the address of a word");
        // Where no GPU reaches, ROCr repeats the value's low byte instead.
        let block = memory::find(ptr, count.saturating_mul(4))
            .filter(|block| Agent::gpus().any(|gpu| block.is_reachable_from(gpu)))
            .ok_or_else(|| breach!(INVALID_ALLOCATION, "no GPU reaches {count} words at {ptr:#x}"))?;
        // SAFETY: the aligned range lies in the block.
        unsafe { std::slice::from_raw_parts_mut(block.host_address(ptr) as *mut u32, count) }.fill(value);
        Ok(())
    }
}
