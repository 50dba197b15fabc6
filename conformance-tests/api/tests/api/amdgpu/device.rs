use std::ffi::{CStr, c_void};
use std::sync::LazyLock;

use bytemuck::Pod;
use libloading::Library;
use offload_api_tests::*;

const NO_RUNTIME: &str = "the case calls the HSA runtime, which is in the server";

// SAFETY: the runtime's initialisers have no preconditions.
static RUNTIME: LazyLock<Library> =
    LazyLock::new(|| unsafe { Library::new("libhsa-runtime64.so.1") }.unwrap());

/// The values of `hsa_agent_info_t` and `hsa_amd_agent_info_t`.
#[derive(Clone, Copy)]
enum Attribute {
    Name = 0,
    WavefrontSize = 6,
    WorkgroupMaxDim = 7,
    WorkgroupMaxSize = 8,
    GridMaxDim = 9,
    ComputeUnitCount = 0xa002,
    MaxClockFrequency = 0xa003,
    MemoryMaxFrequency = 0xa008,
    ProductName = 0xa009,
}

/// Asks the runtime about an agent, as a program that mixes it with the library would.
fn ask<T: Pod>(agent: u64, attribute: Attribute) -> Outcome<T> {
    let mut room = [0u64; 8];
    // SAFETY: that is the function's type, and no attribute has more than 64 bytes.
    let status = unsafe {
        let get_info =
            RUNTIME.get::<unsafe extern "C" fn(u64, u32, *mut c_void) -> u32>("hsa_agent_get_info")?;
        get_info(agent, attribute as u32, room.as_mut_ptr().cast())
    };
    assert_eq!(status, 0, "the result of hsa_agent_get_info");
    Ok(bytemuck::pod_read_unaligned(&bytemuck::bytes_of(&room)[..size_of::<T>()]))
}

fn ask_text(agent: u64, attribute: Attribute) -> Outcome<String> {
    Ok(CStr::from_bytes_until_nul(&ask::<[u8; 64]>(agent, attribute)?)?.to_str()?.into())
}

#[apply(amdgpu_case)]
fn every_devices_native_handle_is_its_own_agent_with_the_same_limits(on: &Fixture) -> Outcome {
    use Attribute::*;
    skip_if_remote(NO_RUNTIME);
    let mut agents = Vec::new();
    for device in on.platform.devices()? {
        let agent = device.info(OL_DEVICE_INFO_NATIVE_HANDLE)?;
        assert!(!agents.contains(&agent), "two devices have the agent {agent:#x}");
        agents.push(agent);
        for (property, expected) in [
            (OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE, ask(agent, WorkgroupMaxSize)?),
            (OL_DEVICE_INFO_NUM_COMPUTE_UNITS, ask(agent, ComputeUnitCount)?),
            (OL_DEVICE_INFO_NUM_LANES, ask(agent, WavefrontSize)?),
            (OL_DEVICE_INFO_MAX_CLOCK_FREQUENCY, ask(agent, MaxClockFrequency)?),
            (OL_DEVICE_INFO_MEMORY_CLOCK_RATE, ask(agent, MemoryMaxFrequency)?),
            (OL_DEVICE_INFO_ADDRESS_BITS, 64),
            (OL_DEVICE_INFO_VENDOR_ID, 0x1002),
        ] {
            assert_eq!(device.info::<u32>(property)?, expected, "{}", name_of(property, "ol_device_info_t"));
        }
        let group = device.info::<[u32; 3]>(OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE_PER_DIMENSION)?;
        assert_eq!(group, ask::<[u16; 3]>(agent, WorkgroupMaxDim)?.map(u32::from));
        let grid = device.info::<[u32; 3]>(OL_DEVICE_INFO_MAX_WORK_SIZE_PER_DIMENSION)?;
        assert_eq!(grid, ask::<[u32; 3]>(agent, GridMaxDim)?);
        assert_eq!(device.text(OL_DEVICE_INFO_PRODUCT_NAME)?, ask_text(agent, ProductName)?);
        let target = device.text(OL_DEVICE_INFO_COMPUTE_UNIT_KIND)?;
        assert_eq!(target.split(':').next(), Some(&*ask_text(agent, Name)?));
    }
    Ok(())
}

#[apply(amdgpu_case)]
fn the_programs_own_use_of_the_runtime_outlives_the_library() -> Outcome {
    skip_if_remote(NO_RUNTIME);
    // SAFETY: both functions take no arguments, and return a status.
    let call = |name: &str| unsafe { RUNTIME.get::<unsafe extern "C" fn() -> u32>(name).map(|it| it()) };
    assert_eq!(call("hsa_init")?, 0);
    for _ in 0..2 {
        let on = Fixture::start()?;
        let (agent, lanes) =
            (on.device.info(OL_DEVICE_INFO_NATIVE_HANDLE)?, on.device.info::<u32>(OL_DEVICE_INFO_NUM_LANES)?);
        on.kernel("count")?.on(on.queue)?;
        shut_down()?;
        assert_eq!(ask::<u32>(agent, Attribute::WavefrontSize)?, lanes);
    }
    assert_eq!(call("hsa_shut_down")?, 0);
    Ok(())
}

#[apply(amdgpu_case)]
fn contexts_and_queues_have_no_native_handle(on: &Fixture) -> Outcome {
    on.context.info_size(OL_CONTEXT_INFO_NATIVE_HANDLE).refused(OL_ERRC_UNSUPPORTED);
    on.queue.info_size(OL_QUEUE_INFO_NATIVE_HANDLE).refused(OL_ERRC_UNSUPPORTED);
    Ok(())
}
