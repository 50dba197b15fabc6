use std::ffi::c_void;

use bytemuck::bytes_of;

use super::unknown;
use crate::abi::{Answer, Handle, Visitor};
use crate::agent::{Agent, MOST_ITEMS_IN_GROUP};
use crate::memory;
use crate::settings::SETTINGS;
use crate::status::{Result, breach};

const NAME_SIZE: usize = 64;
const UUID_SIZE: usize = 21;

fn isa_handle(gpu: Agent) -> Handle {
    gpu.handle() + 0x800
}

/// The attributes of `hsa_agent_info_t` and `hsa_amd_agent_info_t`.
#[rustfmt::skip]
fn describe(agent: Agent, attribute: u32, value: Answer) -> Result {
    let gpu = agent.is_gpu();
    let on_gpu = |number: u32| if gpu { number } else { 0 };
    let is_wave32 = gpu && agent.isa().wavefront_size() == 32;
    let product = match (gpu, SETTINGS.apu) {
        (false, _) => "CPU double",
        (true, false) => "AMD GPU double",
        (true, true) => "AMD APU double",
    };
    let number = match attribute {
        /* NAME */ 0 => return value.set_text(if gpu { agent.isa().processor } else { product }, NAME_SIZE),
        /* VENDOR_NAME */ 1 => return value.set_text(if gpu { "AMD" } else { "CPU" }, NAME_SIZE),
        /* FEATURE and DEVICE */ 2 | 17 => on_gpu(1),
        /* MACHINE_MODEL */ 3 => 1,
        /* PROFILE */ 4 => (!gpu).into(),
        /* DEFAULT_FLOAT_ROUNDING_MODE */ 5 => 2,
        /* WAVEFRONT_SIZE */ 6 => on_gpu(if is_wave32 { 32 } else { 64 }),
        /* WORKGROUP_MAX_DIM */ 7 => return value.set_bytes(bytes_of(&[on_gpu(MOST_ITEMS_IN_GROUP) as u16; 3])),
        /* WORKGROUP_MAX_SIZE */ 8 => on_gpu(MOST_ITEMS_IN_GROUP),
        /* GRID_MAX_DIM */ 9 => return value.set_bytes(bytes_of(&[on_gpu(u32::MAX); 3])),
        /* GRID_MAX_SIZE */ 10 => on_gpu(u32::MAX),
        /* FBARRIER_MAX_SIZE */ 11 => on_gpu(32),
        /* QUEUES_MAX */ 12 => on_gpu(SETTINGS.queues),
        /* QUEUE_MIN_SIZE */ 13 => on_gpu(SETTINGS.least_queue_size()),
        /* QUEUE_MAX_SIZE */ 14 => on_gpu(SETTINGS.queue_size),
        /* QUEUE_TYPE, DOMAIN and ASIC_REVISION */ 15 | 0xa00f | 0xa012 => 0,
        /* NODE and DRIVER_NODE_ID */ 16 | 0xa004 => agent.0 as u32,
        /* CACHE_SIZE */ 18 => return value.set_bytes(bytes_of(&[16u32 << 10, 8 << 20, 0, 0])),
        /* ISA */ 19 => return value.set(if gpu { isa_handle(agent) } else { 0 }),
        /* VERSION_MAJOR and VERSION_MINOR */ 21 | 22 => return value.set(1u16),
        /* FAST_F16_OPERATION and COOPERATIVE_QUEUES */ 24 | 0xa010 => return value.set(gpu),
        /* CHIP_ID, of an MI300A or an MI210 */ 0xa000 => on_gpu(if SETTINGS.apu { 0x74a0 } else { 0x740f }),
        /* CACHELINE_SIZE */ 0xa001 => 64,
        /* COMPUTE_UNIT_COUNT and its COOPERATIVE twin */ 0xa002 | 0xa014 => if gpu { 104 } else { 64 },
        /* MAX_CLOCK_FREQUENCY */ 0xa003 => 1700,
        /* BDFID */ 0xa006 => (agent.0 as u32) << 8,
        /* MEMORY_WIDTH */ 0xa007 => on_gpu(4096),
        /* MEMORY_MAX_FREQUENCY */ 0xa008 => on_gpu(1600),
        /* PRODUCT_NAME */ 0xa009 => return value.set_text(product, NAME_SIZE),
        /* MAX_WAVES_PER_CU */ 0xa00a => on_gpu(32),
        /* NUM_SIMDS_PER_CU */ 0xa00b => on_gpu(if is_wave32 { 2 } else { 4 }),
        /* NUM_SHADER_ENGINES */ 0xa00c => on_gpu(8),
        /* NUM_SHADER_ARRAYS_PER_SE and NUM_XCC */ 0xa00d | 0xa111 => on_gpu(1),
        /* UUID */ 0xa011 if gpu => return value.set_text(&format!("GPU-d0b1e0000000{:04x}", agent.0), UUID_SIZE),
        0xa011 => return value.set_text("CPU-XX", UUID_SIZE),
        /* SVM_DIRECT_HOST_ACCESS */ 0xa013 => return value.set(!gpu || SETTINGS.apu),
        /* MEMORY_AVAIL */ 0xa015 if gpu => return value.set(memory::free_bytes(agent)),
        /* TIMESTAMP_FREQUENCY */ 0xa016 => return value.set(25_000_000u64),
        /* NUM_SDMA_ENG */ 0xa10a => on_gpu(2),
        /* NUM_SDMA_XGMI_ENG */ 0xa10b => 0,
        /* NEAREST_CPU */ 0xa113 => return value.set(if gpu { Agent::CPU.handle() } else { 0 }),
        /* MEMORY_PROPERTIES, in which AGENT_IS_APU is bit 1 */ 0xa114 => return value.set(u64::from(gpu && SETTINGS.apu) << 1),
        _ => return Err(unknown(attribute)),
    };
    value.set(number)
}

entry_points! {
    fn hsa_iterate_agents(callback: Visitor, data: *mut c_void) {
        callback.visit(Agent::all().map(Agent::handle), data)
    }

    fn hsa_agent_get_info(agent: Handle, attribute: u32, value: Answer) {
        describe(Agent::get(agent)?, attribute, value)
    }

    fn hsa_agent_iterate_isas(agent: Handle, callback: Visitor, data: *mut c_void) {
        callback.visit([isa_handle(Agent::get_gpu(agent)?)], data)
    }

    fn hsa_isa_get_info_alt(isa: Handle, attribute: u32, value: Answer) {
        let gpu = Agent::gpus().find(|gpu| isa_handle(*gpu) == isa);
        let gpu = gpu.ok_or_else(|| breach!(INVALID_ISA, "{isa:#x} is not an ISA"))?;
        // ROCr counts and writes a terminator, although its header says otherwise.
        let name = &gpu.isa().name;
        match attribute {
            /* NAME_LENGTH */ 0 => value.set(name.len() as u32 + 1),
            /* NAME */ 1 => value.set_text(name, name.len() + 1),
            /* WORKGROUP_MAX_DIM, WORKGROUP_MAX_SIZE and GRID_MAX_DIM */ 12..=14 => describe(gpu, attribute - 5, value),
            /* GRID_MAX_SIZE */ 16 => value.set(u64::MAX),
            _ => Err(unknown(attribute)),
        }
    }
}
