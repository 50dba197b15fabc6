//! What the driver says about a device. None of it needs a context.

use std::ffi::CStr;

use cudarc::driver::sys::CUdevice;
use cudarc::driver::sys::CUdevice_attribute::{self, *};
use offload_hal::{Description, Value};
use offload_image::nvidia::Capability;
use offload_sys::{ol_device_fp_capability_flags_t as Fp, ol_device_info_t as Info, ol_dimensions_t};

use crate::driver::{self, Driver};

/// The facts that this back end acts on.
#[derive(Clone, Copy)]
pub struct Limits {
    pub capability: Capability,
    pub multiprocessors: u32,
    pub group: [u32; 3],
    pub grid: [u32; 3],
    /// For a kernel that opts in to more than the default.
    pub shared_memory: usize,
    pub pitch: usize,
    pub has_cooperative_launch: bool,
    pub reaches_pageable_memory: bool,
}

#[derive(Clone, Copy)]
pub struct Hardware {
    pub driver: &'static Driver,
    pub device: CUdevice,
}

impl Hardware {
    fn attribute(self, name: CUdevice_attribute) -> driver::Result<u32> {
        // SAFETY: the only pointer is an output.
        driver::output(|value| unsafe { self.driver.cuDeviceGetAttribute(value, name, self.device) })
            .map(i32::cast_unsigned)
    }

    pub fn limits(self) -> driver::Result<Limits> {
        let get = |name| self.attribute(name);
        Ok(Limits {
            capability: Capability {
                major: get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?,
                minor: get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?,
            },
            multiprocessors: get(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
            group: [
                get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X)?,
                get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y)?,
                get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)?,
            ],
            grid: [
                get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X)?,
                get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y)?,
                get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)?,
            ],
            shared_memory: get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?
                .max(get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK)?)
                as usize,
            pitch: get(CU_DEVICE_ATTRIBUTE_MAX_PITCH)? as usize,
            has_cooperative_launch: get(CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH)? != 0,
            reaches_pageable_memory: get(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS)? != 0,
        })
    }

    /// The UID is spelt as `nvidia-smi` and `CUDA_VISIBLE_DEVICES` have it.
    pub fn description(self) -> driver::Result<Description> {
        // SAFETY: the only pointers are outputs.
        let (uuid, memory_size) = unsafe {
            (
                driver::output(|uuid| self.driver.cuDeviceGetUuid_v2(uuid, self.device))?,
                driver::output(|bytes| self.driver.cuDeviceTotalMem_v2(bytes, self.device))?,
            )
        };
        let digits = format!("{:032x}", u128::from_be_bytes(uuid));
        let groups = [0..8, 8..12, 12..16, 16..20, 20..32].map(|group| &digits[group]);
        Ok(Description {
            uid: format!("GPU-{}", groups.join("-")),
            is_host: false,
            driver_id: 0,
            memory_size,
        })
    }

    fn name(self) -> driver::Result<String> {
        let mut name = [0; 256];
        // SAFETY: the buffer has the length that is passed with it.
        unsafe { self.driver.cuDeviceGetName(name.as_mut_ptr(), name.len() as i32, self.device) }?;
        Ok(CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into_owned())
    }

    pub fn property(self, limits: &Limits, name: Info) -> driver::Result<Option<Value>> {
        use Value::{Bool, Text, U32, U64, Word};
        const PCI_VENDOR: u32 = 0x10de;
        let get = |name| self.attribute(name);
        let dimensions = |[x, y, z]: [u32; 3]| Value::Dimensions(ol_dimensions_t { x, y, z });
        let has_half = (limits.capability.major, limits.capability.minor) >= (5, 3);
        let ieee = Fp::ALL.0 & !Fp::SOFT_FLOAT.0;
        Ok(Some(match name {
            Info::NAME | Info::PRODUCT_NAME => Text(self.name()?),
            Info::VENDOR => Text("NVIDIA".into()),
            Info::VENDOR_ID => U32(PCI_VENDOR),
            Info::DRIVER_VERSION => Text(self.driver.version.to_string()),
            Info::COMPUTE_UNIT_KIND => Text(limits.capability.to_string()),
            Info::NATIVE_HANDLE => Word(self.device as usize),
            Info::ADDRESS_BITS => U32(64),
            Info::MAX_CLOCK_FREQUENCY => U32(get(CU_DEVICE_ATTRIBUTE_CLOCK_RATE)? / 1000),
            Info::MEMORY_CLOCK_RATE => U32(get(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE)? / 1000),
            // Kernels read `%globaltimer`, which counts nanoseconds.
            Info::TIMESTAMP_FREQUENCY => U64(1_000_000_000),

            Info::NUM_COMPUTE_UNITS => U32(limits.multiprocessors),
            Info::NUM_LANES => U32(get(CU_DEVICE_ATTRIBUTE_WARP_SIZE)?),
            Info::HARDWARE_PARALLELISM => {
                let threads = get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR)?;
                let warps = threads / get(CU_DEVICE_ATTRIBUTE_WARP_SIZE)?.max(1);
                U64(u64::from(limits.multiprocessors) * u64::from(warps))
            }
            Info::MAX_WORK_GROUP_SIZE => U32(get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?),
            Info::MAX_WORK_GROUP_SIZE_PER_DIMENSION => dimensions(limits.group),
            Info::MAX_WORK_SIZE => U32(u32::MAX),
            Info::MAX_WORK_SIZE_PER_DIMENSION => {
                dimensions(std::array::from_fn(|axis| limits.grid[axis].saturating_mul(limits.group[axis])))
            }
            Info::WORK_GROUP_LOCAL_MEM_SIZE => U64(limits.shared_memory as u64),
            Info::COOPERATIVE_LAUNCH_SUPPORT => Bool(limits.has_cooperative_launch),
            Info::LAUNCH_MAX_NUM_WORK_GROUPS => U32(limits.grid[0]),
            // LLVM's choices, to which programs have been tuned.
            Info::LAUNCH_DEFAULT_WORK_GROUP_SIZE => U32(128),
            Info::LAUNCH_DEFAULT_NUM_WORK_GROUPS => U32(3200),
            Info::LAUNCH_MAX_GRID_SIZE | Info::MAX_DIRECT_WRITE_SIZE => U64(0),
            Info::PREFERRED_LOCATION_HOST => Bool(false),

            Info::SINGLE_FP_SUPPORT | Info::DOUBLE_FP_SUPPORT => Bool(true),
            Info::SINGLE_FP_CONFIG | Info::DOUBLE_FP_CONFIG => U32(ieee),
            Info::HALF_FP_SUPPORT => Bool(has_half),
            Info::HALF_FP_CONFIG if has_half => {
                U32(Fp::ROUND_TO_NEAREST.0 | Fp::INF_NAN.0 | Fp::DENORM.0 | Fp::FMA.0)
            }
            Info::HALF_FP_CONFIG => U32(0),
            Info::NATIVE_VECTOR_WIDTH_HALF => U32(if has_half { 2 } else { 0 }),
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
