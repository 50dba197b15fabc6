use std::ffi::CStr;

use offload_api_tests::*;

use super::driver::{cu, native};

/// The values of `CUdevice_attribute`.
#[derive(Clone, Copy)]
enum Attribute {
    MaxThreadsPerBlock = 1,
    MaxBlockDimX = 2,
    MaxBlockDimY = 3,
    MaxBlockDimZ = 4,
    MaxGridDimX = 5,
    WarpSize = 10,
    ClockRate = 13,
    MultiprocessorCount = 16,
    MemoryClockRate = 36,
    MaxThreadsPerMultiprocessor = 39,
    ComputeCapabilityMajor = 75,
    ComputeCapabilityMinor = 76,
    PageableMemoryAccess = 88,
    CooperativeLaunch = 95,
    MaxSharedMemoryPerBlockOptIn = 97,
}

#[apply(cuda_case)]
fn every_devices_limits_are_the_drivers(on: &Fixture) -> Outcome {
    use Attribute::*;
    for device in on.platform.devices()? {
        let ordinal = native(device)?;
        let ask = |attribute: Attribute| {
            let mut value = 0u32;
            // SAFETY: the output has room.
            unsafe { cu!(cuDeviceGetAttribute(&raw mut value, attribute as i32, ordinal)) };
            value
        };
        for (property, expected) in [
            (OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE, ask(MaxThreadsPerBlock)),
            (OL_DEVICE_INFO_NUM_COMPUTE_UNITS, ask(MultiprocessorCount)),
            (OL_DEVICE_INFO_NUM_LANES, ask(WarpSize)),
            (OL_DEVICE_INFO_MAX_CLOCK_FREQUENCY, ask(ClockRate) / 1000),
            (OL_DEVICE_INFO_MEMORY_CLOCK_RATE, ask(MemoryClockRate) / 1000),
            (OL_DEVICE_INFO_LAUNCH_MAX_NUM_WORK_GROUPS, ask(MaxGridDimX)),
            (OL_DEVICE_INFO_ADDRESS_BITS, 64),
            (OL_DEVICE_INFO_VENDOR_ID, 0x10de),
        ] {
            assert_eq!(device.info::<u32>(property)?, expected, "{}", name_of(property, "ol_device_info_t"));
        }
        let warps = ask(MultiprocessorCount) * ask(MaxThreadsPerMultiprocessor) / ask(WarpSize);
        for (property, expected) in [
            (OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE, ask(MaxSharedMemoryPerBlockOptIn)),
            (OL_DEVICE_INFO_HARDWARE_PARALLELISM, warps),
            (OL_DEVICE_INFO_TIMESTAMP_FREQUENCY, 1_000_000_000),
        ] {
            let name = name_of(property, "ol_device_info_t");
            assert_eq!(device.info::<u64>(property)?, expected.into(), "{name}");
        }
        let group = device.info::<[u32; 3]>(OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE_PER_DIMENSION)?;
        assert_eq!(group, [MaxBlockDimX, MaxBlockDimY, MaxBlockDimZ].map(ask));
        let launch = device.info::<[u32; 3]>(OL_DEVICE_INFO_MAX_WORK_SIZE_PER_DIMENSION)?;
        assert!(launch.iter().zip(group).all(|(&launch, group)| launch > group), "{launch:?}");
        let cooperative = device.info::<bool>(OL_DEVICE_INFO_COOPERATIVE_LAUNCH_SUPPORT)?;
        assert_eq!(cooperative, ask(CooperativeLaunch) != 0);
        assert_eq!(device.can_access(Context::NULL, Memory::zeroed(8))?, ask(PageableMemoryAccess) != 0);
        let architecture = format!("sm_{}{}", ask(ComputeCapabilityMajor), ask(ComputeCapabilityMinor));
        assert_eq!(device.text(OL_DEVICE_INFO_COMPUTE_UNIT_KIND)?, architecture);
    }
    Ok(())
}

#[apply(cuda_case)]
fn every_devices_identity_is_the_drivers(on: &Fixture) -> Outcome {
    for device in on.platform.devices()? {
        let (mut name, mut uuid, mut memory, mut version) = ([0u8; 256], [0u8; 16], 0u64, 0i32);
        let ordinal = native(device)?;
        // SAFETY: each output has room.
        unsafe {
            cu!(cuDeviceGetName(name.as_mut_ptr(), 256i32, ordinal));
            cu!(cuDeviceGetUuid_v2(uuid.as_mut_ptr(), ordinal));
            cu!(cuDeviceTotalMem_v2(&raw mut memory, ordinal));
            cu!(cuDriverGetVersion(&raw mut version));
        }
        assert_eq!(device.text(OL_DEVICE_INFO_PRODUCT_NAME)?, CStr::from_bytes_until_nul(&name)?.to_str()?);
        assert!(device.text(OL_DEVICE_INFO_VENDOR)?.contains("NVIDIA"));
        let uid = device.text(OL_DEVICE_INFO_UID)?;
        assert!(uid.replace('-', "").ends_with(&format!("{:032x}", u128::from_be_bytes(uuid))), "{uid}");
        assert_eq!(
            device.text(OL_DEVICE_INFO_DRIVER_VERSION)?,
            format!("{}.{}", version / 1000, version % 1000 / 10)
        );
        assert_eq!(device.info::<u64>(OL_DEVICE_INFO_GLOBAL_MEM_SIZE)?, memory);
        assert!((memory / 4..=memory).contains(&device.info(OL_DEVICE_INFO_MAX_MEM_ALLOC_SIZE)?));
        assert!(device.info::<bool>(OL_DEVICE_INFO_DOUBLE_FP_SUPPORT)?);
    }
    Ok(())
}
