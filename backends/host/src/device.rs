use std::alloc::Layout;
use std::sync::Arc;

use offload_hal::{self as hal, Address, Command, Description, Error, Limit, MemoryKind, Result, Value};
use offload_sys::{ol_device_fp_capability_flags_t as Fp, ol_device_info_t as Info, ol_dimensions_t};

use crate::grid::{BEST_GROUP_SIZE, LIMITS, StackSize};
use crate::program::{self, CpuProgram};
use crate::queue::CpuQueue;
use crate::reservation::CpuReservation;
use crate::{arch, execute, machine, memory};

pub struct CpuDevice {
    description: Description,
    stack_size: Arc<StackSize>,
}

impl CpuDevice {
    pub fn new(index: usize, memory_size: usize) -> Self {
        let uid = format!("{}-{index}", std::env::consts::ARCH);
        Self {
            description: Description { uid, is_host: true, driver_id: 0, memory_size },
            stack_size: Arc::default(),
        }
    }

    fn stack_size_as(&self, limit: Limit) -> Result<&StackSize> {
        match limit {
            Limit::Stack => Ok(&self.stack_size),
            Limit::Heap => Err(Error::Unsupported("that")),
        }
    }
}

impl hal::Device for CpuDevice {
    fn description(&self) -> &Description {
        &self.description
    }

    fn property(&self, name: Info) -> Result<Option<Value>> {
        Ok(property(name))
    }

    fn limit(&self, limit: Limit) -> Result<usize> {
        self.stack_size_as(limit).map(StackSize::get)
    }

    fn set_limit(&self, limit: Limit, value: usize) -> Result<()> {
        self.stack_size_as(limit)?.set(value)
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

    fn reserve(&self, address: Option<Address>, size: usize) -> Result<Box<dyn hal::Reservation>> {
        Ok(Box::new(CpuReservation::new(address, size)?))
    }

    fn pin(&self, address: usize, _size: usize, lock: bool) -> Result<Option<Address>> {
        Ok(lock.then_some(address))
    }

    fn unpin(&self, _address: usize) -> Result<()> {
        Ok(())
    }

    /// While it loads, the core, this back end and the loader each hold a copy.
    fn largest_image(&self) -> usize {
        self.description.memory_size / 3
    }

    fn check_image(&self, image: &[u8]) -> Result<()> {
        program::check(image)
    }

    fn load(&self, image: &[u8], imports: &[(&[u8], usize)]) -> Result<Box<dyn hal::Program>> {
        Ok(Box::new(CpuProgram::load(image, imports, &self.stack_size)?))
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
    let each_axis = |[x, y, z]: [u32; 3]| Value::Dimensions(ol_dimensions_t { x, y, z });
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

        Info::MAX_WORK_GROUP_SIZE => U32(LIMITS.group_size),
        Info::MAX_WORK_GROUP_SIZE_PER_DIMENSION => each_axis(LIMITS.group),
        Info::MAX_WORK_SIZE => U32(u32::MAX),
        Info::MAX_WORK_SIZE_PER_DIMENSION => {
            each_axis([u32::MAX, LIMITS.grid[1] * LIMITS.group[1], LIMITS.grid[2] * LIMITS.group[2]])
        }
        Info::WORK_GROUP_LOCAL_MEM_SIZE => U64(LIMITS.shared_memory as u64),
        Info::LAUNCH_DEFAULT_WORK_GROUP_SIZE => U32(BEST_GROUP_SIZE),
        Info::LAUNCH_DEFAULT_NUM_WORK_GROUPS => U32(4 * machine::processor_count()),
        Info::LAUNCH_MAX_NUM_WORK_GROUPS => U32(LIMITS.grid[0]),
        Info::LAUNCH_MAX_GRID_SIZE | Info::MAX_DIRECT_WRITE_SIZE => U64(0),
        // Items do not run in step.
        Info::NUM_LANES => U32(1),
        Info::COOPERATIVE_LAUNCH_SUPPORT => Bool(true),
        Info::PREFERRED_LOCATION_HOST => Bool(false),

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
