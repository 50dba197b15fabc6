use std::ffi::c_void;
use std::sync::atomic::Ordering::SeqCst;

use bytemuck::{NoUninit, bytes_of};

use super::unknown;
use crate::abi::{Address, Answer, Handle, List, Optional, OptionalOut, Out, Visitor};
use crate::agent::Agent;
use crate::memory::{self, Kind, PAGE};
use crate::pool::{Access, Grain, Pool};
use crate::status::{Result, breach, ensure, require};

/// `hsa_amd_pointer_info_t`.
#[derive(Clone, Copy, Default, NoUninit)]
#[repr(C)]
struct PointerInfo {
    size: u32,
    pointer_type: u32,
    agent_base_address: Address,
    host_base_address: Address,
    size_in_bytes: usize,
    user_data: Address,
    agent_owner: Handle,
    global_flags: u64,
}

fn agents_of(list: List<Handle>, length: usize) -> Result<Vec<Agent>> {
    list.get(length)?.into_iter().map(Agent::get).collect()
}

fn set_of(agents: impl IntoIterator<Item = Agent>) -> u64 {
    agents.into_iter().fold(0, |set, agent| set | agent.bit())
}

entry_points! {
    fn hsa_amd_agent_iterate_memory_pools(agent: Handle, callback: Visitor, data: *mut c_void) {
        callback.visit(Pool::of(Agent::get(agent)?).map(Pool::handle), data)
    }

    fn hsa_amd_memory_pool_get_info(memory_pool: Handle, attribute: u32, value: Answer) {
        let pool = Pool::get(memory_pool)?;
        let is_global = pool.grain != Grain::Group;
        let if_global = |size: usize| if is_global { size } else { 0 };
        match attribute {
            /* SEGMENT */ 0 => value.set(if is_global { 0u32 } else { 3 }),
            /* GLOBAL_FLAGS */ 1 => value.set(pool.flags()),
            /* SIZE */ 2 => value.set(pool.size()),
            /* RUNTIME_ALLOC_ALLOWED */ 5 => value.set(is_global),
            /* RUNTIME_ALLOC_GRANULE, _ALIGNMENT and _REC_GRANULE */ 6 | 7 | 18 => value.set(if_global(PAGE)),
            /* ACCESSIBLE_BY_ALL */ 15 => value.set(!pool.owner.is_gpu()),
            /* ALLOC_MAX_SIZE */ 16 => value.set(if_global(pool.size())),
            /* LOCATION */ 17 if is_global => value.set(u32::from(pool.owner.is_gpu())),
            _ => Err(unknown(attribute)),
        }
    }

    fn hsa_amd_agent_memory_pool_get_info(agent: Handle, memory_pool: Handle, attribute: u32, value: Answer) {
        let access = Pool::get(memory_pool)?.access(Agent::get(agent)?);
        match attribute {
            /* ACCESS */ 0 => value.set(access as u32),
            /* NUM_LINK_HOPS */ 1 => value.set(u32::from(access == Access::ByGrant)),
            _ => Err(unknown(attribute)),
        }
    }

    fn hsa_amd_memory_pool_allocate(memory_pool: Handle, size: usize, flags: u32, ptr: Out<Address>) {
        let pool = Pool::get(memory_pool)?;
        require!(size > 0 && flags < 8, INVALID_ARGUMENT, "the size is 0, or a flag is unknown");
        let kind = match pool.grain {
            Grain::Group => return Err(breach!(INVALID_ALLOCATION, "the pool does not allow allocation")),
            Grain::Kernarg => Kind::Kernarg,
            _ if pool.owner.is_gpu() => Kind::Device,
            _ => Kind::Pinned,
        };
        ptr.set(memory::allocate(pool, kind, size)?.address)
    }

    fn hsa_amd_memory_pool_free(ptr: Address) {
        if ptr == 0 { Ok(()) } else { memory::release(&*memory::allocation(ptr)?) }
    }

    /// The list replaces the one before it.
    fn hsa_amd_agents_allow_access(num_agents: u32, agents: List<Handle>, flags: Address, ptr: Address) {
        require!(num_agents > 0 && flags == 0, INVALID_ARGUMENT, "there must be agents, and no flags");
        let (agents, block) = (agents_of(agents, num_agents as usize)?, memory::allocation(ptr)?);
        for &agent in &agents {
            require!(block.pool.access(agent) != Access::Never, INVALID_ARGUMENT, "{agent} is never allowed the {block}");
        }
        let granted = set_of(agents);
        let revoked = block.granted.swap(granted, SeqCst) & !granted & !block.pool.owner.bit();
        if revoked == 0 { Ok(()) } else { block.check_idle() }
    }

    fn hsa_amd_memory_lock(host_ptr: Address, size: usize, agents: List<Handle>, num_agent: i32, agent_ptr: Out<Address>) {
        require!(host_ptr != 0 && size > 0 && num_agent >= 0, INVALID_ARGUMENT, "there is nothing to lock");
        let agents = agents_of(agents, num_agent as usize)?;
        let block = memory::lock_range(host_ptr, size)?;
        block.granted.fetch_or(if agents.is_empty() { set_of(Agent::all()) } else { set_of(agents) }, SeqCst);
        agent_ptr.set(block.address)
    }

    fn hsa_amd_memory_unlock(host_ptr: Address) {
        memory::unlock_range(host_ptr)
    }

    fn hsa_amd_pointer_info(
        ptr: Address,
        info: *mut u32,
        alloc: Optional<extern "C" fn(usize) -> *mut Handle>,
        num_agents_accessible: OptionalOut<u32>,
        accessible: OptionalOut<Address>,
    ) {
        // SAFETY: the structure begins with its size.
        let room = unsafe { info.as_ref() }.map_or(0, |size| size_of::<PointerInfo>().min(*size as usize));
        require!(ptr != 0 && room > 0, INVALID_ARGUMENT, "ptr and info must not be null, and info must have its size");
        let block = memory::find(ptr, 1).or_else(|| memory::find_lock(ptr));
        let mut answer = block.as_ref().map_or_else(PointerInfo::default, |block| {
            let is_locked = block.kind == Kind::Registered;
            PointerInfo {
                pointer_type: if is_locked { 2 } else { 1 },
                agent_base_address: block.address,
                host_base_address: if is_locked { block.host } else { block.address },
                size_in_bytes: block.size,
                agent_owner: block.pool.owner.handle(),
                global_flags: block.pool.flags().into(),
                ..PointerInfo::default()
            }
        });
        answer.size = room as u32;
        // SAFETY: the caller has room for that many bytes.
        unsafe { info.cast::<u8>().copy_from_nonoverlapping(bytes_of(&answer).as_ptr(), room) };

        let (Some(block), Some(alloc)) = (block, alloc.0) else { return Ok(()) };
        let agents: Vec<_> = Agent::gpus().filter(|gpu| block.is_reachable_from(*gpu)).map(Agent::handle).collect();
        let list = alloc(size_of_val(&agents[..]));
        ensure!(!list.is_null(), OUT_OF_RESOURCES);
        // SAFETY: the list was just allocated with this size.
        unsafe { list.copy_from_nonoverlapping(agents.as_ptr(), agents.len()) };
        num_agents_accessible.set(agents.len() as u32).and(accessible.set(list as Address))
    }

    fn hsa_amd_svm_attributes_set(ptr: Address, size: usize, attribute_list: List<[u64; 2]>, attribute_count: usize) {
        require!(memory::is_host_memory(ptr, size), INVALID_ARGUMENT, "{size} bytes at {ptr:#x} are not the host's");
        for [attribute, value] in attribute_list.get(attribute_count)? {
            match attribute {
                /* AGENT_ACCESSIBLE and its IN_PLACE twin */
                0x200 | 0x201 => memory::share(Agent::get(value)?, ptr..ptr + size as u64),
                /* Hints, which change nothing here */ 0..=4 | 6 | 7 => {}
                _ => return Err(unknown(attribute as u32)),
            }
        }
        Ok(())
    }
}
