//! What an image's device runtime needs from whoever loads it on a GPU, and what it tells of its kernels.

use std::ffi::{CStr, CString};

use offload::{Address, InitialValue, MemoryKind, Place, Program};
use offload_support::launch::{self, DeviceEnvironment, KernelEnvironment};
use rustc_hash::FxHashMap;

use crate::device::Started;
use crate::devices;
use crate::error::{Error, Result};
use crate::image::Indirect;
use crate::library::Library;
use crate::settings::GPU_SETTINGS;

/// An image on its way to a device.
pub struct GpuImage {
    globals: FxHashMap<CString, offload::image::Global>,
    pub call_table: Option<CallTable>,
}

impl GpuImage {
    pub fn prepare(device: &'static Started, library: &Library, bytes: &[u8]) -> Result<Self> {
        let symbols = offload::image::Image(bytes).symbols(KernelEnvironment::LARGEST)?;
        let globals: FxHashMap<_, _> = symbols.globals.into_iter().map(|it| (it.name.clone(), it)).collect();
        // The table's place goes into the image, before the addresses that it is to hold are known.
        let targets = library.indirect.iter().filter(|entry| globals.contains_key(&entry.name));
        let rows = launch::call_table(targets.map(|entry| (entry.host.clone(), 0))).len();
        let is_read = rows > 0 && globals.contains_key(DeviceEnvironment::NAME);
        Ok(Self { call_table: is_read.then(|| CallTable::allocate(device, rows)).transpose()?, globals })
    }

    pub fn load(&self, device: &Started, bytes: &[u8]) -> offload::Result<Program> {
        let environment = DeviceEnvironment {
            debug_kind: GPU_SETTINGS.debug_kind,
            device_count: devices::count() as u32,
            device_number: device.number as u32,
            group_memory: GPU_SETTINGS.group_memory,
            clock_frequency: device.handle.timestamp_frequency()?,
            call_table: self.call_table.as_ref().map_or((0, 0), |table| (table.address, table.rows)),
            hardware_parallelism: device.handle.hardware_parallelism()?,
        };
        let value =
            InitialValue { name: DeviceEnvironment::NAME, bytes: &environment.encode(), is_optional: true };
        // SAFETY: the image is the program's own, and the value has the layout that its runtime reads.
        unsafe { Program::build(device.environment.context(), device.handle, &[bytes], &[value]) }
    }

    pub fn describe(
        &self,
        program: &Program,
        name: &CStr,
        kernel: offload::Kernel,
    ) -> Result<launch::Kernel> {
        let variable = CString::new([name.to_bytes(), KernelEnvironment::SUFFIX.as_bytes()].concat());
        let environment = match variable.ok().and_then(|variable| self.globals.get(&variable)) {
            Some(global) => KernelEnvironment::decode(global.size, &initial_value(program, global)?)
                .map_err(|why| Error::routine(format_args!("the kernel {name:?} cannot be used: {why}")))?,
            None => KernelEnvironment::default(),
        };
        Ok(launch::Kernel {
            environment,
            max_group_size: kernel.max_group_size()?,
            static_group_memory: kernel.static_shared_memory()?,
        })
    }
}

/// From the image if it tells, and otherwise from the device.
fn initial_value(program: &Program, global: &offload::image::Global) -> offload::Result<Vec<u8>> {
    if let Some(value) = &global.preview {
        return Ok(value.clone());
    }
    let mut value = vec![0; global.size];
    program.global(&global.name)?.read(&mut value)?;
    Ok(value)
}

/// The device memory that holds an image's [`launch::call_table`].
pub struct CallTable {
    device: &'static Started,
    address: Address,
    rows: usize,
}

impl CallTable {
    fn allocate(device: &'static Started, rows: usize) -> offload::Result<Self> {
        let size = rows * size_of::<[Address; 2]>();
        let address = device.environment.context().allocate(device.handle, MemoryKind::Device, size, 1)?;
        Ok(Self { device, address, rows })
    }

    pub fn fill(&self, targets: &[Indirect]) -> offload::Result<()> {
        let mut table = launch::call_table(targets.iter().cloned());
        // The driver's compiler may have dropped a target that the image lists.
        table.resize(self.rows, [Address::MAX; 2]);
        let (to, from) =
            (Place::on(self.device.handle, self.address), Place::host(table.as_ptr().expose_provenance()));
        // SAFETY: the source has that size, and the library checks the device's side.
        unsafe { offload::copy(None, to, from, size_of_val(table.as_slice())) }
    }
}

impl Drop for CallTable {
    fn drop(&mut self) {
        // A failure could only leak the table.
        let _ = self.device.environment.context().free(self.address);
    }
}
