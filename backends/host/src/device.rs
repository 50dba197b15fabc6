use std::alloc::Layout;

use offload_hal::{self as hal, Address, Command, Description, MemoryKind, Result, Value};
use offload_sys::{ol_device_fp_capability_flags_t as Fp, ol_device_info_t as Info, ol_dimensions_t};

use crate::program::{self, CpuProgram};
use crate::queue::CpuQueue;
use crate::{arch, execute, machine, memory};

pub struct CpuDevice {
    description: Description,
}

impl CpuDevice {
    pub fn new(index: usize, memory_size: usize) -> Self {
        let uid = format!("{}-{index}", std::env::consts::ARCH);
        Self { description: Description { uid, is_host: true, driver_id: 0, memory_size } }
    }
}

impl hal::Device for CpuDevice {
    fn description(&self) -> &Description {
        &self.description
    }

    fn property(&self, name: Info) -> Result<Option<Value>> {
        Ok(property(name))
    }

    fn reaches(&self, other: &dyn hal::Device) -> bool {
        other.description().is_host
    }

    fn allocate(&self, _kind: MemoryKind, layout: Layout) -> Result<Address> {
        memory::map(layout)
    }

    unsafe fn release(&self, _kind: MemoryKind, address: Address, layout: Layout) {
        // SAFETY: the caller passes an unused result of `allocate`.
        unsafe { memory::unmap(address, layout.size()) }
    }

    unsafe fn forget_contents(&self, address: Address, layout: Layout) {
        // SAFETY: the caller passes an unused result of `allocate`.
        unsafe { memory::offer_back(address, layout.size()) }
    }

    fn pin(&self, address: usize, _size: usize, lock: bool) -> Result<Option<Address>> {
        Ok(lock.then_some(address))
    }

    fn unpin(&self, _address: usize) -> Result<()> {
        Ok(())
    }

    fn check_image(&self, image: &[u8]) -> Result<()> {
        program::check(image)
    }

    fn load(&self, image: &[u8], imports: &[(&[u8], usize)]) -> Result<Box<dyn hal::Program>> {
        Ok(Box::new(CpuProgram::load(image, imports)?))
    }

    fn create_queue(&self) -> Result<Box<dyn hal::Queue>> {
        Ok(Box::new(CpuQueue::default()))
    }

    unsafe fn execute(&self, command: Command<'_>) -> Result<()> {
        // SAFETY: the same contract.
        unsafe { execute::run(command) }
    }
}

fn property(name: Info) -> Option<Value> {
    use Value::{Bool, Text, U32, U64};
    let or_unknown = |text: Option<String>| Text(text.unwrap_or_else(|| "Unknown".into()));
    let each_axis = |limit| Value::Dimensions(ol_dimensions_t { x: limit, y: limit, z: limit });
    let lanes = |element_bytes| U32(arch::vector_bytes() / element_bytes);
    Some(match name {
        Info::NAME => Text("Host Offload Device".into()),
        Info::PRODUCT_NAME => or_unknown(machine::processor_name()),
        Info::VENDOR => or_unknown(machine::processor_vendor()),
        Info::DRIVER_VERSION => Text(machine::kernel_release()),
        Info::COMPUTE_UNIT_KIND => Text("generic-64bit".into()),
        Info::NUM_COMPUTE_UNITS => U32(machine::processor_count()),
        Info::HARDWARE_PARALLELISM => U64(machine::processor_count().into()),
        Info::MAX_CLOCK_FREQUENCY => U32(machine::clock_megahertz()?),
        Info::TIMESTAMP_FREQUENCY => U64(1_000_000),
        Info::ADDRESS_BITS => U32(usize::BITS),

        // The system tells neither. LLVM's placeholders keep programs that divide by them working.
        Info::VENDOR_ID => U32(1),
        Info::MEMORY_CLOCK_RATE => U32(64),

        // A kernel is called once, whatever the grid.
        Info::MAX_WORK_GROUP_SIZE
        | Info::NUM_LANES
        | Info::LAUNCH_DEFAULT_WORK_GROUP_SIZE
        | Info::LAUNCH_DEFAULT_NUM_WORK_GROUPS
        | Info::LAUNCH_MAX_NUM_WORK_GROUPS => U32(1),
        Info::MAX_WORK_GROUP_SIZE_PER_DIMENSION => each_axis(1),
        Info::MAX_WORK_SIZE => U32(u32::MAX),
        Info::MAX_WORK_SIZE_PER_DIMENSION => each_axis(u32::MAX),
        Info::WORK_GROUP_LOCAL_MEM_SIZE | Info::LAUNCH_MAX_GRID_SIZE | Info::MAX_DIRECT_WRITE_SIZE => U64(0),
        Info::COOPERATIVE_LAUNCH_SUPPORT | Info::PREFERRED_LOCATION_HOST => Bool(false),

        Info::SINGLE_FP_SUPPORT | Info::DOUBLE_FP_SUPPORT => Bool(true),
        Info::SINGLE_FP_CONFIG | Info::DOUBLE_FP_CONFIG => U32(Fp::ALL.0 & !Fp::SOFT_FLOAT.0),
        Info::HALF_FP_SUPPORT => Bool(false),
        Info::HALF_FP_CONFIG | Info::NATIVE_VECTOR_WIDTH_HALF => U32(0),
        Info::NATIVE_VECTOR_WIDTH_CHAR => lanes(1),
        Info::NATIVE_VECTOR_WIDTH_SHORT => lanes(2),
        Info::NATIVE_VECTOR_WIDTH_INT | Info::NATIVE_VECTOR_WIDTH_FLOAT => lanes(4),
        Info::NATIVE_VECTOR_WIDTH_LONG | Info::NATIVE_VECTOR_WIDTH_DOUBLE => lanes(8),
        _ => return None,
    })
}
