//! What an image's device runtime needs from whoever loads it on a GPU, and what it tells of its kernels.

use std::ffi::{CStr, CString};

use offload::{Address, Backend, Code, InitialValue, MemoryKind, Place, Program};
use offload_support::launch::{self, DeviceEnvironment, KernelEnvironment, MemoryPool};
use rustc_hash::FxHashMap;

use crate::device::Started;
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::image::Indirect;
use crate::library::Library;
use crate::settings::GPU_SETTINGS;
use crate::{devices, report};

/// For each row of a [`launch::call_table`].
const ROW: usize = size_of::<[Address; 2]>();

/// The part of a GPU image's state that lies outside the image.
pub struct GpuImage {
    globals: FxHashMap<CString, offload::image::Global>,
    call_table: Option<Buffer>,
    heap: Option<Buffer>,
}

impl GpuImage {
    pub fn prepare(device: &'static Started, gpu: &Gpu, library: &Library, bytes: &[u8]) -> Result<Self> {
        if library.requires_shared_memory {
            check_shared_memory(device)?;
        }
        let symbols = offload::image::Image(bytes).symbols(KernelEnvironment::LARGEST)?;
        let globals: FxHashMap<_, _> = symbols.globals.into_iter().map(|it| (it.name.clone(), it)).collect();
        // The table's place goes into the image, before the addresses that it is to hold are known.
        let targets = library.indirect.iter().filter(|entry| globals.contains_key(&entry.name));
        let rows = launch::call_table(targets.map(|entry| (entry.host.clone(), 0))).len();
        let call_table = (rows > 0 && globals.contains_key(DeviceEnvironment::NAME))
            .then(|| Buffer::allocate(device, rows * ROW))
            .transpose()
            .map_err(|error| Error::routine(format_args!("the table of indirect functions: {error}")))?;
        let needs_heap =
            !gpu.has_heap && GPU_SETTINGS.heap_size != Some(0) && globals.contains_key(MemoryPool::NAME);
        let heap = needs_heap.then(|| allocate_heap(device)).transpose().map_err(|error| {
            Error::routine(format_args!(
                "the heap of its kernels, which LIBOMPTARGET_HEAP_SIZE sets: {error}"
            ))
        })?;
        Ok(Self { globals, call_table, heap })
    }

    pub fn fill_call_table(&self, targets: &[Indirect]) -> offload::Result<()> {
        let Some(&Buffer { device, address, size }) = self.call_table.as_ref() else { return Ok(()) };
        let mut table = launch::call_table(targets.iter().cloned());
        // The driver's compiler may have dropped a target that the image lists.
        table.resize(size / ROW, [Address::MAX; 2]);
        // SAFETY: the source has that size, and the library checks the device's side.
        unsafe {
            offload::copy(
                None,
                Place::on(device.handle, address),
                Place::host(table.as_ptr().expose_provenance()),
                size,
            )
        }
    }

    pub fn load(&self, device: &Started, bytes: &[u8]) -> offload::Result<Program> {
        let environment = DeviceEnvironment {
            debug_kind: GPU_SETTINGS.debug_kind,
            device_count: devices::count() as u32,
            device_number: device.number as u32,
            group_memory: GPU_SETTINGS.group_memory,
            clock_frequency: device.handle.timestamp_frequency()?,
            call_table: self.call_table.as_ref().map_or((0, 0), |table| (table.address, table.size / ROW)),
            hardware_parallelism: device.handle.hardware_parallelism()?,
        };
        let pool =
            self.heap.iter().flat_map(|heap| MemoryPool { address: heap.address, size: heap.size }.encode());
        let encoded: Vec<_> = pool.chain([(DeviceEnvironment::NAME, environment.encode())]).collect();
        let values: Vec<_> =
            encoded.iter().map(|(name, bytes)| InitialValue { name, bytes, is_optional: true }).collect();
        // SAFETY: the image is the program's own, and each value has the layout that its runtime reads.
        unsafe { Program::build(device.environment.context(), device.handle, &[bytes], &values) }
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

/// Most programs never use the heap, so a size that nobody asked for shrinks to fit.
fn allocate_heap(device: &'static Started) -> offload::Result<Buffer> {
    const SMALLEST: usize = 1 << 20;
    if let Some(size) = GPU_SETTINGS.heap_size {
        return Buffer::allocate(device, size);
    }
    // The program's data needs room too.
    let most = (device.handle.memory_size()? as usize / 2).clamp(SMALLEST, MemoryPool::USUAL_SIZE);
    let mut size = 1 << most.ilog2();
    let heap = loop {
        match Buffer::allocate(device, size) {
            Err(error) if error.code() == Code::OUT_OF_RESOURCES && size > SMALLEST => size /= 2,
            heap => break heap?,
        }
    };
    if size < MemoryPool::USUAL_SIZE {
        report::warning(format_args!(
            "device {} is short of memory, so malloc in an image's kernels has {} MiB instead of {}; set LIBOMPTARGET_HEAP_SIZE to choose",
            device.number,
            size >> 20,
            MemoryPool::USUAL_SIZE >> 20
        ));
    }
    Ok(heap)
}

/// It is no error, since a program whose kernels use only managed memory runs all the same.
fn check_shared_memory(device: &Started) -> offload::Result<()> {
    let local = 0_u8;
    if !device.environment.context().is_accessible(device.handle, (&raw const local).addr(), 1)? {
        let remedy = match device.handle.backend()? {
            Backend::AMDGPU => "set HSA_XNACK=1",
            _ => "its driver needs HMM or ATS for that",
        };
        report::warning(format_args!(
            "the program requires unified_shared_memory, but a kernel on device {} faults if it touches ordinary host memory; {remedy}",
            device.number
        ));
    }
    Ok(())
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

/// Device memory that lasts as long as an image is loaded.
struct Buffer {
    device: &'static Started,
    address: Address,
    size: usize,
}

impl Buffer {
    fn allocate(device: &'static Started, size: usize) -> offload::Result<Self> {
        let address = device.environment.allocate(MemoryKind::Device, size, 1)?;
        Ok(Self { device, address, size })
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // A failure could only leak it.
        let _ = self.device.environment.context().free(self.address);
    }
}
