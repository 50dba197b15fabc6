//! What the runtime says about a GPU.

use offload_hal::{Result, Value};
use offload_sys::{ol_device_fp_capability_flags_t as Fp, ol_device_info_t as Info, ol_dimensions_t};

use crate::agent::{Agent, Pool};
use crate::bindings::*;

/// The facts that this back end acts on.
pub struct Hardware {
    pub agent: Agent,
    pub uid: String,
    pub target_ids: Vec<String>,
    /// Its own memory, which is coarse-grained: coherent with the host only between kernels.
    pub pool: Pool,
    pub shared_memory: usize,
    pub group: [u32; 3],
    pub group_size: u32,
    /// In threads.
    pub grid: [u32; 3],
    pub max_queues: u32,
    pub max_queue_size: u32,
    /// It retries an access that faults, and so can use any of the host's memory.
    pub has_xnack: bool,
}

impl Hardware {
    /// `None` for a GPU that has no memory to allocate from.
    pub fn describe(agent: Agent) -> Result<Option<Self>> {
        let (pools, target_ids) = (agent.pools()?, agent.target_ids()?);
        let Some(&pool) = pools.iter().find(|pool| pool.has(HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED))
        else {
            return Ok(None);
        };
        // SAFETY: each attribute is read as its own type.
        unsafe {
            // A GPU with no serial number gives this.
            let uid = match agent.text(HSA_AMD_AGENT_INFO_UUID.0)? {
                uuid if uuid == "GPU-XX" => format!("GPU-node{}", agent.info::<u32>(HSA_AGENT_INFO_NODE)?),
                uuid => uuid,
            };
            Ok(Some(Self {
                shared_memory: pools.iter().find(|pool| pool.is_group_segment()).map_or(0, |pool| pool.size),
                group: agent.info::<[u16; 3]>(HSA_AGENT_INFO_WORKGROUP_MAX_DIM)?.map(u32::from),
                group_size: agent.info(HSA_AGENT_INFO_WORKGROUP_MAX_SIZE)?,
                grid: agent.info(HSA_AGENT_INFO_GRID_MAX_DIM)?,
                max_queues: agent.info(HSA_AGENT_INFO_QUEUES_MAX)?,
                max_queue_size: agent.info(HSA_AGENT_INFO_QUEUE_MAX_SIZE)?,
                has_xnack: target_ids.first().is_some_and(|id| id.contains(":xnack+")),
                agent,
                uid,
                target_ids,
                pool,
            }))
        }
    }

    /// Whether it shares its memory chips with the host.
    fn is_apu(&self) -> Result<bool> {
        const MI300A: u32 = 0x74a0;
        // SAFETY: each attribute is read as its own type.
        unsafe {
            match self.agent.amd_info::<[u8; 8]>(HSA_AMD_AGENT_INFO_MEMORY_PROPERTIES) {
                // The constant is the bit's position.
                Ok([bits, ..]) => Ok((bits >> HSA_AMD_MEMORY_PROPERTY_AGENT_IS_APU.0) & 1 != 0),
                // An older runtime cannot be asked, and knows only one APU with xnack.
                Err(_) => Ok(self.agent.amd_info::<u32>(HSA_AMD_AGENT_INFO_CHIP_ID)? == MI300A),
            }
        }
    }

