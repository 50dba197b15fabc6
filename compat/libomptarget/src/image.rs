//! One library's image, loaded on one device.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use offload::{Address, Code, Program};
use offload_support::{Label, Section, launch};

use crate::cpu_image::{CpuImage, ThreadUse};
use crate::device::Started;
use crate::devices::NOT_SHARED_REMOTELY;
use crate::error::{Error, Result};
use crate::gpu_image::GpuImage;
use crate::library::{GlobalEntry, Library};

/// A range of host addresses, and where it starts on the device.
pub type Indirect = (Range<usize>, Address);

#[derive(Clone, Copy)]
pub struct Kernel {
    pub handle: offload::Kernel,
    /// It may call libomp, and so notice the team of the thread that runs it.
    pub sees_its_thread: bool,
    pub thread_use: ThreadUse,
    /// Its address, if it may be flang's for a CPU, and so start a league of itself.
    pub league: Option<Address>,
    /// `None` on a CPU device.
    pub gpu: Option<launch::Kernel>,
}

pub struct Image {
    /// Unique in the process.
    pub module: u64,
    /// Which of its library's images it is.
    pub index: usize,
    pub program: Arc<Program>,
    /// It outlives the program, whose destructors may use it.
    _gpu: Option<GpuImage>,
    pub kernels: Vec<(usize, Kernel)>,
    pub globals: Vec<(Section, Address)>,
    pub indirect: Vec<Indirect>,
}

impl Image {
    pub fn load(device: &'static Started, library: &Library) -> std::result::Result<Self, String> {
        if device.is_remote && library.requires_shared_memory {
            return Err(format!("its library cannot be loaded: {NOT_SHARED_REMOTELY}"));
        }
        let mut refusals = Vec::new();
        for (index, bytes) in library.images.iter().enumerate() {
            match device.handle.check_image(bytes) {
                Ok(()) => return Self::load_image(device, library, index).map_err(|error| error.to_string()),
                Err(refusal) => refusals.push(format!("\n  {refusal}")),
            }
        }
        Err(format!("its library has no image for this device{}", refusals.concat()))
    }

    fn load_image(device: &'static Started, library: &Library, index: usize) -> Result<Self> {
        static MODULES: AtomicU64 = AtomicU64::new(1);

        let (context, bytes) = (device.environment.context(), &library.images[index]);
        let gpu_image =
            device.gpu.as_ref().map(|gpu| GpuImage::prepare(device, gpu, library, bytes)).transpose()?;
        let cpu_image = device.is_cpu().then(|| CpuImage::parse(bytes));
        let imports = cpu_image.as_ref().map(|image| image.bindings(device)).transpose()?.unwrap_or_default();
        let program = match &gpu_image {
            // Its constructors run while it loads, and must not find garbage in the table.
            Some(image) => image.fill_call_table(&[]).and_then(|()| image.load(device, bytes))?,
            // SAFETY: the image is the program's own, and each import has the signature that OpenMP gives its name.
            None => unsafe { Program::load(context, device.handle, bytes, &imports) }?,
        };
        if device.is_remote && cpu_image.as_ref().is_some_and(CpuImage::starts_libomp) {
            device.runtime_image.start_libomp(device)?;
        }
        let sees_its_thread = !device.is_remote && cpu_image.as_ref().is_some_and(CpuImage::calls_libomp);
        let thread_use = cpu_image.as_ref().map_or(ThreadUse::NamesANumber, CpuImage::thread_use);
        let is_from_flang = cpu_image.as_ref().is_some_and(CpuImage::is_from_flang);
        let mut kernels = Vec::new();
        for entry in &library.kernels {
            if let Some(handle) = if_defined(program.kernel(&entry.name))? {
                let gpu = gpu_image
                    .as_ref()
                    .map(|image| image.describe(&program, &entry.name, handle))
                    .transpose()?;
                let league = is_from_flang.then(|| handle.address()).transpose()?;
                kernels.push((entry.key, Kernel { handle, sees_its_thread, thread_use, league, gpu }));
            }
        }
        let mut globals = Vec::new();
        for entry in &library.globals {
            if let Some(global) = if_defined(program.global(&entry.name))? {
                globals.push(bind_global(device, entry, global)?);
            }
        }
        let mut indirect = Vec::new();
        for entry in &library.indirect {
            if let Some(holder) = if_defined(program.global(&entry.name))? {
                let mut address = [0; _];
                holder.read(&mut address)?;
                indirect.push((entry.host.clone(), Address::from_ne_bytes(address)));
            }
        }
        gpu_image.as_ref().map_or(Ok(()), |image| image.fill_call_table(&indirect))?;
        Ok(Self {
            module: MODULES.fetch_add(1, Ordering::Relaxed),
            index,
            program: Arc::new(program),
            _gpu: gpu_image,
            kernels,
            globals,
            indirect,
        })
    }
}

/// The host's table may list what `device_type(host)` or an `#ifdef` kept out of the image.
fn if_defined<T>(lookup: offload::Result<T>) -> offload::Result<Option<T>> {
    lookup.map(Some).or_else(|error| if error.code() == Code::NOT_FOUND { Ok(None) } else { Err(error) })
}

fn bind_global(device: &Started, entry: &GlobalEntry, global: offload::Global) -> Result<(Section, Address)> {
    let GlobalEntry { address, size, ref name, .. } = *entry;
    if global.size != size {
        return Err(Error::routine(format_args!(
            "{name:?} has {size} bytes on the host but {} on the device",
            global.size
        )));
    }
    if let Some(variable) = entry.refers_to.filter(|_| device.shares_memory()) {
        // SAFETY: the device uses the variable where it is.
        unsafe { global.write(&variable.to_ne_bytes()) }?;
    }
    Ok((Section { start: address, size, label: Label::default() }, global.address))
}
