//! The libraries that one device has loaded, and their kernels.

use std::ffi::CStr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use arc_swap::ArcSwap;
use offload::{Address, Code, Import, Kernel, Place, Program};
use offload_process::sync::Mutex;
use offload_support::{Label, Origin, Section};
use rustc_hash::FxHashMap;

use crate::arch;
use crate::device::Started;
use crate::error::{Error, Result};
use crate::library::{GlobalEntry, Library};

#[derive(Default)]
pub struct Programs {
    loaded: Mutex<Vec<Loaded>>,
    /// By [`KernelEntry::key`](crate::library::KernelEntry). Every launch reads it, so it is replaced, not locked.
    kernels: ArcSwap<FxHashMap<usize, Kernel>>,
    loads: AtomicU64,
}

struct Loaded {
    library: Arc<Library>,
    /// A library that this device cannot load matters only if one of its regions is sent here.
    image: std::result::Result<Image, String>,
}

struct Image {
    /// Unique in the process.
    module: u64,
    /// Which of its library's images it is.
    index: usize,
    _program: Program,
    kernels: Vec<(usize, Kernel)>,
    globals: Vec<(Section, Address)>,
}

impl Programs {
    #[inline]
    pub fn kernel(&self, key: usize) -> Result<Kernel> {
        let kernel = self.kernels.load().get(&key).copied();
        kernel.ok_or_else(|| self.why_missing(key))
    }

    /// How many libraries have ever been loaded.
    pub fn loads(&self) -> u64 {
        self.loads.load(Ordering::Acquire)
    }

    /// For each loaded image: its module number, its library and its index there.
    pub fn modules(&self) -> Vec<(u64, Arc<Library>, usize)> {
        let module =
            |it: &Loaded| it.image.as_ref().ok().map(|image| (image.module, it.library.clone(), image.index));
        self.loaded.lock().iter().filter_map(module).collect()
    }

    pub fn lock(&self) -> impl Sized {
        self.loaded.lock()
    }

    pub fn kernel_name(&self, key: usize) -> Option<String> {
        let loaded = self.loaded.lock();
        let mut kernels = loaded.iter().flat_map(|it| &it.library.kernels);
        kernels.find(|kernel| kernel.key == key).map(|kernel| kernel.name.to_string_lossy().into_owned())
    }

    #[cold]
    fn why_missing(&self, key: usize) -> Box<Error> {
        let name = self.kernel_name(key).unwrap_or_default();
        let loaded = self.loaded.lock();
        let owner = loaded.iter().find(|it| it.library.kernels.iter().any(|kernel| kernel.key == key));
        Box::new(Error::NoKernel(match owner.map(|it| &it.image) {
            Some(Err(why)) => why.clone(),
            Some(Ok(_)) => format!("its device image has no kernel {name:?}"),
            None => "no registered library has a kernel for it; link with the offload flags that it was compiled with".into(),
        }))
    }

    /// Does nothing if the library is loaded already. The load itself runs with no lock held.
    pub fn load(&self, device: &Started, library: &Arc<Library>) {
        let has_it = |loaded: &[Loaded]| loaded.iter().any(|it| Arc::ptr_eq(&it.library, library));
        if has_it(&self.loaded.lock()) {
            return;
        }
        let fresh = Loaded { library: library.clone(), image: Image::load(device, library) };
        let mut loaded = self.loaded.lock();
        if !library.is_withdrawn() && !has_it(&loaded) {
            fresh.publish_globals(device);
            loaded.push(fresh);
            self.loads.fetch_add(1, Ordering::Release);
            self.publish_kernels(&loaded);
        }
    }

    /// Gives the module number of the image that went.
    pub fn unload(&self, device: &Started, library: &Arc<Library>) -> Option<u64> {
        let mut loaded = self.loaded.lock();
        let index = loaded.iter().position(|it| Arc::ptr_eq(&it.library, library))?;
        let gone = loaded.remove(index);
        let environment = &device.environment;
        for (host, address) in gone.image.iter().flat_map(|image| &image.globals) {
            if environment.mapping_at(host.start).is_some_and(|mapping| mapping.device == *address) {
                let _ = environment.disassociate(host.start, Origin::Global);
            }
        }
        // Another library may define some of the same variables.
        loaded.iter().for_each(|it| it.publish_globals(device));
        self.publish_kernels(&loaded);
        // Unloading runs the image's destructors.
        drop(loaded);
        gone.image.ok().map(|image| image.module)
    }

    fn publish_kernels(&self, loaded: &[Loaded]) {
        // Libraries that share an inline function share its key. The first one wins, as its globals do.
        let images = loaded.iter().rev().flat_map(|it| &it.image);
        self.kernels.store(Arc::new(images.flat_map(|image| image.kernels.iter().copied()).collect()));
    }
}

impl Loaded {
    fn publish_globals(&self, device: &Started) {
        for &(host, address) in self.image.iter().flat_map(|image| &image.globals) {
            // A C++ inline variable is listed by every library that uses it, and the first keeps it.
            let _ = device.environment.associate(host, address, Origin::Global);
        }
    }
}

impl Image {
    fn load(device: &Started, library: &Library) -> std::result::Result<Self, String> {
        let mut refusals = Vec::new();
        for (index, bytes) in library.images.iter().enumerate() {
            match device.handle.check_image(bytes) {
                Ok(()) => return Self::load_image(device, library, index).map_err(|error| error.to_string()),
                Err(refusal) => refusals.push(format!("\n  {refusal}")),
            }
        }
        Err(format!("its library has no image for this device{}", refusals.concat()))
    }

    fn load_image(device: &Started, library: &Library, index: usize) -> Result<Self> {
        static MODULES: AtomicU64 = AtomicU64::new(1);

        let (context, bytes) = (device.environment.context(), &library.images[index]);
        // SAFETY: the image is the program's own, and each import has the signature that OpenMP gives its name.
        let program = unsafe { Program::load(context, device.handle, bytes, &imports(device)) }?;
        let mut kernels = Vec::new();
        for entry in &library.kernels {
            kernels.extend(if_defined(program.kernel(&entry.name))?.map(|kernel| (entry.key, kernel)));
        }
        let mut globals = Vec::new();
        for entry in &library.globals {
            if let Some(global) = if_defined(program.global(&entry.name))? {
                globals.push(bind_global(device, entry, global)?);
            }
        }
        Ok(Self {
            module: MODULES.fetch_add(1, Ordering::Relaxed),
            index,
            _program: program,
            kernels,
            globals,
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
        let value = Place::host((&raw const variable).expose_provenance());
        // SAFETY: both are one word.
        unsafe {
            offload::copy(None, Place::on(device.handle, global.address), value, size_of_val(&variable))
        }?;
    }
    Ok((Section { start: address, size, label: Label::default() }, global.address))
}

/// A CPU image calls libomp, which would answer these as the host.
fn imports(device: &Started) -> Vec<Import<'static>> {
    if !device.is_cpu {
        return Vec::new();
    }
    let answers: [(&CStr, usize); 4] = [
        (c"omp_get_device_num", device.number),
        (c"omp_get_device_num_", device.number),
        (c"omp_is_initial_device", 0),
        (c"omp_is_initial_device_", 0),
    ];
    let import = |(name, answer)| Some(Import { name, address: arch::function_returning(answer)? });
    answers.into_iter().filter_map(import).chain(crate::fortran::imports()).collect()
}