    pub fn property(&self, name: Info) -> Result<Option<Value>> {
        use Value::{Bool, Text, U32, U64, Word};
        const PCI_VENDOR: u32 = 0x1002;
        let agent = self.agent;
        let dimensions = |[x, y, z]: [u32; 3]| Value::Dimensions(ol_dimensions_t { x, y, z });
        // SAFETY: each attribute is read as its own type.
        unsafe {
            let compute_units = || agent.amd_info::<u32>(HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT);
            Ok(Some(match name {
                Info::NAME => Text(agent.text(HSA_AGENT_INFO_NAME.0)?),
                Info::PRODUCT_NAME => Text(agent.text(HSA_AMD_AGENT_INFO_PRODUCT_NAME.0)?),
                Info::VENDOR => Text("AMD".into()),
                Info::VENDOR_ID => U32(PCI_VENDOR),
                Info::DRIVER_VERSION => {
                    let part = |name| agent.info::<u16>(name);
                    Text(format!(
                        "{}.{}",
                        part(HSA_AGENT_INFO_VERSION_MAJOR)?,
                        part(HSA_AGENT_INFO_VERSION_MINOR)?
                    ))
                }
                Info::COMPUTE_UNIT_KIND => Text(self.target_ids.first().cloned().unwrap_or_default()),
                Info::NATIVE_HANDLE => Word(agent.raw.handle as usize),
                Info::ADDRESS_BITS => U32(64),
                Info::MAX_CLOCK_FREQUENCY => U32(agent.amd_info(HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY)?),
                Info::MEMORY_CLOCK_RATE => U32(agent.amd_info(HSA_AMD_AGENT_INFO_MEMORY_MAX_FREQUENCY)?),
                Info::TIMESTAMP_FREQUENCY => match agent.amd_info(HSA_AMD_AGENT_INFO_TIMESTAMP_FREQUENCY) {
                    // An older runtime does not know the question.
                    Err(error) if crate::api::is(&error, HSA_STATUS_ERROR_INVALID_ARGUMENT) => U64(0),
                    frequency => U64(frequency?),
                },

                Info::NUM_COMPUTE_UNITS => U32(compute_units()?),
                Info::NUM_LANES => U32(agent.info(HSA_AGENT_INFO_WAVEFRONT_SIZE)?),
                Info::HARDWARE_PARALLELISM => {
                    let waves = agent.amd_info::<u32>(HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU)?;
                    U64(u64::from(compute_units()?) * u64::from(waves))
                }
                Info::MAX_WORK_GROUP_SIZE => U32(self.group_size),
                Info::MAX_WORK_GROUP_SIZE_PER_DIMENSION => dimensions(self.group),
                Info::MAX_WORK_SIZE => U32(agent.info(HSA_AGENT_INFO_GRID_MAX_SIZE)?),
                Info::MAX_WORK_SIZE_PER_DIMENSION => dimensions(self.grid),
                Info::WORK_GROUP_LOCAL_MEM_SIZE => U64(self.shared_memory as u64),
                Info::COOPERATIVE_LAUNCH_SUPPORT => Bool(false),
                Info::LAUNCH_MAX_NUM_WORK_GROUPS => U32(self.grid[0]),
                Info::LAUNCH_MAX_GRID_SIZE => U64(self.grid[0].into()),
                // LLVM's choices, to which programs have been tuned.
                Info::LAUNCH_DEFAULT_WORK_GROUP_SIZE => U32(self.group_size.min(256)),
                Info::LAUNCH_DEFAULT_NUM_WORK_GROUPS => U32(4 * compute_units()?),
                Info::MAX_DIRECT_WRITE_SIZE => U64(0),
                Info::PREFERRED_LOCATION_HOST => Bool(self.has_xnack && self.is_apu()?),

                Info::SINGLE_FP_SUPPORT | Info::DOUBLE_FP_SUPPORT | Info::HALF_FP_SUPPORT => Bool(true),
                Info::SINGLE_FP_CONFIG | Info::DOUBLE_FP_CONFIG | Info::HALF_FP_CONFIG => {
                    U32(Fp::ALL.0 & !Fp::SOFT_FLOAT.0)
                }
                Info::NATIVE_VECTOR_WIDTH_HALF => U32(2),
                Info::NATIVE_VECTOR_WIDTH_CHAR
                | Info::NATIVE_VECTOR_WIDTH_SHORT
                | Info::NATIVE_VECTOR_WIDTH_INT
                | Info::NATIVE_VECTOR_WIDTH_LONG
                | Info::NATIVE_VECTOR_WIDTH_FLOAT
                | Info::NATIVE_VECTOR_WIDTH_DOUBLE => U32(1),
                _ => return Ok(None),
            }))
        }
    }
}
