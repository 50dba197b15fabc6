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

/// A device with a context and a queue. Shutting down releases whatever a case leaves.
#[derive(Clone, Copy)]
pub struct Fixture {
    pub platform: Platform,
    /// What drives the device, here or on its peer.
    pub backend: ol_platform_backend_t,
    pub device: Device,
    pub context: Context,
    pub queue: Queue,
}

impl Fixture {
    pub fn over(device: Device) -> Outcome<Self> {
        let (platform, context) = (device.info(OL_DEVICE_INFO_PLATFORM)?, Context::over(&[device])?);
        Ok(Self { platform, backend: device.backend()?, device, context, queue: context.queue(device)? })
    }

    pub fn on(platform: Platform) -> Outcome<Self> {
        Self::over(*platform.devices()?.first().ok_or("the platform has no device")?)
    }

    /// The first device of the kind under test: the host's, for a case that runs once.
    pub fn on_target() -> Outcome<Self> {
        let target = harness::Target::current();
        let mut devices = Platform::of(target.platform)?.devices()?.into_iter();
        Self::over(devices.find(|it| it.backend() == Ok(target.backend)).ok_or("there is no such device")?)
    }

    pub fn start() -> Outcome<Self> {
        init_for_test()?;
        Self::on_target()
    }

    /// The same device in a new context.
    pub fn other_context(&self) -> Outcome<Self> {
        Self::over(self.device)
    }

    /// The devices that can share a context with this one, which is among them.
    pub fn relatives(&self) -> Result<Vec<Device>> {
        let family = |device: &Device| (device.backend(), device.text(OL_DEVICE_INFO_PEER));
        Ok(self.platform.devices()?.into_iter().filter(|it| family(it) == family(&self.device)).collect())
    }

    /// This device and a second, in one new context. Skips the case if there is none.
    pub fn two_devices(&self) -> Result<[Self; 2]> {
        let second = self.relatives()?.into_iter().find(|&device| device != self.device);
        let devices = [self.device, second.unwrap_or_else(|| skip("no other device can share a context"))];
        let context = Context::over(&devices)?;
        let on = |device| Ok(Self { device, context, queue: context.queue(device)?, ..*self });
        Ok([on(devices[0])?, on(devices[1])?])
    }

    /// Another of the same kind, which may be another peer's. Skips the case if there is none.
    pub fn second_device(&self) -> Result<Device> {
        let is_second = |device: &Device| *device != self.device && device.backend() == Ok(self.backend);
        let second = self.platform.devices()?.into_iter().find(is_second);
        Ok(second.unwrap_or_else(|| skip("the platform has only one such device")))
    }

    pub fn is_cpu(&self) -> bool {
        self.backend == OL_PLATFORM_BACKEND_HOST
    }

    pub fn is_amd(&self) -> bool {
        self.backend == OL_PLATFORM_BACKEND_AMDGPU
    }

    pub fn is_remote(&self) -> bool {
        self.platform.backend() == Ok(OL_PLATFORM_BACKEND_REMOTE)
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
        image(self.backend, file)
    }

    pub fn image_as(&self, file: &str, format: Format) -> Image {
        image_as(self.backend, file, format)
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
