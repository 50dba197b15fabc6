//! What a case starts with.

use std::fmt::Debug;

use bytemuck::Pod;

use crate::*;

pub const ALLOCATION_TYPES: [ol_alloc_type_t; 3] =
    [OL_ALLOC_TYPE_HOST, OL_ALLOC_TYPE_DEVICE, OL_ALLOC_TYPE_MANAGED];

/// Bytes with a prime period, so that a copy from the wrong offset does not pass for right.
pub fn sample(size: usize) -> Vec<u8> {
    (1..=251).cycle().take(size).collect()
}

/// A platform's first device, with a context and a queue. Shutting down releases whatever a case leaves.
#[derive(Clone, Copy)]
pub struct Fixture {
    pub platform: Platform,
    pub device: Device,
    pub context: Context,
    pub queue: Queue,
}

impl Fixture {
    pub fn on(platform: Platform) -> Outcome<Self> {
        let device = *platform.devices()?.first().ok_or("the platform has no device")?;
        let context = Context::over(&[device])?;
        Ok(Self { platform, device, context, queue: context.queue(device)? })
    }

    /// Initialises the library and picks the back end under test: the host's, for a case that runs once.
    pub fn start() -> Outcome<Self> {
        init_for_test()?;
        Self::on(Platform::of(harness::backend())?)
    }

    /// The same device in a new context.
    pub fn other_context(&self) -> Outcome<Self> {
        Self::on(self.platform)
    }

    /// This device and a second, in one new context. Skips the case if the platform has only one.
    pub fn two_devices(&self) -> Result<[Self; 2]> {
        let devices = [self.device, self.second_device()?];
        let context = Context::over(&devices)?;
        let on = |device| Ok(Self { device, context, queue: context.queue(device)?, ..*self });
        Ok([on(devices[0])?, on(devices[1])?])
    }

    pub fn second_device(&self) -> Result<Device> {
        Ok(self
            .platform
            .devices()?
            .get(1)
            .copied()
            .unwrap_or_else(|| skip("the platform has only one device")))
    }

    pub fn is_cpu(&self) -> bool {
        self.platform.backend() == Ok(OL_PLATFORM_BACKEND_HOST)
    }

    pub fn is_amd(&self) -> bool {
        self.platform.backend() == Ok(OL_PLATFORM_BACKEND_AMDGPU)
    }

    pub fn new_queue(&self) -> Result<Queue> {
        self.context.queue(self.device)
    }

    pub fn alloc(&self, size: usize) -> Result<Memory> {
        self.alloc_as(OL_ALLOC_TYPE_DEVICE, size)
    }

    pub fn alloc_as(&self, kind: ol_alloc_type_t, size: usize) -> Result<Memory> {
        self.context.alloc(self.device, kind, size)
    }

    /// New device memory that holds `values`.
    pub fn upload<T: Pod>(&self, values: &[T]) -> Result<Memory> {
        let memory = self.alloc(size_of_val(values))?;
        memory.write(values)?;
        Ok(memory)
    }

    /// Zeroed host memory for a copy behind a gate, since a driver may block on memory that is not pinned.
    pub fn pinned(&self, size: usize) -> Result<Memory> {
        let memory = Memory::pages(size);
        self.device.register(memory, OL_MEMORY_REGISTER_FLAG_LOCK_MEMORY)?;
        Ok(memory)
    }

    pub fn image(&self, file: &str) -> Image {
        self.platform.image(file)
    }

    pub fn image_as(&self, file: &str, format: Format) -> Image {
        self.platform.image_as(file, format)
    }

    pub fn load_as(&self, file: &str, format: Format) -> Result<Program> {
        self.context.load(self.device, self.image_as(file, format))
    }

    pub fn load(&self, file: &str) -> Result<Program> {
        self.context.load(self.device, self.image(file))
    }

    pub fn build(&self, modules: &[&[u8]], values: &[InitialValue]) -> Result<Program> {
        self.context.build(self.device, modules, values)
    }

    pub fn launch(&self, program: Program, kernel: &str) -> Result<Launch> {
        Ok(Launch::new(self.device, program.kernel(kernel)?))
    }

    /// A launch of a kernel from a new load of `kernels/basic.c`.
    pub fn kernel(&self, name: &str) -> Result<Launch> {
        self.launch(self.load("basic")?, name)
    }

    /// The only way in which a case looks at what device code wrote, so that a device which records
    /// launches without running them needs an exception in just one place.
    #[track_caller]
    pub fn assert_computed<T: Pod + PartialEq + Debug>(&self, memory: Memory, expected: &[T]) {
        let found = memory.read::<T>().unwrap_or_else(|error| panic!("cannot read a result: {error}"));
        assert_eq!(found.len(), expected.len(), "the case expects another number of results");
        if harness::kernels_are_recorded() {
            return harness::count_as_not_run();
        }
        if let Some(index) = (0..found.len()).find(|&index| found[index] != expected[index]) {
            let next = index..found.len().min(index + 12);
            let (found, expected) = (&found[next.clone()], &expected[next]);
            panic!("from element {index}, device code gave {found:?} instead of {expected:?}");
        }
    }
}
