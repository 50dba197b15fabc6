//! Agents, which are the runtime's processors, and their memory pools.

use std::ffi::CStr;

use offload_hal::Result;

use crate::api::{self, Api};
use crate::bindings::*;

#[derive(Clone, Copy)]
pub struct Agent {
    api: &'static Api,
    pub raw: hsa_agent_t,
}

#[derive(Clone, Copy)]
pub struct Pool {
    pub raw: hsa_amd_memory_pool_t,
    pub size: usize,
    segment: hsa_amd_segment_t,
    /// Zero unless the program may allocate from it.
    flags: u32,
}

impl Agent {
    pub fn all(api: &'static Api) -> Result<Vec<Self>> {
        // SAFETY: the callback gets its own data.
        let agents = api::collect(|visit, data| unsafe { hsa!(api, hsa_iterate_agents(visit, data)) })?;
        Ok(agents.into_iter().map(|raw| Self { api, raw }).collect())
    }

    /// # Safety
    /// `T` is the attribute's type.
    pub unsafe fn info<T: Default>(self, name: hsa_agent_info_t) -> Result<T> {
        // SAFETY: as promised.
        api::output(|value: *mut T| unsafe {
            hsa!(self.api, hsa_agent_get_info(self.raw, name, value.cast()))
        })
    }

    /// # Safety
    /// `T` is the attribute's type.
    pub unsafe fn amd_info<T: Default>(self, name: hsa_amd_agent_info_t) -> Result<T> {
        // SAFETY: as promised.
        unsafe { self.info(hsa_agent_info_t(name.0)) }
    }

    /// # Safety
    /// The attribute is a text of at most 64 bytes.
    pub unsafe fn text(self, name: u32) -> Result<String> {
        // SAFETY: as promised.
        let halves: [[u8; 32]; 2] = unsafe { self.info(hsa_agent_info_t(name)) }?;
        Ok(until_nul(halves.as_flattened()))
    }

    pub fn kind(self) -> Result<hsa_device_type_t> {
        // SAFETY: an enumerator has 32 bits.
        unsafe { self.info(HSA_AGENT_INFO_DEVICE) }.map(hsa_device_type_t)
    }

    /// Such as `gfx90a:sramecc+:xnack-`: its own, then the generic ones whose code it runs.
    pub fn target_ids(self) -> Result<Vec<String>> {
        let api = self.api;
        // SAFETY: the callback gets its own data, and the name's buffer has the length that the runtime gave.
        unsafe {
            let name = |isa| {
                let length = api::output(|length: *mut u32| {
                    hsa!(api, hsa_isa_get_info_alt(isa, HSA_ISA_INFO_NAME_LENGTH, length.cast()))
                })?;
                let mut name = vec![0_u8; length as usize + 1];
                hsa!(api, hsa_isa_get_info_alt(isa, HSA_ISA_INFO_NAME, name.as_mut_ptr().cast()))?;
                Ok(until_nul(&name).trim_start_matches("amdgcn-amd-amdhsa--").to_owned())
            };
            api::collect(|visit, data| hsa!(api, hsa_agent_iterate_isas(self.raw, visit, data)))?
                .into_iter()
                .map(name)
                .collect()
        }
    }

    pub fn pools(self) -> Result<Vec<Pool>> {
        // SAFETY: the callback gets its own data.
        let pools = api::collect(|visit, data| unsafe {
            hsa!(self.api, hsa_amd_agent_iterate_memory_pools(self.raw, visit, data))
        })?;
        pools.into_iter().map(|raw| Pool::describe(self.api, raw)).collect()
    }

    /// Whether the agent has access to the pool's memory, or can be granted it.
    pub fn may_reach(self, pool: Pool) -> Result<bool> {
        let name = HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS;
        // SAFETY: an enumerator has 32 bits.
        let access = api::output(|access: *mut u32| unsafe {
            hsa!(self.api, hsa_amd_agent_memory_pool_get_info(self.raw, pool.raw, name, access.cast()))
        })?;
        Ok(access != HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED.0)
    }
}

impl Pool {
    fn describe(api: &Api, raw: hsa_amd_memory_pool_t) -> Result<Self> {
        // SAFETY: no attribute is wider than the word, whose low bytes come first.
        let get = |name| unsafe {
            api::output(|value: *mut usize| hsa!(api, hsa_amd_memory_pool_get_info(raw, name, value.cast())))
        };
        let segment = hsa_amd_segment_t(get(HSA_AMD_MEMORY_POOL_INFO_SEGMENT)? as u32);
        let is_usable =
            segment == HSA_AMD_SEGMENT_GLOBAL && get(HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED)? != 0;
        let flags = if is_usable { get(HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS)? as u32 } else { 0 };
        Ok(Self { raw, size: get(HSA_AMD_MEMORY_POOL_INFO_SIZE)?, segment, flags })
    }

    pub fn has(self, flag: hsa_amd_memory_pool_global_flag_t) -> bool {
        self.flags & flag.0 != 0
    }

    pub fn is_group_segment(self) -> bool {
        self.segment == HSA_AMD_SEGMENT_GROUP
    }
}

fn until_nul(bytes: &[u8]) -> String {
    String::from_utf8_lossy(CStr::from_bytes_until_nul(bytes).map_or(bytes, CStr::to_bytes)).into_owned()
}
